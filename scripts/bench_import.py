#!/usr/bin/env python3
"""Time `engram import` on generated Claude Code transcripts and on generated notes.

Everything happens in a throwaway home. The sessions are seeded, so each run reads the same bytes.
Exits 1 if a target is missed: 50 MB/s and 200 MB of memory for transcripts, 60 s for 100,000 notes.
"""

import argparse
import json
import sys
import tempfile
from datetime import timedelta
from pathlib import Path

from history import Row, sessions, write_notes
from world import World, require


def write_transcripts(folder: Path, project: Path, total_bytes: int) -> None:
    folder.mkdir(parents=True)
    for session in sessions(project, 220, timedelta(hours=3)):
        total_bytes -= (folder / f"{session.id}.jsonl").write_text(session.text(150))
        if total_bytes <= 0:
            return


def measure(world: World, title: str, *arguments: str) -> tuple[Row, float, float]:
    """The report, the seconds that it took, and the peak memory in MB."""
    done, peak = world.with_peak(world.command("import", *arguments, "--apply"))
    require(done.status == 0, done.output)
    print(f"{title}: {done.wall_seconds:.1f} s wall, {done.cpu_seconds:.1f} s CPU, {peak:.0f} MB peak")
    return json.loads(done.output), done.wall_seconds, peak


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--binaries", type=Path, default=Path("target/release"))
    parser.add_argument("--megabytes", type=int, default=1000, help="of transcripts")
    parser.add_argument("--notes", type=int, default=100_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        world, other = (World(arguments.binaries.resolve(), Path(scratch).resolve() / name) for name in "ab")
        write_transcripts(world.home / ".claude/projects/project", world.project, arguments.megabytes * 10**6)
        report, seconds, peak = measure(world, "transcripts")
        speed = report["bytes_read"] / 1e6 / seconds
        counts = "{sessions_read} sessions, {events_added} events, {lesson_count} lessons".format(**report)
        print(f"  {report['bytes_read'] / 1e6:.0f} MB at {speed:.0f} MB/s: {counts}")
        require(measure(world, "the same again")[0]["events_added"] == 0, "a second import added events")
        write_notes(other.project / "notes.jsonl", arguments.notes)
        report, seconds, _ = measure(other, f"{arguments.notes} notes", "notes.jsonl")
        require(report["notes"]["inbox"] == arguments.notes, f"some notes were not stored: {report}")
    return 0 if speed >= 50 and peak < 200 and seconds < 60 * arguments.notes / 100_000 else 1


if __name__ == "__main__":
    sys.exit(main())
