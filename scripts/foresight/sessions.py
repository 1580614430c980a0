#!/usr/bin/env python3
"""Turn one repository's Claude Code transcripts into a sessions file for replay.py.

    sessions.py OUT.jsonl.gz TRANSCRIPT.jsonl...

Nothing is redacted, so the file is as private as the transcripts.
"""

import argparse
import gzip
import json
import pathlib
import re

from corpus import PROJECT, Json

TOOLS = {"Bash": "shell", "Edit": "edit", "Write": "write", "Read": "read"}


def text_of(content: str | list[Json] | None) -> str:
    return content if isinstance(content, str) else "\n".join(block.get("text", "") for block in content or [])


def step_of(call: Json, result: Json, time: str) -> Json:
    given, output = call["input"], text_of(result.get("content"))
    status = re.match(r"Exit code (\d+)\n?", output)
    was_refused = bool(result.get("is_error")) and not status
    return {
        "tool": TOOLS[call["name"]],
        "command": given.get("command"),
        "path": given.get("file_path"),
        "old": given.get("old_string"),
        "new": given.get("new_string", given.get("content")),
        "output": output[status.end() :] if status else output,
        "exit_code": int(status[1]) if status else None if was_refused else 0,
        "tool_error": was_refused,
        "time": time,
    }


def session_of(transcript: pathlib.Path) -> Json | None:
    rows = [json.loads(line) for line in transcript.read_text(encoding="utf-8").splitlines()]
    rows = [row for row in rows if row.get("type") in ("user", "assistant") and not row.get("isMeta")]
    calls: Json = {}
    steps: list[Json] = []
    prompts: list[Json] = []
    for row in rows:
        content = row["message"]["content"]
        if row["type"] == "user" and text_of(content).strip():
            prompts.append({"before_step": len(steps), "text": text_of(content)})
        for block in content if isinstance(content, list) else []:
            if block.get("type") == "tool_use" and block["name"] in TOOLS:
                calls[block["id"]] = block
            elif block.get("tool_use_id") in calls:
                steps.append(step_of(calls[block["tool_use_id"]], block, row["timestamp"]))
    if not (steps and prompts):
        return None
    session = {"id": transcript.stem, "prompt": prompts[0]["text"], "followups": prompts[1:], "steps": steps}
    moved: Json = json.loads(json.dumps(session).replace(json.dumps(rows[0]["cwd"])[1:-1], PROJECT))
    return moved


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out")
    parser.add_argument("transcripts", nargs="+", type=pathlib.Path)
    args = parser.parse_args()
    sessions = [session for session in map(session_of, args.transcripts) if session]
    with gzip.open(args.out, "wt", encoding="utf-8") as file:
        for session in sorted(sessions, key=lambda session: session["steps"][0]["time"]):
            print(json.dumps(session), file=file)


if __name__ == "__main__":
    main()
