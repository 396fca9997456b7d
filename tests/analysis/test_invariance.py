from evalkit.analysis.invariance import _compared


def trace(*written, astray=""):
    return {"written": written, "token_ids": list(map(len, written)), "stuck": bool(astray), "astray": astray}


def test_the_first_token_that_differs_is_named_and_a_missing_request_is_counted():
    plainest = {"same": trace("a"), "other": trace("a", "bb", "ccc"), "short": trace("a", "bb"), "lost": trace("a")}
    own = {"same": trace("a"), "other": trace("a", "dddd", "ccc"), "short": trace("a")}
    assert _compared(plainest, own) == {
        "compared": 3,
        "not compared": 1,
        "differ": 2,
        "first difference": "other: token 1 is 'dddd', not 'bb'",
    }


def test_a_derailed_script_is_not_shown_as_the_end_that_the_worker_forced():
    found = _compared({"x": trace("a", "bb")}, {"x": trace("a", "<eos>", astray="the sampler wrote 'z'")})
    assert found["first difference"] == "x: token 1 is off the script (the sampler wrote 'z'), not 'bb'"


def test_a_case_that_was_edited_between_two_servers_is_not_compared():
    found = _compared({"x": trace("a") | {"case_hash": "1"}}, {"x": trace("bb") | {"case_hash": "2"}})
    assert (found["compared"], found["not compared"], found["differ"]) == (0, 1, 0)
