"""Plays fixed bytes back on loopback, to see what evalkit makes of replies that no vLLM release would give."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import evalkit


def replayed(case, plain, streamed, requests=None):
    """Each reply has a `status`, a `type` and a `body`. What was sent is added to `requests`."""

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *arguments):
            pass

        def do_GET(self):
            self.send_error(404)

        def do_POST(self):
            self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            (requests if requests is not None else []).append(self)
            reply = streamed if self.body.get("stream") else plain
            self.send_response(reply["status"])
            self.send_header("Content-Type", reply["type"])
            self.end_headers()
            self.wfile.write(reply["body"].encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            return evalkit.run(case, url=f"http://127.0.0.1:{server.server_port}")
        finally:
            server.shutdown()
