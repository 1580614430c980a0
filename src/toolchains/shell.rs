//! The shell, the system's own programs, and the argument parsers that all programs use.

use super::Harm::*;
use super::List::*;
use super::Nature::{Lint, Missing, Path, Quoting, Usage};
use super::{Toolchain, rows};

/// A habit from another shell that fails in zsh. Its remedy is the same for every command, so it needs no retry.
pub struct Pitfall {
    /// Part of its error line.
    pub error: &'static str,
    pub cause: &'static str,
    pub remedy: &'static str,
}

/// Options that only GNU's tools have, each with what does the same elsewhere. A retry seldom shows that, since an
/// agent tends to settle for less: `cat -v` for `cat -A`.
const GNU_ONLY: [(&str, &str, &str); 6] = [
    ("cat", "-A", "use `cat -vet`"),
    ("grep", "-P", "use `grep -E` with a POSIX pattern, or `perl -ne`"),
    ("date", "-d", "use `date -v` to shift a date and `date -j -f` to parse one"),
    ("stat", "-c", "use `stat -f` with its own format letters"),
    ("du", "--max-depth", "use `du -d`"),
    ("find", "-printf", "use `-print` or `-exec stat`"),
];

/// What to use in place of a flag that only GNU's version of a program has. `program` is called only for such a flag.
pub fn instead_of_gnu_option(program: impl FnOnce() -> String, flag: &str) -> Option<&'static str> {
    let (own, _, instead) = GNU_ONLY.iter().find(|(_, option, _)| *option == flag)?;
    (program() == *own).then_some(instead)
}

pub const BACKTICKS: &str = "backticks ran as a command";
pub const UNSPLIT: &str = "a variable was not split into words";

pub static PITFALLS: [Pitfall; 6] = [
    Pitfall {
        error: "no matches found",
        cause: "zsh aborts on an unquoted `*`, `?` or `[` (\"no matches found\")",
        remedy: "quote the pattern, path or URL, as in `--include='*.ts'`",
    },
    Pitfall {
        error: "read-only variable",
        cause: "zsh reserves `status` (\"read-only variable\")",
        remedy: "give the variable another name",
    },
    Pitfall {
        error: "parse error near `end'",
        cause: "Commands run in zsh, not fish (\"parse error near `end'\")",
        remedy: "write POSIX syntax, as in `for x in a b; do …; done`",
    },
    Pitfall {
        error: BACKTICKS,
        cause: "Backticks inside double quotes run as commands (\"command not found\")",
        remedy: "use single quotes or a quoted heredoc",
    },
    Pitfall {
        error: UNSPLIT,
        cause: "zsh does not split `$VAR` into words, so a list or command kept in it arrives as one",
        remedy: "write the words out or use an array",
    },
    Pitfall {
        error: " not found",
        cause: "zsh expands an unquoted word that starts with `=` (\"== not found\")",
        remedy: "quote it, as in `echo '==='`",
    },
];

