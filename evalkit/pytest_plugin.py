"""Runs cases from pytest, against a vLLM checkout or any other build.

pytest loads this module on every run, so the rest of evalkit is imported only once a test asks for it.
"""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

import evalkit

if TYPE_CHECKING:
    from evalkit.api import Cases, Server
    from evalkit.core import Cell


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("evalkit")
    group.addoption("--evalkit-build", help="The vLLM that evalkit_check runs cases on. By default, the root folder.")
    group.addoption("--evalkit-backend", help="What makes the tokens, unless a test says. By default, scripted.")
    group.addoption("--evalkit-out", help="Keeps the results and server logs in this folder.")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "evalkit_cases(*cases, model=None): one test for each case, given as `evalkit_case`. "
        "With no cases, the whole catalog. `model` keeps only those written for it.",
    )


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if mark := metafunc.definition.get_closest_marker("evalkit_cases"):
        cases = _marked_cases(metafunc.definition.path.parent, *mark.args, **mark.kwargs)
        metafunc.parametrize("evalkit_case", cases, ids=[case.id for case in cases])


def _marked_cases(folder: Path, *sources: str, model: str | None = None) -> list[Any]:
    from evalkit.core.paths import CATALOG
    from evalkit.models.sources.naming import portable_model

    cases = evalkit.load_cases(sources or CATALOG / "cases", model=model, beside=folder)
    wanted = model and portable_model(model, folder)
    kept = [case for case in cases if not wanted or case.model == wanted]
    if not kept:
        raise evalkit.InputError(f"evalkit_cases: none of these cases is written for {model}")
    return sorted(kept, key=lambda case: (case.model, case.spec, repr(case.options)))  # fewest server starts


class Checker:
    """Keeps the last server running, since the next test most likely needs the same one."""

    def __init__(self, build: str, out: str | None, backend: str | None = None) -> None:
        self._build, self._out, self._backend = build, out, backend
        self._resources = contextlib.ExitStack()
        self._running: tuple[Cell, Server] | None = None

    def __call__(self, cases: "Cases", **settings: Any) -> None:
        """Fails the test unless every case passes. `settings` are those of `evalkit.run`, such as `backend`."""
        __tracebackhide__ = True
        from evalkit.api import plan_run

        try:
            plans = plan_run(cases, None, {"backend": self._backend} | settings | {"build": self._build})
            results = [self._server_for(p.cell).run(p.asked, **p.settings.model_dump()) for p in plans]
        except evalkit.UnsupportedError as error:
            pytest.skip(str(error))
        _judge(results)

    def _server_for(self, cell: "Cell") -> "Server":

        if self._running is None or self._running[0] != cell:
            self.close()
            server = evalkit.serve(out=self._out, **cell.model_dump(exclude_defaults=True))
            self._running = (cell, self._resources.enter_context(server))
        return self._running[1]

    def close(self) -> None:
        self._running = None
        self._resources.close()


def _judge(results: "list[evalkit.Results]") -> None:
    """An inconclusive case fails the test: a broken control may well be the checkout's doing."""
    __tracebackhide__ = True
    from evalkit.pages.text import printable

    rows: list[Any] = [row for each in results for row in each.trials.to_dict("records") if row["verdict"] != "pass"]
    verdicts = {row["verdict"] for row in rows}
    line = "{case} ({mode}, {backend} backend): {verdict}: {reason}"
    report = "\n".join(printable(line.format(mode="streamed" if row["stream"] else "plain", **row)) for row in rows)
    if "error" in verdicts:
        raise evalkit.EvalkitError(report)
    if verdicts - {"unsupported"}:
        pytest.fail(report, pytrace=False)
    if verdicts:
        pytest.skip(report)


@pytest.fixture(scope="session")
def evalkit_check(pytestconfig: pytest.Config) -> Iterator[Checker]:
    """A function that runs cases on a real vLLM server, and fails the test unless they all pass."""

    build = pytestconfig.getoption("evalkit_build")
    if not build and not (pytestconfig.rootpath / "vllm" / "__init__.py").is_file():
        pytest.fail(f"{pytestconfig.rootpath} is not a vLLM checkout; give --evalkit-build", pytrace=False)
    out, backend = map(pytestconfig.getoption, ("evalkit_out", "evalkit_backend"))
    checker = Checker(build or str(pytestconfig.rootpath), out, backend)
    with evalkit.warm_pool(), contextlib.closing(checker):
        yield checker
