//! What programs in any language print, and tools that have no file of their own yet.

use super::Harm::*;
use super::List::*;
use super::Nature::{Missing, Other, Usage};
use super::{Toolchain, rows};

pub const TOOLCHAIN: Toolchain = Toolchain {
    lists: &[
        (Testers, &["phpunit"]),
        (Interpreters, &["php"]),
        (WithSubcommands, &["composer", "flutter", "dart", "cabal", "stack"]),
        (
            Setup,
            &[
                "mkdir", "rm", "rmdir", "mv", "cp", "ln", "touch", "chmod", "chown", "source", ".", "export", "unset",
                "kill", "pkill", "killall", "apt", "apt-get", "dnf", "yum", "apk", "brew", "protoc", "createdb",
                "systemctl", "service", "ulimit",
            ],
        ),
        (RunsNothing, &["make -n"]),
        (FilterFlags, &["--exclude"]),
        (
            CosmeticFlags,
            &[
                "--", "-v", "-vv", "-vvv", "-q", "-qq", "-s", "--verbose", "--quiet", "--silent", "--color",
                "--no-color", "--verbosity",
            ],
        ),
        (Everyday, &["brew", "apt", "apt-get"]),
        (AlsoWords, &["stack", "dart"]),
        (TaskRunners, &["artisan", "composer"]),
        (Installers, &["composer", "dart", "flutter", "opam", "cabal", "stack", "tlmgr"]),
        (BuildTools, &["protoc", "pdflatex", "xelatex", "latexmk", "bibtex", "biber"]),
    ],
    hazards: &[(Destroys, &["apt,apt-get,dnf,yum,brew,apk,snap remove,purge,autoremove,uninstall,del"])],
    task_files: &[
        (&["make", "gmake"], &["Makefile", "makefile", "GNUmakefile"]),
        (&["just"], &["justfile", "Justfile", ".justfile"]),
        (&["task"], &["Taskfile.yml", "Taskfile.yaml"]),
        (&["mise"], &["mise.toml", ".mise.toml"]),
        (&["composer"], &["composer.json"]),
    ],
    passed: &["Successfully ", "All tests passed"],
    failed: &["FAIL ", "Some tests failed"],
    epilogue: &["exited with code", "failed with exit", "Process completed with", "For more information"],
    rows: rows! {
        "usage", Usage, ["does not contain recipe"], r"[Jj]ustfile does not contain recipe `(?<subject>[^`\n]+)`",
            "error: Justfile does not contain recipe `fmt`." => "Justfile does not contain recipe `fmt`";
        "", Missing, ["ECONNREFUSED", "EADDRINUSE", "onnection refused", "ddress already in use"], r"^(?:E +)?(?<error>\S.*(?:ECONNREFUSED|EADDRINUSE|[Cc]onnection refused|[Aa]ddress already in use).*)",
            "Error: connect ECONNREFUSED 127.0.0.1:5432" => "Error: connect ECONNREFUSED 127.0.0.1:5432";
    },
    last_resort: rows! {
        "", Other, ["Error", "Exception"], r"^ *(?:Uncaught |Exception in thread \S+ )?(?<error>(?:\w+\.)*[A-Z]\w+(?:Error|Exception)(?: \[\w+\])?: .+)",
            "TypeError: cart.total is not a function\n    at a.js:3:9" => "TypeError: cart.total is not a function";
        "", Other, ["rror: ", "RROR: ", "fatal: ", "FATAL: "], r"^ *(?:[\w.-]+: )?(?:[Ee]rror|ERROR|fatal|FATAL): .{4,}",
            "zap: error: the widget cache is stale" => "zap: error: the widget cache is stale";
        "", Other, ["│ Error: "], r"^│ (?<error>Error: .{4,})(?:\n│\n│ +on (?<file>\S+) line (?<line>\d+))?",
            "╷\n│ Error: Unsupported argument\n│\n│   on main.tf line 2, in output \"o\":" => "Error: Unsupported argument";
    },
    ..Toolchain::EMPTY
};
