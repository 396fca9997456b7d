import pytest

from evalkit.protocol.endpoints import Reply

CACHED = {"cache_read_input_tokens": 32, "cache_creation_input_tokens": 16}


@pytest.mark.parametrize(
    ("events", "prompt_tokens"),
    [
        ([{"input_tokens": 2} | CACHED], 50),
        ([{"input_tokens": 50}, {"input_tokens": 2} | CACHED], 50),
        ([{"input_tokens": 48}, {"input_tokens": 0} | CACHED], 48),
        ([{"input_tokens": 2} | CACHED, {"input_tokens": 0, "output_tokens": 3}], 50),
        ([{"input_tokens": 50, "cache_read_input_tokens": None}], 50),
        ([{"input_tokens": 50, "input_tokens_details": {"cached_tokens": 32}}], 50),  # these are part of the input
    ],
)
def test_a_prompt_counts_its_cached_tokens_once(events, prompt_tokens):
    reply = Reply()
    for usage in events:
        reply.count(usage)
    assert reply.prompt_tokens == prompt_tokens
