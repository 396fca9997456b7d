"""Copies definitions of evalkit's, with all that they use, into one script for the standard library."""

import ast
import copy
import dis
import functools
import importlib
import inspect
import re
import sys
from collections.abc import Container, Iterable
from typing import NamedTuple

from evalkit.core import EvalkitError

CLIENT_PACKAGES = ("openai", "anthropic", "httpx", "httpx2", "pydantic")  # vLLM's own environment has them
_STAND_INS = "evalkit.issues.repro.standalone.stand_ins"


class _Module(NamedTuple):
    definitions: dict[str, ast.stmt]
    imports: dict[str, tuple[str, str | None]]  # each name's module, and its name there unless it is the module


@functools.cache
def _module(name: str) -> _Module:
    module = _Module({}, {})
    for node in ast.parse(inspect.getsource(importlib.import_module(name))).body:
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


class _Bare(ast.NodeTransformer):
    """Drops annotations, which name types that the script lacks, and what only evalkit's tables need."""

    def __init__(self, unused: Container[str]) -> None:
        self._unused = unused

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        node.body = node.body[1:] if ast.get_docstring(node) else node.body
        node.body = [each for each in node.body if getattr(each, "name", "") not in self._unused] or [ast.Pass()]
        return self.generic_visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.body = node.body[1:] or [ast.Pass()] if ast.get_docstring(node) else node.body
        node.returns = None
        node.decorator_list = [each for each in node.decorator_list if not ast.unparse(each).startswith("check(")]
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        node.annotation = ast.Name("object")  # a dataclass's field needs one
        return node


def _global_names(code: str) -> list[str]:
    """Read from the compiled code, so that a local variable is never taken for a definition of the same name."""
    pending, names = [compile(code, "<bundle>", "exec")], []
    for block in pending:
        pending += [constant for constant in block.co_consts if isinstance(constant, type(block))]
        names += [step.argval for step in dis.get_instructions(block) if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")]
    return list(dict.fromkeys(names))


def bundle(roots: Iterable[tuple[str, str]], unused: Container[str] = ()) -> tuple[str, str]:
    """The imports and the definitions for each (module, name). Functions and methods in `unused` are never called."""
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
            if origin.split(".")[0] not in {*sys.stdlib_module_names, *CLIENT_PACKAGES}:
                raise EvalkitError(f"{home} uses {origin}, which repro.py cannot")
            imports.setdefault(f"from {origin} import " if member else f"import {origin}", set()).add(member or "")
        elif name in module.definitions and name not in homes:
            homes[name] = home
            if name in unused:
                return skipped.append(name)
            code = ast.unparse(_Bare(unused).visit(copy.deepcopy(module.definitions[name])))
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
    # Tabs keep the script within the size of an issue's body. No string spans lines, so none is changed.
    text = "\n\n".join(dict.fromkeys(parts))
    return "\n".join(lines), re.sub(r"(?m)^(    )+", lambda indent: "\t" * (len(indent[0]) // 4), text)
