//! What a term says about a topic before any store is asked. The tables hold stems, as `terms` makes them.

use foldhash::HashSet;
use once_cell::sync::Lazy;

use super::mentions;

/// Terms that any request in any repository may hold, so they say almost nothing about its topic.
const EVERYDAY: &[&str] = &[
    "add", "build", "call", "chang", "check", "code", "commit", "creat", "error", "fail", "failur", "file", "fix",
    "function", "get", "go", "help", "implement", "issu", "line", "look", "make", "need", "new", "next", "ok", "one",
    "pass", "proof", "remov", "return", "run", "see", "set", "take", "test", "think", "time", "tri", "updat", "use",
    "valu", "want", "way", "work", "write", "yes", "like", "sure", "someth", "thing", "first", "alreadi", "still",
    "also", "instead", "right", "good", "review",
];

/// Frequent in English or in talk about any software, so that two texts share them by chance.
const PLAIN: &[&str] = &[
    "abl", "accept", "access", "account", "action", "actual", "address", "allow", "almost", "along", "alway", "anoth",
    "answer", "anyth", "app", "appli", "applic", "area", "around", "ask", "avail", "away", "back", "bad", "base",
    "becom", "begin", "best", "better", "big", "bit", "block", "bodi", "book", "bottom", "box", "bring", "busi",
    "button", "buy", "card", "care", "case", "caus", "choos", "class", "clean", "clear", "click", "close", "come",
    "compani", "complet", "consid", "content", "continu", "control", "copi", "correct", "cost", "count", "countri",
    "cours", "cover", "current", "custom", "data", "date", "day", "decid", "default", "delet", "describ", "design",
    "detail", "differ", "direct", "display", "doc", "document", "done", "down", "earli", "easi", "edit", "either",
    "els", "email", "empti", "end", "enough", "entir", "entri", "even", "everi", "everyth", "exampl", "exist",
    "expect", "explain", "fact", "far", "fast", "featur", "feel", "field", "fill", "final", "find", "fine", "finish",
    "folder", "follow", "form", "format", "free", "front", "full", "futur", "general", "give", "given", "got", "great",
    "group", "guid", "half", "hand", "handl", "happen", "hard", "head", "header", "hold", "home", "hour", "idea",
    "imag", "import", "includ", "info", "inform", "insid", "interest", "item", "job", "keep", "key", "kind", "know",
    "larg", "last", "late", "later", "lead", "learn", "least", "leav", "left", "less", "level", "life", "limit",
    "link", "list", "littl", "live", "load", "local", "long", "lot", "main", "manag", "mani", "mark", "matter", "may",
    "mayb", "mean", "messag", "method", "might", "mind", "minut", "model", "moment", "month", "move", "much", "must",
    "name", "near", "never", "nice", "night", "normal", "note", "noth", "number", "object", "offer", "offic", "often",
    "old", "open", "option", "order", "output", "page", "part", "peopl", "per", "person", "pick", "place", "plan",
    "play", "point", "possibl", "post", "power", "present", "pretti", "previous", "price", "problem", "process",
    "product", "program", "project", "provid", "public", "put", "question", "quick", "quit", "rate", "rather", "read",
    "readi", "real", "realli", "reason", "recent", "record", "refer", "report", "request", "rest", "result", "role",
    "room", "rule", "save", "say", "screen", "search", "second", "section", "seem", "send", "servic", "sever", "share",
    "short", "show", "side", "simpl", "sinc", "singl", "site", "size", "small", "sort", "sourc", "space", "specif",
    "start", "state", "status", "stay", "step", "stop", "stori", "style", "support", "switch", "system", "tabl",
    "talk", "task", "team", "tell", "term", "text", "thank", "though", "three", "today", "togeth", "tool", "top",
    "track", "turn", "two", "type", "understand", "user", "usual", "version", "view", "wait", "watch", "week", "well",
    "whether", "whole", "within", "without", "word", "world", "wrote", "year", "yet",
];

/// Ways to say that something is wrong, or to ask why.
const TROUBLE: &[&str] = &[
    "error", "fail", "broke", "break", "crash", "panic", "exception", "wrong", "bug", "flak", "n't", "n’t", "cannot",
    " not ", "never", "refus", "reject", "complain", "missing", "stuck", " hang", "slow", "timeout", "timed out",
    "times out", "timing out", " die", "killed", "blows up", "leak", "lose", " lost", "invalid", "unable", "warn",
    "denied", "why ", " keeps ", " again", "although", "even though", " but ",
];

pub fn is_everyday(term: &str) -> bool {
    static SET: Lazy<HashSet<&str>> = Lazy::new(|| EVERYDAY.iter().copied().collect());
    SET.contains(term) || term.starts_with(|c: char| c.is_ascii_digit())
}

pub fn is_plain(term: &str) -> bool {
    static SET: Lazy<HashSet<&str>> = Lazy::new(|| PLAIN.iter().copied().collect());
    SET.contains(term)
}

/// Whether a text reports a problem, rather than asking for something new.
pub fn tells_of_trouble(text: &str) -> bool {
    mentions(&format!(" {} ", text.to_lowercase()), TROUBLE)
}

/// Whether a text opens by telling the agent to do something, or by asking for a fact.
pub fn is_request(text: &str) -> bool {
    const OPENINGS: &[&str] = &[
        "add", "build", "bump", "can", "change", "check", "commit", "convert", "could", "create", "delete", "do",
        "document", "draft", "explain", "generate", "give", "go", "implement", "let", "lets", "list", "make", "merge",
        "move", "now", "ok", "okay", "open", "please", "push", "put", "refactor", "remove", "rename", "replace",
        "review", "run", "set", "show", "sort", "split", "translate", "turn", "update", "use", "write", "yes", "how",
        "what", "where", "which", "who",
    ];
    super::terms::identifiers(text).next().is_some_and(|first| OPENINGS.contains(&first.to_lowercase().as_str()))
}
