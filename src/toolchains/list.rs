//! The lists in which a toolchain names its programs, subcommands and flags.

/// A list names programs unless it says otherwise. In a list of uses, an entry is a program or a program with one of
/// its arguments: `tsc`, `cargo install`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum List {
    // What a program is for.
    /// The shell's own commands, which do no work on the project.
    Housekeeping,
    /// Read and report, so that a non-zero exit is an answer.
    LookUps,
    /// Are used to find out whether something exists, or do not mind if it does not.
    AskIfItExists,
    /// Print the files that they are given, which is how some agents read.
    ShowFiles,
    /// Subcommands of `git` that only read.
    GitReads,
    /// The same for `gh`.
    GitHubReads,
    /// Subcommands of `git` that change which code is checked out.
    MoveTheTree,
    Testers,
    Linters,
    Formatters,
    /// Lint or format, as their subcommand says.
    CheckSuites,
    Compilers,
    Interpreters,
    /// A project uses one of a toolchain's package managers in place of the others.
    PackageManagers,
    /// Change the surroundings, whatever their arguments.
    Setup,
    /// Each operand is a task that the project itself defines.
    TaskRunners,
    /// Build when given no task.
    BuildByDefault,
    /// Install when given no subcommand.
    InstallByDefault,
    /// Formatters that only report unless told to write.
    FormatOnlyWhenTold,
    /// Uses that run tests, of programs that are no testers.
    TestRuns,
    /// Uses that only list or build what they would run.
    RunsNothing,

    // How a command is spelled.
    /// The first plain argument says what they do.
    WithSubcommands,
    /// Subcommands that have subcommands of their own, as `compose` has.
    SubcommandGroups,
    /// Take a script or an installed tool for a subcommand: `pnpm dev` is `pnpm run dev`.
    ScriptRunners,
    /// The script runners' own subcommands, which `run` does not reach. `bun test` is so for that one runner.
    BuiltIn,
    /// Other programs for which `run test` is `test`.
    RunIsOptional,
    /// Uses that name a package before the task: `yarn workspace web build`.
    PackageFollows,
    /// Take short flags with a value before the subcommand: `git -C web status`.
    LeadingOptions,
    /// Take `-rf` for `-r -f`. To others, such as `go`, it is one flag.
    ClusterFlags,
    /// Often typed with a version: `python3.12`.
    Numbered,
    /// Flags that pick only some tests or packages.
    FilterFlags,
    /// Flags that change only how much a check prints.
    CosmeticFlags,
    /// Know a test by its name alone, so a plain word such as `tests` is part of a name, never a folder.
    FilterByName,
    /// Run a command in the container, image or host that is named first.
    RunElsewhere,
    /// Run the command that follows `--` or `-c`.
    HandOver,

    // How a name is recognised in prose.
    /// Well-known programs that are in no list above.
    Known,
    /// Programs that rules name, and that play no part in reading a result.
    Everyday,
    /// Their names are ordinary words too.
    AlsoWords,

    // What the risk checks need.
    /// Install packages or toolchains, as package managers do.
    Installers,
    /// Other programs that only compile the project or generate its code.
    BuildTools,
    ContainerEngines,
    /// Act on remote servers, so only their reading subcommands are harmless.
    RemoteClients,
    /// Keep a login or a token.
    SignIn,
    /// Delete the files that they are given.
    Removers,
    /// Programs and subcommands that download a program in order to run it.
    FetchPrograms,
    /// Uses that fetch an image or a module from the address that they are given.
    RunByAddress,
    /// Uses in which `--force` means only "even if it looks up to date".
    ForceOnlyRedoes,
    /// Parts of the names of linters' settings files.
    LintFiles,
}
