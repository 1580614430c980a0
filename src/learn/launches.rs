//! Tells apart background commands that a client gave the same name, as Copilot does with its shells.

use crate::model::{AgentEvent, Event, Fact};
use crate::text::Fingerprint;

/// Gives each launch after the first under one key a number, and a result the number of the last launch before it.
/// `launched` finds a stored event by its key.
pub fn numbered(mut fact: Fact, launched: &impl Fn(Fingerprint) -> Option<Event>) -> Fact {
    let nth = |key: &str, number: usize| if number == 0 { key.to_owned() } else { format!("{key} #{number}") };
    let launches = |key: &str| -> Vec<Event> {
        (0..).map_while(|number| launched(Fingerprint::of([&nth(key, number), "run"]))).collect()
    };
    match (&mut fact.key, &mut fact.what) {
        (Some(key), AgentEvent::Launched { .. }) => *key = nth(key, launches(key).len()),
        (Some(key), AgentEvent::Finished { launch, .. }) => {
            let number = launches(launch).iter().rposition(|it| fact.at.is_none_or(|at| it.at <= at)).unwrap_or(0);
            (*key, *launch) = (nth(key, number), nth(launch, number));
        }
        _ => {}
    }
    fact
}
