#!/usr/bin/env python3
"""Run the learn-and-recall loop with an installed Engram, in a throwaway home and a cleared environment.

The events go to the hook commands that `engram setup` wrote, with nothing on the PATH, so a hook that needs Node fails.
"""

import argparse
import json
import re
import subprocess
import tempfile
import urllib.request
from pathlib import Path

from mcp_client import McpClient
from world import World, require

FIX = "leave out `--fast`"


def expect(part: str, text: str) -> None:
    require(part in text, f"{part!r} is missing from:\n{text}")


def wired_hook(world: World, event: str, session: str, **payload: object) -> str:
    handler = json.loads((world.home / ".claude/settings.json").read_text())["hooks"][event][0]["hooks"][0]
    words = [handler["command"], *handler["args"]] if "args" in handler else ["/bin/sh", "-c", handler["command"]]
    return world.succeed((["/usr/bin/env", "PATH=/nowhere", *words], world.hook(event, session, **payload)[1])).output


def learn_and_recall(world: World) -> None:
    world.engram("config", "set", "hook.deadline_ms", "60000")
    world.engram("setup", "claude", "--apply")
    wrong, right = (
        {"tool_name": "Bash", "tool_input": {"command": it}} for it in ["npm run lint --fast", "npm run lint"]
    )
    wired_hook(world, "PostToolUseFailure", "first", error="Exit code 1\nerror: unknown option '--fast'", **wrong)
    wired_hook(world, "PostToolUse", "first", tool_response={"stdout": ""}, **right)
    expect(FIX, wired_hook(world, "SessionStart", "second"))
    expect(FIX, world.succeed(world.hook("SessionStart", "third")).output)


def recall_over_mcp(world: World) -> None:
    client = McpClient(world)
    expect(FIX, json.dumps(client.call("search", query="lint")))
    client.close()


def recall_over_http(world: World) -> None:
    command, _ = world.command("serve", "--port", "0")
    with subprocess.Popen(command, cwd=world.project, env=world.env, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            announced = json.loads(server.stdout.readline())
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            opener.addheaders = [("Authorization", f"Bearer {announced['token']}")]
            expect(FIX, opener.open(f"{announced['url']}/v1/lessons").read().decode())
            page = opener.open(announced["url"]).read().decode()
            expect("main.js", page)
            for file in re.findall(r'(?:src|href)="(.+?)"', page):
                opener.open(f"{announced['url']}/{file}").close()
        finally:
            server.terminate()
    require(server.returncode == 0, f"engram serve exited with {server.returncode} when it was asked to stop")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("programs", type=Path, help="the folder that holds engram, engram-hook and engram-mcp")
    parser.add_argument("--node", type=Path, help="put this Node on the PATH of everything but the wired hooks")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as root:
        world = World(arguments.programs.absolute(), Path(root).resolve())
        path = world.root / "path"
        path.mkdir()
        if arguments.node:
            (path / "node").symlink_to(arguments.node)
        world.env["PATH"] = str(path)
        learn_and_recall(world)
        recall_over_mcp(world)
        recall_over_http(world)


if __name__ == "__main__":
    main()
