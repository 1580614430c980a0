//! .NET: the dotnet command and its analysers.

use super::Harm::*;
use super::List::*;
use super::Nature::{Compile, Lint, Missing, Test};
use super::{Toolchain, rows};

pub const TOOLCHAIN: Toolchain = Toolchain {
    lists: &[
        (Compilers, &["msbuild"]),
        (WithSubcommands, &["dotnet"]),
        (FilterFlags, &["--filter"]),
        (Installers, &["dotnet"]),
        (TaskRunners, &["msbuild"]),
    ],
    hazards: &[(Publishes, &["nuget push", "msbuild /t:Publish*,-t:Publish*,/t:Deploy*,-t:Deploy*,/p:DeployOnBuild*"])],
    passed: &["Build succeeded", "Passed!"],
    failed: &["Build FAILED", "Failed!"],
    rows: rows! {
        "dotnet", Missing, ["error NU", "error NETSDK", "error MSB"], r"(?<error>error (?<subject>(?:NU|NETSDK|MSB)\d+): [^\[\n]+)",
            "App.csproj : error NU1101: Unable to find package Foo [App.sln]" => "error NU1101: Unable to find package Foo";
        "dotnet", Lint, ["): error "], r"^ *(?<file>[^\s(]+)\((?<line>\d+),\d+\): error (?<error>(?<lint>(?:CA|SA|IDE|S|RCS|MA|xUnit)\d+): [^\[\n(]+)",
            "A.cs(3,9): error CA1822: Mark members as static [App.csproj]" => "CA1822: Mark members as static";
        "dotnet", Compile, ["): error "], r"^ *(?<file>[^\s(]+)\((?<line>\d+),\d+\): (?<error>error [A-Z]+\d+: [^\[\n]+)",
            "A.cs(3,9): error CS0103: The name 'totl' does not exist [App.csproj]" => "error CS0103: The name 'totl' does not exist";
        "dotnet", Test, ["s]"], r"^  (?<error>Failed (?<subject>[\w.]+))\S* \[.*s\]$",
            "  Failed Shop.CartTests.AddsTax [4 ms]\n  Error Message:" => "Failed Shop.CartTests.AddsTax";
    },
    ..Toolchain::EMPTY
};
