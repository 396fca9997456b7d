"""The board, on a checkout of vLLM 0.36.0 with a planted fault and recipes of the test's own."""

import json
import os
import re
import shlex
import shutil
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from playwright.sync_api import sync_playwright
from recipe_support import write_recipe
from support import cli

from evalkit.analysis.compare.change import Seen
from evalkit.jobs.board.growth import differ_by_noise, is_near_the_limit
from evalkit.jobs.board.judging import news_of
from evalkit.servers.builds.resolve import ensure_build

OFFLINE = os.environ | {"HF_HUB_OFFLINE": "1"}
PASS, FAIL, CRASH = Seen("pass"), Seen("fail", faults=["markers|leak"]), Seen("fail", faults=["alive|killed"])
LACKING, BLOCKED = Seen("unsupported", "lacking"), Seen("inconclusive", "blocked")


@pytest.mark.parametrize(
    ("before", "now", "news"),
    [
        ([PASS], PASS, ""),
        ([FAIL], FAIL, ""),
        ([CRASH], FAIL, ""),
        ([BLOCKED], BLOCKED, ""),
        ([], PASS, ""),
        ([FAIL], PASS, "mended"),
        ([PASS], FAIL, "new"),
        ([FAIL], CRASH, "new"),
        ([BLOCKED], FAIL, "new"),
        ([], FAIL, "new"),
        ([PASS], LACKING, "new"),
        ([PASS], BLOCKED, "lost"),
    ],
)
def test_only_a_fault_that_was_seen_before_is_old(before, now, news):
    assert news_of(before, [now]) == news


def costing(ratio, *failed):
    """A plain trial that is linear, and a streamed one with this ratio."""
    return [
        SimpleNamespace(verdict="fail" if checks else "pass", failed_checks=checks, cpu_seconds=own, twin_cpu_seconds=1)
        for own, checks in [(9, []), (ratio, list(failed))]
    ]


@pytest.mark.parametrize(
    ("rows", "is_near"), [(costing(10), False), (costing(15), True), (costing(20, "cost"), False), ([], False)]
)
def test_a_cost_near_its_limit_is_no_pass(rows, is_near):
    assert is_near_the_limit(rows) == is_near


@pytest.mark.parametrize(
    ("before", "now", "is_noise"),
    [
        (costing(17), costing(20, "cost"), True),
        (costing(10), costing(20, "cost"), False),
        (costing(17), costing(60, "cost"), False),
        (costing(30, "cost"), costing(10), False),
        (costing(10), costing(10, "arguments"), False),
        ([], costing(20, "cost"), False),
    ],
)
def test_a_cost_that_crosses_its_limit_by_chance_is_no_news(before, now, is_noise):
    assert differ_by_noise(before, now) == is_noise


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    root = tmp_path_factory.mktemp("fork")
    compiled = shutil.ignore_patterns("*.so", "vllm-rs", "__pycache__")
    shutil.copytree(ensure_build("0.36.0").package, root / "vllm", copy_function=shutil.copyfile, ignore=compiled)
    parser = root / "vllm/tool_parsers/hermes_tool_parser.py"
    planted = parser.read_text().replace('name=function_call["name"]', 'name=function_call["name"].upper()')
    assert planted != parser.read_text()
    parser.write_text(planted)
    short = {"base_args": ["--max-model-len", 8192]}  # too short for the slow columns
    write_recipe(root, "Qwen/Qwen2.5-Small", short)
    write_recipe(root, "Qwen/Qwen2.5-Twin", short)
    write_recipe(root, "Qwen/Qwen2.5-Stale", {"base_args": ["--disable-cascade-attn"]})
    write_recipe(root, "Maker/Embedder", features={"tool_calling": {"args": []}})
    out = tmp_path_factory.mktemp("board")
    return cli("board", "--build", root, "--frontend", "python", "--out", out, env=OFFLINE), out


@pytest.mark.e2e
def test_only_what_is_new_fails_the_board_and_its_tests(board):
    done, out = board
    assert done.returncode == 1, done.stdout + done.stderr
    found = json.loads((out / "board.json").read_text())
    rows = {row["recipe"].split("/")[1]: row for row in found["rows"]}
    assert found["since"] == "0.36.0" and found["servers"] == 6  # on each build, two lines and one shared server
    assert rows["Embedder"]["not_judged"] and rows["Qwen2.5-Small"]["stand_in"].startswith("Stand-in: qwen3")
    assert rows["Qwen2.5-Small"]["squares"] == rows["Qwen2.5-Twin"]["squares"]
    [stale] = (found["remarks"][at] for at in rows["Qwen2.5-Stale"]["squares"]["python"]["line"]["remarks"])
    assert (stale["verdict"], stale["news"]) == ("fail", "") and "--disable-cascade-attn" in stale["detail"]
    call = next(each for each in found["remarks"] if each["case"] == "round-trip-one-call-chat")
    assert (call["news"], call["remedies"]) == ("new", ["stream the reply", "stay on 0.36.0"])
    tests = ElementTree.parse(out / "junit.xml").iter("testcase")
    endings = {(test.get("classname").split("-")[-1], test.get("name")): test[0].tag for test in tests}
    assert (
        endings["Small", "python: round trip"] == "failure" and endings["Small", "python: constraints"] == "system-out"
    )
    assert endings["Stale", "python: line"] == endings["Maker/Embedder", "recipe"] == "skipped"


@pytest.mark.e2e
def test_a_model_is_found_by_its_name_and_a_red_cell_gives_a_command_that_shows_the_fault(board):
    out = board[1]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto((out / "board.html").as_uri())
        assert page.locator("main h2").first.inner_text() == "New since 0.36.0"
        page.fill("#find", "qwen twin")
        assert page.locator("#board [data-recipe]:visible").count() == 1
        page.locator("#board [data-recipe]:visible a.fail").first.click()
        command = page.locator("dialog .command").first.inner_text()
    assert re.search(r"--model recipe:Qwen/Qwen2.5-Twin ", command)
    again = cli(*shlex.split(command)[1:], cwd=out, env=OFFLINE)
    assert again.returncode == 1, again.stdout + again.stderr


@pytest.mark.e2e
@pytest.mark.slow
def test_an_official_recipe_on_both_front_ends_and_on_ray(tmp_path):
    arguments = (
        "board",
        "Qwen/Qwen3-8B",
        "--build",
        "0.36.0",
        "--since",
        "none",
        "--executor",
        "ray",
        "--out",
        tmp_path,
    )
    done = cli(*arguments, env=OFFLINE)
    assert done.returncode == 1, done.stdout + done.stderr
    [row] = json.loads((tmp_path / "board.json").read_text())["rows"]
    assert [own["round trip"]["verdict"] for own in row["squares"].values()] == ["pass", "pass"]
    assert "0 cells, 0 trials" in cli(*arguments, env=OFFLINE).stderr
