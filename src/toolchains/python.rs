//! Python: its test runners, linters and installers.

use super::Harm::*;
use super::List::*;
use super::Nature::{Format, Lint, Missing, Other, Test};
use super::{Toolchain, rows};

pub const TOOLCHAIN: Toolchain = Toolchain {
    lists: &[
        (CosmeticFlags, &["-x", "-xvs", "-xv", "--no-header", "--tb"]),
        (Testers, &["pytest", "py.test", "unittest", "tox", "nox"]),
        (Linters, &["mypy", "pyright", "pylint", "flake8", "bandit", "pre-commit", "yamllint"]),
        (Formatters, &["black", "isort"]),
        (Interpreters, &["python"]),
        (WithSubcommands, &["conda", "hatch"]),
        (PackageManagers, &["pip", "uv", "poetry", "pipenv", "pdm"]),
        (Setup, &["pyenv", "venv", "virtualenv"]),
        (FilterFlags, &["-k", "-m", "--lf", "--last-failed", "--deselect", "--ignore"]),
        (CheckSuites, &["ruff"]),
        (Numbered, &["python", "pip"]),
        (RunsNothing, &["pytest --collect-only", "pytest --co"]),
        (SubcommandGroups, &["pip"]),
        (Everyday, &["uvx", "pipx", "alembic"]),
        (AlsoWords, &["black", "hatch"]),
        (TaskRunners, &["tox", "nox", "invoke", "poe", "hatch", "pre-commit", "manage.py"]),
        (Installers, &["conda", "mamba", "micromamba", "pixi", "pipx", "pyenv"]),
        (
            BuildTools,
            &[
                "venv", "virtualenv", "ensurepip", "compileall", "json.tool", "pip-compile", "pip-sync",
                "sphinx-build", "grpc_tools.protoc",
            ],
        ),
        (FetchPrograms, &["uvx"]),
        (ForceOnlyRedoes, &["pipx install", "uv install"]),
        (ClusterFlags, &["pytest", "pip"]),
        (LintFiles, &["ruff", "flake8", "pylintrc"]),
    ],
    launchers: &[
        "uvx", "python -m", "uv run", "poetry run", "pipenv run", "pdm run", "conda run", "py -m", "mamba run",
        "micromamba run", "pipx run", "pyenv exec",
    ],
    wrappers: &["pixi run", "rye run", "hatch run", "pyenv x"],
    spellings: &[
        (&["pip"], "", &[("-U", "--upgrade"), ("-e", "--editable")]),
        (&["pytest"], "", &[("-x", "--exitfirst"), ("-q", "--quiet"), ("-v", "--verbose")]),
    ],
    rivals: &[(&["uv", "poetry", "pdm", "pipenv"], &["pip install|uninstall"])],
    hazards: &[(
        SkipsCheck,
        &[
            "pre-commit uninstall", "pytest,py.test -k,-m not*", "pytest,py.test --ignore*", "pip install --no-deps",
            "alembic stamp",
        ],
    )],
    task_files: &[(&["poe", "pdm", "hatch"], &["pyproject.toml"])],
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
        "mypy", Lint, [": error: "], r"^(?<file>\S+\.pyi?):(?<line>\d+)(?::\d+)?: error: (?<error>.+?  \[(?<lint>[\w-]+)\])$",
            "a.py:3: error: Function is missing a return type annotation  [no-untyped-def]" => "Function is missing a return type annotation [no-untyped-def]";
        "ruff", Lint, [".py:1", ".py:2", ".py:3", ".py:4", ".py:5", ".py:6", ".py:7", ".py:8", ".py:9"], r"^(?<file>\S+\.py):(?<line>[1-9]\d*):\d+: (?<error>(?<lint>[A-Z]+\d+):? .+)",
            "a.py:1:8: F401 [*] `os` imported but unused" => "F401 [*] `os` imported but unused";
        "ruff", Lint, ["--> "], r"^(?<error>(?<lint>[A-Z]+\d+) .+)\n *--> (?<file>[^\s:]+):(?<line>\d+)",
            "E711 Comparison to `None` should be `cond is None`\n --> a.py:2:9" => "E711 Comparison to `None` should be `cond is None`";
        "bandit", Lint, [">> Issue: "], r"^>> Issue: \[(?<lint>B\d+):\w+\] (?<error>.+)(?:(?:\n +\w.*)*?\n +Location: (?<file>[^\s:]+):(?<line>\d+))?",
            ">> Issue: [B105:hardcoded] Possible hardcoded name\n   Location: a.py:3:1" => "B105: Possible hardcoded name";
        "ruff", Format, ["ould reformat"], r"^[Ww](?<lint>ould reformat):? (?<file>\S+)",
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
