import re

from evalkit.servers.serving.launch import plugin_folder


def test_what_runs_inside_a_build_imports_nothing_of_evalkit():
    sources = {file.name: file.read_text() for file in plugin_folder().rglob("*.py")}
    assert {"vllm_internals.py", "forkserver.py", "keeper.py"} <= sources.keys()
    assert [name for name, text in sources.items() if re.search(r"^\s*(from|import) evalkit\b", text, re.M)] == []
