#!/usr/bin/env python3
"""End-to-end checks of built programs in a throwaway home: a user's first days, strict doctor, or the MCP handshake."""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from mcp_client import McpClient
from world import World

Checks = Iterator[tuple[str, bool]]
PROTOCOLS = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"]


def wire_and_work(world: World) -> None:
    world.engram("config", "set", "hook.deadline_ms", "60000")
    world.engram("setup", "claude", "--apply")
    (world.project / "rounding.py").touch()
    for call in world.mistake("first", "rounding"):
        world.succeed(call)


def journey(world: World) -> Checks:
    def told(session: str, event: str = "SessionStart", **payload: object) -> str:
        return world.succeed(world.hook(event, session, **payload)).output

    fix = "rounding = 1"
    yield "the demo shows a fix", "bun run migrate --env test" in world.engram("demo")["packet"]
    wire_and_work(world)
    [lesson] = world.engram("lessons")["lessons"]
    yield "a mended failure is a proven lesson", lesson["evidence"] == "test_proven"
    yield "a fix to one place in the code waits for its error", not told("second")
    yield "an unrelated prompt gets nothing", not told("third", "UserPromptSubmit", prompt="make the logo blue")
    yield "a related prompt gets the lesson", fix in told("third", "UserPromptSubmit", prompt="test_rounding fails")
    yield "the failure brings its fix", fix in world.succeed(world.mistake("fourth", "rounding")[0]).output
    told("fourth", "UserPromptSubmit", prompt="From now on use pnpm, not npm")
    yield "the next session is briefed", "pnpm" in told("second")
    yield "nothing is said twice", "pnpm" not in told("second")
    install = {"tool_name": "Bash", "tool_input": {"command": "npm install"}}
    yield "a rule comes back at the call that breaks it", "pnpm" in told("fifth", "PreToolUse", **install)
    yield "search finds the lesson", world.engram("search", "rounding")["results"][0]["id"] == lesson["id"]
    yield "continue sees the failing run", "pytest" in str(world.engram("continue")["narrative"])
    world.engram("lessons", "export", "--output", "pack.json")
    world.engram("lessons", "import", "pack.json", "--scope", "other")
    yield "a pack waits in the inbox", world.engram("status")["inbox_count"] == 1
    world.engram("forget", lesson["id"])
    yield "a forgotten lesson is silent", fix not in told("sixth", "UserPromptSubmit", prompt="test_rounding fails")
    world.engram("restore", lesson["id"])
    world.engram("sleep")
    yield "a restored lesson speaks again", fix in told("seventh", "UserPromptSubmit", prompt="test_rounding fails")
    yield "the store is sound", world.run(world.command("integrity", "verify")).status == 0
    yield "no hook failed open", world.engram("status")["fault_count"] == 0
    world.engram("uninstall", "--apply")
    yield "uninstall leaves no config", not (world.home / ".claude/settings.json").exists()


def doctor(world: World) -> Checks:
    wire_and_work(world)
    done = world.run(world.command("doctor", "--strict", "--format", "table"))
    print(done.output)
    yield "doctor --strict passes", done.status == 0


def handshake(world: World) -> Checks:
    wire_and_work(world)
    for version in PROTOCOLS:
        client = McpClient(world, version)
        yield f"{version} is agreed", client.greeting["protocolVersion"] == version
        yield f"{version} lists tools", "engram_prepare" in str(client.request("tools/list", {}))
        yield f"{version} finds the lesson", "rounding = 1" in str(client.call("search", query="rounding"))
        client.close()


def main() -> int:
    parts = {part.__name__: part for part in [journey, doctor, handshake]}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=list(parts))
    parser.add_argument("--binaries", type=Path, default=Path("target/release"))
    arguments = parser.parse_args()
    results = []
    for part in arguments.parts:
        with tempfile.TemporaryDirectory() as scratch:
            for name, passed in parts[part](World(arguments.binaries.resolve(), Path(scratch).resolve())):
                print(f"{'ok    ' if passed else 'FAILED'} {name}")
                results.append(passed)
    print(f"Score: {sum(results)} of {len(results)}")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
