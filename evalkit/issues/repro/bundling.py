"""Copies definitions of evalkit's, with all that they use, into one script for the standard library."""

import ast
import dis
import functools
import sys
from collections.abc import Container, Iterable
from dataclasses import dataclass

from evalkit.core.errors import EvalkitError
from evalkit.paths import PACKAGE

_STAND_INS = "evalkit.issues.repro.standalone.stand_ins"


@dataclass(frozen=True)
class _Module:
    source: bytes
    definitions: dict[str, ast.stmt]
    imports: dict[str, tuple[str, str | None]]  # each name's module, and its name there unless it is the module


@functools.cache
def _module(name: str) -> _Module:
    source = (PACKAGE.parent / f"{name.replace('.', '/')}.py").read_bytes()
    module = _Module(source, {}, {})
    for node in ast.parse(source).body:
        match node:
            case (
                ast.FunctionDef(name=defined) | ast.ClassDef(name=defined) | ast.AnnAssign(target=ast.Name(id=defined))
            ):
                module.definitions[defined] = node
            case ast.Assign(targets=[target]):
                module.definitions.update({each.id: node for each in ast.walk(target) if isinstance(each, ast.Name)})
            case ast.Import(names=aliases):
                module.imports.update({alias.name.split(".")[0]: (alias.name, None) for alias in aliases})
            case ast.ImportFrom(module=str(home), names=aliases):
                module.imports.update({alias.name: (home, alias.name) for alias in aliases})
    return module


def _without_annotations(node: ast.stmt, source: bytes) -> str:
    """They name types that the script does not have. A dataclass's fields keep theirs, as `object`."""
    starts = [0]
    for line in source.splitlines(keepends=True):
        starts.append(starts[-1] + len(line))

    def start(of: ast.expr | ast.stmt | ast.arg) -> int:
        return starts[of.lineno - 1] + of.col_offset

    def end(of: ast.expr | ast.stmt | ast.arg) -> int:
        return starts[(of.end_lineno or 0) - 1] + (of.end_col_offset or 0)

    fields = [each for inner in ast.walk(node) if isinstance(inner, ast.ClassDef) for each in inner.body]
    edits = []
    for inner in ast.walk(node):
        if isinstance(inner, ast.arg) and inner.annotation:
            has_default = source[end(inner) :].startswith(b" = ")
            edits.append((start(inner) + len(inner.arg), end(inner) + 3 * has_default, b"=" * has_default))
        elif isinstance(inner, ast.FunctionDef) and inner.returns:
            edits.append((source.rindex(b" ->", 0, start(inner.returns)), end(inner.returns), b""))
        elif isinstance(inner, ast.AnnAssign):
            edits.append((end(inner.target), end(inner.annotation), b": object" * (inner in fields or not inner.value)))
    first = starts[min(each.lineno for each in [node, *getattr(node, "decorator_list", [])]) - 1]
    text = source[: end(node)]
    for begin, stop, new in sorted(edits, reverse=True):
        text = text[:begin] + new + text[stop:]
    return "\n".join(line.split("  # type: ignore")[0] for line in text[first:].decode().split("\n"))


def _global_names(code: str) -> list[str]:
    """Read from the compiled code, so that a local variable is never taken for a definition of the same name."""
    pending, names = [compile(code, "<bundle>", "exec")], []
    for block in pending:
        pending += [constant for constant in block.co_consts if isinstance(constant, type(block))]
        names += [step.argval for step in dis.get_instructions(block) if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")]
    return list(dict.fromkeys(names))


def _is_constant(code: str) -> bool:
    """Whether it can stand ahead of every other definition."""
    node = ast.parse(code).body[0]
    return isinstance(node, ast.Assign) and not any(isinstance(each, ast.Name) for each in ast.walk(node.value))


def bundle(roots: Iterable[tuple[str, str]], unused: Container[str] = ()) -> tuple[str, str]:
    """The imports and the definitions for each (module, name). Names in `unused` are known never to be called."""
    imports: dict[str, set[str]] = {}
    homes: dict[str, str] = {}
    parts: list[str] = []
    skipped: list[str] = []

    def add(home: str, name: str) -> None:
        home = _STAND_INS if name in _module(_STAND_INS).definitions else home
        module = _module(home)
        if name in module.imports:
            origin, member = module.imports[name]
            if origin.startswith("evalkit."):
                return add(origin, name)
            if origin.split(".")[0] not in sys.stdlib_module_names:
                raise EvalkitError(f"{home} uses {origin}, which repro.py cannot")
            imports.setdefault(f"from {origin} import " if member else f"import {origin}", set()).add(member or "")
        elif name in module.definitions and name not in homes:
            homes[name] = home
            if name in unused:
                return skipped.append(name)
            code = _without_annotations(module.definitions[name], module.source)
            for used in _global_names(code):
                add(home, used)
            parts.append(code)
        elif name in module.definitions and homes[name] != home:
            raise EvalkitError(f"{home} and {homes[name]} both define {name}, which repro.py cannot")
        return None

    for root in roots:
        add(*root)
    lines = sorted(
        (opening + ", ".join(sorted(names)) for opening, names in imports.items()), key=lambda s: (s[0] == "f", s)
    )
    if skipped:
        parts.insert(0, " = ".join([*skipped, "None  # not needed for this case"]))
    constants = [part for part in dict.fromkeys(parts) if _is_constant(part)]
    return "\n".join(lines), "\n\n\n".join(
        ["\n".join(constants), *(p for p in dict.fromkeys(parts) if p not in constants)]
    )
