"""Files as people type and save them."""

import errno
import json
import resource

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import cli

import evalkit
from evalkit.core.paths import replacing
from evalkit.formats.documents import read_document, write_document

CASE = (
    "id: a\nmodel: glm\nrequest: {messages: [{role: user, content: Grüß dich}]}\nscript: |\n  Think.</think>\n  Hi.\n"
)


def scripted(script):
    return f"{CASE.partition('script:')[0]}script: {script}"


def load(tmp_path, text, name="case.yaml"):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return evalkit.load_cases(tmp_path / name)


@pytest.mark.parametrize(
    "saved", ["\ufeff" + CASE, CASE.replace("\n", "\r\n"), f"---\n{CASE}", f"# note\n\n{CASE}", f"expect:\n{CASE}"]
)
def test_how_a_file_was_saved_changes_nothing(tmp_path, saved):
    assert load(tmp_path, saved) == load(tmp_path, CASE)


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("[yes, no, on, off, y]", ["yes", "no", "on", "off", "y"]),
        ("2024-01-31", "2024-01-31"),
        ("007", "007"),
        ("12:30", "12:30"),
        ("1_000", "1_000"),
        ("[true, null, 3, 0.5]", [True, None, 3, 0.5]),
    ],
)
def test_yaml_traps_keep_what_was_typed(tmp_path, typed, value):
    (tmp_path / "a.yaml").write_text(f"key: {typed}")
    assert read_document(tmp_path / "a.yaml") == {"key": value}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CASE + "expcet: {}", "unknown key 'expcet' (did you mean 'expect'?)"),
        (CASE + "expect: {finish_resaon: stop}", "'expect.finish_resaon' (did you mean 'finish_reason'?)"),
        (scripted("[[a, {repeat: la, times: -3}]]"), "script[0][1].times: Input should be greater than or equal to 1"),
        (scripted("[[{repeat: la, time: 3}]]"), "unknown key 'script[0][0].time' (did you mean 'times'?)"),
        (scripted("[[{tokens: [1, -1]}]]"), "script[0][0].tokens[1]: Input should be greater"),
        (scripted("[{repeat: la, times: -3}]"), "script[0]: a part with repeat and times must stand in a list"),
        (scripted("[{calls: [{name: f, args: {}}]}]"), "'script[0].calls[0].args' (did you mean 'arguments'?)"),
        (scripted("{calls: [{name: f, args: {}}]}"), "'script.calls[0].args' (did you mean 'arguments'?)"),
        (scripted("[{calls: [{arguments: {}}]}]"), "the key 'script[0].calls[0].name' is missing"),
        (CASE + "expect: {tool_calls: [{name: f, args: {}}]}", "(did you mean 'arguments'?)"),
        (CASE + "expect: {content: {contain: a}}", "'expect.content.contain' (did you mean 'contains'?)"),
        (CASE + "expect: {content: {matches: '('}}", "expect.content.matches: not a regular expression"),
        (CASE + "controls: [{id: b, model: glm, reqest: {}}]", "'controls[0].reqest' (did you mean 'request'?)"),
        (CASE + "expect:\n  content:\n    contains: # a heading", "expect.content.contains: it has no value"),
        (CASE + "expect: {content: {}}", "expect.content: this checks nothing"),
        (CASE + "expect: {reasoning: {matches: ''}}", "expect.reasoning.matches"),
        (CASE + "expect: {prompt: {excludes: []}}", "expect.prompt.excludes"),
        (CASE + "expect: {accepted_calls: null}", "expect.accepted_calls: it has no value"),
        (CASE + "expect: {fields: {}}", "expect.fields"),
        (CASE + "headers: {X-Note: größe}", "headers.X-Note"),
        (CASE + "steps: [{script: Hi.}]", "step 2: request: a chat request needs 'messages'"),
        (CASE + "steps: [{continues: previous_response_id}]", "the chat endpoint has no previous_response_id"),
        (CASE + "steps: [{user: Hi., together: true}]", "cannot be sent together"),
        (
            "id: a\nmodel: glm\nsteps: [{request: {messages: []}, scrip: Hi.}]",
            "'steps[0].scrip' (did you mean 'script'?)",
        ),
        (CASE + "deltas: [1, 0]", "deltas[1]: Input should be greater than 0"),
        (CASE + "waive: {marker: why}", "did you mean 'markers'?"),
        (CASE + "id: b", "duplicate key"),
        (CASE.replace("glm", "gml"), "unknown model 'gml'"),
        (CASE.replace("id: a", "id: ../../a"), "id: "),
        (CASE.replace("model: glm\n", ""), "the key 'model' is missing"),
        (CASE + "waive: {markers: ''}", "waive.markers"),
        (CASE + "controls: [case]", "lead back"),
        (CASE + "notes: !!python/object/apply:os.getcwd []", "could not determine a constructor"),
        (CASE + "tags: {a: .inf}", "tags.a"),
        (CASE + "\ttitle: tabbed", "not tabs"),
        (CASE.replace("model: ", "model:\xa0"), "no-break space"),
        (CASE.replace("glm", "GLM"), "did you mean 'glm'"),
        (CASE.encode("utf-16"), "save it as UTF-8"),
        ("", "expected keys and values"),
        ("key: " + "[" * 5000, "limit of 100"),
    ],
)
def test_a_fault_gets_one_line_with_the_file(tmp_path, text, words):
    with pytest.raises(evalkit.InputError) as raised:
        load(tmp_path, text)
    message = str(raised.value)
    assert words in message
    assert "case.yaml" in message
    assert "\n" not in message


