"""A real HTTP server on loopback whose answers come from a function."""

import threading
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    method: str
    path: str
    headers: Message
    body: bytes


class HttpServer:
    """`answer(request)` returns status, headers and a body: bytes, or an iterator of them with no length."""

    def __init__(self, answer):
        self.answer = answer
        self.requests = []
        owner = self

        class Handler(BaseHTTPRequestHandler):
            def handle_request(self):
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                owner._serve(self, Request(self.command, self.path, self.headers, body))

            do_GET = do_POST = do_PUT = handle_request

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def _serve(self, handler, request):
        self.requests.append(request)
        status, headers, body = self.answer(request)
        if isinstance(body, bytes):
            headers, body = {"content-length": str(len(body)), **headers}, [body]
        handler.send_response(status)
        for name, value in headers.items():
            handler.send_header(name, value)
        handler.end_headers()
        try:
            for piece in body:
                handler.wfile.write(piece)
        except ConnectionError:
            pass
