"""Marks the branches that a server takes, in a file that its processes share with evalkit. Both sides import this.

Each measured module gets one assignment at the start of every branch, as it is imported. Its file and its line
numbers stay as they are.
"""

import ast
import builtins
import importlib.machinery
import json
import marshal
import mmap
import os
import sys
from pathlib import Path
from types import CodeType
from typing import Any, NamedTuple

from .settings import state_file

PLAN_VARIABLE = "EVALKIT_BRANCHES"  # the folder that holds the plan, and the compiled modules
PLAN_FILE, MARKS_FILE = "plan.json", "branches"
_MARKS = "_evalkit_marks"


class Branch(NamedTuple):
    file: str  # from `vllm/` on
    function: str
    line: int
    last_line: int
    kind: str  # entry, raise, except, or plain


class Marker(ast.NodeTransformer):
    """Numbers the branches inside functions from `first` on. An `if` with no `else` has two as well."""

    def __init__(self, file: str, first: int) -> None:
        self._file, self._first = file, first
        self._scopes: list[Any] = []
        self.branches: list[Branch] = []

    def _marked(self, body: list[ast.stmt], owner: Any, kind: str = "plain") -> list[ast.stmt]:
        start = body[0].lineno if body and kind == "plain" else owner.lineno
        mark = ast.parse(f"{_MARKS}[{self._first + len(self.branches)}] = 1").body[0]
        for node in ast.walk(mark):
            ast.copy_location(node, owner)
        function = ".".join(scope.name for scope in self._scopes)
        self.branches.append(Branch(self._file, function, start, body[-1].end_lineno or 0 if body else start, kind))
        return [mark, *body]

    def visit(self, node: Any) -> Any:
        if isinstance(node, ast.expr):
            return node
        is_function = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        is_scope = is_function or isinstance(node, ast.ClassDef)
        self._scopes += [node] if is_scope else []
        self.generic_visit(node)
        if is_function:
            self._mark_function(node)
        elif self._scopes and not isinstance(self._scopes[-1], ast.ClassDef):
            if isinstance(node, ast.If):
                node.body, node.orelse = self._marked(node.body, node), self._marked(node.orelse, node)
            elif isinstance(node, ast.For | ast.AsyncFor | ast.While):
                node.body = self._marked(node.body, node)
            elif isinstance(node, ast.ExceptHandler):
                node.body = self._marked(node.body, node, "except")
            elif isinstance(node, ast.match_case):
                node.body = self._marked(node.body, node.pattern)
        if is_scope:
            self._scopes.pop()
        return node

    def _mark_function(self, node: Any) -> None:
        """An exception that leaves a function has a mark too, which tells where a request failed."""
        start = int(ast.get_docstring(node) is not None)
        guard: Any = ast.parse("try: pass\nexcept Exception: raise").body[0]
        for each in ast.walk(guard):
            ast.copy_location(each, node)
        guard.body = self._marked(node.body[start:], node, "entry")
        guard.handlers[0].body = self._marked(guard.handlers[0].body, node, "raise")
        node.body[start:] = [guard]


class _Loader(importlib.machinery.SourceFileLoader):
    def __init__(self, name: str, path: str, first: int) -> None:
        super().__init__(name, path)
        self._first = first

    def get_code(self, fullname: str) -> CodeType:
        kept = Path(os.environ[PLAN_VARIABLE]) / f"{fullname}.{sys.implementation.cache_tag}"
        if not kept.exists():
            tree = Marker("", self._first).visit(ast.parse(self.get_data(self.path)))
            draft = kept.with_name(f"{kept.name}.{os.getpid()}")
            draft.write_bytes(marshal.dumps(compile(tree, self.path, "exec", dont_inherit=True)))
            draft.replace(kept)
        code: CodeType = marshal.loads(kept.read_bytes())
        return code


class _Finder:
    def __init__(self, firsts: dict[str, int]) -> None:
        self._firsts = firsts

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        spec = importlib.machinery.PathFinder.find_spec(name, path) if name in self._firsts else None
        if spec and spec.origin:
            spec.loader = _Loader(name, spec.origin, self._firsts[name])
        return spec


def measure_imports() -> None:
    """Call before vLLM is imported."""
    if folder := os.environ.get(PLAN_VARIABLE):
        plan = json.loads((Path(folder) / PLAN_FILE).read_bytes())
        setattr(builtins, _MARKS, bytearray(len(plan["branches"])))
        sys.meta_path.insert(0, _Finder(plan["firsts"]))


def share_marks() -> None:
    """Call as one server starts. The processes that it forks write to the same marks."""
    if hasattr(builtins, _MARKS):
        with state_file(MARKS_FILE).open("w+b") as file:
            file.truncate(len(getattr(builtins, _MARKS)))
            setattr(builtins, _MARKS, mmap.mmap(file.fileno(), 0))


def take_marks(state: Path) -> int:
    """A bit for each branch that was taken since the last call."""
    if not (state / MARKS_FILE).exists():
        return 0
    with (state / MARKS_FILE).open("r+b") as file:
        marks = file.read()
        file.seek(0)
        file.write(bytes(len(marks)))
    return int(marks[::-1].translate(bytes.maketrans(b"\0\1", b"01")), 2)
