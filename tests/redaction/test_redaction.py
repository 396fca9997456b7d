import itertools
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalkit.core import redaction
from evalkit.core.redaction import holds_credentials, redact, redact_value, redactor
from evalkit.formats.catalog import catalog_files
from evalkit.formats.documents import read_document

TOKEN = "hf_" + "Ab1" * 10
RANDOM = "9f8Qx2LmZ7vT41pWk0aa"
PRIVATE_ANYWHERE = [
    (f"use {TOKEN} here", TOKEN),
    (f"first line\\n{TOKEN}", TOKEN),
    ("sk-proj-" + RANDOM, RANDOM),
    ("ghp_" + RANDOM, RANDOM),
    ("https://alice:s3cret@example.com/simple", "s3cret"),
    ("https://example.com/a?x=1&api_key=abc123", "abc123"),
    (f"Authorization: Bearer {RANDOM}", RANDOM),
    (f'{{"api_key": "{RANDOM}"}}', RANDOM),
    ("http://gpu.corp:8000/v1", "gpu.corp"),
    ("ask db-7.internal.", "db-7"),
    ("vllm.prod.svc.cluster.local", "prod"),
    ("/home/alice/models/x", "alice"),
    ("-----BEGIN RSA PRIVATE KEY-----\nMIIEow\n-----END RSA PRIVATE KEY-----", "MIIEow"),
]


@pytest.mark.parametrize(("text", "secret"), PRIVATE_ANYWHERE)
def test_private_text_leaves_logs_and_content(text, secret):
    clean = redact_value({"log": text, "content": text})
    assert secret not in json.dumps(clean)
    assert redact_value(clean) == clean


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("vllm serve m --api-key hunter2 --port 1", "hunter2"),
        ("non-default args: {'api_key': ['hunter2']}", "hunter2"),
        ("VLLM_HOST_IP=10.1.2.3", "10.1.2.3"),
        ("MY_TOKEN=hunter2 vllm serve", "hunter2"),
        ("tcp://gpubox:2345", "gpubox"),
    ],
)
def test_logs_lose_more(text, secret):
    assert secret not in redact(text)


@pytest.mark.parametrize("text", ["nvidia-curand-cu12==10.3.7.77", "http://localhost:8000", "https://pypi.org/simple"])
def test_logs_keep_what_is_public(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "ping 192.168.1.1 and 10.0.0.1",
        '{"password": "hunter2", "api_key": "YOUR_API_KEY"}',
        "import jdk.internal; os.internal; com.acme.internal",
        "cat /home/user/notes.txt /root/x",
        "</root> http://example/path",
        "the bearer responsibilities of a task-oriented-dialogue-system",
    ],
)
def test_ordinary_cases_and_output_are_untouched(text, monkeypatch):
    monkeypatch.setenv("POSTGRES_PASSWORD", "password")
    monkeypatch.setenv("HOME", "/root")
    case = {"script": [text], "expect": {"content": text, "tool_calls": [{"arguments": {"password": "hunter2"}}]}}
    assert redact_value(case) == case


def test_catalog_cases_are_untouched():
    for path in catalog_files("cases").values():
        document = read_document(path)
        assert redact_value(document) == document, path


def test_a_case_is_changed_alike_in_all_its_parts():
    case = {
        "script": [f"<arg_key>api_key</arg_key><arg_value>{RANDOM}</arg_value> /home/alice/a"],
        "expect": {"tool_calls": [{"arguments": {"api_key": RANDOM, "path": "/home/alice/a"}}]},
    }
    assert redact_value(case) == {
        "script": ["<arg_key>api_key</arg_key><arg_value>[redacted]</arg_value> /home/user/a"],
        "expect": {"tool_calls": [{"arguments": {"api_key": "[redacted]", "path": "/home/user/a"}}]},
    }


