#!/usr/bin/env python3
"""Time each list of `engram serve` on a store of 100,000 memories, and read the server's peak memory.

The store is filled by the real `engram import` from seeded history, in a throwaway home. Needs Linux.
Exits 1 if a list's median is 100 ms or more, or if the server reaches 100 MB.
"""

import argparse
import http.client
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import history
from history import Row
from world import World

MAX_MILLISECONDS = 100
MAX_MEGABYTES = 100
CLIENTS_AT_ONCE = 8


class Server:
    def __init__(self, world: World) -> None:
        command = [str(world.binaries / "engram"), "serve", "--port", "0", "--rate-limit", "1000000"]
        self.process = subprocess.Popen(command, cwd=world.project, env=world.env, stdout=subprocess.PIPE)
        assert self.process.stdout
        announced = json.loads(self.process.stdout.readline())
        self.address, self.token = announced["url"].removeprefix("http://"), announced["token"]

    def fetch(self, path: str) -> bytes:
        connection = http.client.HTTPConnection(self.address)
        connection.request("GET", f"/v1/{path}", headers={"Authorization": f"Bearer {self.token}"})
        response = connection.getresponse()
        body = response.read()
        connection.close()
        if response.status != 200:
            sys.exit(f"{path}: {body.decode()}")
        return body

    def get(self, path: str) -> Row:
        result: Row = json.loads(self.fetch(path))
        return result

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def peak_megabytes(self) -> float:
        return int(Path(f"/proc/{self.process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6

    def measure(self, path: str, rounds: int) -> tuple[float, float]:
        """The median wall time and the server's mean CPU time, in milliseconds."""
        self.fetch(path)
        walls, cpu = [], self.cpu_seconds()
        for _ in range(rounds):
            started = time.perf_counter()
            self.fetch(path)
            walls.append(time.perf_counter() - started)
        return 1000 * statistics.median(walls), 1000 * (self.cpu_seconds() - cpu) / rounds


def lists(server: Server, memories: int) -> list[str]:
    """Beside the first pages: the largest and the last page, and filters that must look at every row."""
    common, rare = history.WORDS[0], history.WORDS[900]
    lesson, session = server.get("lessons")["lessons"][0]["id"], server.get("sessions")["sessions"][0]["session_id"]
    return [
        *["memories", "memories?limit=500", f"memories?offset={memories - 50}", "memories?kind=decision"],
        *["memories?forgotten=true", f"memories?tags={common}", f"memories?tags={rare}", f"memories/{lesson}"],
        *[f"memories?session_id={session}", "lessons", "lessons?limit=500", "inbox", "error-book", "wiki"],
        *[f"search?query={common}", f"search?query={common}+{rare}&all=true&offset=900", "search?content_prefix=zzz"],
        *[
            f"search?query={common}&kind=decision",
            "audit",
            f"audit?offset={memories - 100}",
            f"audit?memory_id={lesson}",
        ],
        *["sessions", f"sessions/{session}", "fragility", "onboard", "overview", "scopes"],
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--binaries", type=Path, default=Path("target/release"))
    parser.add_argument("--memories", type=int, default=100_000)
    parser.add_argument("--events", type=int, default=150_000)
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the store for the next run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        world = World(arguments.binaries.resolve(), (arguments.keep or Path(scratch)).resolve())
        if not world.store.exists():
            world.fill(arguments.memories, arguments.events)
            history.write_notes(world.root / "unreviewed.jsonl", 1000)
            lines = (world.root / "unreviewed.jsonl").read_text().replace('"content": "', '"content": "Unreviewed: ')
            (world.root / "unreviewed.jsonl").write_text(lines)
            world.engram("import", str(world.root / "unreviewed.jsonl"), "--apply")
        server = Server(world)
        try:
            status = server.get("status")
            print(
                ", ".join(
                    f"{key} {status[f'{key}_count']}" for key in ["memory", "lesson", "inbox", "session", "event"]
                )
            )
            print("\n| Route | Median ms | Server CPU ms |\n|---|---|---|")
            paths, slowest = lists(server, arguments.memories), 0.0
            for path in paths:
                wall, cpu = server.measure(path, arguments.rounds)
                slowest = max(slowest, wall)
                print(f"| `{path}` | {wall:.0f} | {cpu:.0f} |", flush=True)
            alone = server.peak_megabytes()
            with ThreadPoolExecutor(CLIENTS_AT_ONCE) as clients:
                list(clients.map(server.fetch, [path for path in paths for _ in range(CLIENTS_AT_ONCE)]))
            peak = server.peak_megabytes()
            print(f"\nPeak memory: {alone:.0f} MB with one client, {peak:.0f} MB with {CLIENTS_AT_ONCE} at once")
        finally:
            server.process.terminate()
            server.process.wait()
    return 0 if slowest < MAX_MILLISECONDS and peak < MAX_MEGABYTES else 1


if __name__ == "__main__":
    sys.exit(main())
