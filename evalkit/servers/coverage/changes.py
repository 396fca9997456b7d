"""What differs between two builds, as branches of vLLM's code and as the families that use them."""

import ast
import difflib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from evalkit.core import Cell
from evalkit.models.profile import load_model
from evalkit.servers.coverage.branch_map import MEASURED, PARSER_FOLDERS, bits_of, root_of
from evalkit.servers.serving.parser_coverage import parser_classes
from evalkit.servers.worker.branches import Branch

_FAMILIES_FOR_A_FILE = 3
_MOST_FURTHER_FILES = 40  # two releases differ in hundreds, and marking those would slow every token


@dataclass(frozen=True)
class Change:
    root: Path
    lines: dict[str, set[int]]  # for each Python file that differs, those of the newer one

    @classmethod
    def from_cell(cls, old: Cell, cell: Cell) -> "Change":
        return cls.between(root_of(old), root_of(cell))

    @classmethod
    def between(cls, old_root: Path, root: Path) -> "Change":
        differing = {}
        for file in sorted(path.relative_to(root).as_posix() for path in root.glob("vllm/**/*.py")):
            old, new = (old_root / file).read_bytes() if (old_root / file).exists() else b"", (root / file).read_bytes()
            if old != new and not file.endswith("/_version.py"):
                differing[file] = old, new
        is_small = sum(not file.startswith(MEASURED) for file in differing) <= _MOST_FURTHER_FILES
        measured = (file for file in differing if is_small or file.startswith(MEASURED))
        return cls(
            root, {file: set() for file in differing} | {file: _changed_lines(*differing[file]) for file in measured}
        )

    @property
    def unmeasured_files(self) -> list[str]:
        return [file for file, lines in self.lines.items() if not lines and not file.startswith(MEASURED)]

    @property
    def further_files(self) -> tuple[str, ...]:
        """Those that are measured only because they differ."""
        return tuple(file for file, lines in self.lines.items() if lines and not file.startswith(MEASURED))

    def branches(self, branches: list[Branch]) -> int:
        """For each changed line, the narrowest branch that holds it. A changed constant stands for the functions of
        its file that name it, and an import for nothing."""
        by_file, aimed = defaultdict[str, list[int]](list), list[int]()
        for number, branch in enumerate(branches):
            by_file[branch.file] += [number] if branch.kind != "raise" else []
        for file, lines in self.lines.items():
            own = sorted(by_file[file], key=lambda number: branches[number].last_line - branches[number].line)

            def holding(line: int, own: list[int] = own) -> list[int]:
                return [number for number in own if branches[number].line <= line <= branches[number].last_line]

            aimed += [number for line in lines for number in holding(line)[:1]]
            if outside := {line for line in lines if own and not holding(line)}:
                uses = _uses_of_constants((self.root / file).read_bytes(), outside)
                aimed += [number for line in uses for number in holding(line) if branches[number].kind == "entry"]
        return bits_of(aimed)

    def families(self, models: list[str]) -> list[str]:
        """For each changed parser file, the first few models whose parsers use what changed in it."""
        classes, uses = parser_classes(self.root / "vllm"), _Uses(self.root)
        files = {}
        for model in models:
            options = load_model(model).options
            named = [classes[option].get(str(options.get(option))) for option in classes]
            files[model] = {file for name in filter(None, named) for file in uses.changed_behind(name, self.lines)}
        chosen = ([model for model in models if file in files[model]][:_FAMILIES_FOR_A_FILE] for file in self.lines)
        return list(dict.fromkeys(model for some in chosen for model in some))


def _uses_of_constants(source: bytes, lines: set[int]) -> set[int]:
    """The lines that name what these lines assign to."""
    nodes = list(ast.walk(ast.parse(source)))
    assignments = (node for node in nodes if isinstance(node, ast.Assign | ast.AnnAssign))
    changed = (node for node in assignments if lines.intersection(range(node.lineno, (node.end_lineno or 0) + 1)))
    names = {
        n.id for node in changed for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
    }
    named = (node for node in nodes if isinstance(node, ast.Name | ast.Attribute))
    return {node.lineno for node in named if (node.id if isinstance(node, ast.Name) else node.attr) in names}


def _changed_lines(old: bytes, new: bytes) -> set[int]:
    lines, changed = new.splitlines(), set[int]()
    for kind, _, _, start, end in difflib.SequenceMatcher(None, old.splitlines(), lines, autojunk=False).get_opcodes():
        if kind == "delete":
            changed.add(start)
        elif kind != "equal":
            changed |= {n + 1 for n in range(start, end) if lines[n].strip()[:1] not in (b"", b"#")}
    return changed


class _Uses:
    """Follows names, and not imports: one module of vLLM's imports every parser."""

    def __init__(self, root: Path) -> None:
        self._definitions: dict[str, dict[str, set[str]]] = defaultdict(dict)  # name, file, the names that it uses
        self._lines: dict[tuple[str, str], range] = {}  # by name and file
        self._imported: dict[str, set[str]] = {}  # by file
        for path in (path for folder in PARSER_FOLDERS for path in root.glob(f"{folder}**/*.py")):
            try:
                tree, file = ast.parse(path.read_bytes()), path.relative_to(root).as_posix()
            except SyntaxError:
                continue
            self._imported[file] = {node.name for node in ast.walk(tree) if isinstance(node, ast.alias)}
            for statement in tree.body:
                names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
                stored = [node.id for node in names if isinstance(node.ctx, ast.Store)]
                for name in [statement.name] if isinstance(statement, ast.ClassDef | ast.FunctionDef) else stored:
                    self._definitions[name][file] = {node.id for node in names}
                    self._lines[name, file] = range(statement.lineno, (statement.end_lineno or 0) + 1)

    def changed_behind(self, name: str, changed: dict[str, set[int]]) -> set[str]:
        """The files in which a definition changed that this name leads to."""
        found = [(name, file) for file in self._definitions.get(name, {})]
        for name, file in found:  # the list grows as it is walked
            for used in self._definitions[name][file]:
                homes = list(self._definitions.get(used, {}))
                home = file if file in homes else homes[0] if len(homes) == 1 and used in self._imported[file] else None
                found += [(used, home)] if home and (used, home) not in found else []
        return {file for name, file in found if not changed.get(file, set()).isdisjoint(self._lines[name, file])}
