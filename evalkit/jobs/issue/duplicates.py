"""The threads that evalkit knows, and that a draft may repeat."""

import re
from urllib.parse import quote_plus

from evalkit.formats import Case
from evalkit.jobs.issue.evidence import Run
from evalkit.jobs.issue.triggers import triggers_of
from evalkit.models.profile import load_model
from evalkit.models.sources.documents import PARSER_OPTIONS
from evalkit.pages import markdown as md
from evalkit.sources.catalog_bugs import conformance_cases, shares_parser

_MOST = 3
_SEARCH = "https://github.com/vllm-project/vllm/issues?q="


def likely_duplicates(run: Run) -> list[Case]:
    """A case of each thread, the most alike first. It has the same trigger in the same parser, or the same function."""
    parsers = {(name, value) for name in PARSER_OPTIONS if (value := run.served_with(f"--{name}"))}
    profile = load_model(run.cell.model)
    triggers, functions = set(triggers_of(run.case, profile)), _functions(run.case)

    def likeness(other: Case) -> int:
        shared = len(triggers & set(triggers_of(other, profile)))
        is_near = shares_parser(other, run.cell.model, parsers) and other.endpoint == run.case.endpoint
        return 2 * len(functions & _functions(other)) + shared * (1 + is_near) * (
            is_near or _is_same_kind(other, run.case)
        )

    others = [case for case in conformance_cases() if case.upstream not in ("", run.case.upstream)]
    alike = sorted(((score, case) for case in others if (score := likeness(case))), key=lambda each: -each[0])
    threads: dict[str, Case] = {}
    for _, case in alike:
        threads.setdefault(case.upstream, case)
    return list(threads.values())[:_MOST]


def duplicates_text(run: Run) -> str:
    words = (
        run.served_with("--tool-call-parser")
        if run.case.request.get("tools")
        else run.served_with("--reasoning-parser")
    )
    search = f"[Search the tracker]({_SEARCH}{quote_plus(words or run.case.api.path)}) before you file."
    threads = "; ".join(f"{case.upstream} ({md.prose(case.title, 90)})" for case in likely_duplicates(run))
    return f"**Possible duplicates.** {threads or 'None among the threads that evalkit knows'}. {search}"


def _functions(case: Case) -> set[str]:
    """Those that its notes blame. One that every parser has tells nothing."""
    names = re.findall(r"`(?:\w+\.)?(\w+_\w+)` \(`(vllm/\S+)`\)", case.notes)
    return {f"{file} {name}" for name, file in names}


def _is_same_kind(one: Case, other: Case) -> bool:
    return one.tags.get("kind", "") == other.tags.get("kind")
