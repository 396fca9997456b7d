import hashlib
import json

import pytest
from local_index import PARSER, commit, git, tree_state

from evalkit import EvalkitError, InputError, UnsupportedError
from evalkit.formats import pulls
from evalkit.formats.patches import load_patch, portable_patch
from evalkit.servers.builds.build import Build
from evalkit.servers.builds.overlay import ensure_overlay

PATCHED = PARSER.replace("strip", "lower")
HUNK = "@@ -1,4 +1,4 @@\n def parse(text):\n-    text = text.strip()\n+    text = text.lower()\n \n     return text\n"
DIFF = f"diff --git a/vllm/parser.py b/vllm/parser.py\n--- a/vllm/parser.py\n+++ b/vllm/parser.py\n{HUNK}"
OF_A_TEST = DIFF.replace("vllm/parser.py", "tests/vllm/test_parser.py")
AS_SAVED = {
    "plain": DIFF,
    "crlf": DIFF.replace("\n", "\r\n"),
    "bom": "\ufeff" + DIFF,
    "no final newline": DIFF.rstrip("\n"),
    "trailing spaces stripped": DIFF.replace("\n \n", "\n\n"),
    "pasted with its fence": f"Try this:\n```diff\n{DIFF}```\n",
    "with tests": OF_A_TEST + DIFF,
    "no prefix": DIFF.replace("a/vllm", "vllm").replace("b/vllm", "vllm"),
    "diff -u": f"--- vllm/parser.py.orig\t2026-01-01 10:00:00\n+++ vllm/parser.py\t2026-01-01 10:00:01\n{HUNK}",
    "diff -u in an environment": f"--- /opt/env/lib/vllm/parser.py.orig\n+++ /opt/env/lib/vllm/parser.py\n{HUNK}",
}


@pytest.fixture
def build(host, checkout):
    """Its cache lies inside a repository, which git must not take for the one to patch."""
    git(checkout.parent, "init", "-q")
    return Build("0.32.0", checkout / "python", checkout / "vllm", {"vllm": "0.32.0"}, "fingerprint")


def overlay_of(build, *names):
    return ensure_overlay(build, [load_patch(portable_patch(name)) for name in names])


