//! Lessons from the errors of the real zsh and PowerShell. `scripts/test-toolchains.sh` installs both.

use serde_json::json;

use crate::support::session::Session;
use crate::support::{World, assert_says, run};

/// Really runs the line, and reports it to the hook as Claude Code would. Gives the exit code.
fn shell(world: &World, session: &Session, shell: &str, line: &str) -> i32 {
    let mut command = world.command(shell);
    command.env("PATH", std::env::var_os("PATH").unwrap()).env("LANG", "C.UTF-8");
    command.env("POWERSHELL_TELEMETRY_OPTOUT", "1").env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
    let (tool, flags) =
        if shell == "pwsh" { ("PowerShell", ["-NoProfile", "-Command"]) } else { ("Bash", ["-f", "-c"]) };
    let ran = run(command.args(flags).arg(line), b"");
    let (input, output) = (json!({"command": line}), ran.stdout + &ran.stderr);
    match ran.code {
        0 => session.tool("PostToolUse", tool, input, json!({"tool_response": {"stdout": output}})),
        code => {
            session.tool("PostToolUseFailure", tool, input, json!({"error": format!("Exit code {code}\n{output}")}))
        }
    };
    ran.code
}

fn project() -> World {
    let world = World::new();
    world.file("src/app.ts", "export const total = 1;\n");
    world.file(
        "tools/report.py",
        "import argparse\nparser = argparse.ArgumentParser(usage='OPTION')\n\
        parser.add_argument('--per-month', action='store_true')\nparser.parse_args()\nprint('done')\n",
    );
    world
}

/// Each case is a line that fails, the one that works, and words that the lesson must hold.
fn learns(program: &str, cases: &[(&str, &str, &[&str])]) {
    for (wrong, right, words) in cases {
        let world = project();
        let session = world.session("s");
        assert_ne!(shell(&world, &session, program, wrong), 0, "{wrong}");
        assert_eq!(shell(&world, &session, program, right), 0, "{right}");
        let lessons = world.lessons();
        assert_eq!(lessons.len(), 1, "{}", world.events());
        assert_says(&lessons[0], words);
    }
}

#[test]
#[ignore = "needs zsh"]
fn zsh() {
    learns(
        "zsh",
        &[
            (
                "grep -rn total --include=*.ts src",
                "grep -rn total --include='*.ts' src",
                &["no matches found", "quote"],
            ),
            ("python3 tools/report.py; status=$?", "python3 tools/report.py; code=$?", &["read-only variable"]),
            ("echo ===; ls src", "echo '==='; ls src", &["not found", "quote"]),
            ("python2.1 tools/report.py", "python3 tools/report.py", &["command not found", "python3"]),
        ],
    );
}

#[test]
#[ignore = "needs PowerShell"]
fn powershell() {
    learns(
        "pwsh",
        &[
            (r"python2.1 tools\report.py", r"python3 tools/report.py", &["is not recognized", "python3"]),
            (
                r"Set-Location .\tools; & 'python3' report.py --monthly",
                r"Set-Location .\tools; & 'python3' report.py --per-month",
                &["--monthly", "--per-month"],
            ),
            ("Get-ChildItem src -Recursive", "Get-ChildItem src -Recurse", &["parameter name 'Recursive'", "-Recurse"]),
        ],
    );
}

#[test]
#[ignore = "needs PowerShell"]
fn looking_for_a_file_in_powershell_teaches_nothing() {
    let world = project();
    let session = world.session("s");
    assert_eq!(shell(&world, &session, "pwsh", r"Get-Content src\missing.ts"), 1);
    assert_eq!(shell(&world, &session, "pwsh", r"Get-Content src\app.ts | Select-Object -First 5"), 0);
    assert_eq!(world.lessons().len(), 0, "{}", world.events());
}