def test_a_key_of_another_place_is_never_suggested(tmp_path):
    with pytest.raises(evalkit.InputError, match=r"unknown key 'expect\.tag'$"):
        load(tmp_path, CASE + "expect: {tag: a}")


def test_a_duplicate_key_in_json_is_refused(tmp_path):
    with pytest.raises(evalkit.InputError, match="duplicate key 'id'"):
        load(tmp_path, '{"id": "a", "id": "b"}', "case.json")


@pytest.mark.parametrize(
    "text",
    [
        "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 30)),
        "a0: &a0 {x: 1}\n" + "".join(f"a{n}: &a{n} {{<<: [{f'*a{n - 1}, ' * 9}]}}\n" for n in range(1, 30)),
        "a: &a " + "x" * 2**20 + "\nb: [" + "*a, " * 9000 + "]",
        "a: &a [*a]",
        "#" * (9 * 2**20),
    ],
    ids=["aliases", "merges", "long-alias", "cycle", "size"],
)
def test_input_past_a_limit_is_refused_under_a_memory_cap(tmp_path, text):
    (tmp_path / "case.yaml").write_text(text)
    done = cli(
        *("run", tmp_path / "case.yaml", "--build", "0.32.0"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31)),
    )
    assert (done.returncode, "limit" in done.stderr, done.stderr.count("\n")) == (2, True, 1), done.stderr


TEXT = st.text() | st.sampled_from(
    ["true", "null", "No", "1e3", "0.30", "2024-01-01", " a ", "a\n", "a: b", "\x85", "<<", "0o7", "- a", "k" * 2000]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
)


@settings(derandomize=True, database=None, max_examples=200, deadline=None)
@given(value=VALUES, name=st.sampled_from(["a.yaml", "a.json"]))
def test_what_is_written_reads_back_the_same(tmp_path_factory, value, name):
    path = tmp_path_factory.getbasetemp() / name
    write_document(path, {"key": value})
    assert json.dumps(read_document(path)) == json.dumps({"key": value})


def test_a_full_disk_names_the_file_and_not_its_draft(tmp_path):
    with pytest.raises(OSError) as raised, replacing(tmp_path / "case.yaml"):
        raise OSError(errno.ENOSPC, "No space left on device")
    assert raised.value.filename == str(tmp_path / "case.yaml")