def saved(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_diff_applies_however_it_was_saved_and_the_build_never_changes(build, tmp_path, form):
    before = tree_state(build.package)
    overlay = overlay_of(build, saved(tmp_path / "my fix.patch", AS_SAVED[form]))
    assert (overlay.folder / "vllm" / "parser.py").read_bytes() == PATCHED.encode()
    assert overlay.files == {"vllm/parser.py": hashlib.sha256(PATCHED.encode()).hexdigest()}
    assert tree_state(build.package) == before


def test_a_series_from_format_patch_may_add_rename_and_change_twice(build, checkout, tmp_path, capsys):
    commit(checkout, "Lower", {"vllm/parser.py": PATCHED, "docs/logo.png": "\0\1", "csrc/kernel.cu": "x"})
    git(checkout, "mv", "vllm/old.py", "vllm/renamed.py")
    commit(checkout, "Upper", {"vllm/parser.py": PATCHED.replace("lower", "upper"), "vllm/new/ü.py": "x = 1\n"})
    series = saved(tmp_path / "series.patch", git(checkout, "format-patch", "--stdout", "v0.32.0"))
    git(checkout, "checkout", "-q", "v0.32.0")
    overlay = overlay_of(build, series)
    assert list(overlay.files) == ["vllm/new/ü.py", "vllm/parser.py", "vllm/renamed.py"]
    assert "upper" in (overlay.folder / "vllm" / "parser.py").read_text()
    assert not (overlay.folder / "vllm" / "old.py").exists() and not (overlay.folder / "docs").exists()
    assert "also changes csrc/kernel.cu" in capsys.readouterr().err


def test_two_diffs_with_one_file_name_both_apply_in_order(build, tmp_path):
    second = DIFF.replace("lower", "upper").replace("strip", "lower")
    overlay = overlay_of(build, saved(tmp_path / "a" / "fix.diff", DIFF), saved(tmp_path / "b" / "fix.diff", second))
    assert "upper" in (overlay.folder / "vllm" / "parser.py").read_text()


def test_a_diff_that_does_not_apply_is_unsupported(build, tmp_path):
    with pytest.raises(UnsupportedError, match=r"fix does not apply to vLLM 0\.32\.0: .*vllm/parser\.py:1"):
        overlay_of(build, saved(tmp_path / "fix.diff", DIFF.replace("strip", "split")))
    with pytest.raises(UnsupportedError, match="its changes are there already"):
        overlay_of(build, saved(tmp_path / "fix.diff", DIFF), saved(tmp_path / "again.diff", DIFF))
    assert list((tmp_path / "cache").glob("overlays/*/")) == []


def test_a_variant_is_chosen_by_version(build, tmp_path):
    saved(tmp_path / "patches" / "new.diff", DIFF)
    saved(tmp_path / "patches" / "old.diff", DIFF.replace("lower", "upper"))
    variants = [{"versions": ">=0.32", "diff": "new.diff"}, {"versions": ">=0.30", "diff": "old.diff"}]
    patch = load_patch(saved(tmp_path / "patches" / "fix.json", json.dumps({"id": "fix", "variants": variants})))
    assert patch.diff_for("0.32.0rc1.dev4+gabc") == DIFF and "upper" in patch.diff_for("0.31.0")
    with pytest.raises(UnsupportedError, match=r"no variant for vLLM 0\.29\.0"):
        patch.diff_for("0.29.0")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is not a valid diff"),
        (DIFF[:-20], "is not a valid diff: corrupt patch"),
        ("".join(f"\x1b[1m{line}\x1b[m\n" for line in DIFF.splitlines()), "colour codes"),
        (OF_A_TEST, "changes no file under vllm/"),
    ],
)
def test_a_file_that_is_no_diff_of_vllm_is_refused_before_any_build(host, tmp_path, text, cause):
    with pytest.raises(InputError, match=rf"fix\.diff .*{cause}"):
        portable_patch(saved(tmp_path / "fix.diff", text))


def test_a_diff_cannot_write_outside_its_copy(build, tmp_path):
    text = "--- /dev/null\n+++ b/vllm/../../escaped.py\n@@ -0,0 +1 @@\n+x = 1\n"
    with pytest.raises(EvalkitError):
        overlay_of(build, saved(tmp_path / "fix.diff", text))
    assert list(tmp_path.rglob("escaped.py")) == []


def test_a_pull_request_is_fetched_followed_and_kept_for_offline(build, host, monkeypatch, capsys):
    published = saved(host.root / "github" / "vllm-project" / "vllm" / "pull" / "123.diff", OF_A_TEST + DIFF)
    forms = ["pr:123", "123", "#123", "vllm-project/vllm#123", "https://github.com/vllm-project/vllm/pull/123/files"]
    (name,) = {portable_patch(form) for form in forms}
    assert load_patch(name).id == "pr-123" and len(host.requests) == 1
    assert (overlay_of(build, "pr:123").folder / "vllm" / "parser.py").read_text() == PATCHED
    monkeypatch.setattr(pulls, "_FRESH_SECONDS", -1)
    saved(published, DIFF.replace("lower", "upper"))
    assert "upper" in (overlay_of(build, "pr:123").folder / "vllm" / "parser.py").read_text()
    host.is_down = True
    assert "upper" in (overlay_of(build, "pr:123").folder / "vllm" / "parser.py").read_text()
    assert "using the diff of" in capsys.readouterr().err
    with pytest.raises(EvalkitError, match="cannot reach"):
        portable_patch("pr:124")


def test_a_number_that_is_no_pull_request_is_refused(host):
    saved(host.root / "github" / "someone" / "vllm" / "pull" / "7.diff", "\n<!DOCTYPE html>")
    for number in (7, 8):
        with pytest.raises(InputError, match=f"someone/vllm has no pull request {number}"):
            portable_patch(f"someone/vllm#{number}")
