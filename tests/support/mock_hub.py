"""A local HTTP server with the file URLs of Hugging Face."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _RequestHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append(self)
        repository, _, rest = self.path[1:].partition("/resolve/")
        data = (server.directories[repository] / rest.partition("/")[2]).read_bytes()
        is_weights = self.path.endswith("safetensors")
        start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-")) if server.supports_ranges else 0
        body = (server.alter_weights(data) if is_weights else data)[start:]
        self.send_response(server.error_code or (416 if not body else 206 if server.supports_ranges else 200))
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2])
        if is_weights:
            server.second_half_allowed.wait()
        if not (is_weights and server.drops_connection):
            self.wfile.write(body[len(body) // 2 :])

    def log_message(self, *_):
        pass


@contextmanager
def run_mock_hub(directories):
    """Yield the server for the directory of each repository. Its attributes select the faults."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _RequestHandler) as server:
        server.directories, server.requests, server.error_code = directories, [], None
        server.supports_ranges, server.drops_connection, server.alter_weights = True, False, bytes
        server.handle_error = lambda *_: None
        server.second_half_allowed = threading.Event()
        server.second_half_allowed.set()
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.second_half_allowed.set()
            server.shutdown()
