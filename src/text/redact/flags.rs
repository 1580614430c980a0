//! Passwords behind the one-letter flags of common clients, where only the program says what the flag means.

use std::ops::Range;

use super::lookalikes::speaks_of_credentials;
use super::value::{Look, Value, ahead, behind};
use crate::text::path;

/// Each flag with the programs, or their subcommands, to which it gives a password.
/// With `+` the value must touch the flag, since `mysql -p app` asks for the password and opens `app`.
const FLAGS: &[(&str, &[&str])] = &[
    (
        "-p+",
        &[
            "mysql", "mysqldump", "mysqladmin", "mysqlimport", "mysqlsh", "mysqlcheck", "mariadb", "mariadb-dump",
            "7z", "7za", "7zz", "rar", "unrar",
        ],
    ),
    (
        "-p",
        &[
            "sshpass", "login", "mongo", "mongosh", "mongodump", "mongorestore", "mongoexport", "mongoimport", "cqlsh",
            "cypher-shell", "rabbitmqadmin", "couchbase-cli", "useradd", "usermod", "influx", "twine",
        ],
    ),
    (
        "-P",
        &[
            "sqlcmd", "bcp", "osql", "isql", "tsql", "zip", "unzip", "mosquitto_pub", "mosquitto_sub", "ipmitool",
            "ssh-keygen", "import",
        ],
    ),
    ("-a", &["redis-cli", "valkey-cli", "keydb-cli", "redis-benchmark"]),
    (
        "-w",
        &[
            "ldapsearch", "ldapadd", "ldapmodify", "ldapdelete", "ldapwhoami", "ldappasswd", "add-generic-password",
            "add-internet-password",
        ],
    ),
    ("-N", &["ssh-keygen"]),
    ("-k", &["openssl", "nuget"]),
    ("-K", &["openssl"]),
    ("-c", &["snmpwalk", "snmpget"]),
    ("-A", &["snmpwalk", "snmpget"]),
    ("-X", &["snmpwalk", "snmpget"]),
    ("-s", &["ldappasswd", "slappasswd"]),
    ("-t", &["login"]),
];
/// These take `user:password`, whatever the program.
const PAIR_FLAGS: &[&str] = &[
    "-u", "-U", "-a", "--cert", "--user", "--proxy-user", "--auth", "--creds", "--src-creds", "--dest-creds",
    "--basic-auth",
];

pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut secrets: Vec<Range<usize>> = Vec::new();
    for at in memchr::memchr_iter(b'-', text.as_bytes()) {
        let starts_word = text[..at].ends_with([' ', '\t', '"', '\'']);
        if starts_word && secrets.last().is_none_or(|last| last.end <= at) {
            secrets.extend(password(text, at).or_else(|| pair(text, at)));
        }
    }
    secrets
}

fn password(text: &str, at: usize) -> Option<Range<usize>> {
    let flag = text.get(at..at + 2).filter(|flag| flag.ends_with(|c: char| "pPawNkKcAXst".contains(c)))?;
    let start = value_start(text, at + 2);
    let value = Value::at(text, start);
    if value.text.starts_with('-') || value.text.is_empty() {
        return None;
    }
    let (command, look) = (command_before(text, at), value.look());
    let is_listed = FLAGS.iter().filter(|(own, _)| own.starts_with(flag)).any(|(own, programs)| {
        let mut words = command.split([' ', '\t', '\n', '"', '\'', '`', '(']).map(path::file_name);
        let is_attached = start == at + 2;
        let is_spelled_so = if own.ends_with('+') { is_attached } else { !is_attached || look != Look::Words };
        // In `sshpass -p … ssh -p 22` the second flag is another program's.
        is_spelled_so && words.any(|word| programs.contains(&word)) && !command.contains(&format!(" {flag} "))
    });
    let is_secret = match look {
        Look::Reference | Look::Sentence => false,
        Look::Number if value.text.len() < 6 => false,
        Look::Random if matches!(flag, "-p" | "-P") && !is_listed => {
            value.text.contains(char::is_uppercase) && !value.text.contains(['/', '.', ':', ' '])
        }
        Look::Mixed if flag == "-p" && !is_listed => {
            speaks_of_credentials(command) && !value.text.contains(['/', '.', ':', ' '])
        }
        _ => is_listed && !is_port_mapping(value.text),
    };
    is_secret.then(|| value.range())
}

fn is_port_mapping(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit() || b":.".contains(&byte)) && word.contains(':')
}

fn pair(text: &str, at: usize) -> Option<Range<usize>> {
    let length = ahead(text, at).find(|c: char| !c.is_ascii_alphabetic() && c != '-')?;
    let flag = &text[at..at + length];
    let is_cluster = !flag.starts_with("--") && flag.len() <= 6 && flag.ends_with('u');
    let is_attached = flag.starts_with("-u") && text[at + length..].starts_with(':');
    if !is_cluster && !is_attached && !PAIR_FLAGS.contains(&flag) {
        return None;
    }
    let value = Value::at(text, if is_attached { at + 2 } else { value_start(text, at + length) });
    // In `curl -u KEY:` an API key stands in place of the user, with no password.
    let is_key = value.rest_of_line().starts_with(':') || value.text.ends_with(':');
    if is_key && command_before(text, at).contains("curl") && value.text.len() >= 12 && value.look() != Look::Reference
    {
        return Some(value.range());
    }
    let (user, password) = value.text.split_once([':', '%', ','])?;
    let command = command_before(text, at);
    let is_client = ["curl", "http", "smbclient", "lftp"].iter().any(|client| command.contains(client));
    let look = Value::at(text, value.start() + user.len() + 1).look();
    let is_secret = match look {
        Look::Reference | Look::Sentence => false,
        Look::Words | Look::Number => is_client,
        Look::Mixed | Look::Random => is_client || !password.contains(['/', '%']),
    };
    (is_secret && !password.starts_with("//") && !user.contains(' '))
        .then(|| value.start() + user.len() + 1..value.range().end)
}

/// Past the space, the `=`, a continued line, or the `", ` of a list of arguments.
fn value_start(text: &str, flag_end: usize) -> usize {
    let window = ahead(text, flag_end);
    let rest = ["\",", "',", "="].iter().find_map(|mark| window.strip_prefix(mark)).unwrap_or(window);
    let rest = rest.trim_start_matches([' ', '\t']);
    let rest = rest.strip_prefix("\\\n").map_or(rest, str::trim_start);
    flag_end + window.len() - rest.len()
}

/// The words of the same command before `at`, across continued lines.
fn command_before(text: &str, at: usize) -> &str {
    let before = behind(text, at);
    let ends_command = |(end, mark): &(usize, &str)| {
        *mark != "\n" || !before[..*end].trim_end_matches('\r').ends_with(['\\', '`', ','])
    };
    before.rmatch_indices(['\n', '|', ';', '&']).find(ends_command).map_or(before, |(end, _)| &before[end + 1..])
}
