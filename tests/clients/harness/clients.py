"""How each client is started without a login, and what it calls its tools."""

import json
import platform
import shlex
from abc import ABC, abstractmethod
from pathlib import Path

import model
from model import Json, Reply

KEY = "dummy-key-for-the-scripted-model"
ARCH = "arm64" if platform.machine() == "aarch64" else "x64"


class Client(ABC):
    # Below node_modules.
    location: str
    mcp_tool: str

    def __init__(self, installed: Path, project: Path, home: Path) -> None:
        self.program, self.project, self.home = installed / "node_modules" / self.location, project, home

    @abstractmethod
    def environment(self, url: str) -> dict[str, str]: ...

    @abstractmethod
    def commands(self, url: str, prompt: str, extra: list[str]) -> list[list[str]]: ...

    @abstractmethod
    def shell(self, command: str) -> Reply: ...

    @abstractmethod
    def read(self, path: str) -> Reply: ...

    @abstractmethod
    def write(self, path: str, content: str) -> Reply: ...

    @abstractmethod
    def edit(self, path: str, old: str, new: str) -> Reply: ...

    def save_provider(self, url: str) -> None:  # noqa: B027
        """Puts the model's address where a call that Engram makes finds it, if the environment does not hold it."""

    def skip_first_start(self) -> None:
        """Answers the questions that it asks when it is first started on a terminal."""
        raise NotImplementedError

    def mcp(self, server: str, tool: str, arguments: Json) -> Reply:
        return self.mcp_tool.format(server=server, tool=tool), arguments

    def is_turn(self, path: str, request: Json) -> bool:
        return bool(request.get("tools")) and "count" not in path

    def respond(self, path: str, request: Json, step: Json) -> str:
        return model.openai_chat(request, self.reply(step))

    def reply(self, step: Json) -> Reply:
        match step:
            case {"text": str(text)}:
                return text
            case {"shell": command}:
                return self.shell(command)
            case {"read": file}:
                return self.read(str(self.project / file))
            case {"write": file, "content": content}:
                return self.write(str(self.project / file), content)
            case {"edit": file, "old": old, "new": new}:
                return self.edit(str(self.project / file), old, new)
            case {"mcp": server, "name": tool, "input": arguments}:
                return self.mcp(server, tool, arguments)
            case {"tool": tool, "input": arguments}:
                return tool, arguments
        raise ValueError(f"unknown step: {step}")


class ClaudeCode(Client):
    location = f"@anthropic-ai/claude-code-linux-{ARCH}/claude"
    mcp_tool = "mcp__{server}__{tool}"

    def environment(self, url: str) -> dict[str, str]:
        quiet = ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER"]
        return {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": KEY, **dict.fromkeys(quiet, "1")}

    def commands(self, url: str, prompt: str, extra: list[str]) -> list[list[str]]:
        allowed = "Bash,PowerShell,Read,Edit,Write,mcp__engram,mcp__plugin_engram_engram"
        allowance = [] if "--allowedTools" in extra else ["--allowedTools", allowed]
        return [["-p", prompt, "--permission-mode", "default", *allowance, *extra]]

    def skip_first_start(self) -> None:
        file = self.home / ".claude.json"
        answered = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
            "projects": {str(self.project): {"hasTrustDialogAccepted": True}},
        }
        file.write_text(json.dumps({**(json.loads(file.read_text()) if file.exists() else {}), **answered}))

    def shell(self, command: str) -> Reply:
        return "Bash", {"command": command}

    def read(self, path: str) -> Reply:
        return "Read", {"file_path": path}

    def write(self, path: str, content: str) -> Reply:
        return "Write", {"file_path": path, "content": content}

    def edit(self, path: str, old: str, new: str) -> Reply:
        return "Edit", {"file_path": path, "old_string": old, "new_string": new}

    def respond(self, path: str, request: Json, step: Json) -> str:
        return model.anthropic_messages(request, self.reply(step))


