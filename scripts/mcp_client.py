"""The least that talks to the real MCP server."""

import json
import subprocess

from history import Row
from world import World, require


class McpClient:
    def __init__(self, world: World, version: str = "2025-11-25") -> None:
        self.server = subprocess.Popen(
            [world.binaries / "engram-mcp"],
            cwd=world.project,
            env=world.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        client = {"name": "script", "version": "1"}
        self.greeting = self.request(
            "initialize", {"protocolVersion": version, "capabilities": {}, "clientInfo": client}
        )
        self.send({"method": "notifications/initialized"})

    def send(self, message: Row) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.server.stdin, flush=True)

    def request(self, method: str, params: Row) -> Row:
        self.send({"id": 1, "method": method, "params": params})
        result: Row = json.loads(next(iter(self.server.stdout or [])))["result"]
        return result

    def call(self, tool: str, **arguments: object) -> Row:
        result = self.request("tools/call", {"name": f"engram_{tool}", "arguments": arguments})
        require(not result.get("isError"), f"engram_{tool} failed: {result}")
        content: Row = result["structuredContent"]
        return content

    def close(self) -> None:
        self.server.communicate()
        require(self.server.returncode == 0, f"the MCP server ended with {self.server.returncode}")
