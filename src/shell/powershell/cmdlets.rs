//! PowerShell's own commands: their names, what each is for, and the files that they write.

use crate::shell::{FileChange, Role};

/// Cmdlets that are typed in any case or by an alias. `cd`, `ls`, `cat`, `rm` and their like are left as they are,
/// since they mean in PowerShell what they do in other shells.
const COMMON: [(&str, &[&str]); 24] = [
    ("Get-Content", &["gc", "type"]),
    ("Get-ChildItem", &["gci", "dir"]),
    ("Get-Command", &["gcm"]),
    ("Test-Path", &[]),
    ("Select-String", &["sls"]),
    ("Select-Object", &["select"]),
    ("Where-Object", &["where", "?"]),
    ("ForEach-Object", &["foreach", "%"]),
    ("Measure-Object", &["measure"]),
    ("Set-Location", &["sl", "chdir"]),
    ("Push-Location", &[]),
    ("Pop-Location", &[]),
    ("Write-Output", &["write"]),
    ("Write-Host", &[]),
    ("Set-Content", &[]),
    ("Add-Content", &["ac"]),
    ("Out-File", &[]),
    ("Out-String", &[]),
    ("Out-Null", &[]),
    ("New-Item", &["ni", "md"]),
    ("Remove-Item", &["ri", "del", "erase", "rd"]),
    ("Copy-Item", &["cpi", "copy"]),
    ("Move-Item", &["mi", "move"]),
    ("Invoke-WebRequest", &["iwr"]),
];
const READING_VERBS: &[&str] = &[
    "Get", "Test", "Select", "Where", "Measure", "Sort", "Group", "Compare", "Resolve", "Split", "Join", "ConvertTo",
    "ConvertFrom", "ForEach", "Out", "Tee",
];
const CHANGING_VERBS: &[&str] = &[
    "New", "Remove", "Copy", "Move", "Rename", "Set", "Add", "Clear", "Install", "Uninstall", "Update", "Import",
    "Expand", "Stop", "Unblock",
];
const OTHER_VERBS: &[&str] = &["Write", "Start", "Wait", "Invoke", "Format", "Push", "Pop"];

/// The cmdlet that a command's first word stands for, else the word itself.
pub fn canonical(word: &str) -> &str {
    let is_it = |(name, aliases): &&(&str, &[&str])| name.eq_ignore_ascii_case(word) || aliases.contains(&word);
    COMMON.iter().find(is_it).map_or(word, |(name, _)| name)
}

/// The verb, if the word is spelled as a cmdlet is.
pub fn verb(word: &str) -> Option<&str> {
    let (verb, _) = word.split_once('-').filter(|(_, noun)| noun.starts_with(|c: char| c.is_ascii_uppercase()))?;
    [READING_VERBS, CHANGING_VERBS, OTHER_VERBS].iter().any(|verbs| verbs.contains(&verb)).then_some(verb)
}

/// The role of a cmdlet, by its verb. `None` for any other program, and for a cmdlet that may do anything.
pub fn role(program: &str) -> Option<Role> {
    if program.starts_with("$env:") {
        return Some(Role::Setup);
    }
    let verb = verb(program)?;
    if verb == "Write" || matches!(program, "Start-Sleep" | "Clear-Host" | "Set-StrictMode") {
        Some(Role::Shell)
    } else if READING_VERBS.contains(&verb)
        || ["Format-Table", "Format-List", "Format-Wide", "Format-Hex"].contains(&program)
    {
        Some(Role::Probe)
    } else {
        CHANGING_VERBS.contains(&verb).then_some(Role::Setup)
    }
}

/// The words of a cmdlet that only moves, prints or filters, as other shells spell that command.
pub fn in_common_terms(words: &[String], is_piped: bool) -> Option<Vec<String>> {
    let (program, arguments) = words.split_first()?;
    let with =
        |name: &str, argument: Option<&str>| Some([name].into_iter().chain(argument).map(str::to_owned).collect());
    match program.as_str() {
        "Set-Location" | "cd" => with("cd", path(arguments)),
        "Push-Location" => with("pushd", path(arguments)),
        "Pop-Location" => with("popd", None),
        "Write-Output" => with("echo", Some(&arguments.join(" "))),
        "Out-String" | "Out-Host" | "Tee-Object" if is_piped => with("cat", None),
        "Select-Object" if is_piped => match (parameter(arguments, &["-first"]), parameter(arguments, &["-last"])) {
            (Some(lines), None) if arguments.len() == 2 => with("head", Some(lines)),
            (None, Some(lines)) if arguments.len() == 2 => with("tail", Some(lines)),
            _ => None,
        },
        _ => None,
    }
}

/// What `Set-Content`, `Add-Content` or `Out-File` does to a file. `piped` is the literal text that it is given.
pub fn written(program: &str, arguments: &[String], piped: Option<&str>) -> Option<FileChange> {
    let file = path(arguments)?;
    let given =
        parameter(arguments, &["-value"]).or_else(|| positional(arguments).into_iter().find(|word| *word != file));
    let appends = program == "Add-Content" || arguments.iter().any(|word| word.eq_ignore_ascii_case("-append"));
    match given.filter(|text| !text.starts_with(['$', '('])).or(piped) {
        Some(text) => Some(FileChange { whole: !appends, ..FileChange::write(file, text) }),
        // It keeps a command's output, as `>` does.
        None if program == "Out-File" => None,
        None => Some(FileChange::unseen(file)),
    }
}

fn path(arguments: &[String]) -> Option<&str> {
    parameter(arguments, &["-path", "-literalpath", "-filepath"]).or_else(|| positional(arguments).first().copied())
}

/// The value of a parameter with one of these lower-case names.
fn parameter<'a>(arguments: &'a [String], names: &[&str]) -> Option<&'a str> {
    arguments
        .windows(2)
        .find(|pair| names.contains(&pair[0].to_ascii_lowercase().as_str()))
        .map(|pair| pair[1].as_str())
}

fn positional(arguments: &[String]) -> Vec<&str> {
    const SWITCHES: &[&str] = &["-append", "-force", "-nonewline", "-noclobber", "-passthru"];
    let takes_value = |word: &str| word.starts_with('-') && !SWITCHES.contains(&word.to_ascii_lowercase().as_str());
    let is_positional = |at: &usize| !arguments[*at].starts_with('-') && (*at == 0 || !takes_value(&arguments[at - 1]));
    (0..arguments.len()).filter(is_positional).map(|at| arguments[at].as_str()).collect()
}
