// A throwaway home and project, with Engram's real binaries run in them under a cleared environment.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";

const BINARIES = resolve(process.env.ENGRAM_BINARIES ?? join(import.meta.dirname, "../../target/debug"));

export class World {
  root = realpathSync(mkdtempSync(join(tmpdir(), "engram-")));
  project = join(this.root, "shop");
  /** Engram's clock, which moves on a little with each command. */
  now = Date.parse("2026-03-01T09:00:00Z");
  /** @type {(() => Promise<unknown>)[]} */
  #stoppers = [];

  constructor() {
    this.write(".git/HEAD", "ref: refs/heads/main\n");
    // Speed is for the benchmarks; a busy machine must not fail a test.
    this.write("../.config/engram/config.toml", "[hook]\ndeadline_ms = 60000\n");
  }

  /** @type {(file: string, text: string) => string} */
  write(file, text) {
    const path = join(this.project, file);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    return path;
  }

  /** Makes the project a real repository with one commit, and puts git alone on the `PATH`. */
  initGit() {
    symlinkSync(execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim(), join(this.root, "git"));
    const author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    execFileSync("git", ["init", "--quiet"], this.#surroundings());
    execFileSync("git", [...author, "commit", "--quiet", "--allow-empty", "--message", "Start"], this.#surroundings());
  }

  /** No other program is on the `PATH`, so that `setup` and `doctor` find no real agent. */
  #surroundings() {
    this.now += 20_000;
    return {
      cwd: this.project,
      env: { HOME: this.root, PATH: this.root, ENGRAM_NOW: new Date(this.now).toISOString() },
    };
  }

  /** @param {...string} words */
  engram(...words) {
    return JSON.parse(execFileSync(join(BINARIES, "engram"), words, { ...this.#surroundings(), encoding: "utf8" }));
  }

  /** Sends one of Claude Code's events, and returns the hook's answer. @type {(event: string, payload: object) => string} */
  hook(event, payload) {
    const input = JSON.stringify({ hook_event_name: event, cwd: this.project, ...payload });
    const options = { ...this.#surroundings(), input, stdio: /** @type {const} */ ("pipe") };
    return execFileSync(join(BINARIES, "engram-hook"), [event, "--agent", "claude-code"], options).toString().trim();
  }

  /** @type {(...flags: string[]) => Promise<{ url: string, token: string, inspector: string }>} */
  async serve(...flags) {
    const server = spawn(join(BINARIES, "engram"), ["serve", "--port", "0", ...flags], this.#surroundings());
    server.stderr.pipe(process.stderr);
    const exit = once(server, "exit");
    this.#stoppers.push(() => (server.kill(), exit));
    for await (const line of createInterface(server.stdout)) return JSON.parse(line);
    throw new Error("engram serve did not start");
  }

  async close() {
    await Promise.all(this.#stoppers.map((stop) => stop()));
    rmSync(this.root, { recursive: true });
  }
}