def test_this_machines_own_values_go_in_every_form(monkeypatch):
    secret = 'correct"horse/battery-staple'
    monkeypatch.setenv("ACME_API_KEY", secret)
    monkeypatch.setenv("HOME", "/data/people/bob")
    monkeypatch.setenv(redaction.HIDDEN_HOSTS_VARIABLE, "")
    redaction.hide_host_of("https://llm.acme.com/v1")
    text = (
        f"{secret} {json.dumps(secret)} correct%22horse%2Fbattery-staple {secret[:13]}… llm.acme.com /data/people/bob/x"
    )
    for clean in redact_value({"log": text, "content": text}).values():
        assert not any(word in clean for word in ("horse", "acme", "bob")), clean


def test_a_flag_names_the_value_after_it():
    value = {"serve_command": ["vllm", "--api-key", "abc", "--port", "1"], "options": {"api-key": ["a", "b"]}}
    assert redact_value(value) == {
        "serve_command": ["vllm", "--api-key", "[redacted]", "--port", "1"],
        "options": {"api-key": ["[redacted]", "[redacted]"]},
    }


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 90), max_size=30))
def test_a_secret_split_over_tokens_or_deltas_goes(cuts):
    text = f"a {TOKEN} b /home/alice/x {TOKEN}."
    edges = [0, *sorted(cuts), len(text)]
    pieces = [text[start:end] for start, end in itertools.pairwise(edges)]
    exchange = {
        "deltas": [{"choices": [{"delta": {"content": piece}}]} for piece in pieces],
        "trace": {"written": pieces, "wanted": pieces, "token_ids": [1], "drafts": [pieces]},
    }
    clean = redact_value(exchange)
    whole = redactor().text(text, content=True)
    assert whole == "a [redacted] b /home/user/x [redacted]."
    assert "".join(delta["choices"][0]["delta"]["content"] for delta in clean["deltas"]) == whole
    assert "".join(clean["trace"]["written"]) == whole
    assert len(clean["trace"]["written"]) == len(pieces)
    assert (clean["trace"]["token_ids"], clean["trace"]["drafts"]) == ([], [[]])


def test_only_credentials_make_an_address_unfit():
    assert holds_credentials("http://me:pw@host/") and holds_credentials("https://host/v1?token=1")
    assert not holds_credentials("http://10.0.0.5:8000") and not holds_credentials("http://gpu.internal")


@pytest.mark.parametrize(
    ("body", "secret"),
    [
        ({"error": {"message": "cannot reach 10.1.2.3"}}, "10.1.2.3"),
        ({"headers": [{"Authorization": RANDOM}]}, RANDOM),
        ({"by_user": {TOKEN: 1}}, TOKEN),
        ({"choices": [[(None, 0, TOKEN)]]}, TOKEN),
    ],
)
def test_one_private_part_of_otherwise_public_content_goes(body, secret):
    assert secret not in json.dumps(redact_value({"body": {"id": "chat-1", "usage": {"prompt_tokens": 3}} | body}))


@pytest.mark.parametrize(
    "exchange",
    [{"deltas": [{"content": TOKEN[:9]}, {"content": TOKEN[9:]}]}, {"trace": {"written": [TOKEN[:9], TOKEN[9:]]}}],
)
def test_a_split_secret_goes_inside_other_content_too(exchange):
    assert TOKEN[9:] not in json.dumps(redact_value({"body": exchange}))


def test_identifiers_stay_and_private_addresses_stay_apart():
    names = {"case": "sk-learn-schema-regression", "patches": ["sk-learn-schema-regression"], "model": "llm-1.corp"}
    assert redact_value(names) == names
    assert redact_value({"model": "/home/alice/glm.yaml"}) == {"model": "~/glm.yaml"}
    urls = [redact_value({"url": f"http://{host}.corp:8000"}) for host in ("blue", "green")]
    assert urls[0] != urls[1] and "corp" not in json.dumps(urls)
    assert redact_value(urls) == urls
