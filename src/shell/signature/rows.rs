//! How each toolchain prints an error. A row gives its keywords, its pattern, and an example with the
//! line that must be read from it. Earlier rows claim a line first.
//!
//! Groups: `error` (what to quote; else the whole match), `file`, `line`, `rule`, `check` (a rule within
//! a bundle), `subject` (what the error names) and `detail` (what a failing test said).

use super::Nature::{self, Compile, Format, Lint, Missing, Other, Test, Usage};
use crate::text::Pattern;

pub struct Row {
    /// The program or subcommand to blame. Empty for errors that passing runs print as well.
    pub tool: &'static str,
    pub nature: Nature,
    pub pattern: Pattern,
    #[cfg(test)]
    pub example: (&'static str, &'static str),
}

macro_rules! rows {
    ($($tool:literal, $nature:expr, $keywords:literal, $source:literal, $output:literal => $line:literal;)*) => {
        &[$(Row {
            tool: $tool,
            nature: $nature,
            pattern: Pattern::new($keywords, $source),
            #[cfg(test)]
            example: ($output, $line),
        }),*]
    };
}

pub static ROWS: &[Row] = rows! {
    // The shell
    "shell", Missing, ": command not found|: not found", r"^\S+: (?:line \d+: |\d+: )?(?<error>(?<subject>[^\s:]+): (?:command )?not found)$",
        "/bin/bash: line 1: python: command not found" => "python: command not found";
    "shell", Missing, "command not found: ", r"^\S+ (?<error>command not found: (?<subject>\S+))$",
        "zsh:1: command not found: rg" => "command not found: rg";
    "shell", Missing, ": Permission denied|: No such file or directory", r"^\S*(?:sh|env): (?:line \d+: |\d+: )?(?<error>(?:cd: )?(?<subject>[^\s:]+): (?:Permission denied|No such file or directory))$",
        "bash: ./run.sh: Permission denied" => "./run.sh: Permission denied";
    "shell", Missing, "no such file or directory: |permission denied: ", r"^(?:zsh|\(eval\))\S* (?<error>(?:no such file or directory|permission denied): (?<subject>\S+))$",
        "(eval):cd:1: no such file or directory: web" => "no such file or directory: web";
    "shell", Usage, "no matches found|bad substitution|syntax error near|parse error near|read-only variable", r"^(?:\S*sh|\(eval\)):.*?(?<error>(?:no matches found|bad substitution|syntax error near|parse error near|read-only variable).*)",
        "zsh:1: no matches found: *.log" => "no matches found: *.log";

    // Any program's argument parser
    "usage", Usage, "nknown flag|nknown option|nknown command|nknown shorthand|nknown argument|nknown switch|nrecognized |unexpected argument|no such command|no such option|invalid option|illegal option|bad option",
        r#"^(?:[\w./-]+: ){0,2}(?:[Uu]nknown (?:shorthand )?(?:flag|option|command|arguments?|switch)|[Uu]nrecognized (?:subcommand|command-line option|command|option|arguments?)|unexpected argument|no such (?:command|option)|(?:invalid|illegal|bad) option(?: --)?):? [`'"]?(?<subject>[\w:.-]+).*"#,
        "error: unexpected argument '--fast' found\n\nUsage: cargo build" => "error: unexpected argument '--fast' found";
    "usage", Usage, "flag provided but", r"^flag provided but not defined: (?<subject>\S+)",
        "flag provided but not defined: -fast" => "flag provided but not defined: -fast";
    "usage", Usage, "Missing script|Script not found|\" not found", r#"(?:Missing script: |(?:error: )?Script not found |Command )"?(?<subject>[\w:-]+)"?(?: not found)?"#,
        "npm error Missing script: \"lint\"" => "Missing script: \"lint\"";
    "make", Usage, "No rule to make target", r"No rule to make target [`'](?<subject>[^']+)'[^.\n]*",
        "make: *** No rule to make target 'tests'.  Stop." => "No rule to make target 'tests'";
    "gradle", Usage, "' not found in ", r"Task '(?<subject>[^']+)' not found in .*project",
        "Task 'tests' not found in root project 'app'." => "Task 'tests' not found in root project";

    // Rust
    "cargo", Lint, "clippy", r"^(?<error>error: .+)\n *--> (?<file>[^\s:]+):(?<line>\d+).*\n(?:.+\n)*?.*rust-clippy/\S*#(?<rule>\w+)",
        "error: unneeded `return` statement\n --> src/a.rs:2:5\n  |\n  = help: see https://rust-lang.github.io/rust-clippy/master/index.html#needless_return"
        => "needless_return: error: unneeded `return` statement";
    "cargo", Missing, "unresolved import|unlinked crate|undeclared crate", r"^(?<error>error\[E043[23]\]: (?:unresolved import|.*(?:unlinked crate|undeclared crate or module)) `(?<subject>\w+)`)\n *--> (?<file>[^\s:]+):(?<line>\d+)",
        "error[E0432]: unresolved import `rand`\n --> src/a.rs:1:5" => "error[E0432]: unresolved import `rand`";
    "cargo", Compile, "--> ", r"^(?<error>error(?:\[E\d+\])?: .+)\n *--> (?<file>[^\s:]+):(?<line>\d+)",
        "error[E0425]: cannot find value `totl` in this scope\n --> src/a.rs:4:5" => "error[E0425]: cannot find value `totl` in this scope";
    "cargo", Format, "Diff in ", r"^(?<error>(?<rule>Diff in) (?<file>[^\s:]+)):? ?(?:at line )?(?<line>\d+):",
        "Diff in src/a.rs:3:\n-fn  a(){}" => "Diff in src/a.rs";
    "cargo", Test, "... FAILED", r"^test (?<subject>\S+) \.\.\. FAILED",
        "test math::adds ... FAILED" => "test math::adds ... FAILED";
    "cargo", Test, " FAIL [", r"^ +FAIL \[[ \d.]+s\] (?:\([ \d/]+\) )?\S+ (?<error>(?<subject>\S+))$",
        "        FAIL [   0.004s] shop math::adds" => "math::adds";
    "cargo", Other, "'main' ", r"^thread 'main' (?:\(\d+\) )?panicked at (?<file>[^\s:]+):(?<line>\d+):\d+:\n(?<error>.+)",
        "thread 'main' panicked at build.rs:3:5:\nPROTO_DIR must be set" => "PROTO_DIR must be set";
    "cargo", Test, "panicked at ", r"^(?<error>thread '(?<subject>[^'\n]+)' (?:\(\d+\) )?panicked) at (?<file>[^\s:]+):(?<line>\d+):\d+:\n(?<detail>.*(?:\n +left: .*\n +right: .*)?)",
        "thread 'adds' (45) panicked at src/a.rs:7:5:\nassertion `left == right` failed" => "thread 'adds' (45) panicked";

    // Go
    "go", Missing, "go: |missing go.sum|no required module", r"(?:^go: (?:updates to go\.mod needed|go\.mod file not found|cannot find main module|inconsistent vendoring)|missing go\.sum entry|no required module provides package (?<subject>[^\s;]+)).*",
        "go: updates to go.mod needed; to update it:\n\tgo mod tidy" => "go: updates to go.mod needed; to update it:";
    "golangci-lint", Format, "File is not ", r"^(?<file>\S+\.go):(?<line>\d+)(?::\d+)?: (?<error>File is not .*\((?<rule>\w+)\))$",
        "a.go:3:1: File is not properly formatted (gofmt)" => "File is not properly formatted (gofmt)";
    "go", Compile, " (typecheck)", r"^(?<file>\S+\.go):(?<line>\d+):\d+: (?<error>(?:undefined: (?<subject>\S+))|[^:\n].*?) \(typecheck\)$",
        "a.go:9:2: undefined: errors (typecheck)" => "undefined: errors";
    "golangci-lint", Lint, ".go:", r"^(?<file>\S+\.go):(?<line>\d+)(?::\d+)?: (?<error>(?:(?<check>[\w-]+): )?[^:\n].* \((?<rule>[a-z][a-z0-9]+)\))$",
        "db/a.go:24:6: G104: Errors unhandled (gosec)" => "G104: Errors unhandled (gosec)";
    "golangci-lint", Lint, "occurrences", r"^(?<file>\S+\.go):(?<line>\d+):\d+: (?<error>string `[^`]*` has \d+ occurrences.* \((?<rule>\w+)\))$",
        "a.go:4:7: string `two\nlines` has 3 occurrences, make it a constant (goconst)" => "string `two lines` has 3 occurrences, make it a constant (goconst)";
    "go", Compile, ".go:", r"^(?:vet: )?(?<file>\S+\.go):(?<line>\d+):\d+: (?<error>undefined: (?<subject>\S+)|[^:\n].*)",
        "./a.go:5:2: \"os\" imported and not used" => "\"os\" imported and not used";
    "go", Test, "--- FAIL: ", r"^--- FAIL: (?<subject>[^\s/]+)",
        "--- FAIL: TestOpen (0.00s)\n    db_test.go:9: got 1, want 2" => "--- FAIL: TestOpen";

    // Python
    "python", Missing, "No module named", r"(?:ModuleNotFoundError: |ImportError: )?No module named '?(?<subject>[\w.]+)'?",
        "E   ModuleNotFoundError: No module named 'yaml'" => "ModuleNotFoundError: No module named 'yaml'";
    "pytest", Test, "FAILED |ERROR ", r"^(?<error>(?:FAILED|ERROR) (?<file>\S+\.py)::(?:\w+::)*(?<subject>\w+))(?:\[.*?\])?(?: - (?<detail>.+))?$",
        "FAILED tests/test_a.py::test_total[2] - assert 1 == 2" => "FAILED tests/test_a.py::test_total";
    "pytest", Test, "FAILED ", r"^FAILED (?<file>\S+\.(?:py|rst|md|txt))::(?<subject>\w+\.[\w.]+)$",
        "FAILED shop/cart.py::shop.cart.total" => "FAILED shop/cart.py::shop.cart.total";
    "unittest", Test, "FAIL: |ERROR: ", r"^(?:FAIL|ERROR): (?<subject>\w+) \([\w.]+\)",
        "FAIL: test_total (cart.tests.CartTest)\nAssertionError: 1 != 2" => "FAIL: test_total (cart.tests.CartTest)";
    "mypy", Lint, ": error: ", r"^(?<file>\S+\.pyi?):(?<line>\d+)(?::\d+)?: error: (?<error>.+?  \[(?<rule>[\w-]+)\])$",
        "a.py:3: error: Function is missing a return type annotation  [no-untyped-def]" => "Function is missing a return type annotation [no-untyped-def]";
    "ruff", Lint, ".py:1|.py:2|.py:3|.py:4|.py:5|.py:6|.py:7|.py:8|.py:9", r"^(?<file>\S+\.py):(?<line>[1-9]\d*):\d+: (?<error>(?<rule>[A-Z]+\d+):? .+)",
        "a.py:1:8: F401 [*] `os` imported but unused" => "F401 [*] `os` imported but unused";
    "ruff", Lint, "--> ", r"^(?<error>(?<rule>[A-Z]+\d+) .+)\n *--> (?<file>[^\s:]+):(?<line>\d+)",
        "E711 Comparison to `None` should be `cond is None`\n --> a.py:2:9" => "E711 Comparison to `None` should be `cond is None`";
    "ruff", Format, "ould reformat", r"^[Ww](?<rule>ould reformat):? (?<file>\S+)",
        "Would reformat: a.py" => "Would reformat: a.py";
    "pip", Missing, "No matching distribution|externally-managed", r"(?:No matching distribution found for (?<subject>\S+)|error: externally-managed-environment)",
        "ERROR: No matching distribution found for yaml" => "No matching distribution found for yaml";
    "uv", Missing, "No solution found|Failed to spawn|lockfile at", r"(?:No solution found when resolving.*|Failed to spawn: `(?<subject>[^`]+)`|The lockfile at \S+ needs to be updated)",
        "error: Failed to spawn: `pytest`" => "Failed to spawn: `pytest`";

    // JavaScript and TypeScript
    "node", Missing, "Cannot find module|Cannot find package|Failed to resolve import", r#"(?:Cannot find (?:module|package)|Failed to resolve import) ['"](?<subject>[^'"\n]+)['"]"#,
        "Error: Cannot find module 'express'\nRequire stack:" => "Cannot find module 'express'";
    "tsc", Compile, "error TS", r"^(?:(?<file>[^\s(:]+)[(:](?<line>\d+)[,:]\d+\)?(?::| -) )?(?<error>error TS\d+: .+)",
        "src/a.ts(3,7): error TS2304: Cannot find name 'user'." => "error TS2304: Cannot find name 'user'.";
    "deno", Compile, " [ERROR]: ", r"^(?<error>TS\d+ \[ERROR\]: .+)(?:\n.*\n.*\n +at (?:file://)?(?<file>[^\s:]+):(?<line>\d+))?",
        "TS2304 [ERROR]: Cannot find name 'user'.\ngreet(user);\n      ^\n    at file:///app/a.ts:1:7" => "TS2304 [ERROR]: Cannot find name 'user'.";
    "lint", Lint, "--> ", r"^(?<error>error\[(?<rule>[a-z][\w-]+)\]: .+)\n *--> (?<file>[^\s:]+):(?<line>\d+)",
        "error[no-explicit-any]: `any` type is not allowed\n --> a.ts:1:15" => "error[no-explicit-any]: `any` type is not allowed";
    "eslint", Lint, "  error  ", r"^(?:(?<file>\S+\.\w+)\n(?: +\d+:\d+ +warning .*\n)*)? +(?<line>\d+):\d+ +error +(?<error>.+?  (?<rule>[\w@/-]+))$",
        "src/a.js\n  1:7  error  'x' is assigned a value but never used  no-unused-vars" => "'x' is assigned a value but never used no-unused-vars";
    "biome", Format, "Formatter would", r"(?:(?<file>\S+) format .*\n\s+)?(?:×|✖) (?<error>(?<rule>Formatter would have printed) the following content)",
        "src/a.ts format ━━━\n\n  × Formatter would have printed the following content:" => "Formatter would have printed the following content";
    "biome", Lint, " lint/| assist/", r"(?<file>[^\s:]+):(?<line>\d+):\d+ (?<rule>(?:lint|assist)/\w+/\w+) .*\n\s+(?:×|✖|!|⚠) (?<error>.+)",
        "src/a.ts:4:7 lint/style/useConst  FIXABLE  ━━━\n\n  × This let is only assigned once." => "lint/style/useConst: This let is only assigned once.";
    "prettier", Format, "Code style issues", r"(?:^\[warn\] (?<file>\S+)\n)?\[warn\] (?<error>(?<rule>Code style issues found))",
        "[warn] a.js\n[warn] Code style issues found in the above file." => "Code style issues found";
    "markdownlint", Lint, " MD0", r"^(?<file>[^\s:]+):(?<line>\d+)(?::\d+)? (?:error )?(?<error>(?<rule>MD\d+)/[^\[\n]+)",
        "a.md:8 error MD040/fenced-code-language Fenced code needs a language [Context: \"x\"]" => "MD040/fenced-code-language Fenced code needs a language";
    "jest", Test, "● ", r"^ *● (?<subject>(?:[^CT\n]|C[^o\n]|Co[^n\n]|Con[^s\n]|T[^e\n]|Te[^s\n]|Tes[^t\n]).*)",
        "  ● cart › adds tax\n\n    Expected: 3" => "● cart › adds tax";
    "vitest", Test, " FAIL ", r"^ FAIL +(?:\|\S+\| +)?(?<file>\S+) > (?<subject>.+)",
        " FAIL  src/a.test.ts > cart > adds tax\nAssertionError: expected 2 to be 3" => "FAIL src/a.test.ts > cart > adds tax";
    "bun", Test, "(fail) ", r"^(?<error>\(fail\) (?<subject>.+?))(?: \[[\d.]+m?s\])?$",
        "(fail) cart > adds tax [0.29ms]" => "(fail) cart > adds tax";
    "deno", Test, " => ./", r"^(?<error>(?<subject>\S.*?)) => (?<file>\./[^\s:]+):(?<line>\d+):\d+$",
        "adds tax => ./a_test.ts:2:6\nerror: Error: wrong sum" => "adds tax";
    "playwright", Test, " › ", r"^ +\d+\) (?:\[[\w -]+\] › )?(?<file>[^\s:]+):(?<line>\d+):\d+ › (?<error>(?<subject>.+?))(?: (?:─)+)?$",
        "  1) [chromium] › tests/a.spec.ts:9:3 › cart › adds tax ───\n\n    Error: no button" => "cart › adds tax";
    "mocha", Test, " failing", r"^  \d+\) (?<error>(?<subject>.+(?:\n {5,}.+)*?)):\n+ +(?<detail>\w*Error.*)",
        "  1 failing\n\n  1) cart\n       adds tax:\n\n      AssertionError: 2 == 3" => "cart adds tax";
    "node", Test, "not ok ", r"^ *(?<error>not ok \d+ - (?<subject>[^#\n]+))$",
        "not ok 1 - adds tax\n  ---\n  error: 'Expected 3'" => "not ok 1 - adds tax";
    "node", Test, "ms)", r"^ *(?<error>✖ (?<subject>.+?)) \([\d.]+ms\)$",
        "✖ adds tax (1.2ms)\n  AssertionError: 2 == 3" => "✖ adds tax";
    "npm", Missing, "npm error code E|npm ERR! code E", r"^npm (?:error|ERR!) code (?<subject>E(?:RESOLVE|NOENT|USAGE|ACCES|BADENGINE|TARGET|UNSUPPORTEDPROTOCOL|\d+))$",
        "npm error code ERESOLVE\nnpm error ERESOLVE unable to resolve dependency tree" => "npm error code ERESOLVE";
    "pnpm", Missing, "ERR_PNPM_", r"(?<subject>ERR_PNPM_(?:[^R\s]|R[^E\s])\w*).*",
        " ERR_PNPM_OUTDATED_LOCKFILE  Cannot install with \"frozen-lockfile\"" => "ERR_PNPM_OUTDATED_LOCKFILE Cannot install with \"frozen-lockfile\"";
    "commitlint", Lint, "✖  ", r"^✖ +(?<error>.+ \[(?<rule>[\w-]+)\])$",
        "✖   subject may not be empty [subject-empty]" => "subject may not be empty [subject-empty]";

    // C, C++, Java and .NET
    "cc", Missing, "fatal error: ", r"^ *(?<file>[^\s:]+):(?<line>\d+):\d+: (?<error>fatal error: '?(?<subject>[^\s:']+)(?:: No such file or directory|' file not found))",
        "a.c:1:10: fatal error: zlib.h: No such file or directory" => "fatal error: zlib.h: No such file or directory";
    "cc", Missing, "undefined reference to|cannot find -l|, referenced from:", r#"(?:undefined reference to [`'](?<subject>[^'\n]+)'|cannot find -l\w+|"_\w+", referenced from:)"#,
        "a.c:(.text+0x1f): undefined reference to `sqrt'" => "undefined reference to `sqrt'";
    "cc", Lint, "[-Werror", r"^(?<file>[^\s:]+):(?<line>\d+):\d+: (?<error>error: .+ \[-Werror[=,](?<rule>[\w=-]+)\])$",
        "a.c:3:7: error: unused variable 'n' [-Werror=unused-variable]" => "error: unused variable 'n' [-Werror=unused-variable]";
    "javac", Compile, ".java:", r"^(?<file>\S+\.java):(?<line>\d+): (?<error>error: .+)(?:\n.*\n *\^\n +symbol: +\w+ (?<subject>\w+))?",
        "A.java:3: error: cannot find symbol\n    List x;\n    ^\n  symbol:   class List" => "error: cannot find symbol List";
    "cc", Compile, "error: ", r"^ *(?<file>[^\s:]+\.\w+):(?<line>\d+):(?:\d+:)? (?<error>(?:fatal )?error: .+)",
        "a.c:4:3: error: 'totl' undeclared (first use in this function)" => "error: 'totl' undeclared (first use in this function)";
    "cmake", Other, "CMake Error at ", r"^CMake Error at (?<file>[^\s:]+):(?<line>\d+) \(\w+\):\n +(?<error>.+(?:\n\n {4,}\S+)?)",
        "CMake Error at CMakeLists.txt:3 (add_executable):\n  Cannot find source file:\n\n    mian.c" => "Cannot find source file: mian.c";
    "ctest", Test, " (Failed)| (Timeout)| (SEGFAULT)| (Subprocess aborted)", r"^\t +\d+ - (?<error>(?<subject>\S+) \((?:Failed|Timeout|SEGFAULT|Subprocess aborted)\))",
        "The following tests FAILED:\n\t  1 - adds_tax (Failed)" => "adds_tax (Failed)";
    "make", Compile, "missing separator", r"^(?<file>[^\s:]+):(?<line>\d+): \*\*\* (?<error>missing separator)",
        "Makefile:2: *** missing separator.  Stop." => "missing separator";
    "mvn", Compile, ".java:[|.kt:[", r"^(?:\[ERROR\]|Error:) +(?<file>\S+\.(?:java|kt)):\[(?<line>\d+)(?:,\d+)?\] (?<error>.+)(?:\n.*symbol: +\w+ (?<subject>\w+))?",
        "[ERROR] src/A.java:[3,5] package org.junit does not exist" => "package org.junit does not exist";
    "mvn", Test, "<<< ", r"^(?:(?:\[ERROR\]|Error:) +)?(?<error>(?<subject>[\w.$]+)(?:\([\w.$, ]*\))?)\S* +(?:-- )?Time elapsed.*<<< (?:FAILURE|ERROR)!\n(?<detail>.*)",
        "[ERROR] com.x.CartTest.addsTax -- Time elapsed: 0.1 s <<< FAILURE!\nexpected: <3>" => "com.x.CartTest.addsTax";
    "mvn", Missing, "Could not resolve |Could not find artifact", r"Could not (?:resolve (?:dependencies for project|all \w+ for configuration)|find artifact) (?<subject>\S+)",
        "[ERROR] Could not find artifact org.x:y:jar:1.0 in central" => "Could not find artifact org.x:y:jar:1.0";
    "gradle", Test, " FAILED", r"^\w[\w.]* > (?<subject>.+) FAILED$",
        "CartTest > addsTax() FAILED\n    AssertionFailedError at CartTest.java:9" => "CartTest > addsTax() FAILED";
    "gradle", Compile, ".kt:", r"^e: (?:file://)?(?<file>\S+\.kts?):(?<line>\d+):\d+ (?<error>.+)",
        "e: src/A.kt:3:5 Unresolved reference 'total'." => "Unresolved reference 'total'.";
    "dotnet", Missing, "error NU|error NETSDK|error MSB", r"(?<error>error (?<subject>(?:NU|NETSDK|MSB)\d+): [^\[\n]+)",
        "App.csproj : error NU1101: Unable to find package Foo [App.sln]" => "error NU1101: Unable to find package Foo";
    "dotnet", Compile, "): error ", r"^ *(?<file>[^\s(]+)\((?<line>\d+),\d+\): (?<error>error [A-Z]+\d+: [^\[\n]+)",
        "A.cs(3,9): error CS0103: The name 'totl' does not exist [App.csproj]" => "error CS0103: The name 'totl' does not exist";
    "dotnet", Test, "s]", r"^  (?<error>Failed (?<subject>[\w.]+))\S* \[.*s\]$",
        "  Failed Shop.CartTests.AddsTax [4 ms]\n  Error Message:" => "Failed Shop.CartTests.AddsTax";

    // Ruby, Elixir, Zig and shell scripts
    "minitest", Test, "#test", r"^(?<error>[A-Z][\w:]*#(?<subject>test\w*))(?: \[(?<file>[^\s:]+):(?<line>\d+)\])?:$",
        "  1) Failure:\nCartTest#test_total [cart_test.rb:4]:\nExpected: 3" => "CartTest#test_total";
    "rspec", Test, "rspec ./", r"^rspec (?<file>\./[^\s:\[]+)\S* # (?<error>(?<subject>.+))",
        "rspec ./spec/cart_spec.rb:4 # Cart adds tax" => "Cart adds tax";
    "ruby", Missing, "cannot load such file|Could not find gem", r"(?:cannot load such file -- |Could not find gem ')(?<subject>[\w/-]+)'?",
        "a.rb:1:in 'require': cannot load such file -- rack (LoadError)" => "cannot load such file -- rack";
    "ruby", Other, ":in '|:in `", r"^(?<file>[^\s:]+):(?<line>\d+):in [`'].*?': (?<error>.+ \([\w:]+\))$",
        "a.rb:1:in '<main>': undefined method 'upcase' for nil (NoMethodError)" => "undefined method 'upcase' for nil (NoMethodError)";
    "rubocop", Lint, ".rb:", r"^(?<file>\S+\.rb):(?<line>\d+):\d+: [CWEF]: (?:\[Correctable\] )?(?<error>(?<rule>\w+/\w+): .+)",
        "a.rb:1:1: C: [Correctable] Style/StringLiterals: Prefer single quotes." => "Style/StringLiterals: Prefer single quotes.";
    "mix", Test, ") test |) doctest ", r"^ +\d+\) (?<error>(?:doc)?test (?<subject>.+) \([\w.]+\))\n +(?<file>\S+\.exs):(?<line>\d+)",
        "  1) test adds tax (CartTest)\n     test/cart_test.exs:3\n     Assertion with == failed" => "test adds tax (CartTest)";
    "zig", Test, "FAIL (", r"^\d+/\d+ (?<error>\S*test\.(?<subject>.+?))\.\.\.(?:(?<detail>.+)\n)?FAIL \(",
        "1/1 cart.test.adds tax...expected 2, found 0\nFAIL (TestExpectedEqual)" => "cart.test.adds tax";
    "shellcheck", Lint, "^ SC|- SC", r"^In (?<file>\S+) line (?<line>\d+):\n.*\n[ ^-]+(?<error>(?<rule>SC\d+).+)",
        "In a.sh line 2:\necho $x\n     ^-- SC2086 (info): Double quote to prevent globbing." => "SC2086 (info): Double quote to prevent globbing.";

    // Git and Docker
    "git add", Usage, "paths are ignored", r"^(?<error>The following paths are ignored by one of your \.gitignore files):\n(?<subject>\S+)",
        "The following paths are ignored by one of your .gitignore files:\ndist" => "The following paths are ignored by one of your .gitignore files dist";
    "git push", Missing, "[rejected]", r"\[rejected\].*\n(?:.*\n)??(?<error>error: failed to push some refs)",
        " ! [rejected]  main -> main (fetch first)\nerror: failed to push some refs to 'origin'" => "error: failed to push some refs";
    "git", Missing, "has no upstream|index.lock|Please tell me who|not a git repo|dubious ownership|divergent branches|would be overwritten|failed to sign",
        r"^(?:fatal: |error: |\*\*\* ).*(?:has no upstream|index\.lock|Please tell me who|not a git repo|dubious ownership|divergent branches|would be overwritten|failed to sign).*",
        "fatal: The current branch x has no upstream branch." => "fatal: The current branch x has no upstream branch.";
    "git", Other, "CONFLICT (", r"^CONFLICT \(.+\): Merge conflict in (?<file>\S+)",
        "CONFLICT (content): Merge conflict in a.rs" => "CONFLICT (content): Merge conflict in a.rs";
    "docker", Missing, "Docker daemon|port is already allocated|pull access denied", r"(?:Cannot connect to the Docker daemon|permission denied while trying to connect to the Docker daemon|port is already allocated|pull access denied for (?<subject>[^\s,]+))",
        "Cannot connect to the Docker daemon at unix:///var/run/docker.sock." => "Cannot connect to the Docker daemon";

    // Exceptions in any language
    "", Missing, "ECONNREFUSED|EADDRINUSE|onnection refused|ddress already in use", r"^(?:E +)?(?<error>\S.*(?:ECONNREFUSED|EADDRINUSE|[Cc]onnection refused|[Aa]ddress already in use).*)",
        "Error: connect ECONNREFUSED 127.0.0.1:5432" => "Error: connect ECONNREFUSED 127.0.0.1:5432";
    "python", Other, "Traceback (most", r#"^  File "(?<file>[^"\n]+)", line (?<line>\d+).*\n(?:    .*\n)*(?<error>[\w.]+(?:: .+)?)$"#,
        "Traceback (most recent call last):\n  File \"a.py\", line 2, in <module>\n    d['id']\nKeyError: 'id'" => "KeyError: 'id'";
    "pytest", Other, "E   ", r"^E +(?<error>(?:\w+\.)*[A-Z]\w+(?:Error|Exception|Configured|Exist): .+)(?:\n\n(?<file>\S+\.py):(?<line>\d+))?",
        "    run()\nE   KeyError: 'DATABASE_URL'\n\napp.py:3: KeyError" => "KeyError: 'DATABASE_URL'";
};

