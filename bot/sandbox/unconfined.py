"""Running without a sandbox, for someone who trusts the input and says so on the command line."""

import tempfile
import threading
from pathlib import Path

from bot.sandbox.process import SEARCH_PATH, Process, ProcessResult, encoded, supervise

CANNOT_EXECUTE = 126


class Unconfined:
    """Gives a process a folder of its own, an empty environment and its time limit, but no other protection."""

    def run(self, process: Process, stop: threading.Event | None = None) -> ProcessResult:
        with tempfile.TemporaryDirectory(prefix="crash-triage-") as folder:
            for name, content in {**process.files, **process.scripts}.items():
                Path(folder, name).write_bytes(encoded(content))
            for name in process.scripts:
                Path(folder, name).chmod(0o755)
            environment = {"PATH": SEARCH_PATH, "TMPDIR": folder, **process.environment}
            try:
                return supervise(process.arguments, process, stop, environment=environment, folder=folder)
            except OSError as error:
                return ProcessResult(CANNOT_EXECUTE, b"", str(error), cut_short=False)
