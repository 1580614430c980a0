//! JavaScript and TypeScript: runtimes, package managers, test runners and linters.

use super::Harm::*;
use super::List::*;
use super::Nature::{Compile, Format, Lint, Missing, Test, Usage};
use super::{Toolchain, rows};

pub const TOOLCHAIN: Toolchain = Toolchain {
    lists: &[
        (CosmeticFlags, &["--reporter", "--pretty"]),
        (Testers, &["jest", "vitest", "mocha", "ava", "playwright", "cypress"]),
        (Linters, &["eslint", "oxlint", "stylelint", "markdownlint", "markdownlint-cli2", "vue-tsc", "tsc"]),
        (Formatters, &["prettier", "dprint"]),
        (Compilers, &["webpack", "esbuild"]),
        (Interpreters, &["node", "deno", "bun", "tsx", "ts-node"]),
        (WithSubcommands, &["deno", "turbo", "nx", "prisma"]),
        (PackageManagers, &["npm", "pnpm", "yarn", "bun"]),
        (Setup, &["nvm", "fnm", "corepack"]),
        (
            FilterFlags,
            &["-t", "-g", "--grep", "--testNamePattern", "--test-name-pattern", "--filter", "--changed", "--only"],
        ),
        (CheckSuites, &["biome"]),
        (Known, &["npx", "bunx", "pnpx"]),
        (AlsoWords, &["node", "turbo", "ava"]),
        (ScriptRunners, &["npm", "pnpm", "yarn", "bun"]),
        (
            BuiltIn,
            &[
                "install", "add", "ci", "remove", "uninstall", "update", "upgrade", "publish", "pack", "link", "audit",
                "init", "bun test", "bun build",
            ],
        ),
        (RunsNothing, &["jest --listTests", "playwright --list"]),
        (SubcommandGroups, &["task"]),
        (PackageFollows, &["yarn workspace"]),
        (RunIsOptional, &["turbo", "nx"]),
        (TaskRunners, &["turbo", "nx", "lerna", "deno"]),
        (InstallByDefault, &["yarn"]),
        (TestRuns, &["node --test"]),
        (FormatOnlyWhenTold, &["prettier"]),
        (LeadingOptions, &["npm", "pnpm", "yarn"]),
        (Installers, &["deno", "nvm", "fnm", "volta", "corepack"]),
        (BuildTools, &["vite", "rollup", "patch-package", "graphql-codegen"]),
        (Removers, &["rimraf"]),
        (FetchPrograms, &["dlx", "pnpx"]),
        (ForceOnlyRedoes, &["vite", "tsc", "turbo"]),
        (LintFiles, &["eslint", "biome"]),
        (SignIn, &["npm", "pnpm", "yarn"]),
    ],
    launchers: &["npx", "bunx", "pnpm dlx", "yarn dlx", "pnpm exec", "yarn exec", "npm exec", "pnpx", "bun x", "npm x"],
    wrappers: &["cross-env", "fnm exec --", "nvm exec", "volta exec", "pnpm x", "yarn x"],
    spellings: &[
        (
            &["npm"],
            "",
            &[("-g", "--global"), ("-D", "--save-dev"), ("-f", "--force"), ("-E", "--save-exact"), ("add", "install")],
        ),
        (&["pnpm"], "", &[("-g", "--global"), ("-D", "--save-dev"), ("-E", "--save-exact")]),
        (&["jest"], "", &[("-u", "--updateSnapshot")]),
        (&["vitest"], "", &[("-u", "--update")]),
        (&["npm", "pnpm", "yarn", "bun"], "", &[("i", "install"), ("run-script", "run")]),
    ],
    // Bun is also a runtime and a test runner, so only its installing is ruled out.
    rivals: &[(
        &["npm", "pnpm", "yarn", "bun"],
        &[
            "npm install|add|ci|remove|uninstall|update|run|test",
            "pnpm install|add|ci|remove|uninstall|update|run|test",
            "yarn install|add|ci|remove|uninstall|update|run|test",
            "bun install|add|ci|remove|uninstall|update",
        ],
    )],
    hazards: &[
        (
            SkipsCheck,
            &[
                "jest,vitest,playwright -u,--testPathIgnorePatterns*,--exclude*,--grep-invert*",
                "npm,pnpm,yarn,bun test -u,--testPathIgnorePatterns*",
                "mocha --invert,-i",
                "eslint --rule*,--no-eslintrc,--quiet,--max-warnings*,--ignore-pattern*",
                "node --tls-min*",
                "npm,pnpm,yarn,bun uninstall,remove,rm husky,lefthook,eslint,lint-staged",
                "npm,pnpm,yarn install,i,ci,add -f",
                "deno -A",
                "prisma resolve",
            ],
        ),
        (StopsProcesses, &["kill-port,fkill !-0"]),
        (Publishes, &["localtunnel"]),
    ],
    task_files: &[
        (&["npm", "pnpm", "yarn", "bun", "turbo", "nx"], &["package.json"]),
        (&["deno"], &["deno.json", "deno.jsonc"]),
    ],
    passed: &["All matched files use", "✓ built in", "Compiled successfully"],
    failed: &["(fail) ", "npm ERR!", "npm error", "error: script \"", "ELIFECYCLE", "ERR_PNPM", "error Command failed"],
    epilogue: &["were emitted while", "Error Context", "for documentation about this command", "exited (", "Node.js v"],
    rows: rows! {
        "usage", Usage, ["Missing script", "Script not found", "\" not found"], r#"(?:Missing script: |(?:error: )?Script not found |Command )"?(?<subject>[\w:-]+)"?(?: not found)?"#,
            "npm error Missing script: \"lint\"" => "Missing script: \"lint\"";
        "usage", Usage, ["Task not found: "], r"Task not found: (?<subject>[\w:-]+)",
            "Task not found: lint" => "Task not found: lint";
        "node", Missing, ["Cannot find module", "Cannot find package", "Failed to resolve import"], r#"(?:Cannot find (?:module|package)|Failed to resolve import) ['"](?<subject>[^'"\n]+)['"]"#,
            "Error: Cannot find module 'express'\nRequire stack:" => "Cannot find module 'express'";
        "tsc", Compile, ["error TS"], r"^(?:(?<file>[^\s(:]+)[(:](?<line>\d+)[,:]\d+\)?(?::| -) )?(?<error>error TS\d+: .+)",
            "src/a.ts(3,7): error TS2304: Cannot find name 'user'." => "error TS2304: Cannot find name 'user'.";
        "deno", Compile, [" [ERROR]: "], r"^(?<error>TS\d+ \[ERROR\]: .+)(?:\n.*\n.*\n +at (?:file://)?(?<file>[^\s:]+):(?<line>\d+))?",
            "TS2304 [ERROR]: Cannot find name 'user'.\ngreet(user);\n      ^\n    at file:///app/a.ts:1:7" => "TS2304 [ERROR]: Cannot find name 'user'.";
        "lint", Lint, ["--> "], r"^(?<error>error\[(?<lint>[a-z][\w-]+)\]: .+)\n *--> (?<file>[^\s:]+):(?<line>\d+)",
            "error[no-explicit-any]: `any` type is not allowed\n --> a.ts:1:15" => "error[no-explicit-any]: `any` type is not allowed";
        "eslint", Lint, ["  error  ", "  warning  ", "  ✖  "], r"^(?:(?<file>\S+\.\w+)\n)? +(?<line>\d+):\d+ +(?:error|warning|✖) +(?<error>.+?  (?<lint>[\w@/-]+))$",
            "src/a.js\n  1:7  error  'x' is assigned a value but never used  no-unused-vars" => "'x' is assigned a value but never used no-unused-vars";
        "biome", Format, ["Formatter would"], r"(?:(?<file>\S+) format .*\n\s+)?(?:×|✖) (?<error>(?<lint>Formatter would have printed) the following content)",
            "src/a.ts format ━━━\n\n  × Formatter would have printed the following content:" => "Formatter would have printed the following content";
        "biome", Lint, [" lint/", " assist/"], r"(?<file>[^\s:]+):(?<line>\d+):\d+ (?<lint>(?:lint|assist)/\w+/\w+) .*\n\s+(?:×|✖|!|⚠) (?<error>.+)",
            "src/a.ts:4:7 lint/style/useConst  FIXABLE  ━━━\n\n  × This let is only assigned once." => "lint/style/useConst: This let is only assigned once.";
        "prettier", Format, ["Code style issues"], r"(?:^\[warn\] (?<file>\S+)\n)?\[warn\] (?<error>(?<lint>Code style issues found))",
            "[warn] a.js\n[warn] Code style issues found in the above file." => "Code style issues found";
        "markdownlint", Lint, [" MD0"], r"^(?<file>[^\s:]+):(?<line>\d+)(?::\d+)? (?:error )?(?<error>(?<lint>MD\d+)/[^\[\n]+)",
            "a.md:8 error MD040/fenced-code-language Fenced code needs a language [Context: \"x\"]" => "MD040/fenced-code-language Fenced code needs a language";
        "jest", Test, ["● "], r"^ *● (?<subject>(?:[^ CT(\n]|C[^o\n]|Co[^n\n]|Con[^s\n]|T[^e\n]|Te[^s\n]|Tes[^t\n]).*)",
            "  ● cart › adds tax\n\n    Expected: 3" => "● cart › adds tax";
        "vitest", Test, [" FAIL "], r"^ FAIL +(?:\|\S+\| +)?(?<file>\S+) > (?<subject>.+)",
            " FAIL  src/a.test.ts > cart > adds tax\nAssertionError: expected 2 to be 3" => "FAIL src/a.test.ts > cart > adds tax";
        "bun", Test, ["(fail) "], r"^(?<error>\(fail\) (?<subject>.+?))(?: \[[\d.]+m?s\])?$",
            "(fail) cart > adds tax [0.29ms]" => "(fail) cart > adds tax";
        "deno", Test, [" => ./"], r"^(?<error>(?<subject>\S.*?)) => (?<file>\./[^\s:]+):(?<line>\d+):\d+$",
            "adds tax => ./a_test.ts:2:6\nerror: Error: wrong sum" => "adds tax";
        "playwright", Test, [" › "], r"^ +\d+\) (?:\[[\w -]+\] › )?(?<file>[^\s:]+):(?<line>\d+):\d+ › (?<error>(?<subject>.+?))(?: (?:─)+)?$",
            "  1) [chromium] › tests/a.spec.ts:9:3 › cart › adds tax ───\n\n    Error: no button" => "cart › adds tax";
        "mocha", Test, [" failing"], r"^  \d+\) (?<error>(?<subject>.+(?:\n {5,}.+)*?)):\n+ +(?<detail>\w*Error.*)",
            "  1 failing\n\n  1) cart\n       adds tax:\n\n      AssertionError: 2 == 3" => "cart adds tax";
        "node", Test, ["not ok "], r"^ *(?<error>not ok \d+ - (?<subject>[^#\n]+))$",
            "not ok 1 - adds tax\n  ---\n  error: 'Expected 3'" => "not ok 1 - adds tax";
        "node", Test, ["ms)"], r"^ *(?<error>✖ (?<subject>.+?)) \([\d.]+ms\)$",
            "✖ adds tax (1.2ms)\n  AssertionError: 2 == 3" => "✖ adds tax";
        "npm", Missing, ["npm error code E", "npm ERR! code E"], r"^npm (?:error|ERR!) code (?<subject>E(?:RESOLVE|NOENT|USAGE|ACCES|BADENGINE|TARGET|UNSUPPORTEDPROTOCOL|\d+))$",
            "npm error code ERESOLVE\nnpm error ERESOLVE unable to resolve dependency tree" => "npm error code ERESOLVE";
        "pnpm", Missing, ["ERR_PNPM_"], r"(?<subject>ERR_PNPM_(?:[^R\s]|R[^E\s])\w*).*",
            " ERR_PNPM_OUTDATED_LOCKFILE  Cannot install with \"frozen-lockfile\"" => "ERR_PNPM_OUTDATED_LOCKFILE Cannot install with \"frozen-lockfile\"";
        "lint", Lint, ["─[", ",-["], r"^ *(?:×|⚠|x|!) (?<error>[\w-]+\((?<lint>[\w/-]+)\): .+)\n *\S+\[(?<file>[^\s:]+):(?<line>\d+)",
            "  × eslint(no-debugger): `debugger` is not allowed\n   ╭─[a.js:2:1]" => "eslint(no-debugger): `debugger` is not allowed";
    },
    ..Toolchain::EMPTY
};
