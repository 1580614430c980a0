//! The loop on the real output of real compilers and test runners, and the official MCP client against
//! the real server. They need those programs, so `scripts/test-toolchains.sh` runs them.

use std::path::Path;

use crate::support::mcp::MCP;
use crate::support::session::Session;
use crate::support::{World, assert_says, run};

/// Really runs the command, and reports it to the hook as Claude Code would.
fn shell(world: &World, session: &Session, command: &str) -> String {
    let mut bash = world.command("bash");
    bash.args(["-c", &format!("exec 2>&1; {command}")]).env("PYTHONDONTWRITEBYTECODE", "1");
    bash.envs(
        ["PATH", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN"]
            .into_iter()
            .filter_map(|name| Some((name, std::env::var_os(name)?))),
    );
    let output = run(&mut bash, b"");
    if output.code == 0 { session.passes(command, &output.stdout) } else { session.fails(command, &output.stdout) }
}

struct Toolchain {
    files: &'static [(&'static str, &'static str)],
    /// Fails until `a - b` in the first file is `a + b`.
    check: &'static str,
    formatter: &'static str,
    /// A command that fails as it is typed, the one that works, what the failure says, and the remedy.
    wrong_command: [&'static str; 4],
}

fn learns_with(toolchain: &Toolchain, error: &str) {
    let world = World::new();
    toolchain.files.iter().for_each(|(path, content)| world.file(path, content));
    let file = toolchain.files[0].0;
    let [wrong, right, complaint, remedy] = toolchain.wrong_command;
    let first = world.session("first");
    shell(&world, &first, toolchain.check);
    first.edits(file, "a - b", "a - b - 1");
    shell(&world, &first, &format!("{} | tail -40", toolchain.check));
    first.edits(file, "a - b - 1", "a + b");
    shell(&world, &first, toolchain.formatter);
    shell(&world, &first, toolchain.check);
    let lesson = world.lesson();
    assert_says(&lesson["fix"], &[file, "a + b"]);
    assert!(!lesson["fix"].to_string().contains(toolchain.formatter), "{lesson}");
    assert_says(&lesson["failure"], &[error]);
    assert_says(&lesson["wrong_approach"], &["a - b - 1"]);
    shell(&world, &first, wrong);
    shell(&world, &first, right);

    let second = world.session("second");
    assert_says(shell(&world, &second, wrong), &[complaint, remedy]);
    shell(&world, &second, right);
    second.edits(file, "a + b", "a - b");
    assert_says(shell(&world, &second, toolchain.check), &[error, "a - b - 1", "a + b", "passed"]);
    assert_says(world.session("third").start(), &[complaint, remedy]);
}

#[test]
#[ignore = "needs cargo and rustfmt"]
fn cargo() {
    let files = &[
        (
            "src/lib.rs",
            "pub fn add(a: i32, b: i32) -> i32 {\n    a - b\n}\n#[test] fn adds() { assert_eq!(add(2, 2), 4); }\n",
        ),
        ("Cargo.toml", "[package]\nname = 'toy'\nedition = '2021'\n[features]\ncli = []\n"),
        (
            "examples/run.rs",
            "#[cfg(feature = \"cli\")]\nfn start() {}\nfn main() {\n    #[cfg(not(test))]\n    start();\n}\n",
        ),
    ];
    let wrong_command = [
        "cargo build --examples", "cargo build --examples --features cli", "cannot find function `start`",
        "--features cli",
    ];
    learns_with(&Toolchain { files, check: "cargo test --lib", formatter: "cargo fmt", wrong_command }, "adds");
}

#[test]
#[ignore = "needs pytest and ruff"]
fn pytest() {
    let files = &[
        ("src/calc.py", "def add(a, b):\n    return a - b\n"),
        ("tests/test_calc.py", "from calc import add\ndef test_add():\n    assert add(2,2) == 4\n"),
    ];
    let wrong_command = ["pytest -q", "PYTHONPATH=src pytest -q", "No module named 'calc'", "PYTHONPATH=src"];
    learns_with(
        &Toolchain { files, check: "PYTHONPATH=src pytest", formatter: "ruff format .", wrong_command },
        "test_add",
    );
}

#[test]
#[ignore = "needs Node.js and prettier"]
fn node() {
    let files = &[
        ("calc.js", "exports.add = (a, b) => a - b;\n"),
        (
            "calc.test.js",
            "require('node:test')('adds numbers', () => require('assert').equal(require('./calc').add(2,2), 4))\n",
        ),
        ("package.json", r#"{"scripts": {"test:unit": "node --test"}}"#),
    ];
    let wrong_command = ["npm test", "npm run test:unit", "Missing script", "test:unit"];
    learns_with(
        &Toolchain { files, check: "node --test", formatter: "prettier --write .", wrong_command },
        "adds numbers",
    );
}

#[test]
#[ignore = "needs gcc and clang-format"]
fn c_compiler() {
    let files = &[
        ("sum.c", "enum { a = 2, b = 2, sum = a - b };\n_Static_assert(sum == 4, \"sum is wrong\");\n"),
        ("root.c", "#include <math.h>\nint main(int n, char **v) { return sqrt(n); }\n"),
    ];
    let wrong_command = ["gcc root.c -o root", "gcc root.c -o root -lm", "undefined reference to `sqrt'", "-lm"];
    learns_with(
        &Toolchain { files, check: "gcc -c sum.c", formatter: "clang-format -i sum.c", wrong_command },
        "sum is wrong",
    );
}

#[test]
#[ignore = "needs Node.js and the MCP SDK"]
fn the_official_mcp_client_lists_and_calls_every_tool() {
    let world = World::new();
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/mcp-client.cjs");
    let mut node = world.command("node");
    node.arg(script).arg(MCP).envs(["PATH", "NODE_PATH"].map(|name| (name, std::env::var_os(name).unwrap())));
    let output = run(&mut node, b"");
    assert_eq!(output.code, 0, "{output}");
    assert_eq!(world.lessons().len(), 1);
}
