#!/usr/bin/env python3
"""Run the learn-and-recall loop with an installed Engram, in a throwaway home and a cleared environment.

The events go to the hook commands that `engram setup` wrote, with nothing on the PATH, so a hook that needs Node fails.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path
from typing import Any

FIX = "leave out `--fast`"


def expect(part: str, text: str) -> None:
    if part not in text:
        sys.exit(f"{part!r} is missing from:\n{text}")


class Installation:
    def __init__(self, programs: Path, node: Path | None, home: Path) -> None:
        self.programs, self.home, self.project = programs, home, home / "project"
        (self.project / ".git").mkdir(parents=True)
        (home / "path").mkdir()
        if node:
            (home / "path/node").symlink_to(node)
        self.env = {"HOME": str(home), "PATH": str(home / "path")}

    def run(self, words: list[str], given: str = "", **env: str) -> str:
        done = subprocess.run(words, input=given, cwd=self.project, env=self.env | env, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{words} exited with {done.returncode}:\n{done.stderr}")
        return done.stdout

    def engram(self, *words: str) -> str:
        return self.run([str(self.programs / "engram"), *words])

    def start(self, program: str, *words: str) -> "subprocess.Popen[bytes]":
        pipe = subprocess.PIPE
        return subprocess.Popen(
            [self.programs / program, *words], cwd=self.project, env=self.env, stdin=pipe, stdout=pipe
        )

    def wired_hook(self, event: str, session: str, **payload: Any) -> str:
        handler = json.loads((self.home / ".claude/settings.json").read_text())["hooks"][event][0]["hooks"][0]
        words = [handler["command"], *handler["args"]] if "args" in handler else ["/bin/sh", "-c", handler["command"]]
        return self.run(
            words, json.dumps({"hook_event_name": event, "session_id": session, **payload}), PATH="/nowhere"
        )


def learn_and_recall(installed: Installation) -> None:
    installed.engram("config", "set", "hook.deadline_ms", "60000")
    installed.engram("setup", "claude", "--apply")
    wrong, right = (
        {"tool_name": "Bash", "tool_input": {"command": it}} for it in ["npm run lint --fast", "npm run lint"]
    )
    installed.wired_hook("PostToolUseFailure", "first", error="Exit code 1\nerror: unknown option '--fast'", **wrong)
    installed.wired_hook("PostToolUse", "first", tool_response={"stdout": ""}, **right)
    expect(FIX, installed.wired_hook("SessionStart", "second"))
    on_path = [str(installed.programs / "engram-hook"), "SessionStart", "--agent", "claude-code"]
    expect(FIX, installed.run(on_path, json.dumps({"session_id": "third"})))


def recall_over_mcp(installed: Installation) -> None:
    greeting = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "check", "version": "1"}}
    messages: list[dict[str, Any]] = [
        {"id": 1, "method": "initialize", "params": greeting},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "engram_search", "arguments": {"query": "lint"}}},
    ]
    with installed.start("engram-mcp") as server:
        assert server.stdin and server.stdout
        server.stdin.writelines(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n" for message in messages)
        server.stdin.flush()
        expect(FIX, (server.stdout.readline() + server.stdout.readline()).decode())


def recall_over_http(installed: Installation) -> None:
    with installed.start("engram", "serve", "--port", "0") as server:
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
    if server.returncode:
        sys.exit(f"engram serve exited with {server.returncode} when it was asked to stop")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("programs", type=Path, help="the folder that holds engram, engram-hook and engram-mcp")
    parser.add_argument("--node", type=Path, help="put this Node on the PATH of everything but the wired hooks")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        installed = Installation(arguments.programs.absolute(), arguments.node, Path(home).resolve())
        learn_and_recall(installed)
        recall_over_mcp(installed)
        recall_over_http(installed)


if __name__ == "__main__":
    main()