class Codex(Client):
    location = ".bin/codex"
    mcp_tool = "mcp__{server}__{tool}"

    def environment(self, url: str) -> dict[str, str]:
        return {"MOCK_API_KEY": KEY}

    def settings(self, url: str) -> list[str]:
        provider = f'name="mock",wire_api="responses",env_key="MOCK_API_KEY",base_url="{url}/v1"'
        return [
            'model_provider="mock"',
            f"model_providers.mock={{{provider},request_max_retries=0,stream_max_retries=0}}",
            "check_for_update_on_startup=false",
            "analytics.enabled=false",
            "feedback.enabled=false",
        ]

    def save_provider(self, url: str) -> None:
        file = self.home / ".codex/config.toml"
        file.parent.mkdir(exist_ok=True)
        file.write_text("\n".join([*self.settings(url), file.read_text() if file.exists() else ""]))

    def commands(self, url: str, prompt: str, extra: list[str]) -> list[list[str]]:
        overrides = [word for setting in self.settings(url) for word in ("-c", setting)]
        return [["exec", *overrides, "-s", "workspace-write", *extra, prompt]]

    def shell(self, command: str) -> Reply:
        return "exec_command", {"cmd": command}

    def read(self, path: str) -> Reply:
        return self.shell(f"cat {shlex.quote(path)}")

    def write(self, path: str, content: str) -> Reply:
        return self.patch(f"*** Add File: {path}\n", "", content)

    def edit(self, path: str, old: str, new: str) -> Reply:
        return self.patch(f"*** Update File: {path}\n@@\n", old, new)

    def patch(self, header: str, old: str, new: str) -> Reply:
        lines = "".join(f"{sign}{line}\n" for sign, text in (("-", old), ("+", new)) for line in text.splitlines())
        return "apply_patch", f"*** Begin Patch\n{header}{lines}*** End Patch\n"

    def is_turn(self, path: str, request: Json) -> bool:
        turn = json.loads(request.get("client_metadata", {}).get("x-codex-turn-metadata", "{}"))
        has_tools = any(holder.get("tools") for holder in [request, *request.get("input", [])])
        return has_tools and turn.get("thread_source") not in ("thread_title", "memory_consolidation")

    def respond(self, path: str, request: Json, step: Json) -> str:
        return model.openai_responses(self.reply(step))


class OpenCode(Client):
    location = f"opencode-linux-{ARCH}/bin/opencode"
    mcp_tool = "{server}_{tool}"
    prefix = "OPENCODE"

    def environment(self, url: str) -> dict[str, str]:
        options = {"baseURL": f"{url}/v1", "apiKey": KEY}
        provider = {"npm": "@ai-sdk/openai-compatible", "models": {"mock-model": {}}, "options": options}
        config = {
            "model": "mock/mock-model",
            "enabled_providers": ["mock"],
            "share": "disabled",
            "permission": {"bash": "allow", "edit": "allow"},
            "provider": {"mock": provider},
        }
        off = ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"]
        return {
            f"{self.prefix}_CONFIG_CONTENT": json.dumps(config),
            # Its start-up package install then fails at once.
            "npm_config_offline": "true",
            **{f"{self.prefix}_DISABLE_{name}": "1" for name in off},
        }

    def commands(self, url: str, prompt: str, extra: list[str]) -> list[list[str]]:
        return [["run", prompt, *extra]]

    def shell(self, command: str) -> Reply:
        return "bash", {"command": command}

    def read(self, path: str) -> Reply:
        return "read", {"filePath": path}

    def write(self, path: str, content: str) -> Reply:
        return "write", {"filePath": path, "content": content}

    def edit(self, path: str, old: str, new: str) -> Reply:
        return "edit", {"filePath": path, "oldString": old, "newString": new}


class Kilo(OpenCode):
    location = f"@kilocode/cli-linux-{ARCH}/bin/kilo"
    prefix = "KILO"

    def commands(self, url: str, prompt: str, extra: list[str]) -> list[list[str]]:
        return [["run", "--auto", prompt, *extra]]


class OpenCode2(OpenCode):
    location = f"@opencode/cli-linux-{ARCH}/bin/opencode"

    def commands(self, url: str, prompt: str, extra: list[str]) -> list[list[str]]:
        return [["run", "--standalone", "--auto", prompt, *extra]]

    def shell(self, command: str) -> Reply:
        return "shell", {"command": command}

    def read(self, path: str) -> Reply:
        return "read", {"path": path}

    def write(self, path: str, content: str) -> Reply:
        return "write", {"path": path, "content": content}

    def edit(self, path: str, old: str, new: str) -> Reply:
        return "edit", {"path": path, "oldString": old, "newString": new}

    def mcp(self, server: str, tool: str, arguments: Json) -> Reply:
        return "execute", {"code": f"return await tools.{server}.{tool}({json.dumps(arguments)})"}


class Cline(Client):
    location = ".bin/cline"
    mcp_tool = "{server}__{tool}"

    def environment(self, url: str) -> dict[str, str]:
        return {"CLINE_NO_AUTO_UPDATE": "1", "CLINE_TELEMETRY_DISABLED": "1"}

    def commands(self, url: str, prompt: str, extra: list[str]) -> list[list[str]]:
        settings = self.home / ".cline/data/settings/global-settings.json"
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text(json.dumps({"telemetryOptOut": True, "autoUpdateEnabled": False}))
        provider = ["--provider", "openai-compatible", "--modelid", "mock-model"]
        return [["auth", *provider, "--apikey", KEY, "--baseurl", f"{url}/v1"], [*extra, prompt]]

    def shell(self, command: str) -> Reply:
        return "run_commands", {"commands": [command]}

    def read(self, path: str) -> Reply:
        return "read_files", {"files": [{"path": path}]}

    def write(self, path: str, content: str) -> Reply:
        return "editor", {"path": path, "new_text": content}

    def edit(self, path: str, old: str, new: str) -> Reply:
        return "editor", {"path": path, "old_text": old, "new_text": new}

    def respond(self, path: str, request: Json, step: Json) -> str:
        reply = self.reply(step)
        # A one-shot run asks again until this tool is called.
        if isinstance(reply, str) and '"submit_and_exit"' in json.dumps(request.get("tools")):
            reply = "submit_and_exit", {"summary": reply.ljust(10), "verified": True}
        return model.openai_chat(request, reply)


