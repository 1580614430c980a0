//! Risky uses of particular programs, which general checks on a command's words would miss.
//!
//! A hazard is a pattern: a program and the arguments that must all be there. Commas part alternatives, `!` asks that
//! an argument be absent, a `*` at either end matches any text, and `-f` is also found in `-fd`.

use super::{ALL, List, lists};

#[derive(Clone, Copy)]
pub enum Harm {
    Privilege,
    Credentials,
    SkipsCheck,
    Destroys,
    StopsProcesses,
    Outside,
    Publishes,
}

/// The arguments that are a hazard with every program in a list.
const OF_LISTS: [(List, Harm, &str); 3] = [
    (List::SignIn, Harm::Credentials, SIGNS_IN),
    (List::Linters, Harm::SkipsCheck, IGNORES),
    (List::CheckSuites, Harm::SkipsCheck, IGNORES),
];
const SIGNS_IN: &str =
    "login,adduser,token,print-access-token,get-access-token,get-login-password,setup-git,create-access-key";
const IGNORES: &str = "--ignore,--ignore=*,--extend-ignore*,--disable*,--add-noqa,--skip,--issues-exit-code*";

/// The hazards that a program with these arguments meets, each with its pattern.
pub fn hazards_met(program: &str, arguments: &[String]) -> Vec<(Harm, &'static str)> {
    let is_met = |need: &str| {
        let (alternatives, is_wanted) = need.strip_prefix('!').map_or((need, true), |need| (need, false));
        alternatives.split(',').any(|it| arguments.iter().any(|argument| matches(it, argument))) == is_wanted
    };
    let applies = |(_, pattern): &(Harm, &str)| {
        let mut needs = pattern.split(' ');
        needs.next().is_some_and(|programs| programs.split(',').any(|name| matches(name, program))) && needs.all(is_met)
    };
    let hazards = ALL.iter().flat_map(|toolchain| toolchain.hazards);
    let own = hazards.flat_map(|(harm, patterns)| patterns.iter().map(|pattern| (*harm, *pattern))).filter(applies);
    let shared = OF_LISTS.into_iter().filter(|(list, _, need)| lists([*list], program) && is_met(need));
    own.chain(shared.map(|(_, harm, need)| (harm, need))).collect()
}

fn matches(pattern: &str, word: &str) -> bool {
    if let Some(start) = pattern.strip_suffix('*') {
        return word.starts_with(start);
    }
    if let Some(end) = pattern.strip_prefix('*') {
        return word.ends_with(end);
    }
    match (pattern.as_bytes(), word.as_bytes()) {
        ([b'-', letter], [b'-', cluster @ ..]) if *letter != b'-' => {
            cluster.len() <= 6 && cluster.iter().all(u8::is_ascii_alphabetic) && cluster.contains(letter)
        }
        _ => pattern == word,
    }
}
