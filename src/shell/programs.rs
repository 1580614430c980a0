//! What well-known programs and task names are for, and which programs only start others.

use serde::{Deserialize, Serialize};

use super::parse::is_assignment;
use crate::text::{listed, path, terms};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// The shell's own housekeeping: `cd`, `echo`, `sleep`.
    Shell,
    /// Reads and reports. A non-zero exit is an answer, not a mistake.
    Probe,
    Test,
    Lint,
    Build,
    /// Rewrites files to satisfy a formatter or linter.
    Format,
    /// Changes the surroundings: installs, generates, removes, pulls.
    Setup,
    /// Code written into the command line itself.
    Inline,
    Other,
}

impl Role {
    pub fn is_check(self) -> bool {
        matches!(self, Self::Test | Self::Lint | Self::Build)
    }

    pub fn does_work(self) -> bool {
        !matches!(self, Self::Shell | Self::Probe)
    }
}

const SHELL: &str =
    "cd pushd popd echo printf true : sleep set exit return wait clear read local break continue trap shift";
const PROBES: &str = "grep egrep fgrep rg ag ack find fd ls tree test [ [[ which whereis type command diff cmp comm cat \
    bat head tail less wc stat file du df nl sed awk sort uniq cut tr tee jq yq xxd od strings pwd env printenv whoami id \
    date uname ps pgrep lsof ss netstat realpath readlink dirname basename column fold rev paste sha256sum shasum md5sum \
    perl xargs man engram";
const TESTS: &str =
    "pytest py.test unittest tox nox jest vitest mocha ava playwright cypress rspec phpunit ctest gotestsum bats";
const LINTERS: &str = "eslint oxlint stylelint markdownlint markdownlint-cli2 mypy pyright pylint flake8 golangci-lint \
    staticcheck shellcheck rubocop hadolint yamllint actionlint pre-commit ktlint swiftlint clang-tidy vue-tsc tsc";
const FORMATTERS: &str = "prettier black isort gofmt gofumpt goimports rustfmt clang-format shfmt dprint";
const COMPILERS: &str =
    "gcc g++ cc c++ clang clang++ rustc javac kotlinc swiftc cmake ninja meson webpack esbuild msbuild";
const SETUP: &str = "mkdir rm rmdir mv cp ln touch chmod chown source . export unset kill pkill killall apt apt-get dnf \
    yum apk brew nvm fnm pyenv rbenv rustup corepack protoc venv virtualenv createdb systemctl service ulimit";
const INTERPRETERS: &str = "python node deno bun ruby php sh bash zsh tsx ts-node";
/// Programs whose first plain argument says what they do.
const WITH_SUBCOMMANDS: &str = "cargo go npm pnpm yarn bun deno uv pip poetry pipenv conda bundle gem composer mix mvn \
    mvnw gradle gradlew dotnet swift zig flutter dart make just task mise turbo nx rake rails git gh docker podman \
    docker-compose kubectl helm terraform ruff biome bazel prisma hatch pdm sbt cabal stack";

pub fn is_known_program(name: &str) -> bool {
    let name = program_name(name);
    [TESTS, LINTERS, FORMATTERS, COMPILERS, INTERPRETERS, WITH_SUBCOMMANDS, "npx bunx sudo curl wget grep rg"]
        .iter()
        .any(|list| listed(list, name))
}

/// `./venv/bin/python3.12` is `python`.
pub fn program_name(word: &str) -> &str {
    let name = path::file_name(word).trim_end_matches(".exe");
    let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    if listed("python pip", unversioned) { unversioned } else { name }
}

/// How many leading words change nothing about how a command behaves: `time`, `timeout 60`, `env`.
pub fn transparent_prefix(words: &[String]) -> usize {
    match words.first().map(|word| program_name(word)) {
        Some("time" | "nohup" | "exec" | "env") if words.len() > 1 && !words[1].starts_with('-') => 1,
        Some("timeout" | "gtimeout" | "nice" | "stdbuf") => {
            let own = |word: &&String| word.starts_with(|c: char| c == '-' || c.is_ascii_digit());
            1 + words[1..].iter().take_while(own).count()
        }
        _ => 0,
    }
}

/// Skips launchers such as `npx`, `uv run` and `python -m`, to the words of the program that does the work.
pub fn launched<S: AsRef<str>>(mut words: &[S]) -> &[S] {
    loop {
        let word = |at: usize| words.get(at).map_or("", AsRef::as_ref);
        let own_words = match (program_name(word(0)), word(1)) {
            ("npx" | "bunx" | "uvx" | "sudo" | "xvfb-run", _) => 1,
            ("python", "-m") | ("uv" | "poetry" | "pipenv" | "pdm" | "conda", "run") | ("pnpm" | "yarn", "dlx") => 2,
            ("pnpm" | "yarn" | "npm" | "bundle" | "asdf", "exec") => 2,
            ("mise", "exec" | "x") => words.iter().position(|word| word.as_ref() == "--").unwrap_or(2),
            ("npm" | "pnpm" | "yarn" | "bun", tool)
                if [TESTS, LINTERS, FORMATTERS].iter().any(|list| listed(list, tool)) =>
            {
                1
            }
            // An unknown program followed by a known one is taken to wrap it.
            (first, second) if is_known_program(second) && !second.contains('/') && is_unknown(first) => 1,
            _ => return words,
        };
        let rest = &words[own_words.min(words.len())..];
        let options =
            rest.iter().take_while(|word| word.as_ref().starts_with('-') || is_assignment(word.as_ref())).count();
        if options == rest.len() {
            return words;
        }
        words = &rest[options..];
    }
}

fn is_unknown(program: &str) -> bool {
    !is_known_program(program) && ![SHELL, PROBES, SETUP].iter().any(|list| listed(list, program))
}

