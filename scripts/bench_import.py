#!/usr/bin/env python3
"""Time `engram import` on generated Claude Code transcripts and on generated notes.

Everything happens in a throwaway home. The sessions are seeded, so each run reads the same bytes.
Exits 1 if a target is missed: 50 MB/s and 200 MB of memory for transcripts, 60 s for 100,000 notes.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

Row = dict[str, Any]

WORDS = [
    first + second
    for first in ["user", "order", "cache", "queue", "index", "route", "batch", "page", "cart", "price", "job", "mail"]
    for second in ["", "s", "_id", "_list", "_store", "_count", "_state", "_limit", "_name", "_path"]
]
CALLS_PER_SESSION = 150
USAGE = {"input_tokens": 9, "cache_creation_input_tokens": 1520, "cache_read_input_tokens": 48211, "output_tokens": 310}


class Session:
    """Rows shaped like the client's own, in which a tool's result is recorded twice."""

    def __init__(self, number: int, project: Path, sources: list[str]) -> None:
        self.random = random.Random(number)
        self.id = f"{number:08}-0000-4000-8000-000000000000"
        self.project, self.sources = project, sources
        self.time = datetime(2025, 1, 1, tzinfo=timezone.utc) + timedelta(hours=3 * number)
        self.rows = 0

    def row(self, kind: str, content: Any, **rest: Any) -> Row:
        self.rows += 1
        self.time += timedelta(seconds=3)
        message = {"role": kind, "content": content, **({"usage": USAGE} if kind == "assistant" else {})}
        return {
            "parentUuid": f"{self.rows - 1:036}",
            "isSidechain": False,
            "cwd": str(self.project),
            "sessionId": self.id,
            "gitBranch": "main",
            "type": kind,
            "message": message,
            "uuid": f"{self.rows:036}",
            "timestamp": self.time.isoformat(),
            **rest,
        }

    def call(self, tool: str, arguments: Row, shown: str, result: Any) -> Iterator[Row]:
        call = f"toolu_{self.id[:8]}_{self.rows}"
        yield self.row("assistant", [{"type": "tool_use", "id": call, "name": tool, "input": arguments}])
        block = {"type": "tool_result", "tool_use_id": call, "content": shown, "is_error": isinstance(result, str)}
        yield self.row("user", [block], toolUseResult=result)

    def bash(self, command: str, output: str, code: int = 0) -> Iterator[Row]:
        shown = f"Exit code {code}\n{output}" if code else output
        result = f"Error: {shown}" if code else {"stdout": output, "stderr": "", "interrupted": False}
        return self.call("Bash", {"command": command}, shown, result)

    def edit(self, file: str, source: str) -> Iterator[Row]:
        old, new = source_lines(self.random, 3), source_lines(self.random, 5)
        lines = [f"-{line}" for line in old.splitlines()] + [f"+{line}" for line in new.splitlines()]
        result = {"filePath": file, "originalFile": source, "structuredPatch": [{"oldStart": 9, "lines": lines}]}
        return self.call("Edit", {"file_path": file, "old_string": old, "new_string": new}, "Updated.", result)

    def step(self) -> Iterator[Row]:
        name, source, roll = self.random.choice(WORDS), self.random.choice(self.sources), self.random.random()
        file = f"{self.project}/src/{name}.py"
        passing = "".join(f"tests/test_{word}.py ........ [ 50%]\n" for word in WORDS[:25])
        if roll < 0.30:
            yield from self.call("Read", {"file_path": file}, source, {"file": {"filePath": file, "content": source}})
        elif roll < 0.50:
            yield from self.edit(file, source)
        elif roll < 0.62:
            yield from self.call("Grep", {"pattern": name}, source[:1200], {"content": source[:1200]})
        elif roll < 0.82:
            yield from self.bash(f"git diff HEAD~1 -- src/{name}.py | head -40", source[:1600])
        elif roll < 0.97:
            yield from self.bash("pytest -q 2>&1 | tail -30", f"{passing}=== 200 passed in 1.20s ===")
        else:
            error = f"E   NameError: name '{name}' is not defined\nFAILED tests/test_{name}.py::test_{name}"
            yield from self.bash("pytest -q", f"{passing}{source[:600]}\n{error}\n=== 1 failed in 1.20s ===", 1)
            yield from self.edit(file, source)
            yield from self.bash("pytest -q", f"{passing}=== 200 passed in 1.20s ===")

    def all_rows(self) -> Iterator[Row]:
        for number in range(CALLS_PER_SESSION):
            if number % 15 == 0:
                yield self.row("user", f"Please look at how {sentence(self.random, 25)}")
            yield from self.step()
            if number % 3 == 2:
                yield self.row("assistant", [{"type": "text", "text": sentence(self.random, 40)}])


def sentence(chance: random.Random, words: int) -> str:
    return " ".join(chance.choices(WORDS, k=words)) + "."


def source_lines(chance: random.Random, count: int) -> str:
    return "".join('    {} = {}({}, "{}")\n'.format(*chance.choices(WORDS, k=4)) for _ in range(count))


def write_transcripts(folder: Path, project: Path, total_bytes: int) -> None:
    chance = random.Random(0)
    sources = [source_lines(chance, chance.randint(20, 220)) for _ in range(200)]
    folder.mkdir(parents=True)
    written = number = 0
    while written < total_bytes:
        session = Session(number, project, sources)
        text = "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in session.all_rows())
        written += (folder / f"{session.id}.jsonl").write_text(text)
        number += 1


def write_notes(file: Path, count: int) -> None:
    chance = random.Random(0)
    with file.open("w") as notes:
        for number in range(count):
            note = {"content": f"Note {number}: {sentence(chance, 18)}", "tags": [chance.choice(WORDS)]}
            notes.write(json.dumps(note) + "\n")


@dataclass
class Measured:
    report: Row
    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float

    def __str__(self) -> str:
        return f"{self.wall_seconds:.1f} s wall, {self.cpu_seconds:.1f} s CPU, {self.peak_megabytes:.0f} MB peak"


def measure(engram: Path, home: Path, project: Path, *arguments: str) -> Measured:
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        command = [str(engram), "import", *arguments, "--apply"]
        process = subprocess.Popen(command, cwd=project, env={"HOME": str(home)}, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        if status != 0:
            sys.exit(f"{' '.join(command)} failed")
        output.seek(0)
        peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Measured(json.load(output), wall, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--engram", type=Path, default=Path("target/release/engram"))
    parser.add_argument("--megabytes", type=int, default=1000, help="of transcripts")
    parser.add_argument("--notes", type=int, default=100_000)
    arguments = parser.parse_args()
    engram = arguments.engram.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        home, project = Path(scratch) / "home", Path(scratch) / "project"
        subprocess.run(["git", "init", "-q", "-b", "main", str(project)], check=True)
        write_transcripts(home / ".claude/projects/project", project, arguments.megabytes * 10**6)
        first, again = measure(engram, home, project), measure(engram, home, project)
        megabytes = first.report["bytes_read"] / 1e6
        counts = ", ".join(f"{first.report[key]} {key}" for key in ["sessions_read", "events_added", "lesson_count"])
        print(f"transcripts: {megabytes:.0f} MB, {counts}")
        print(f"  first import: {first}, {megabytes / first.wall_seconds:.0f} MB/s")
        print(f"  again:        {again}, {again.report['events_added']} events added")
        write_notes(project / "notes.jsonl", arguments.notes)
        notes = measure(engram, Path(scratch) / "other-home", project, "notes.jsonl")
        print(f"notes: {notes.report['notes']['inbox']} stored, {notes}")
    is_fast = megabytes / first.wall_seconds >= 50 and notes.wall_seconds < 60 * arguments.notes / 100_000
    return 0 if is_fast and first.peak_megabytes < 200 and again.report["events_added"] == 0 else 1


if __name__ == "__main__":
    sys.exit(main())