/// Tried only when no row above knows the output, since logs and passing tests print such lines too.
pub static LAST_RESORT: &[Row] = rows! {
    "gradle", Other, "What went wrong", r"^\* What went wrong:\n(?<error>.+(?:\n> .+)?)",
        "* What went wrong:\nExecution failed for task ':app:jar'.\n> Duplicate entry" => "Execution failed for task ':app:jar'. > Duplicate entry";
    "mvn", Other, "Failed to execute goal", r"Failed to execute goal .*? on project \S+ (?<error>.+?)(?: -> \[Help \d\])?$",
        "[ERROR] Failed to execute goal a:b:1 (x) on project app: Licence headers missing -> [Help 1]" => "Licence headers missing";
    "docker", Other, "failed to solve", r"failed to solve: .+",
        "ERROR: failed to solve: \"/app\": not found" => "failed to solve: \"/app\": not found";
    "go", Other, "panic: ", r"^panic: .+",
        "panic: assignment to entry in nil map\n\ngoroutine 1" => "panic: assignment to entry in nil map";
    "", Other, "Error|Exception", r"^ *(?:Uncaught |Exception in thread \S+ )?(?<error>(?:\w+\.)*[A-Z]\w+(?:Error|Exception)(?: \[\w+\])?: .+)",
        "TypeError: cart.total is not a function\n    at a.js:3:9" => "TypeError: cart.total is not a function";
    "", Other, "rror: |RROR: |fatal: |FATAL: ", r"^ *(?:[\w.-]+: )?(?:[Ee]rror|ERROR|fatal|FATAL): .{4,}",
        "zap: error: the widget cache is stale" => "zap: error: the widget cache is stale";
    "", Other, "│ Error: ", r"^│ (?<error>Error: .{4,})(?:\n│\n│ +on (?<file>\S+) line (?<line>\d+))?",
        "╷\n│ Error: Unsupported argument\n│\n│   on main.tf line 2, in output \"o\":" => "Error: Unsupported argument";
};