class Gemini(Client):
    location = ".bin/gemini"
    mcp_tool = "mcp_{server}_{tool}"

    def environment(self, url: str) -> dict[str, str]:
        trusting = dict.fromkeys(["GEMINI_CLI_TRUST_WORKSPACE", "GEMINI_CLI_NO_RELAUNCH"], "true")
        return {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": url, **trusting}

    def commands(self, url: str, prompt: str, extra: list[str]) -> list[list[str]]:
        # The kind of login can only be set in this file.
        settings = self.home / ".gemini/settings.json"
        settings.parent.mkdir(exist_ok=True)
        kept = json.loads(settings.read_text()) if settings.exists() else {}
        added = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
        }
        settings.write_text(json.dumps({**kept, **added}, indent=2))
        return [["--model", "gemini-2.5-pro", "--approval-mode", "yolo", "--prompt", prompt, *extra]]

    def shell(self, command: str) -> Reply:
        return "run_shell_command", {"command": command}

    def read(self, path: str) -> Reply:
        return "read_file", {"file_path": path}

    def write(self, path: str, content: str) -> Reply:
        return "write_file", {"file_path": path, "content": content}

    def edit(self, path: str, old: str, new: str) -> Reply:
        return "replace", {"file_path": path, "instruction": "Apply it.", "old_string": old, "new_string": new}

    def respond(self, path: str, request: Json, step: Json) -> str:
        return model.gemini_content(path, request, self.reply(step))


class Copilot(Client):
    location = f"@github/copilot-linux-{ARCH}/copilot"
    mcp_tool = "{server}-{tool}"

    def environment(self, url: str) -> dict[str, str]:
        provider = {"COPILOT_PROVIDER_BASE_URL": f"{url}/v1", "COPILOT_MODEL": "mock-model"}
        return {"COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false", **provider}

    def commands(self, url: str, prompt: str, extra: list[str]) -> list[list[str]]:
        return [["-p", prompt, "--allow-all", *extra]]

    def shell(self, command: str) -> Reply:
        return "bash", {"command": command, "description": "Run it"}

    def read(self, path: str) -> Reply:
        return "view", {"path": path}

    def write(self, path: str, content: str) -> Reply:
        return "create", {"path": path, "file_text": content}

    def edit(self, path: str, old: str, new: str) -> Reply:
        return "edit", {"path": path, "old_str": old, "new_str": new}


class Qwen(Client):
    location = ".bin/qwen"
    mcp_tool = "mcp__{server}__{tool}"

    def environment(self, url: str) -> dict[str, str]:
        return {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": f"{url}/v1", "OPENAI_MODEL": "mock-model"}

    def commands(self, url: str, prompt: str, extra: list[str]) -> list[list[str]]:
        return [["--auth-type", "openai", "--yolo", "-p", prompt, *extra]]

    def shell(self, command: str) -> Reply:
        return "run_shell_command", {"command": command, "is_background": False}

    def read(self, path: str) -> Reply:
        return "read_file", {"file_path": path}

    def write(self, path: str, content: str) -> Reply:
        return "write_file", {"file_path": path, "content": content}

    def edit(self, path: str, old: str, new: str) -> Reply:
        return "edit", {"file_path": path, "old_string": old, "new_string": new}


class Pi(Client):
    location = ".bin/pi"
    mcp_tool = "mcp__{server}__{tool}"

    def environment(self, url: str) -> dict[str, str]:
        return {"PI_OFFLINE": "1"}

    def commands(self, url: str, prompt: str, extra: list[str]) -> list[list[str]]:
        models = self.home / ".pi/agent/models.json"
        models.parent.mkdir(parents=True, exist_ok=True)
        mock = {"baseUrl": f"{url}/v1", "api": "openai-completions", "apiKey": KEY, "models": [{"id": "mock-model"}]}
        models.write_text(json.dumps({"providers": {"mock": mock}}))
        return [["--provider", "mock", "--model", "mock-model", "-p", prompt, *extra]]

    def shell(self, command: str) -> Reply:
        return "bash", {"command": command}

    def read(self, path: str) -> Reply:
        return "read", {"path": path}

    def write(self, path: str, content: str) -> Reply:
        return "write", {"path": path, "content": content}

    def edit(self, path: str, old: str, new: str) -> Reply:
        return "edit", {"path": path, "edits": [{"oldText": old, "newText": new}]}


CLIENTS: dict[str, type[Client]] = {
    "claude-code": ClaudeCode,
    "codex": Codex,
    "opencode": OpenCode,
    "cline": Cline,
    "gemini": Gemini,
    "opencode2": OpenCode2,
    "copilot": Copilot,
    "kilo": Kilo,
    "qwen": Qwen,
    "pi": Pi,
}
