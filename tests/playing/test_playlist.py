import pytest
from support import chat_case

from evalkit import Case, InputError
from evalkit.protocol.endpoints import ENDPOINTS
from evalkit.running.playing.playlist import Playlist

CALL, RESULT = {"role": "assistant", "tool_calls": [{}]}, {"role": "tool", "content": "ok"}


def user(text):
    return {"role": "user", "content": text}


def script_for(playlist, *messages):
    part = playlist.part_for(ENDPOINTS["chat"], {"messages": list(messages)})
    return part and part.script[0]


def test_a_request_gets_the_turn_that_follows_its_words_and_results():
    steps = [{"tool_results": {"a": "b"}, "script": "second"}, {"user": "More.", "script": "third"}]
    other = chat_case("other", {"messages": [user("Other.")]}, loop={"turns": [{"script": "looped"}]})
    playlist = Playlist([Case.model_validate(each) for each in (chat_case("first", steps=steps), other)])
    assert script_for(playlist, user("Other.")) == "other"
    assert script_for(playlist, user("Other."), CALL, RESULT) == "looped"
    assert script_for(playlist, user("Hello."), CALL, RESULT, RESULT) == "second"
    assert script_for(playlist, user("Hello."), CALL, RESULT, CALL, RESULT) is None
    assert script_for(playlist, user("Hello."), CALL, RESULT, user("More.")) == "third"
    assert [script_for(playlist, user(text)) for text in ("New.", "Newer.", "New.")] == ["first", "third", "first"]


def test_cases_with_no_script_are_refused():
    with pytest.raises(InputError, match="nothing to play"):
        Playlist([Case.model_validate(chat_case(None))])
