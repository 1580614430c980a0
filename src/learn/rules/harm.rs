//! How much it could cost to break a rule, which decides what a full briefing keeps. Pure.

use super::phrases::{is_english, is_negative};
use crate::model::Rule;
use crate::model::stance::Stances;
use crate::text::terms;

/// The stems of words for what is hard to take back.
const STAKES: &[&str] = &[
    "product", "prod", "databas", "db", "migrat", "backup", "secret", "credenti", "password", "token", "env", "delet",
    "drop", "destroy", "wipe", "rm", "reset", "forc", "push", "merg", "main", "master", "deploy", "publish", "releas",
    "sudo", "payment",
];

/// Scores a rule from 0 to 3: two points for a ban, and one for mentioning something that is hard to take back.
pub fn of(rule: &Rule, text: &str) -> u8 {
    let is_ban =
        rule.bans().next().is_some() || Stances::of(text).has_ban() || (!is_english(text) && is_negative(text));
    2 * u8::from(is_ban) + u8::from(terms::terms(text).iter().any(|term| STAKES.contains(&term.as_str())))
}