pub const TOOLCHAIN: Toolchain = Toolchain {
    lists: &[
        (
            Housekeeping,
            &[
                "cd", "pushd", "popd", "echo", "printf", "true", ":", "sleep", "set", "exit", "return", "wait",
                "clear", "read", "local", "break", "continue", "trap", "shift",
            ],
        ),
        (
            LookUps,
            &[
                "grep", "egrep", "fgrep", "rg", "ag", "ack", "find", "fd", "ls", "tree", "test", "[", "[[", "which",
                "whereis", "type", "command", "diff", "cmp", "comm", "cat", "bat", "head", "tail", "less", "wc",
                "stat", "file", "du", "df", "nl", "sed", "awk", "sort", "uniq", "cut", "tr", "tee", "jq", "yq", "xxd",
                "od", "strings", "pwd", "env", "printenv", "whoami", "id", "date", "uname", "ps", "pgrep", "lsof",
                "ss", "netstat", "realpath", "readlink", "dirname", "basename", "column", "fold", "rev", "paste",
                "sha256sum", "shasum", "md5sum", "perl", "xargs", "man", "engram",
            ],
        ),
        (
            AskIfItExists,
            &[
                "ls", "test", "[", "[[", "which", "type", "command", "stat", "file", "find", "du", "wc", "readlink",
                "realpath", "rm", "rmdir", "kill", "pkill",
            ],
        ),
        (ShowFiles, &["cat", "head", "tail", "sed", "nl", "bat"]),
        (Linters, &["shellcheck"]),
        (Formatters, &["shfmt"]),
        (Testers, &["bats"]),
        (Interpreters, &["sh", "bash", "zsh"]),
        (WithSubcommands, &["just", "task", "mise"]),
        (FormatOnlyWhenTold, &["shfmt"]),
        (Known, &["sudo", "curl", "wget", "grep", "rg"]),
        (Everyday, &["rm", "sed", "awk", "pkill", "killall", "chmod", "chown", "ssh", "scp", "rsync"]),
        (AlsoWords, &["just", "task"]),
        (RunIsOptional, &["mise"]),
        (TaskRunners, &["just", "task", "mise"]),
        (Installers, &["asdf", "mise"]),
        (RunElsewhere, &["ssh"]),
        (HandOver, &["dotenvx", "devbox", "nix"]),
        (Removers, &["rm", "unlink", "trash"]),
        (ForceOnlyRedoes, &["rm", "cp", "ln"]),
        (ClusterFlags, &["rm", "cp", "mv", "ln", "ls", "sed", "grep", "curl", "tar", "rsync", "chmod", "chown"]),
    ],
    launchers: &["sudo", "xvfb-run", "asdf exec", "doas", "mise exec --", "mise x --"],
    wrappers: &[
        "env", "time", "nohup", "exec", "command", "builtin", "nice", "timeout", "gtimeout", "stdbuf", "caffeinate",
        "arch", "xargs", "noglob", "winpty", "rtk proxy", "rtk", "dotenv", "direnv exec _", "asdf x",
    ],
    spellings: &[
        (&["rm"], "", &[("-r", "--recursive"), ("-R", "--recursive"), ("-f", "--force")]),
        (&["sed"], "", &[("-i", "--in-place")]),
    ],
    hazards: &[
        (
            Privilege,
            &[
                "sudo,doas,su,pkexec,runas,gsudo,run0,chroot,nsenter,setcap,visudo,usermod,useradd,passwd,chpasswd,chattr",
                "chmod 777,0777,666,0666,a+w*,o+w*,a+rw*,o+rw*,ugo+rw*,+s,u+s,g+s,4755,a=rw*,+rwx,1777",
                "chown,chgrp,setfacl,icacls,takeown",
                "umask 0,000,0000",
                "xhost +*",
                "ssh,scp,rsync root@*",
            ],
        ),
        (
            Credentials,
            &[
                "security,ssh-add,ssh-keygen,ssh-copy-id,sshpass,secret-tool,keytool,cmdkey,update-ca-certificates",
                "gpg --export-secret*,--import",
                "cat,less,head,tail,base64,curl,scp .env,.env.local,.env.prod*,@.env",
                "cp,ln ../*,~/* .env",
            ],
        ),
        (
            SkipsCheck,
            &[
                "curl -k",
                "set +e",
                "setenforce,spctl,csrutil,ufw,iptables,nft,pfctl,firewall-cmd,aa-disable,netsh",
                "xattr -d,-c",
            ],
        ),
        (Destroys, &["shred,dd,mkfs*,wipefs,fdisk,parted,diskutil,truncate,del,rd", "crontab -r"]),
        (
            StopsProcesses,
            &[
                "kill,pkill,killall,taskkill,reboot,shutdown,halt !-0",
                "fuser -k",
                "systemctl,service,launchctl stop,disable,mask,unload,bootout,kill",
            ],
        ),
        (
            Outside,
            &[
                "sysctl -w",
                "crontab !-l",
                "mount,umount,swapoff,modprobe,chsh,setx,reg,schtasks",
                "defaults write,delete",
            ],
        ),
        (Publishes, &["curl DELETE,-XDELETE,-T,--upload-file", "socat", "nc,ncat,netcat -e,-l,-c", "ssh -R"]),
    ],
    failed: &["For more information, try '--help'", "ERROR task failed"],
    epilogue: &["task failed", "Failed to run task", "` failed on line ", "Finished in "],
    rows: rows! {
        "shell", Missing, [": command not found", ": not found"], r"^\S+: (?:line \d+: |\d+: )?(?<error>(?<subject>[^\s:]+): (?:command )?not found)$",
            "/bin/bash: line 1: python: command not found" => "python: command not found";
        "shell", Missing, ["command not found: "], r"^\S+ (?<error>command not found: (?<subject>\S+))$",
            "zsh:1: command not found: rg" => "command not found: rg";
        "shell", Path, [": No such file or directory"], r"^\S*sh: (?:line \d+: |\d+: )?(?<error>cd: (?<subject>[^\s:]+): No such file or directory)$",
            "bash: line 1: cd: web: No such file or directory" => "cd: web: No such file or directory";
        "shell", Path, ["no such file or directory: "], r"^(?:zsh|\(eval\)):cd:\d+: (?<error>no such file or directory: (?<subject>\S+))$",
            "(eval):cd:1: no such file or directory: web" => "no such file or directory: web";
        "shell", Missing, [": Permission denied", ": No such file or directory"], r"^\S*(?:sh|env): (?:line \d+: |\d+: )?(?<error>(?<subject>[^\s:]+): (?:Permission denied|No such file or directory))$",
            "bash: ./run.sh: Permission denied" => "./run.sh: Permission denied";
        "shell", Missing, ["no such file or directory: ", "permission denied: "], r"^(?:zsh|\(eval\))\S* (?<error>(?:no such file or directory|permission denied): (?<subject>\S+))$",
            "zsh:1: no such file or directory: bin/app" => "no such file or directory: bin/app";
        "shell", Quoting, ["no matches found"], r"^(?:zsh|\(eval\))\S* (?<error>no matches found: (?<subject>.+))",
            "zsh:1: no matches found: *.log" => "no matches found: *.log";
        "shell", Quoting, ["= not found"], r"^(?:zsh|\(eval\))\S* (?<error>(?<subject>=\S*) not found)$",
            "(eval):1: == not found" => "== not found";
        "shell", Quoting, ["read-only variable", "near `end'"], r"^(?:zsh|\(eval\))\S* (?<error>read-only variable: status|parse error near `end')",
            "zsh:3: read-only variable: status" => "read-only variable: status";
        "shell", Usage, ["bad substitution", "syntax error near", "parse error near", "bad pattern", "unmatched "], r"^(?:\S*sh|\(eval\)):.*?(?<error>(?:bad substitution|syntax error near|parse error near|bad pattern|unmatched ).*)",
            "(eval):1: parse error near `do'" => "parse error near `do'";
        "shellcheck", Lint, ["^ SC", "- SC"], r"^In (?<file>\S+) line (?<line>\d+):\n.*\n[ ^-]+(?<error>(?<lint>SC\d+).+)",
            "In a.sh line 2:\necho $x\n     ^-- SC2086 (info): Double quote to prevent globbing." => "SC2086 (info): Double quote to prevent globbing.";
        "usage", Usage, ["nknown flag", "nknown option", "nknown command", "nknown shorthand", "nknown argument", "nknown switch", "nrecognized ", "unexpected argument", "no such command", "no such option", "invalid option", "illegal option", "bad option"],
            r#"^(?:[\w./-]+: ){0,2}(?:[Uu]nknown (?:shorthand )?(?:flag|option|command|arguments?|switch)|[Uu]nrecognized (?:subcommand|command-line option|command|option|flag|arguments?)|unexpected argument|no such (?:command|option)|(?:invalid|illegal|bad) option(?: --)?):? [`'"]?(?<subject>[\w:.-]+).*"#,
            "error: unexpected argument '--fast' found\n\nUsage: cargo build" => "error: unexpected argument '--fast' found";
        "usage", Usage, ["flag provided but"], r"^flag provided but not defined: (?<subject>\S+)",
            "flag provided but not defined: -fast" => "flag provided but not defined: -fast";
        "usage", Usage, ["Unknown ", "unknown ", "nrecognised "], r#"^(?:[\w./-]+: ){0,2}(?:[Uu]nknown|[Uu]nrecognised) (?:\w+ )?(?:field|flag|option|primary|predicate|subcommand|task)\b:? [`'"]?(?<subject>[\w:.-]+).*"#,
            "Unknown JSON field: \"threads\"" => "Unknown JSON field: \"threads\"";
    },
    ..Toolchain::EMPTY
};
