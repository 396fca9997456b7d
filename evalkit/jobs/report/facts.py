"""What an entry says of its bug, under a label each."""

from collections.abc import Iterable, Iterator

from evalkit.analysis.bugs.grouping import Bug, Failing
from evalkit.analysis.bugs.outcomes import Outcome, PatchEffect
from evalkit.analysis.sentences import modes, upstream_url
from evalkit.analysis.statistics import wilson_interval
from evalkit.core import counted, listed
from evalkit.jobs.hunt import summary as hunts
from evalkit.jobs.report.page_data import trial_address
from evalkit.pages.model import Piece

BRIEF_FACTS = ("Fails on", "Passes on", "Fixed by", "Upstream", "Harm", "First bad release", "Known as")
_MOST_SERVERS, _MOST_CASES = 24, 8


Facts = dict[str, list[Piece]]


def _some(pieces: list[Piece], most: int) -> list[Piece]:
    return pieces if len(pieces) <= most else [*pieces[: most - 1], Piece(f"and {len(pieces) - most + 1:,} more")]


def _server(outcome: Outcome) -> Piece:
    words = [outcome.name]
    if outcome.verdict not in ("pass", "fail"):
        words.append(outcome.verdict)
    elif not outcome.server.scripted or outcome.failed not in (0, outcome.judged):
        words.append(f"{outcome.failed or outcome.judged:,} of {outcome.judged:,} tries")
    return Piece(": ".join(words), trial_address(outcome.case, outcome.telling), outcome.verdict)


def _servers(outcomes: Iterable[Outcome]) -> list[Piece]:
    return _some(list(map(_server, outcomes)), _MOST_SERVERS)


def _cases(outcomes: Iterable[Outcome]) -> list[Piece]:
    links = {each.case: Piece(each.case, trial_address(each.case, each.telling)) for each in outcomes}
    return _some(list(links.values()), _MOST_CASES)


def _effect_words(effects: list[PatchEffect]) -> str:
    builds = listed(list(dict.fromkeys(each.without.name for each in effects)), 4)
    harm = "breaks it: it passes on" if effects[0].without.verdict == "pass" else "makes it worse than on"
    if any(each.is_sure for each in effects):
        builds = listed(list(dict.fromkeys(each.without.name for each in effects if each.is_sure)), 4)
        return f"{effects[0].patches} {'fixes it on' if effects[0].mends else harm} {builds}."
    way = "with" if effects[0].mends else "without"
    return f"It did not fail {way} {effects[0].patches} on {builds}, but in too few tries to rule out chance."


def _by_patch(effects: Iterable[PatchEffect]) -> dict[str, list[PatchEffect]]:
    groups: dict[str, list[PatchEffect]] = {}
    for effect in effects:
        groups.setdefault(effect.patches, []).append(effect)
    return groups


def _patch_facts(bug: Bug) -> Iterator[tuple[str, list[Piece]]]:
    """Each fix, with the cases that it leaves failing and those that it breaks."""
    fixes = _by_patch(bug.fixes)
    if release := bug.lead.mended_in:
        yield "Fixed in", [Piece(f"{release.server.build}, the first newer release here that passes.")]
    for number, effects in enumerate(fixes.values(), start=1):
        left = [each for fix in effects for each in bug.left_on(fix.patched)]
        broken = [each for fix in effects for each in bug.broken_by(fix)]
        pieces = [Piece(_effect_words(effects))]
        pieces += [Piece("With it, these still fail:"), *_cases(left)] if left else []
        pieces += [Piece("It breaks"), *_cases(broken)] if broken else []
        yield "Fix" if len(fixes) == 1 else f"Fix {number}", pieces
    if breaks := _by_patch(each for each in bug.lead.effects if not each.mends):
        yield "Patch", [Piece(_effect_words(effects)) for effects in breaks.values()]
    elif not fixes and not release:
        yield "Fix", [Piece("No patch in these results is shown to fix it.")]


