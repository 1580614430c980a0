#!/usr/bin/env python3
"""Run a real coding client against a scripted model, with loopback as the only network.

The client gets an empty environment, a dummy key, and fresh network and PID namespaces, so
whatever it leaves running dies with the run. The file system is not isolated: give it a
throwaway project and home. Needs Linux, `unshare`, and root or unprivileged user namespaces.

Standard input is the script: {"prompt": "...", "steps": [STEP, ...]}. Each model request that
offers tools consumes one step, and after the last the model says "Done.". A step is one of

  {"shell": "cargo test"}
  {"read": "src/lib.rs"}
  {"write": "a.txt", "content": "..."}
  {"edit": "src/lib.rs", "old": "...", "new": "..."}    whole lines; read the file first
  {"mcp": "SERVER", "name": "TOOL", "input": {...}}
  {"tool": "NAME", "input": {...}}                      a tool that only this client has
  {"text": "final answer"}

"{session}" in a step stands for the last Engram session id that the model was shown. Without
a prompt, the client runs with the arguments after -- alone, as for `plugin install`;
"requests" are then sent to it as JSON-RPC, each after the answer to the one before.

With "typed": [[TEXT, KEYS], ...] instead, the client runs on a terminal, and the keys are typed once
the text is on its screen. The run ends with the last text. Only Claude Code is prepared for this.

With "reflection": ANSWER, the client is first wired by `engram setup --reflect`, and each of
Engram's questions gets that answer. The run then waits for Engram's own process to end, and
--out also gets reflections.jsonl, with the requests that the client made for Engram.

--out gets requests.jsonl (one line for each request that consumed a step) and output.txt.
The exit status is 0 if the client succeeded and used every step.
"""

import argparse
import contextlib
import ctypes
import fcntl
import json
import os
import pty
import re
import select
import shutil
import socket
import struct
import subprocess
import sys
import termios
import threading
import time
from pathlib import Path
from typing import TextIO

from clients import CLIENTS, Client
from model import Json, ScriptedModel

SYSTEM_PATH = ["/usr/local/bin", "/usr/bin", "/bin"]
TIMEOUT_SECONDS = 240


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--client", required=True, choices=CLIENTS)
    parser.add_argument("--installed", required=True, type=Path, help="the npm prefix that holds the clients")
    parser.add_argument("--project", required=True, type=Path)
    parser.add_argument("--home", required=True, type=Path, help="a throwaway home")
    parser.add_argument("--out", required=True, type=Path)
    parser.add_argument("--path", action="append", default=[], help="a folder to put first on the client's PATH")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("extra", nargs="*", help="after --, arguments for the client")
    arguments = parser.parse_args()
    if not arguments.isolated and arguments.home.resolve() == Path.home().resolve():
        parser.error("--home must be a throwaway folder, not your own home")
    return arguments


def restart_isolated() -> None:
    unshare = shutil.which("unshare") or sys.exit("unshare is not installed")
    node = shutil.which("node") or sys.exit("node is not installed")
    flags = ["--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
    if os.geteuid() != 0:
        flags += ["--map-current-user", "--keep-caps"]
    again = [sys.executable, "-B", os.path.abspath(__file__), "--isolated", *sys.argv[1:]]
    os.execve(unshare, [unshare, *flags, *again], {"PATH": ":".join([os.path.dirname(node), *SYSTEM_PATH])})


def bring_up_loopback() -> None:
    """Refuses to go on if any other interface is up."""
    get_flags, set_flags, up, layout = 0x8913, 0x8914, 0x1, "16sH22x"
    with socket.socket() as control:
        for _, name in socket.if_nameindex():
            reply = fcntl.ioctl(control, get_flags, struct.pack(layout, name.encode(), 0))
            if name != "lo" and struct.unpack(layout, reply)[1] & up:
                sys.exit(f"not isolated: interface {name} is up")
        fcntl.ioctl(control, set_flags, struct.pack(layout, b"lo", up))
    ambient_capabilities, clear_all = 47, 4
    ctypes.CDLL(None).prctl(ambient_capabilities, clear_all, 0, 0, 0)


def converse(command: list[str], environment: dict[str, str], requests: list[Json], output: TextIO) -> int:
    pipe = subprocess.PIPE
    child = subprocess.Popen(command, env=environment, cwd=environment["PWD"], stdin=pipe, stdout=pipe, text=True)
    assert child.stdout is not None
    for request in requests:
        print(json.dumps(request), file=child.stdin, flush=True)
        if "id" in request:
            output.write(next(line for line in child.stdout if json.loads(line).get("id") == request["id"]))
    return 0


def type_at(command: list[str], environment: dict[str, str], typed: list[list[str]], output: TextIO) -> None:
    """Text is compared without white space, since a client moves the cursor where a person sees a gap."""
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 50, 200, 0, 0))
    environment = {**environment, "TERM": "xterm"}
    subprocess.Popen(command, env=environment, cwd=environment["PWD"], stdin=terminal, stdout=terminal, stderr=terminal)
    for text, keys in typed:
        drawn, deadline = b"", time.monotonic() + TIMEOUT_SECONDS
        while True:
            if select.select([screen], [], [], 1)[0]:
                drawn += os.read(screen, 65536)
            shown = re.sub(r"\x1b\[[ -?]*[@-~]", " ", drawn.decode(errors="replace"))
            if "".join(text.split()) in "".join(shown.split()) or time.monotonic() > deadline:
                break
        output.write(shown)
        if time.monotonic() > deadline:
            sys.exit(f"the screen never showed: {text}")
        # A client ignores keys while a dialog is new, and takes an Enter that comes with text for part of a paste.
        for part in filter(None, keys.partition("\r")):
            time.sleep(1)
            os.write(screen, part.encode())


