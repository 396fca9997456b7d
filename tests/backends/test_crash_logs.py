"""The shapes of log in which the matrix met an engine's death."""

import pytest

from evalkit.servers.serving.logs import exception_of, fatal_traceback, start_failure

LINES = ["Traceback (most recent call last):", '  File "core.py", line 1, in run', "    step()", "ValueError: cause"]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("process", ["(EngineCore pid=2) ", "(APIServer pid=1) (EngineCore_DP0 pid=2) "])
def test_the_cause_is_found_whatever_surrounds_each_line(process, ending):
    log = "".join(f"{process}ERROR 12-25 20:04:42 [core.py:1102] {line}{ending}" for line in LINES)
    assert exception_of(fatal_traceback(log)) == "ValueError: cause"


@pytest.mark.parametrize("rest", ["", "    raise ValueError(", "(APIServer pid=1) AsyncLLM output_handler failed.\n"])
def test_a_traceback_that_was_cut_short_does_not_hide_the_whole_one(rest):
    frames = 'Traceback (most recent call last):\n  File "request.py", line 91, in key\n'
    log = f"{frames}ValueError: cause\nProcess EngineCore:\n{frames}{rest}"
    assert exception_of(fatal_traceback(log)) == "ValueError: cause"


def test_a_parser_that_does_not_know_the_models_markers_is_unsupported():
    cause = (
        "RuntimeError: HYV3ReasoningParser reasoning parser could not locate think start/end tokens in the tokenizer!"
    )
    log = f'Traceback (most recent call last):\n  File "basic_parsers.py", line 65, in __init__\n{cause}\n'
    assert start_failure(log, "").verdict == "unsupported"
