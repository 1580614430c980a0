#!/usr/bin/env python3
"""Keep what this release writes, in tests/fixtures/releases/VERSION, so that later releases must still read it."""

import argparse
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from world import World

RELEASES = Path(__file__).resolve().parent.parent / "tests/fixtures/releases"


def use(world: World) -> None:
    """Leaves something of every kind and state."""
    remote = ["git", "remote", "add", "origin", "https://example.com/acme/shop"]
    subprocess.run(remote, cwd=world.project, env=world.env, check=True)
    world.engram("config", "set", "hook.deadline_ms", "60000")
    world.engram("config", "set", "budget.start", "400")
    (world.project / "rounding.py").touch()
    wrong, right = ({"tool_name": "Bash", "tool_input": {"command": it}} for it in ["make -Q lint", "make lint"])
    for call in [
        world.hook("UserPromptSubmit", "first", prompt="From now on use pnpm, not npm"),
        *world.mistake("first", "rounding"),
        world.hook("PostToolUseFailure", "first", error="Exit code 2\nmake: unknown option '-Q'", **wrong),
        world.hook("PostToolUse", "first", tool_response={"stdout": ""}, **right),
        world.hook("Stop", "first", last_assistant_message="The name had never been defined."),
        world.hook("SessionStart", "second"),
        world.mistake("second", "still_open")[0],
    ]:
        world.succeed(call)
    session = world.engram("work", "start", "Speed up the import", "--project", "launch")["session_id"]
    world.engram("work", "record", session, "test_failed", "The import takes 90 s", "--command", "make bench")
    world.engram("work", "record", session, "approach_rejected", "More threads: the disk is the limit")
    world.engram("work", "record", session, "note", "The cache may be stale")
    world.engram("work", "finish", session, "Insert in batches of 500", "--test", "make bench")
    world.engram("observe", "The API listens on port 8080")
    world.engram("observe", "The API now listens on port 9090")
    pinned, forgotten, purged = (world.engram("retain", text)["id"] for text in ["数据库在夜间重建", "Hidden", "Gone"])
    world.engram("memory", pinned, "pin")
    world.engram("forget", forgotten)
    world.engram("forget", purged, "--purge")
    world.engram("think", "speed up the import")
    rule = world.engram("rules")["rules"][0]["id"]
    world.engram("rules", "share", rule)
    world.engram("sync")
    (world.project / "AGENTS.md").write_text("# Shop\n\nThe user's own text.\n")
    world.engram("promote", "--apply")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binaries", type=Path, default=Path("target/release"))
    parser.add_argument("--name", help="the folder's name, where two releases have one version")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        world = World(arguments.binaries.resolve(), Path(scratch).resolve())
        use(world)
        kept = RELEASES / (arguments.name or world.engram("status")["version"])
        kept.mkdir(parents=True)
        world.engram("backup", str(kept / "store.sqlite3"))
        world.engram("lessons", "export", "--output", str(kept / "pack.json"))
        shutil.copytree(world.project / ".engram/lessons", kept / "lessons")
        shutil.copytree(world.project / ".engram/rules", kept / "rules")
        shutil.copy(world.project / "AGENTS.md", kept / "promoted.md")
        shutil.copy(world.home / ".config/engram/config.toml", kept)
        commands = ["memories", "memories --forgotten", "lessons", "audit", "work list"]
        answers = {command: world.engram(*command.split()) for command in commands}
        (kept / "answers.json").write_text(json.dumps(answers, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    main()
