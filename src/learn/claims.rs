//! Typed claims from what someone said: preferences, decisions, warnings and the rest.

use super::admit::{self, Admitted};
use super::sentences::{self, Sentence};
use super::{Author, rules};
use crate::error::Result;
use crate::model::{Evidence, Kind, ScopeId, Tag, named_enum};
use crate::shell::{is_known_program, signatures_in};
use crate::text::{Redacted, opens_with, path, terms};

const MAX_CLAIMS: usize = 12;
const CLAIM_CHARS: usize = 600;

named_enum! {
    #[derive(Default)]
    pub enum Speaker {
        #[default]
        User,
        Assistant,
        Tool,
    }
}

pub struct Statement {
    pub scope: ScopeId,
    pub text: Redacted,
    pub speaker: Speaker,
    /// The strongest evidence that the channel allows. The speaker can only lower it.
    pub ceiling: Evidence,
    pub tags: Vec<Tag>,
}

/// Stores the claims that a statement makes.
pub fn observe(author: &Author, statement: &Statement) -> Result<Vec<Admitted>> {
    let evidence = statement.ceiling.min(match statement.speaker {
        Speaker::User => Evidence::UserStated,
        Speaker::Assistant => Evidence::AgentInferred,
        Speaker::Tool => Evidence::ToolObserved,
    });
    let mut admitted = Vec::new();
    for (kind, sentence) in claims(statement).into_iter().take(MAX_CLAIMS) {
        let mut memory =
            rules::claim(author, statement.scope, kind, sentence.text.as_str().into(), evidence, &statement.tags);
        if memory.is_live()
            && kind != Kind::OpenLoop
            && sentence.says(&["maybe", "perhaps", "might", "probably", "i think", "i guess", "not sure", "seems"])
        {
            memory.hold_for_review("it was said with doubt");
        }
        admitted.extend(admit::admit(author, memory)?);
    }
    Ok(admitted)
}

/// Stores the whole text as one note, without splitting it into claims as [`observe`] does. If it duplicates a memory,
/// that memory is returned instead. Returns `None` if the user purged the same note after `author.now`.
pub fn retain(
    author: &Author,
    scope: ScopeId,
    text: Redacted,
    evidence: Evidence,
    tags: Vec<Tag>,
) -> Result<Option<Admitted>> {
    let mut note = author.draft(scope, Kind::Note, text, evidence);
    note.add_tags(tags);
    admit::keep(author, note)
}

fn claims(statement: &Statement) -> Vec<(Kind, Sentence)> {
    let text = &statement.text;
    if statement.speaker == Speaker::Tool {
        // Output proves what happened and never becomes a rule.
        let mut lines: Vec<String> = signatures_in(text).into_iter().map(|error| error.line.to_string()).collect();
        if lines.is_empty() {
            lines.extend(
                text.lines()
                    .find(|line| Sentence::new(line).says(ERRORS))
                    .map(|line| crate::text::clip(line, CLAIM_CHARS / 3)),
            );
        }
        return lines.iter().map(|line| (Kind::Error, Sentence::new(line))).collect();
    }
    let has_subject = !statement.tags.is_empty();
    let mut found: Vec<(Kind, Sentence)> = Vec::new();
    let mut follows_claim = false;
    for sentence in sentences::split(text).into_iter().filter(|sentence| sentence.text.len() <= CLAIM_CHARS) {
        let continues = follows_claim
            && (opens_with(
                &sentence.lower,
                &["it ", "that ", "this ", "they ", "because ", "otherwise ", "use ", "instead"],
            ) || has_subject);
        match (found.last_mut(), kind_of(&sentence, has_subject)) {
            (Some((_, claim)), _) if continues && claim.text.len() < CLAIM_CHARS => {
                *claim = Sentence::new(&format!("{} {}", claim.text, sentence.text))
            }
            (_, Some(kind)) => {
                follows_claim = true;
                found.push((kind, sentence));
            }
            (_, None) => follows_claim = false,
        }
    }
    found
}

const ERRORS: &[&str] = &[
    "error", "errors", "failed", "fails", "failing", "failure", "panic", "panics", "panicked", "exception", "crash",
    "crashes", "crashed", "timed out",
];

fn kind_of(sentence: &Sentence, has_subject: bool) -> Option<Kind> {
    const REJECTED: &[&str] = &[
        "didn't work", "did not work", "didn't help", "did not help", "rejected", "gave up on", "abandoned",
        "ruled out", "decided against", "reverted", "dead end",
    ];
    const OPEN: &[&str] = &[
        "todo", "open loop", "still need", "still needs", "still have to", "not yet", "remains to", "left to do",
        "next step", "follow up", "follow-up", "unresolved", "need to",
    ];
    const DECIDED: &[&str] = &[
        "decided", "decision", "chose", "chosen", "going with", "go with", "settled on", "will use", "we'll use",
        "let's use", "switched to", "agreed", "opted",
    ];
    const WARNED: &[&str] = &[
        "warning", "careful", "beware", "watch out", "dangerous", "breaks", "will break", "caution", "gotcha",
        "corrupts", "wipes", "litters",
    ];
    const TIME_OFF: &[&str] = &[
        "a break", "a day", "a walk", "lunch", "dinner", "pizza", "coffee", "drinks", "holiday", "vacation", "home",
        "bed", "party", "movie", "go to", "meet",
    ];
    let opens = |phrases: &[&str]| opens_with(sentence.lower.trim_start_matches("please "), phrases);
    if sentence.is_question() || sentence.lower.starts_with("never mind") {
        return None;
    }
    if rules::is_rule(&sentence.text) {
        return Some(Kind::Preference);
    }
    let kind = if opens(&["no, ", "actually", "correction", "that's wrong", "that is wrong", "wrong"]) {
        Kind::Correction
    } else if sentence.says(REJECTED) || (sentence.says(&["tried"]) && sentence.says(&["but"])) {
        Kind::RejectedApproach
    } else if sentence.says(DECIDED) {
        Kind::Decision
    } else if sentence.says(WARNED) {
        Kind::Warning
    } else if sentence.says(OPEN) {
        Kind::OpenLoop
    } else if sentence.says(ERRORS) {
        Kind::Error
    } else {
        Kind::Fact
    };
    let is_labelled =
        opens(&["todo", "decision:", "warning:", "error:", "fact:", "correction:", "rejected:", "open loop:"]);
    let says_enough = sentence.text.split_whitespace().count() >= 3;
    // "We decided ..." and "we gave up on ..." count even without an engineering term, unless about time off.
    let is_teams =
        matches!(kind, Kind::Decision | Kind::RejectedApproach) && opens(&["we "]) && !sentence.says(TIME_OFF);
    (has_subject || is_labelled || (says_enough && (is_teams || is_about_engineering(sentence)))).then_some(kind)
}

