import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from evalkit.analysis.compare.change import Seen, failures_of
from evalkit.analysis.sentences import modes
from evalkit.pages import markdown
from evalkit.pages.withholding import Withholder

GITHUB = MarkdownIt("commonmark").enable("table")
PIECES = st.lists(st.sampled_from([*"`|\\*_[]()<>#-. \na", "@me", "<b>", "&lt;", "1"]), max_size=10).map("".join)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(PIECES)
def test_any_text_stays_text_in_a_paragraph_and_in_a_table(text):
    tokens = GITHUB.parse(f"{markdown.prose(text)}\n\n{markdown.table(['a', 'b'], [[markdown.prose(text), 'last']])}")
    assert {token.tag for token in tokens} <= {"", "p", "table", "thead", "tbody", "tr", "th", "td"}
    inline = [child for token in tokens for child in token.children or []]
    assert {child.type for child in inline} <= {"text", "code_inline"}
    assert not any(re.search(r"@me|#1", child.content) for child in inline if child.type == "text")
    assert inline[-1].content == "last"


def test_a_note_keeps_its_code_spans():
    assert markdown.prose("Ends at `</think>`, *not* before.") == r"Ends at `</think>`, \*not\* before."


@pytest.mark.parametrize(
    ("plain", "streamed", "said"),
    [
        ("markers", "markers, stream_parity", "streamed or not"),
        ("", "stream_parity", "only when streamed"),
        ("markers", "stream_parity", "only when not streamed"),
    ],
)
def test_the_mode_at_fault_is_named(plain, streamed, said):
    trials = [
        Seen("fail", None, checks.split(", "), stream)
        for stream, checks in [(False, plain), (True, streamed)]
        if checks
    ]
    assert modes(failure.stream for failure in failures_of(trials)) == said


def test_a_quotation_of_a_prompt_is_withheld_wherever_it_starts_and_ends():
    prompt = 'The "merger with Xylophant" closes on Friday,\nand nobody knows it yet.'
    withholder = Withholder({"request": {"prompt": prompt}})
    assert withholder.text(f"<{prompt}{prompt}>") == "<[withheld][withheld]>"
    assert withholder.text(f"<{prompt[7:30]}…") == "<[withheld]…"
    assert withholder.text(repr(prompt)) == "'[withheld]'"
    assert withholder.text("It closes on time.") == "It closes on time."
