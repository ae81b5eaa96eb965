"""A conda channel and a wheel index on loopback, whose programs are small scripts."""

import hashlib
import io
import json
import tarfile
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from rattler import Subdir

PLACEHOLDER = "/placeholder" * 20
PLATFORM = str(Subdir.current())


def saying(text):
    return f"#!/bin/sh\necho '{text}' \"$@\"\n"


class Registries:
    def __init__(self, folder):
        self.folder = folder
        self.requests = []
        self.held = None  # A request for a path with this in it waits for `released`.
        self.holding, self.released = threading.Event(), threading.Event()
        self._packages = {}
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, self, directory=folder))
        threading.Thread(target=self._server.serve_forever, args=(0.01,)).start()
        self._write("conda-forge/noarch/repodata.json", b'{"packages": {}}')

    def close(self):
        self.released.set()
        self._server.shutdown()
        self._server.server_close()

    def environment(self):
        url = f"http://127.0.0.1:{self._server.server_port}"
        return {
            "CONDA_CHANNEL_ALIAS": url,
            "UV_DEFAULT_INDEX": f"{url}/simple",
            "UV_NO_CONFIG": "1",
            "UV_HTTP_RETRIES": "0",
        }

    def conda(self, name, version, files, depends=()):
        index = {"name": name, "version": version, "build": "0", "build_number": 0, "depends": list(depends)}
        index["subdir"] = PLATFORM
        paths = [
            {"_path": path, "path_type": "hardlink", "size_in_bytes": len(text)}
            | ({"prefix_placeholder": PLACEHOLDER, "file_mode": "text"} if PLACEHOLDER in text else {})
            for path, text in files.items()
        ]
        about = {
            "info/index.json": json.dumps(index),
            "info/paths.json": json.dumps({"paths": paths, "paths_version": 1}),
        }
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w:bz2") as archive:
            for path, text in (about | files).items():
                member = tarfile.TarInfo(path)
                member.size, member.mode = len(text), 0o755
                archive.addfile(member, io.BytesIO(text.encode()))
        file, content = f"{name}-{version}-0.tar.bz2", packed.getvalue()
        self._packages[file] = index | {"size": len(content), "sha256": hashlib.sha256(content).hexdigest()}
        self._write(f"conda-forge/{PLATFORM}/repodata.json", json.dumps({"packages": self._packages}).encode())
        return self._write(f"conda-forge/{PLATFORM}/{file}", content)

    def wheel(self, name, version, files, depends=()):
        stem = f"{name.replace('-', '_')}-{version}"
        needs = "".join(f"Requires-Dist: {each}\n" for each in depends)
        files = files | {
            f"{stem}.dist-info/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}",
            f"{stem}.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        }
        packed, record = io.BytesIO(), f"{stem}.dist-info/RECORD"
        with zipfile.ZipFile(packed, "w") as archive:
            for path, text in (files | {record: "".join(f"{path},,\n" for path in (*files, record))}).items():
                member = zipfile.ZipInfo(path)
                member.external_attr = 0o100755 << 16
                archive.writestr(member, text)
        self._write(f"simple/{name}/{stem}-py3-none-any.whl", packed.getvalue())

    def _write(self, path, content):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_bytes(content)
        return self.folder / path


class _Handler(SimpleHTTPRequestHandler):
    def __init__(self, registries, *arguments, **options):
        self.registries = registries
        super().__init__(*arguments, **options)

    def send_head(self):
        self.registries.requests.append(self.path)
        if self.registries.held and self.registries.held in self.path:
            self.registries.holding.set()
            self.registries.released.wait()
        return super().send_head()

    def log_message(self, *_):
        pass
