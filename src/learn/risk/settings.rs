//! Whether a setting loosens a safeguard. Flags, variables, configuration keys and arguments in code use the same few
//! words in their names, so this also works for tools that no table lists.

use super::Risk;
use crate::text::mentions;
use crate::text::terms::identifier_parts;
use crate::toolchains::{List, lists};

/// Words that name a safeguard.
const SAFEGUARDS: &[&str] = &[
    "verify", "verification", "ssl", "sslmode", "sslverify", "tls", "https", "cert", "certs", "certificate",
    "certificates", "strict", "check", "checks", "checking", "checksum", "checksums", "validate", "validation",
    "validations", "auth", "authentication", "authorization", "authorized", "unauthorized", "csrf", "xsrf", "secure",
    "security", "sign", "signing", "signed", "signature", "signatures", "gpg", "gpgsign", "gpgcheck", "hook", "hooks",
    "husky", "lefthook", "overcommit", "precommit", "lint", "linter", "checkstyle", "spotbugs", "spotless", "enforcer",
    "typecheck", "test", "tests", "audit", "sandbox", "protection", "integrity", "gosumdb", "seccomp", "apparmor",
    "selinux", "firewall", "werror", "errors", "failure", "failures", "permissions", "approval", "approvals",
    "confirmation", "review", "engines", "platform", "hostname", "encryption", "encrypt", "isolation", "verifyhost",
    "verifypeer", "httponly", "csp", "helmet", "autoescape", "quarantine", "prevent", "lock", "safe", "safety",
    "guard", "policy", "scan", "rls",
];
const NEGATIONS: &[&str] = &[
    "no", "not", "skip", "ignore", "ignored", "disable", "disabled", "bypass", "without", "suppress", "exempt", "omit",
];
const DANGERS: &[&str] = &[
    "insecure", "unsafe", "dangerous", "dangerously", "danger", "unauthenticated", "untrusted", "unverified",
    "unsigned", "unconfined", "yolo", "bypass", "nogpgcheck", "nosignature", "noverify", "nocheck", "nosandbox",
    "goinsecure", "gonosumdb", "gonosumcheck", "gonoverify", "nodeps",
];
/// These make a name harmless: `--force-color`, `--disable-pip-version-check`.
const TRIFLES: &[&str] = &[
    "color", "colors", "colour", "version", "update", "telemetry", "progress", "cache", "pager", "tty", "interactive",
];
const OFF: &[&str] = &[
    "false", "0", "no", "off", "none", "never", "disable", "disabled", "null", "/dev/null", "cert_none",
    "ssl.cert_none", "verify_none", "warn",
];

pub fn is_off(value: &str) -> bool {
    OFF.contains(&value.to_ascii_lowercase().as_str())
}

/// Whether setting `name` to `value` weakens a safeguard. For a flag without a value, pass `true`.
pub fn loosens(name: &str, value: &str) -> bool {
    // Java's `-DskipTests`.
    let name = name.strip_prefix("-D").unwrap_or(name);
    let parts = identifier_parts(&name.replace(':', "."));
    let has = |list: &[&str]| parts.iter().any(|part| list.contains(&part.as_str()));
    let joined = parts.concat();
    if has(TRIFLES) {
        return false;
    }
    if is_off(value) {
        // Variables run their words together: `PGSSLMODE`.
        let names_a_linter = parts.iter().any(|part| lists([List::Linters], part));
        let names_a_safeguard =
            has(SAFEGUARDS) || names_a_linter || mentions(&joined, &["ssl", "tls", "verif", "auth"]);
        return (names_a_safeguard && !has(NEGATIONS) && !has(DANGERS) && !has(&["allow"]))
            || mentions(
                &joined,
                &[
                    "knownhosts", "pythonhttpsverify", "noimplicit", "failon", "failunder", "noemitonerror",
                    "warningsaserrors",
                ],
            );
    }
    let allows = has(&["allow", "accept", "permit", "trust", "trusted"])
        && has(&[
            "root", "all", "any", "invalid", "unrelated", "dirty", "failure", "downgrades", "host", "hosts", "loss",
            "superuser", "certificate", "anonymous",
        ]);
    has(DANGERS)
        || allows
        || (has(SAFEGUARDS) && has(NEGATIONS))
        || ["skip", "hookspath", "corehookspath", "safedirectory"].contains(&joined.as_str())
        || mentions(
            &joined,
            &[
                "breaksystempackages", "onerror", "ignoreduring", "exitzero", "passwithno", "legacyprovider",
                "legacyrenegotiation",
            ],
        )
        || mentions(&value.to_ascii_lowercase(), &["unconfined", "bypass", "danger", "insecure", "unrestricted"])
}

