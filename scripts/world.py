"""A throwaway home and project in which the benchmarks and the stress gate run the real programs."""

import itertools
import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

import history
from history import Row

CALLS_PER_SESSION = 150
LONG_SESSION = "00000003-0000-4000-8000-000000000000"
LONG_SESSION_CALLS = 5000

# A command line and its standard input.
Call = tuple[list[str], str]


@dataclass
class Finished:
    status: int
    # Both streams.
    output: str
    wall_seconds: float
    cpu_seconds: float


class World:
    def __init__(self, binaries: Path, root: Path) -> None:
        self.binaries, self.root, self.home, self.project = binaries, root, root / "home", root / "project"
        self.store = self.home / ".local/share/engram/engram.sqlite3"
        now = history.START + timedelta(days=29)
        self.env = {"HOME": str(self.home), "TMPDIR": str(root), "ENGRAM_NOW": now.isoformat()}
        self.home.mkdir(parents=True, exist_ok=True)
        if not self.project.exists():
            subprocess.run(["git", "init", "-q", "-b", "main", str(self.project)], env=self.env, check=True)

    def command(self, *arguments: str) -> Call:
        return [str(self.binaries / "engram"), *arguments], ""

    def hook(self, event: str, session: str, **payload: object) -> Call:
        """A Claude Code event."""
        common = {"hook_event_name": event, "session_id": session, "cwd": str(self.project)}
        command = [str(self.binaries / "engram-hook"), event, "--agent", "claude-code"]
        return command, json.dumps({**common, "tool_use_id": os.urandom(8).hex(), **payload})

    def mistake(self, session: str, name: str) -> list[Call]:
        """A test fails, an edit mends it, and it passes: three events and one lesson."""
        test = {"tool_name": "Bash", "tool_input": {"command": "pytest -q"}}
        edit = {"file_path": f"{self.project}/{name}.py", "old_string": "pass", "new_string": f"{name} = 1"}
        return [
            self.hook("PostToolUseFailure", session, **test, error=f"Exit code 1\n{history.failing_test(name)}"),
            self.hook("PostToolUse", session, tool_name="Edit", tool_input=edit, tool_response={}),
            self.hook("PostToolUse", session, **test, tool_response={"stdout": history.PASSED}),
        ]

    def run(self, call: Call) -> Finished:
        with tempfile.TemporaryFile("w+") as stdin, tempfile.TemporaryFile("w+", errors="replace") as output:
            stdin.write(call[1])
            stdin.seek(0)
            began = time.perf_counter()
            child = subprocess.Popen(call[0], cwd=self.project, env=self.env, stdin=stdin, stdout=output, stderr=output)
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode, wall = os.waitstatus_to_exitcode(status), time.perf_counter() - began
            output.seek(0)
            return Finished(child.returncode, output.read(), wall, usage.ru_utime + usage.ru_stime)

    def succeed(self, call: Call) -> Finished:
        done = self.run(call)
        require(done.status == 0, f"{' '.join(call[0])[:200]} ended with {done.status}: {done.output[:2000]}")
        return done

    def engram(self, *arguments: str) -> Row:
        result: Row = json.loads(self.succeed(self.command(*arguments)).output)
        return result

    def with_peak(self, call: Call) -> tuple[Finished, float]:
        """Also its peak memory in MB. A child of this script would inherit the script's peak, so GNU time starts it."""
        done = self.run((["/usr/bin/time", "-q", "-f", "%M", "-o", str(self.root / "peak"), *call[0]], call[1]))
        return done, int((self.root / "peak").read_text()) / 1024

    def sql(self, query: str) -> Any:
        """The first value of the first row."""
        with closing(sqlite3.connect(self.store, timeout=60)) as store:
            return store.execute(query).fetchone()[0]

    def fill(self, memories: int, events: int) -> None:
        """Imports four weeks of sessions, then notes up to the number of memories."""
        (self.project / "src").mkdir()
        for name in history.WORDS[:2000]:
            (self.project / f"src/{name}.py").touch()
        count = max(1, events // CALLS_PER_SESSION)
        transcripts = self.root / "transcripts"
        transcripts.mkdir()
        for session in itertools.islice(history.sessions(self.project, 10, timedelta(days=28) / count), count):
            is_long = session.id == LONG_SESSION and events > LONG_SESSION_CALLS
            text = session.text(LONG_SESSION_CALLS if is_long else CALLS_PER_SESSION)
            (transcripts / f"{session.id}.jsonl").write_text(text)
        self.engram("import", str(transcripts), "--apply")
        shutil.rmtree(transcripts)
        history.write_notes(self.root / "notes.jsonl", max(1, memories - self.engram("status")["memory_count"]))
        self.engram("import", str(self.root / "notes.jsonl"), "--apply", "--trusted")
        self.engram("sleep")


class FailedCheckError(Exception):
    pass


def require(holds: object, complaint: str) -> None:
    if not holds:
        raise FailedCheckError(complaint)
