"""What travels to a machine that shares no disk. `test_ray.py` sends it there."""

import dataclasses
import pickle
import shutil
from pathlib import Path

import pytest
from sweep_support import assert_each_trial_once, greeting, notebook_with, write_sweep

from evalkit import EvalkitError
from evalkit.core.paths import CATALOG
from evalkit.core.store.folder import ResultsFolder
from evalkit.formats.hardware import load_hardware
from evalkit.formats.patches import load_patches
from evalkit.models.profile import load_model
from evalkit.running.cell_run import CellRun
from evalkit.running.sweeps.executors.parcel import Parcel
from evalkit.running.sweeps.executors.ray_node import run_parcel
from evalkit.running.sweeps.sweep import plan_sweep

DIFF = (CATALOG / "patches/schema-only-on-auto/from-0.32.diff").read_text()


def test_a_parcel_needs_none_of_the_files_that_it_was_made_from(tmp_path, monkeypatch):
    home = tmp_path / "home"
    (home / "tokens").mkdir(parents=True)
    files = {
        "mine.diff": DIFF,
        "mine.jinja": "a template",
        "plugin.py": "a parser",
        "tokens/tokenizer.json": "{}",
        "tokens/model.safetensors": "weights",
        "base.yaml": "extends: glm\nchat_template: mine.jinja\ntokenizer: ./tokens\nweights: org/name\n",
        "mine.yaml": "extends: base.yaml\n",
        "box.yaml": "devices: 2\nmodel: mine.yaml\n",
    }
    for name, text in files.items():
        (home / name).write_text(text)
    keys = {"builds": "0.32.0", "patches": "mine.diff", "hardware": "box.yaml", "notebook": notebook_with(home)}
    keys |= {"options": {"tool-parser-plugin": str(home / "plugin.py")}}
    (job,) = plan_sweep(write_sweep(home, **keys, cases=[greeting("a") | {"model": "mine.yaml"}]))
    sent = pickle.dumps(Parcel.of(job))
    shutil.rmtree(home)
    monkeypatch.setenv("EVALKIT_CACHE", str(tmp_path / "node"))

    there = pickle.loads(sent).unpack()

    profile = load_model(there.cell.model)
    assert (profile.id, profile.template_text(), profile.weights) == ("mine", "a template", "org/name")
    assert [file.name for file in Path(profile.tokenizer).iterdir()] == ["tokenizer.json"]
    assert [(patch.id, patch.diff_for("0.32.0")) for patch in load_patches(there.cell.patches)] == [("mine", DIFF)]
    assert Path(there.cell.options["tool-parser-plugin"]).read_text() == "a parser"
    assert load_hardware(there.cell.hardware).devices == 2
    assert there.plan.asked[0].model == there.cell.model
    assert there.recipe.notebook.is_file()


@pytest.mark.e2e
def test_results_made_under_other_paths_count_as_done_at_home(tmp_path, glm_server):
    (tmp_path / "mine.yaml").write_text("extends: glm\n")
    cases = [greeting("a") | {"model": "mine.yaml"}, "schema-with-tools"]
    (job,) = plan_sweep(write_sweep(tmp_path, url=glm_server.base_url, models="mine.yaml", cases=cases))
    folder = ResultsFolder.create(tmp_path / "out")

    delivery = run_parcel(pickle.loads(pickle.dumps(Parcel.of(job))))
    assert delivery.failure is None
    for _ in range(2):  # what is stored already is not stored again
        delivery.store(cell_run := CellRun(folder, job.plan), cell_run.finished())

    assert_each_trial_once(folder.path, 8)
    assert job.plan.trial_count(cell_run.finished()) == 0
    assert {(row.cell, row.model) for row in folder.rows()} == {(job.cell.key, "mine")}


def test_a_node_with_another_evalkit_refuses():
    (job,) = plan_sweep({"builds": "0.32.0", "cases": [greeting("a")]})
    with pytest.raises(EvalkitError, match="another evalkit"):
        dataclasses.replace(Parcel.of(job).cell, evalkit_digest="other").unpack()
