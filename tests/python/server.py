"""A server of the working folder on loopback, with ranges and with faults."""

import collections
import contextlib
import threading
import time
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

# The faults that are not a status.
STALL, HANG_UP, CUT_SHORT, NO_RANGES = "stall", "hang up", "cut short", "no ranges"


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def answer(self):
        server, path = self.server, Path(self.path[1:].split("?")[0])
        if self.path.endswith("/"):
            path /= "index.html"
        with server.lock:
            server.waiting[self.command] += 1
            server.most_waiting |= server.waiting
        time.sleep(server.delay)
        with server.lock:
            server.waiting[self.command] -= 1
            server.counts[self.command, path] += 1
            number = server.counts[self.command, path]
            fault = (
                server.fault(self.command, str(path), number) if path.is_file() else server.absent
            )
        if fault in (STALL, HANG_UP):
            time.sleep(5 * (fault == STALL))
            self.close_connection = True
        elif isinstance(fault, int):
            self.send_head(fault, {"Content-Length": 0})
        else:
            self.send_file(path.read_bytes(), fault)

    do_GET = do_HEAD = answer  # noqa: N815

    def send_head(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def send_file(self, body, fault):
        status, headers = 200, {"ETag": zlib.crc32(body)}
        if "Range" in self.headers and fault != NO_RANGES:
            first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
            last = min(last, len(body) - 1)
            headers["Content-Range"] = f"bytes {first}-{last}/{len(body)}"
            status, body = 206, body[first : last + 1]
        self.send_head(status, {**headers, "Content-Length": len(body)})
        if self.command == "GET":
            self.close_connection = fault == CUT_SHORT
            self.server.bytes_sent += self.wfile.write(
                body[: len(body) // (1 + self.close_connection)]
            )


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


@contextlib.contextmanager
def serving(fault=lambda method, path, number: None, delay=0, absent=404):
    """Yields the server, which has `url`, `bytes_sent`, and by method `most_waiting` at once.

    `fault` may fail the n-th request of a method for a file, counted from 1. `absent` is the
    status for a file that is not there.
    """
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.fault, server.lock, server.counts = fault, threading.Lock(), collections.Counter()
        server.url, server.bytes_sent = f"http://127.0.0.1:{server.server_port}", 0
        server.delay, server.absent = delay, absent
        server.waiting, server.most_waiting = collections.Counter(), collections.Counter()
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