def _server_facts(lead: Failing) -> Iterator[tuple[str, list[Piece]]]:
    shown = lead.shown_on
    alike = [each for each in lead.outcomes if each.ran_the_case_of(shown)]
    failing = [each for each in alike if each.verdict == "fail"]
    how = modes(failure.stream for each in failing for failure in each.failures)
    remarks = [how] if how.startswith("only") and len({trial.stream for trial in shown.trials}) > 1 else []
    if not shown.server.scripted and shown.judged > 1:
        low, high = wilson_interval(shown.failed, shown.judged)
        remarks.append(f"95% interval on {shown.name}: {low:.0%} to {high:.0%}")
    symptoms = dict.fromkeys(each.symptom for each in failing)
    for words in list(symptoms)[:4] if len(symptoms) > 1 else ():
        if words != shown.symptom:
            remarks.append(f"on {listed([each.name for each in failing if each.symptom == words], 3)}, {words}")
    yield "Fails on", _servers(failing) + ([Piece("; ".join(remarks))] if remarks else [])
    none = "None that was tried." if all(each.failed == each.judged for each in failing) else "None in every try."
    yield "Passes on", _servers(each for each in alike if each.verdict == "pass") or [Piece(none)]
    yield "Not judged on", _servers(each for each in alike if each.verdict not in ("pass", "fail"))
    if edited := _servers(each for each in lead.outcomes if each not in alike):
        yield "Not compared", [Piece("The case was edited, and another version of it ran on"), *edited]


def _hunt_facts(finding: hunts.Record, summary: hunts.Record) -> Iterator[tuple[str, list[Piece]]]:
    families = listed(finding.get("families", []), 12)
    texts = {"Harm": finding.get("harm"), "Families": families, "Known as": finding.get("known")}
    yield from ((label, [Piece(text)]) for label, text in texts.items() if text)
    if first_bad := finding.get("first_bad"):
        yield "First bad release", [Piece(first_bad)]
    if place := finding.get("place"):
        yield "Likeliest place", [Piece(place, hunts.source_url(place, summary["cell"]))]
    if finding.get("has_control") is False:
        yield "Control", [Piece("None: no turn near it passes.")]


def facts_of(bug: Bug, finding: hunts.Record | None, hunt: hunts.Record) -> Facts:
    """A label with nothing to say has an empty list."""
    case, facts = bug.lead.case, dict(_server_facts(bug.lead))
    official = (each for each in bug.lead.outcomes if each.verdict == "pass" and not each.server.patches)
    if left := [each for passing in official for each in bug.left_on(passing)]:
        builds = listed(list(dict.fromkeys(each.name for each in left)), 4)
        facts["Passes on"] += [Piece(f"Yet on {builds}, these of its cases fail:"), *_cases(left)]
    facts |= _hunt_facts(finding, hunt) if finding else {}
    if finding and len(bug.lead.outcomes) == 1:  # a hunt tries one server, and no patch
        del facts["Passes on"]
    else:
        facts |= _patch_facts(bug)
    facts["Upstream"] = [Piece(case.upstream, upstream_url(case.upstream))] if case.upstream else []
    facts["Cases"] = _cases(each.shown_on for each in [bug.lead, *bug.variants])
    if case.source and bug.variants:
        facts["Cases"].append(Piece("They share a symptom, and may have several causes. This entry is the first's."))
    return facts


def in_brief(bug: Bug, facts: Facts, *, is_hunted: bool) -> Facts:
    """For the list of all bugs."""
    if is_hunted:
        return {label: facts[label] for label in ("Harm", "First bad release", "Known as") if label in facts}
    mends = {f"release {release.server.build}": bug.left_on(release)} if (release := bug.lead.mended_in) else {}
    for patches, effects in _by_patch(fix for fix in bug.fixes if fix.is_sure).items():
        mends[patches] = [each for fix in effects for each in bug.broken_by(fix) + bug.left_on(fix.patched)]
    counts = {name: len({each.case for each in failing}) for name, failing in mends.items()}
    fixes = [f"{name} (fails {counted(n, 'other case')})" if n else name for name, n in counts.items()]
    alike = [each for each in bug.lead.outcomes if each.ran_the_case_of(bug.lead.shown_on)]
    fixed = [fix.patched for fix in bug.fixes if fix.is_sure]
    brief = {
        "Fails on": _some([_server(each) for each in alike if each.verdict == "fail"][::-1], 4),
        "Passes on": _some([_server(each) for each in alike if each.verdict == "pass" and each not in fixed][::-1], 4),
        "Fixed by": [Piece(" or ".join(fixes))] if fixes else [],
        "Upstream": [
            each._replace(text=each.text.rpartition("/")[2]) for each in facts.get("Upstream", []) if each.href
        ],
    }
    return {label: pieces for label, pieces in brief.items() if pieces}