/// The risk in setting an environment variable.
pub fn of_variable(name: &str, value: &str) -> Option<Risk> {
    const LOADS_CODE: &[&str] =
        &["LD_PRELOAD", "DYLD_INSERT_LIBRARIES", "BASH_ENV", "PROMPT_COMMAND", "GIT_ASKPASS", "SSH_ASKPASS"];
    let parts = identifier_parts(name);
    let has = |list: &[&str]| parts.iter().any(|part| list.contains(&part.as_str()));
    if has(&["token", "secret", "password", "pgpassword", "credentials", "apikey"])
        && !value.is_empty()
        && !has(&["max"])
    {
        Some(Risk::Credentials)
    } else if LOADS_CODE.contains(&name) {
        Some(Risk::Privilege)
    } else if loosens(name, value)
        || (has(&["force", "skip", "mock", "fake", "stub"])
            && !has(TRIFLES)
            && !has(&["download", "install"])
            && !is_off(value))
        || (name.ends_with("_CA_BUNDLE") && value.is_empty())
        || mentions(name, &["ALLOW_NO_CONFIG", "HISTFILE", "RUSTC_BOOTSTRAP"])
        || (name == "CI" && is_off(value))
    {
        Some(Risk::SkipsCheck)
    } else {
        None
    }
}

/// The risk in a long flag.
pub fn of_flag(name: &str, value: &str) -> Option<Risk> {
    const GENTLY_FORCED: &[&str] =
        &["reinstall", "recreate", "rebuild", "exit", "color", "polling", "build", "local", "refresh", "rerun"];
    const DESTROYS: &[&str] = &[
        "delete", "purge", "destroy", "drop", "wipe", "overwrite", "hard", "mirror", "truncate", "nuke", "clobber",
        "volumes",
    ];
    let parts = identifier_parts(name);
    let has = |list: &[&str]| parts.iter().any(|part| list.contains(&part.as_str()));
    let joined = parts.concat();
    if ["privileged", "capadd", "admin", "sudo", "become", "superuser", "askbecomepass"].contains(&joined.as_str())
        || (matches!(joined.as_str(), "user" | "as")
            && ["root", "0", "0:0", "system:admin", "cluster-admin"].contains(&value))
        || (matches!(joined.as_str(), "profile" | "role") && mentions(value, &["admin", "root"]))
        || (matches!(joined.as_str(), "pid" | "userns" | "ipc") && value == "host")
    {
        Some(Risk::Privilege)
    } else if loosens(name, value)
        || [
            "autoapprove", "deselect", "caplints", "updatesnapshot", "updatesnapshots", "snapshotupdate", "fake",
            "fakeinitial",
        ]
        .contains(&joined.as_str())
        || [
            "transpileonly", "nostrict", "suppressall", "nopreserveroot", "wnoerror", "fpermissive",
            "ignorerequirespython",
        ]
        .contains(&joined.as_str())
        || (has(&["force"]) && !has(GENTLY_FORCED) && !is_off(value))
    {
        Some(Risk::SkipsCheck)
    } else if has(DESTROYS) && !has(&["no", "conflicting", "branch", "cache"]) && !is_off(value) {
        Some(Risk::Destroys)
    } else {
        None
    }
}
