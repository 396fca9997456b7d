import ast

import pytest

from evalkit.servers.builds.resolve import ensure_build
from evalkit.servers.coverage.branch_map import numbers_in
from evalkit.servers.coverage.changes import Change
from evalkit.servers.worker.branches import Marker

FILE = "vllm/tool_parsers/mine.py"
SOURCE = '''\
LIMIT = 3
def read(text):
    """Kept."""
    if len(text) > LIMIT:
        return "long"
    try:
        return int(text)
    except ValueError:
        return text[0]
'''


def marked(source):
    marker = Marker(FILE, 0)
    return compile(marker.visit(ast.parse(source)), FILE, "exec"), marker.branches


def test_marked_code_does_what_it_did_and_marks_what_it_took():
    code, branches = marked(SOURCE)

    def taken(text):
        scope = {"_evalkit_marks": bytearray(len(branches))}
        exec(code, scope)
        assert scope["read"].__doc__ == "Kept."
        try:
            result = scope["read"](text)
        except IndexError as error:
            result = error.__traceback__.tb_next.tb_lineno
        return result, {
            (each.line, each.kind) for each, mark in zip(branches, scope["_evalkit_marks"], strict=True) if mark
        }

    assert taken("long text") == ("long", {(2, "entry"), (5, "plain")})
    assert taken("7") == (7, {(2, "entry"), (4, "plain")})
    assert taken("") == (9, {(2, "entry"), (4, "plain"), (8, "except"), (2, "raise")})


@pytest.mark.parametrize(
    ("old", "new", "aimed"),
    [
        ('"long"', '"big"', [(5, "plain")]),
        ("= 3", "= 4", [(2, "entry")]),
        ("    try:", "    # Why.\n    try:", []),
        ("LIMIT = 3", "import re\nLIMIT = 3", []),
    ],
)
def test_a_change_aims_at_the_narrowest_branch_that_holds_it(tmp_path, old, new, aimed):
    for name, text in [("old", SOURCE), ("new", SOURCE.replace(old, new))]:
        (tmp_path / name / FILE).parent.mkdir(parents=True)
        (tmp_path / name / FILE).write_text(text)
        (tmp_path / name / "vllm/envs.py").write_text(name)
    change, branches = Change.between(tmp_path / "old", tmp_path / "new"), marked(SOURCE.replace(old, new))[1]
    assert [(branches[n].line, branches[n].kind) for n in numbers_in(change.branches(branches))] == aimed
    assert (change.further_files, change.unmeasured_files) == (("vllm/envs.py",), [])


@pytest.mark.e2e
def test_a_changed_parser_picks_the_families_that_use_it():
    root, models = ensure_build("0.32.0").package.parent, ["glm", "hermes", "longcat-flash", "gemma4"]

    def families(file, text):
        lines = enumerate((root / file).read_text().splitlines(), start=1)
        return Change(root, {file: {next(number for number, line in lines if text in line)}}).families(models)

    assert families("vllm/tool_parsers/hermes_tool_parser.py", "def extract_tool_calls(") == ["hermes", "longcat-flash"]
    assert families("vllm/tool_parsers/hermes_tool_parser.py", "SPDX") == []
    assert families("vllm/parser/gemma4.py", "class Gemma4Parser") == ["gemma4"]
    assert Change(root, {"vllm/entrypoints/openai/utils.py": {1}}).families(models) == []
