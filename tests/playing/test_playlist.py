import pytest
from support import chat_case

from evalkit import Case, InputError
from evalkit.protocol.endpoints import ENDPOINTS
from evalkit.running.playing.playlist import Playlist, moment_of

SAID = {"role": "assistant", "content": "Sure?"}
CALL, RESULT = {"role": "assistant", "tool_calls": [{}]}, {"role": "tool", "content": "ok"}


def user(text):
    return {"role": "user", "content": text}


def script_for(playlist, *messages):
    part = playlist.part_at(moment_of(ENDPOINTS["chat"], {"messages": list(messages)}))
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
    assert [script_for(playlist, user(text)) for text in ("New.", "Newer.", "New.")] == ["first", "other", "first"]
    assert script_for(playlist, user("New."), SAID, user("Unknown too.")) == "third"


def test_cases_with_no_script_are_refused():
    with pytest.raises(InputError, match="nothing to play"):
        Playlist([Case.model_validate(chat_case(None))])


def test_no_conversation_gets_a_turn_of_another():
    def talk(name, *later):
        steps = [{"user": words, "script": f"{name}: {words}"} for words in later]
        return Case.model_validate(chat_case(name, {"messages": [user(name)]}, steps=steps))

    playlist = Playlist([talk("Oslo", "Yes.", "Thanks."), talk("Lima", "Yes.")])
    assert [script_for(playlist, user(name), SAID, user("Yes.")) for name in ("Lima", "Oslo")] == [
        "Lima: Yes.",
        "Oslo: Yes.",
    ]
    assert script_for(playlist, user("Lima"), SAID, user("Yes."), SAID, user("Thanks.")) is None
    assert script_for(playlist, user("Lima"), SAID, user("No.")) == "Lima: Yes."
    assert script_for(playlist, user("The client's own context."), user("Lima")) == "Lima"


def test_conversations_with_the_same_words_are_told_apart_by_the_rest():
    requests = {name: [{"role": "system", "content": name}, user("Go.")] for name in ("pirate", "poet")}
    playlist = Playlist([Case.model_validate(chat_case(name, {"messages": each})) for name, each in requests.items()])
    assert [script_for(playlist, *each) for each in requests.values()] == list(requests)
