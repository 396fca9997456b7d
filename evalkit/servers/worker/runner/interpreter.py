"""Adjusts Triton's interpreter, whose version is pinned. No kernel is changed."""

import dataclasses
from collections.abc import Callable, Iterator
from typing import Any

import triton.language as tl
from triton.runtime import interpreter

_patch_language = interpreter._patch_lang
_patched: set[bool] = set()


def prepare_interpreter() -> None:
    interpreter._patch_lang = _patch_once
    interpreter._get_np_dtype = _remembering_scalars(interpreter._get_np_dtype)
    # These checks feed assertions that only a debug build has, and they triple the cost of integer arithmetic.
    builder = interpreter.interpreter_builder
    builder.options = dataclasses.replace(builder.options, sanitize_overflow=False)


def _remembering_scalars(numpy_type: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """The interpreter builds its whole table of types anew for each operation."""
    known = {dtype.name: numpy_type(dtype) for dtype in (tl.int1, tl.int32, tl.int64, tl.uint32, tl.float32)}
    return lambda dtype: found if (found := known.get(dtype.scalar.name)) is not None else numpy_type(dtype)


def _patch_once(function: Any) -> Any:
    """The interpreter rewrites `triton.language` for each call and undoes it, in case a compiled kernel follows."""
    if (is_whole_language := any(value is tl for value in function.__globals__.values())) not in _patched:
        _patched.add(is_whole_language)
        _patch_language(function)
        tl.range = _tensor_range
    return interpreter._LangPatchScope()


def _tensor_range(*bounds: Any, **hints: Any) -> Iterator[Any]:
    """Compiled kernels get a tensor from `tl.range`, and the interpreter would give them a bare integer."""
    return map(
        interpreter.interpreter_semantic.to_tensor, range(*bounds, *([hints["step"]] if "step" in hints else []))
    )
