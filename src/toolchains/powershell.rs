//! The errors of PowerShell itself. Version 7 writes `name: message`, and Windows PowerShell `name : message`.

use super::Harm::*;
use super::List::ShowFiles;
use super::Nature::{Missing, Path, Usage};
use super::{Toolchain, rows};

pub const TOOLCHAIN: Toolchain = Toolchain {
    lists: &[(ShowFiles, &["Get-Content"])],
    hazards: &[
        (SkipsCheck, &["set-executionpolicy,set-mppreference"]),
        (Destroys, &["remove-item"]),
        (StopsProcesses, &["stop-process !-0"]),
    ],
    rows: rows! {
        "shell", Missing, ["' is not recognized"], r"^\S+ ?: (?<error>The term '(?<subject>[^']+)' is not recognized)",
            "rg : The term 'rg' is not recognized as the name of a cmdlet, function" => "The term 'rg' is not recognized";
        "shell", Path, [": Cannot find path"], r"^(?:Set-Location|Push-Location|cd) ?: (?<error>Cannot find path '(?<subject>[^']+)')",
            "Set-Location: Cannot find path 'web' because it does not exist." => "Cannot find path 'web'";
        "shell", Usage, ["is not a valid statement separator"], r"The token '\S+' is not a valid statement separator",
            "The token '&&' is not a valid statement separator in this version." => "The token '&&' is not a valid statement separator";
        "shell", Usage, ["ParserError:"], r"^ParserError: ?\nLine \|\n.*\n.*\n +\| (?<error>.+)",
            "ParserError: \nLine |\n   1 |  cat <<EOF\n     |       ~\n     | Missing file specification." => "Missing file specification.";
        "usage", Usage, ["A parameter cannot be found"], r"^\S+ ?: A parameter cannot be found that matches parameter name '(?<subject>[^']+)'",
            "ls: A parameter cannot be found that matches parameter name 'la'." => "ls: A parameter cannot be found that matches parameter name 'la'";
    },
    ..Toolchain::EMPTY
};
