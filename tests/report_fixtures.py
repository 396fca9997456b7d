import pytest
from report_support import run_into
from support import WEATHER, WEATHER_CALL, chat_case

HOSTILE = (
    "=cmd|' /C calc'!A0 </script><script>window.owned=1</script><img src=x onerror=\"window.owned=1\"> <!-- "
    "\n```\n# Heading @octocat #123 | a | b |"
    "\n````\n</details> ''' \"\"\" \\ $(touch owned) `touch owned`\nEOF\n\x1b[2J\u202e"
)


@pytest.fixture(scope="session")
def hostile():
    return HOSTILE


@pytest.fixture(scope="session")
def small_results(glm_server, tmp_path_factory):
    """Real trials: a founding fault with its controls, hostile text, and two that pass."""
    cases = [
        "completions-grammar",
        chat_case(
            ["Think.</think>No.", "Think.</think>yes"], {"structured_outputs": {"choice": ["yes"]}}, id="overruled"
        ),
        chat_case(f"Think.</think>{WEATHER_CALL}", {"tools": [WEATHER]}, id="called"),
        chat_case(
            f"Think.</think>{HOSTILE}",
            {"messages": [{"role": "user", "content": HOSTILE}]},
            id="hostile",
            title=HOSTILE,
            notes=HOSTILE,
            upstream=HOSTILE,
            expect={"content": "Hello."},
        ),
    ]
    return run_into(glm_server, tmp_path_factory.mktemp("results"), cases)


@pytest.fixture
def no_collect_env(monkeypatch):
    """It takes 7 s of imports, so one test alone runs it. On another machine, the recorded versions stand in."""
    monkeypatch.setattr("evalkit.jobs.issue.environment.machine", dict)
