"""A package index on loopback, with tiny wheels. They stand in for installing only: no server runs from them."""

import functools
import hashlib
import http.server
import subprocess
import threading
import zipfile

PARSER = "def parse(text):\n    text = text.strip()\n\n    return text\n"


def write_wheel(folder, name, version, files=None, requires=(), tag="py3-none-any", python=">=3.10"):
    folder.mkdir(parents=True, exist_ok=True)
    info = f"{name}-{version}.dist-info"
    metadata = [f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\nRequires-Python: {python}"]
    files = {f"{name}/__init__.py": f"VERSION = {version!r}\n"} | (files or {})
    files[f"{info}/METADATA"] = "\n".join([*metadata, *(f"Requires-Dist: {each}" for each in requires)]) + "\n"
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n"
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])
    wheel = folder / f"{name}-{version}-{tag}.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return wheel


def write_vllm(folder, version, parser=PARSER, **settings):
    files = {"vllm/parser.py": parser, "vllm/old.py": "", "vllm/_C.abi3.so": f"kernels of {version}"}
    files["vllm/entrypoints/cli/main.py"] = "import sys, xgrammar\ndef main(): print(xgrammar.VERSION, *sys.argv)\n"
    files[f"vllm-{version}.dist-info/entry_points.txt"] = "[console_scripts]\nvllm = vllm.entrypoints.cli.main:main\n"
    requires = ["xgrammar==0.2.8", "torch==2.10.0", "flashinfer-python", "scipy; extra == 'bench'"]
    return write_wheel(folder, "vllm", version, files, **{"requires": requires} | settings)


class Host:
    """Serves a folder, and notes what was asked for. While `gate` is closed, the file `held` is not sent."""

    def __init__(self, root):
        self.root, self.requests, self.is_down = root, [], False
        self.held, self.gate, self.reached = None, threading.Event(), threading.Event()
        host = self

        class Handler(http.server.SimpleHTTPRequestHandler):
            def send_head(self):
                host.requests.append(self.path)
                if host.is_down:
                    return None
                if host.held and host.held in self.path:
                    host.reached.set()
                    host.gate.wait(120)
                return super().send_head()

            def log_message(self, *_):
                pass

        self._server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=root))
        self._server.handle_error = lambda *_: None  # tests kill clients
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.gate.set()
        self._server.shutdown()
        self._server.server_close()


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "core.compression=0"]
    done = subprocess.run(["git", *identity, *map(str, arguments)], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def commit(folder, message, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", message)
    return git(folder, "rev-parse", "HEAD")


def tree_state(folder):
    """Every file below a folder, with its content and the time of its last change."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: (hashlib.sha256(path.read_bytes()).digest(), path.stat().st_mtime_ns) for path in files}
