//! Python: its test runners, linters and installers.

use super::{Toolchain, rows};
use crate::shell::Nature::{Format, Lint, Missing, Other, Test};

pub const TOOLCHAIN: Toolchain = Toolchain {
    task_files: &[(&["poe", "pdm", "hatch"], &["pyproject.toml"])],
    testers: &["pytest", "py.test", "unittest", "tox", "nox"],
    linters: &["mypy", "pyright", "pylint", "flake8", "bandit", "pre-commit", "yamllint"],
    formatters: &["black", "isort"],
    interpreters: &["python"],
    with_subcommands: &["conda", "ruff", "hatch"],
    package_managers: &["pip", "uv", "poetry", "pipenv", "pdm"],
    setup: &["pyenv", "venv", "virtualenv"],
    launchers: &["uvx", "python -m", "uv run", "poetry run", "pipenv run", "pdm run", "conda run"],
    filter_flags: &["-k", "-m", "--lf", "--last-failed", "--deselect", "--ignore"],
    passed: &["OK (", "All checks passed", "Success: no issues"],
    failed: &["FAILED ", "FAILED("],
    epilogue: &["nox > Session"],
    rows: rows! {
        "python", Missing, ["No module named"], r"(?:ModuleNotFoundError: |ImportError: )?No module named '?(?<subject>[\w.]+)'?",
            "E   ModuleNotFoundError: No module named 'yaml'" => "ModuleNotFoundError: No module named 'yaml'";
        "pytest", Test, ["FAILED ", "ERROR "], r"^(?<error>(?:FAILED|ERROR) (?<file>\S+\.py)::(?:\w+::)*(?<subject>\w+))(?:\[.*?\])?(?: - (?<detail>.+))?$",
            "FAILED tests/test_a.py::test_total[2] - assert 1 == 2" => "FAILED tests/test_a.py::test_total";
        "pytest", Test, ["FAILED "], r"^FAILED (?<file>\S+\.(?:py|rst|md|txt))::(?<subject>\w+\.[\w.]+)$",
            "FAILED shop/cart.py::shop.cart.total" => "FAILED shop/cart.py::shop.cart.total";
        "unittest", Test, ["FAIL: ", "ERROR: "], r"^(?:FAIL|ERROR): (?<subject>\w+) \([\w.]+\)",
            "FAIL: test_total (cart.tests.CartTest)\nAssertionError: 1 != 2" => "FAIL: test_total (cart.tests.CartTest)";
        "mypy", Lint, [": error: "], r"^(?<file>\S+\.pyi?):(?<line>\d+)(?::\d+)?: error: (?<error>.+?  \[(?<rule>[\w-]+)\])$",
            "a.py:3: error: Function is missing a return type annotation  [no-untyped-def]" => "Function is missing a return type annotation [no-untyped-def]";
        "ruff", Lint, [".py:1", ".py:2", ".py:3", ".py:4", ".py:5", ".py:6", ".py:7", ".py:8", ".py:9"], r"^(?<file>\S+\.py):(?<line>[1-9]\d*):\d+: (?<error>(?<rule>[A-Z]+\d+):? .+)",
            "a.py:1:8: F401 [*] `os` imported but unused" => "F401 [*] `os` imported but unused";
        "ruff", Lint, ["--> "], r"^(?<error>(?<rule>[A-Z]+\d+) .+)\n *--> (?<file>[^\s:]+):(?<line>\d+)",
            "E711 Comparison to `None` should be `cond is None`\n --> a.py:2:9" => "E711 Comparison to `None` should be `cond is None`";
        "bandit", Lint, [">> Issue: "], r"^>> Issue: \[(?<rule>B\d+):\w+\] (?<error>.+)(?:(?:\n +\w.*)*?\n +Location: (?<file>[^\s:]+):(?<line>\d+))?",
            ">> Issue: [B105:hardcoded] Possible hardcoded name\n   Location: a.py:3:1" => "B105: Possible hardcoded name";
        "ruff", Format, ["ould reformat"], r"^[Ww](?<rule>ould reformat):? (?<file>\S+)",
            "Would reformat: a.py" => "Would reformat: a.py";
        "pip", Missing, ["No matching distribution", "externally-managed"], r"(?:No matching distribution found for (?<subject>\S+)|error: externally-managed-environment)",
            "ERROR: No matching distribution found for yaml" => "No matching distribution found for yaml";
        "uv", Missing, ["No solution found", "Failed to spawn", "lockfile at"], r"(?:No solution found when resolving.*|Failed to spawn: `(?<subject>[^`]+)`|The lockfile at \S+ needs to be updated)",
            "error: Failed to spawn: `pytest`" => "Failed to spawn: `pytest`";
        "python", Other, ["Traceback (most"], r#"^  File "(?<file>[^"\n]+)", line (?<line>\d+).*\n(?:    .*\n)*(?<error>[\w.]+(?:: .+)?)$"#,
            "Traceback (most recent call last):\n  File \"a.py\", line 2, in <module>\n    d['id']\nKeyError: 'id'" => "KeyError: 'id'";
        "pytest", Other, ["E   "], r"^E +(?<error>(?:\w+\.)*[A-Z]\w+(?:Error|Exception|Configured|Exist): .+)(?:\n\n(?<file>\S+\.py):(?<line>\d+))?",
            "    run()\nE   KeyError: 'DATABASE_URL'\n\napp.py:3: KeyError" => "KeyError: 'DATABASE_URL'";
    },
    ..Toolchain::EMPTY
};
