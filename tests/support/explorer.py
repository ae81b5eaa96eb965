"""Compiler Explorer's API on loopback, in front of Debian's compilers.

Release 19 stands for 19.1.0. For trunk there are release 22 of llc and opt, and clang 19 again. None has assertions,
whatever the listing says, so a test that needs one to fail sets `reply`.
"""

import json
import shlex
import signal
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

from tests.support.needs import require

# Language, version, and Debian's release and program.
COMPILERS = {
    "clang_assertions_trunk": ("c++", "(assertions trunk)", 19, "clang++"),
    "clang_trunk": ("c++", "(trunk)", 19, "clang++"),
    "clang191assert": ("c++", "19.1.0 (assertions)", 19, "clang++"),
    "clang1910": ("c++", "19.1.0", 19, "clang++"),
    "cclang_assertions_trunk": ("c", "(assertions trunk)", 19, "clang"),
    "irclang-assertions-trunk": ("llvm", "(assertions trunk)", 19, "clang++"),
    "llc-assertions-trunk": ("llvm", "(assertions trunk)", 22, "llc"),
    "llc1910assert": ("llvm", "19.1.0 (assertions)", 19, "llc"),
    "llc1910": ("llvm", "19.1.0", 19, "llc"),
    "opt-assertions-trunk": ("llvm", "(assertions trunk)", 22, "opt"),
}
SOURCE_NAMES = {"c++": "example.cpp", "c": "example.c", "llvm": "example.ll"}


@dataclass(frozen=True)
class ExplorerRequest:
    path: str
    headers: dict
    body: dict | None  # None for a listing.


class LoopbackExplorer:
    def __init__(self):
        self.requests = []
        self.status = 200  # Any other is the answer to everything: 429, 503.
        self.retry_after = None
        self.reply = None  # The answer to every compilation, in place of a compiler's.
        self.seconds = 20  # A compiler's time limit.
        self.awake = threading.Event()  # Clear it, and every answer waits until it is set.
        self.awake.set()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.explorer = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    @property
    def compilations(self):
        return [request for request in self.requests if request.body]

    def stop(self):
        """From now on, connections are refused."""
        self.awake.set()
        self._server.shutdown()
        self._server.server_close()

    def answer(self, request):
        self.requests.append(request)
        self.awake.wait()
        if self.status != 200:
            return self.status, "Not now"
        if request.headers.get("Accept") != "application/json":
            return 200, "A table for people"
        match request.path.split("/")[1:], request.body:
            case ["api", "compilers", language], None:
                listed = ((name, row[1]) for name, row in COMPILERS.items() if row[0] == language)
                return 200, [{"id": name, "name": f"{name} {semver}", "semver": semver} for name, semver in listed]
            case ["api", "compiler", name, "compile"], dict(body) if name in COMPILERS:
                return 200, self.reply or compile_with(name, body, self.seconds)
        return 404, "Not found"


def reply_of(code, stderr, **flags):
    lines = [{"text": line} for line in stderr.splitlines()]
    return {"code": code, "timedOut": False, "truncated": False, "stdout": [], "stderr": lines, **flags}


def compile_with(name, body, seconds=20):
    language, _, release, program = COMPILERS[name]
    source, options = SOURCE_NAMES[language], body["options"]
    own = ["-o", "output.s", *["-S"] * (program == "opt")]
    if program.startswith("clang"):
        stop = "-c" if options.get("filters", {}).get("binaryObject") else "-S"
        own = ["-g", *own, stop, "-fcolor-diagnostics", "-fno-crash-diagnostics"]
    command = [f"/usr/lib/llvm-{release}/bin/{program}", *own, *shlex.split(options["userArguments"]), source]
    with tempfile.TemporaryDirectory() as folder:
        for file in (*body.get("files", ()), {"filename": source, "contents": body["source"]}):
            (Path(folder) / Path(file["filename"]).name).write_text(file["contents"], encoding="utf-8")
        try:
            done = subprocess.run(command, cwd=folder, capture_output=True, timeout=seconds)
        except subprocess.TimeoutExpired:
            return reply_of(-1, "Killed - processing time exceeded", timedOut=True)
    stderr = done.stderr.decode(errors="replace").replace(source, "<source>")
    if done.returncode < 0:
        stderr += f"Program terminated with signal: {signal.Signals(-done.returncode).name}\n"
    return reply_of(max(done.returncode, -1), stderr)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._respond(None)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self._respond(json.loads(body) if self.headers["Content-Type"] == "application/json" else None)

    def _respond(self, body):
        explorer = self.server.explorer
        status, answer = explorer.answer(ExplorerRequest(unquote(urlsplit(self.path).path), dict(self.headers), body))
        data = (answer if isinstance(answer, str) else json.dumps(answer)).encode()
        try:
            self.send_response(status)
            self.send_header("Content-Type", "text/plain" if isinstance(answer, str) else "application/json")
            self.send_header("Content-Length", str(len(data)))
            if status != 200 and explorer.retry_after:
                self.send_header("Retry-After", str(explorer.retry_after))
            self.end_headers()
            self.wfile.write(data)
        except ConnectionError:
            pass  # The client gave up.

    def log_message(self, *_):
        pass


@contextmanager
def serving_explorer():
    programs = {Path(f"/usr/lib/llvm-{release}/bin/{program}") for _, _, release, program in COMPILERS.values()}
    require(all(program.exists() for program in programs), "clang-19, llvm-19 and llvm-22")
    explorer = LoopbackExplorer()
    try:
        yield explorer
    finally:
        explorer.stop()
