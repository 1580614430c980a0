#!/usr/bin/env python3
"""Time `engram import` on generated Claude Code transcripts and on generated notes.

Everything happens in a throwaway home. The sessions are seeded, so each run reads the same bytes.
Exits 1 if a target is missed: 50 MB/s and 200 MB of memory for transcripts, 60 s for 100,000 notes.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from history import Row, sessions, write_notes


def write_transcripts(folder: Path, project: Path, total_bytes: int) -> None:
    folder.mkdir(parents=True)
    for session in sessions(project, 220, timedelta(hours=3)):
        total_bytes -= (folder / f"{session.id}.jsonl").write_text(session.text(150))
        if total_bytes <= 0:
            return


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