/// A launched command, split into what it does and the rest.
pub struct Reading<'a> {
    /// The program and its subcommands or task: `cargo test`, `npm lint`, `gh pr diff`.
    pub head: Vec<&'a str>,
    pub arguments: Vec<&'a str>,
}

pub fn read<S: AsRef<str>>(words: &[S]) -> Reading<'_> {
    const TAKES_VALUE: &str =
        "-C -c -f -F -w -p --filter --prefix --cwd --dir --workspace --manifest-path --project --repo -pl -j";
    let mut words = launched(words).iter().map(AsRef::as_ref);
    let program = words.next().map(program_name).unwrap_or_default();
    let is_script = |word: &str| listed(INTERPRETERS, program) && path::extension(word).is_some();
    let is_task = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_alphabetic() || c == ':') && !word.contains(['/', '.', '=', ' '])
    };
    let mut wanted = match program {
        "gh" => 2,
        _ if listed(WITH_SUBCOMMANDS, program) || listed(INTERPRETERS, program) || is_unknown(program) => 1,
        _ => 0,
    };
    let mut reading = Reading { head: vec![program], arguments: Vec::new() };
    while let Some(word) = words.next() {
        if wanted == 0 || word.starts_with(['-', '+']) {
            reading.arguments.push(word);
            if wanted > 0 && listed(TAKES_VALUE, word) {
                reading.arguments.extend(words.next());
            }
        } else if listed("run run-script", word) && listed("npm pnpm yarn bun mise turbo nx", program) {
            // `npm run test` and `npm test` are one command.
        } else if is_task(word) || is_script(word) {
            reading.head.push(word);
            wanted -= usize::from(!listed("mod compose pip nextest", word));
        } else {
            reading.arguments.push(word);
            wanted = 0;
        }
    }
    reading
}

pub fn role<S: AsRef<str>>(words: &[S], reads_stdin: bool) -> Role {
    let Reading { head, arguments } = read(words);
    let (program, task) = (head[0], head.get(1).copied().unwrap_or_default());
    let has = |flags: &str| arguments.iter().any(|argument| listed(flags, argument));
    let is = |list: &str| listed(list, program);
    if is(SHELL) || program.is_empty() {
        return Role::Shell;
    }
    if is(PROBES) || has("--help --version") || (is(SETUP) && has("list info status")) || task == "help" {
        return Role::Probe;
    }
    if is(INTERPRETERS) && task.is_empty() && (has("-c -e -p --eval -") || reads_stdin) {
        return Role::Inline;
    }
    let role = match program {
        "git" => return git_role(task, &arguments),
        "gh" => {
            return if head.iter().any(|word| listed("view list diff checks status search watch", word)) {
                Role::Probe
            } else {
                Role::Other
            };
        }
        "node" if has("--test") => Role::Test,
        _ if is(TESTS) => Role::Test,
        _ if is(LINTERS) => Role::Lint,
        _ if is(FORMATTERS) => Role::Format,
        _ if is(COMPILERS) => Role::Build,
        _ if is(SETUP) => Role::Setup,
        "make" | "gradle" | "gradlew" if task.is_empty() => Role::Build,
        "yarn" | "bundle" if task.is_empty() => Role::Setup,
        "mvn" | "mvnw" if has("test verify") => Role::Test,
        "mvn" | "mvnw" => Role::Build,
        _ => head.iter().rev().find_map(|word| task_role(path::file_name(word))).unwrap_or(Role::Other),
    };
    match role {
        Role::Lint if has("--fix --write --apply --autocorrect") => Role::Format,
        Role::Format if has("--check --check-only --diff --dry-run --verify-no-changes") => Role::Lint,
        Role::Format if is("gofmt gofumpt goimports shfmt prettier") && !has("-w --write") => Role::Lint,
        role => role,
    }
}

fn git_role(subcommand: &str, arguments: &[&str]) -> Role {
    const READS: &str = "status diff log show grep blame rev-parse rev-list ls-files ls-tree ls-remote cat-file describe \
        shortlog reflog merge-base check-ignore show-ref for-each-ref diff-tree fsck name-rev";
    let lists = arguments.iter().all(|argument| argument.starts_with('-') || listed("list show", argument));
    match subcommand {
        _ if listed(READS, subcommand) => Role::Probe,
        "branch" | "remote" | "tag" | "worktree" | "config"
            if lists || arguments.iter().any(|argument| listed("get-url show --get --get-all", argument)) =>
        {
            Role::Probe
        }
        "stash" if lists && arguments.iter().any(|argument| listed("list show", argument)) => Role::Probe,
        "pull" | "fetch" | "rebase" | "merge" | "submodule" | "clean" | "config" | "lfs" | "remote" => Role::Setup,
        _ => Role::Other,
    }
}

/// Task and script names say what they do: `lint:fix`, `test-unit`, `runtests.py`.
fn task_role(name: &str) -> Option<Role> {
    let words: Vec<String> = name.split(':').flat_map(terms::identifier_parts).collect();
    let has = |list: &str| words.iter().any(|word| listed(list, word));
    Some(if has("fix fmt format") && !has("check py") {
        Role::Format
    } else if has(
        "install i ci add sync get tidy download generate gen codegen migrate setup bootstrap clean restore seed up trust update pull init prepare",
    ) && !has("test lint")
    {
        Role::Setup
    } else if has("test tests runtests spec e2e nextest") {
        Role::Test
    } else if has("lint check vet clippy typecheck types verify validate") {
        Role::Lint
    } else if has("build compile assemble") {
        Role::Build
    } else if has("list ls show ps logs status info version doc view inspect why") {
        Role::Probe
    } else {
        return None;
    })
}