def wire_for_reflection(name: str, client: Client, url: str, environment: dict[str, str]) -> None:
    provider = name.removesuffix("-code")
    folder = Path(environment["TMPDIR"]) / "client"
    folder.mkdir()
    (folder / provider).symlink_to(client.program)
    environment["PATH"] = f"{folder}:{environment['PATH']}"
    client.save_provider(url)
    setup = ["engram", "setup", provider, "--apply", "--reflect", provider]
    subprocess.run(setup, env=environment, cwd=environment["PWD"], stdin=subprocess.DEVNULL, check=True)


def is_reflecting() -> bool:
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            if b"engram\0reflect" in file.read_bytes():
                return True
    return False


def wait_for_reflection(model: ScriptedModel) -> None:
    """The first question is the test that `setup` asks. Only this run's processes are visible here."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while len(model.reflections) < 2 or is_reflecting():
        if time.monotonic() > deadline:
            sys.exit("Engram did not reflect")
        time.sleep(0.2)


def run(arguments: argparse.Namespace) -> int:
    bring_up_loopback()
    script = json.load(sys.stdin)
    scratch = arguments.out / "tmp"
    scratch.mkdir(parents=True)
    with open(arguments.out / "requests.jsonl", "w") as log, open(arguments.out / "output.txt", "w") as output:
        client = CLIENTS[arguments.client](arguments.installed, arguments.project, arguments.home)
        model = ScriptedModel(client, script.get("steps", []), log)
        threading.Thread(target=model.serve_forever, daemon=True).start()
        environment = {
            "HOME": str(arguments.home),
            "PWD": str(arguments.project),
            "TMPDIR": str(scratch),
            "PATH": ":".join([*arguments.path, os.environ["PATH"]]),
            "USER": "dev",
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "TERM": "dumb",
            "NO_COLOR": "1",
            "DO_NOT_TRACK": "1",
            **client.environment(model.url),
        }

        def call(words: list[str]) -> int:
            return subprocess.run(
                [str(client.program), *words],
                env=environment,
                cwd=arguments.project,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                timeout=TIMEOUT_SECONDS,
                check=False,
            ).returncode

        if "reflection" in script:
            model.reflection = script["reflection"]
            wire_for_reflection(arguments.client, client, model.url, environment)
        if "requests" in script:
            return converse([str(client.program), *arguments.extra], environment, script["requests"], output)
        if "typed" in script:
            client.skip_first_start()
            type_at([str(client.program), *arguments.extra], environment, script["typed"], output)
            return sys.exit(f"{len(model.steps)} steps were not used") if model.steps else 0
        if "prompt" not in script:
            return call(arguments.extra)
        for words in client.commands(model.url, script["prompt"], arguments.extra):
            if status := call(words):
                return status
        if "reflection" in script:
            wait_for_reflection(model)
            (arguments.out / "reflections.jsonl").write_text("".join(json.dumps(it) + "\n" for it in model.reflections))
    if model.steps:
        sys.exit(f"{len(model.steps)} steps were not used")
    return 0


if __name__ == "__main__":
    parsed = parse_arguments()
    if not parsed.isolated:
        restart_isolated()
    sys.exit(run(parsed))