fn is_about_engineering(sentence: &Sentence) -> bool {
    const STEMS: &[&str] = &[
        "api", "app", "architectur", "async", "auth", "backend", "backoff", "branch", "browser", "bug", "build",
        "bundl", "cach", "ci", "class", "cli", "client", "cluster", "code", "column", "commit", "compil", "config",
        "contain", "cooki", "cpu", "crate", "cron", "css", "databas", "db", "depend", "deploy", "docker", "driver",
        "encod", "endpoint", "env", "environ", "file", "fixtur", "flag", "format", "framework", "frontend", "function",
        "graphql", "grpc", "handler", "hash", "header", "hook", "html", "http", "index", "instal", "interfac", "java",
        "javascript", "json", "jwt", "kafka", "kubernet", "latenc", "librari", "lint", "lock", "log", "memori", "merg",
        "method", "middlewar", "migrat", "mock", "modul", "mongodb", "monorepo", "mutex", "mysql", "orm", "packag",
        "pagin", "parser", "password", "patch", "payload", "pipelin", "plugin", "poll", "pool", "port", "postgr",
        "product", "protocol", "proxi", "queri", "queue", "react", "redi", "refactor", "regex", "releas", "repo",
        "repositori", "request", "respons", "retri", "rout", "runtim", "rust", "schema", "script", "sdk", "serial",
        "server", "servic", "session", "socket", "sql", "sqlite", "stage", "storag", "sync", "tabl", "templat", "test",
        "thread", "timeout", "timestamp", "token", "transact", "type", "typescript", "ui", "url", "utc", "valid",
        "variabl", "version", "webhook", "websocket", "worker", "yaml", "adapt", "algorithm", "argument", "array",
        "artifact", "batch", "benchmark", "binari", "bucket", "buffer", "byte", "callback", "certif", "command",
        "compon", "concurr", "connect", "constant", "coverag", "credenti", "daemon", "dataset", "deadlock", "debug",
        "directori", "disk", "dns", "enum", "export", "folder", "gateway", "import", "integ", "integr", "invoic",
        "job", "kernel", "layer", "listen", "loader", "macro", "manifest", "metric", "model", "network", "null",
        "paramet", "pars", "permiss", "prod", "program", "project", "provid", "record", "render", "replica",
        "rollback", "sandbox", "schedul", "secret", "seed", "shard", "shell", "snapshot", "stack", "stream", "string",
        "suit", "symlink", "syntax", "tenant", "tool", "trace", "upgrad", "upload", "user", "workflow", "workspac",
    ];
    let looks_like_code = |word: &str| {
        path::extension(word).is_some()
            || (terms::identifier_parts(word).len() > 1 && !word.contains('-'))
            || word.starts_with("--")
            || (word.len() >= 3
                && word.bytes().all(|byte| byte.is_ascii_uppercase())
                && sentence.text.contains(char::is_lowercase))
    };
    let is_tool = |word: &str| is_known_program(word) && !["go", "make", "just", "task"].contains(&word);
    let mut words = sentence.text.split_whitespace().map(|word| word.trim_end_matches(['.', ',', '!']));
    sentence.text.contains('`')
        || words.any(|word| looks_like_code(word) || is_tool(&word.to_lowercase()))
        || terms::terms(&sentence.text).iter().any(|term| STEMS.contains(&term.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentences_get_their_kind() {
        for (text, kind) in [
            ("I prefer small commits", Some(Kind::Preference)),
            ("We decided to use Postgres for the job queue", Some(Kind::Decision)),
            ("Careful: the seed script wipes the local database", Some(Kind::Warning)),
            ("The release build fails on musl", Some(Kind::Error)),
            ("Actually the API listens on port 9090", Some(Kind::Correction)),
            ("We tried a global mutex but it deadlocked", Some(Kind::RejectedApproach)),
            ("TODO: rotate the staging certificate", Some(Kind::OpenLoop)),
            ("Settings live in config/app.toml", Some(Kind::Fact)),
            ("Reports are sent as XLSX", Some(Kind::Fact)),
            ("We decided to keep prices in cents.", Some(Kind::Decision)),
            ("We decided to get lunch", None),
            ("I decided to take a break", None),
            ("I decided to go to Paris", None),
            ("Thanks, that looks great", None),
            ("Should we use Redis?", None),
        ] {
            assert_eq!(kind_of(&Sentence::new(text), false), kind, "{text}");
        }
    }
}
