"""Runs many commands in one `foregone` process, which costs far less than a process for each."""

import subprocess
import tempfile
from pathlib import Path

# Each command leaves its answers in memory, since it takes the process to be about to end.
COMMANDS_PER_PROCESS = 300


class Batch:
    def __init__(self, binary):
        self.binary, self.folder, self.process, self.served = binary, tempfile.TemporaryDirectory(), None, 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        self.folder.cleanup()

    def stop(self):
        if self.process:
            self.process.communicate()
        self.process = None

    def run(self, model, words):
        """The exit status and all output of a command, in a folder where `model.py` holds `model`."""
        Path(self.folder.name, "model.py").write_text(model)
        if self.served % COMMANDS_PER_PROCESS == 0:
            self.stop()
        self.served += 1
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        self.process = self.process or subprocess.Popen(
            [self.binary, "batch"], cwd=self.folder.name, text=True, **pipes
        )
        print(*words, sep="\t", file=self.process.stdin, flush=True)
        lines = []
        for line in self.process.stdout:
            if line.startswith("status "):
                return int(line.split()[1]), "".join(lines)
            lines.append(line)
        status = self.process.wait()
        self.stop()
        return status, "".join(lines)
