"""What a board found, as `board.json` holds it."""

from typing import Literal

from evalkit.core import FORMAT_VERSION, Document, Verdict

BOARD_FILE, BOARD_PAGE, JUNIT_FILE = "board.json", "board.html", "junit.xml"
FRONTENDS = ("python", "rust")
# Since the build before. `lost` is a case that was judged there, and is not here.
News = Literal["new", "mended", "lost", ""]


class Remark(Document):
    """A case that does not pass, or that passes only now. Recipes on which it fares alike share one."""

    column: str
    frontend: str
    case: str
    source: str
    spec: int
    verdict: Verdict
    news: News = ""
    what: str
    should: str = ""
    detail: str = ""
    known_bug: str = ""
    upstream: str = ""
    remedies: list[str] = []


class Square(Document):
    verdict: Verdict
    passed: int = 0  # cases
    remarks: list[int] = []  # places in the board's list


class RecipeRow(Document):
    recipe: str
    frontend: str = "python"  # the one that it recommends
    draft_tokens: int = 0
    stand_in: str = ""
    not_judged: str = ""
    squares: dict[str, dict[str, Square]] = {}  # by front end and column

    @property
    def remarks(self) -> list[int]:
        return [at for own in self.squares.values() for square in own.values() for at in square.remarks]

    @property
    def is_judged(self) -> bool:
        return any(square.verdict in ("pass", "fail") for own in self.squares.values() for square in own.values())


class Findings(Document):
    format_version: int = FORMAT_VERSION
    build: str
    since: str | None
    recipes_of: str
    backend: str
    servers: int
    trials: int
    rows: list[RecipeRow]
    remarks: list[Remark]

    @property
    def verdict(self) -> Verdict:
        """Only what is new fails. With no build before, every fault is."""
        if any(remark.verdict == "error" for remark in self.remarks):
            return "error"
        if (news := {remark.news for remark in self.remarks}) & {"new"}:
            return "fail"
        return "inconclusive" if "lost" in news or not any(row.is_judged for row in self.rows) else "pass"

    def recipes_with(self) -> dict[int, list[str]]:
        """By each remark's place, the one of the most recipes first."""
        found: dict[int, list[str]] = {at: [] for at in range(len(self.remarks))}
        for row in self.rows:
            for at in row.remarks:
                found[at].append(row.recipe)
        return dict(sorted(found.items(), key=lambda each: -len(each[1])))
