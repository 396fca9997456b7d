"""Stand-ins for the programs around a native server. They run its commands on this machine."""

import os
import sys

import pytest

_DOCKER = """
import json, os, shutil, subprocess, sys
verb, *words = sys.argv[1:]
image = os.environ["IMAGE_ENVIRONMENT"]
with open(os.path.join(os.path.dirname(sys.argv[0]), "docker.jsonl"), "a") as log:
    print(json.dumps(sys.argv[1:]), file=log)
if verb == "run":
    given = [words[i + 1] for i, word in enumerate(words) if word == "--env"]
    inside = {"PATH": image + "/bin:/usr/bin:/bin"} | dict(each.split("=", 1) for each in given if "=" in each)
    program, _, *arguments = words[words.index("--entrypoint") + 1 :]
    # As with a real engine, what runs inside is no child of the client's group.
    sys.exit(subprocess.run([program, *arguments], env=inside, start_new_session=True).returncode)
elif verb == "cp":
    shutil.copytree(words[0].split(":")[1], words[1], ignore=shutil.ignore_patterns("*.so"))
else:
    print("1234abcd")
"""
_SSH = """
import os, subprocess, sys
peer, command = sys.argv[sys.argv.index("--") + 1 :]
if peer == "unreachable":
    print("No route to host", file=sys.stderr)
    sys.exit(255)
# A command that comes through ssh has little in its environment.
bare = {"PEER": peer, "PATH": os.path.dirname(sys.argv[0]) + "/../peer:/usr/bin:/bin"}
bare |= {name: os.environ[name] for name in ("HOME", "IMAGE_ENVIRONMENT")}
sys.exit(subprocess.run(command, shell=True, env=bare, start_new_session=True).returncode)
"""


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Writes a Python script that is found ahead of any real program of its name."""
    folder = tmp_path / "fake" / "bin"
    folder.mkdir(parents=True)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("IMAGE_ENVIRONMENT", str(folder.parent))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)

    def write(name, source):
        (folder / name).write_text(f"#!{sys.executable} -S\n{source}")
        (folder / name).chmod(0o755)
        return folder / name

    for compiler in ("nvcc", "gcc", "c++"):
        write(compiler, "")
    (folder.parent / "Python.h").touch()
    for name, value in {"CUDA_HOME": folder.parent, "CPATH": folder.parent, "CC": "gcc", "CXX": "c++"}.items():
        monkeypatch.setenv(name, str(value))
    write("docker", _DOCKER)
    write("ssh", _SSH)
    write("nvidia-smi", "raise SystemExit('No devices were found')")
    (folder.parent / "peer").mkdir()
    for name in ("docker", "nvidia-smi"):
        (folder.parent / "peer" / name).symlink_to(folder / name)
    return write


@pytest.fixture
def hardware(tmp_path):
    def write(text, name="machine.yaml"):
        (tmp_path / name).write_text(text)
        return str(tmp_path / name)

    return write
