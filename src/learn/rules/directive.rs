//! The forms in which an English clause tells the agent how to work. Pure.

use super::words::{Word, find, opening, skip};
use crate::text::listed;

/// Verbs about how to work. "Always show the title" is about the product.
const WORKING_VERBS: &str = "use run commit push force force-push merge rebase amend squash stage stash edit modify touch \
    change add put keep prefer ask call install import delete remove format lint test mock skip bump create sign \
    include follow avoid hardcode deploy release publish document pin prefix review verify regenerate write open \
    update activate branch pull check build rebuild compile recompile name mention reply respond answer explain work \
    start restart kill disable ignore suppress bypass assume guess leave make do try read track store introduce \
    duplicate refactor rewrite overwrite revert cite tell pass wait confirm plan";
/// Words that may come before the verb.
const OPENERS: &str = "please pls also and but ok okay oh btw so just yes yeah well actually similarly then that \
    important note";
const DUTIES: &str = "should|must|need to|have to|ought to|want to|want you to|need you to|would like you to";
const NEVER: &str = "never|never ever|don't ever|dont ever|do not ever|not ever";
const DO_NOT: &str = "don't|dont|do not|not|shouldn't|mustn't|stop|quit|avoid|no longer";
const SWAPS: &str = "not|instead of|rather than|over|never";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// "Always …", "never …"
    Absolute,
    /// "Don't …", "stop …", "no more …"
    Ban,
    /// "Use this instead of that"
    Swap,
    /// "We use …", "we only …", "this project uses …"
    Custom,
    /// "We should …", "make sure to …"
    Duty,
    /// A bare imperative, which is most often the task itself.
    Order,
}

#[derive(Clone, Copy)]
pub struct Directive<'a> {
    pub form: Form,
    pub is_negative: bool,
    /// Its subject is "we", so it may only describe the product.
    pub is_by_us: bool,
    pub is_about_work: bool,
    /// What follows the verb, or the subject of a passive.
    pub object: &'a [Word],
}

pub fn read(clause: &[Word]) -> Option<Directive<'_>> {
    let clause = skip(clause, OPENERS);
    passive(clause).or_else(|| active(clause))
}

fn active(clause: &[Word]) -> Option<Directive<'_>> {
    let mut rest = clause;
    let mut take = |phrases: &str| opening(rest, phrases).inspect(|length| rest = &rest[*length..]).is_some();
    take("can you|could you|can you please|could you please|would you please");
    let is_project = take("this project|this repo|this repository|this codebase|the project|our team");
    let (is_by_us, is_mine) = (take("we"), take("i|i'd"));
    take("you");
    let is_duty =
        take(DUTIES) | take("make sure to|make sure you|be sure to|ensure you|don't forget to|dont forget to");
    let (is_never, is_always) = (take(NEVER), take("always"));
    take("make sure to|make sure you|remember to");
    let is_banned = !is_never && take(DO_NOT);
    let is_only = take("only");
    take("be");
    if !is_by_us && !is_mine && take("no|no more") {
        let directive = Directive { form: Form::Ban, is_negative: true, is_by_us, is_about_work: false, object: rest };
        return (!rest.is_empty()).then_some(directive);
    }
    let (verb, object) = rest.split_first()?;
    let is_choice = verb.is("use uses using prefer") || (verb.is("are") && object.len() == 2 && object[0].is("on"));
    let is_about_work = is_choice || is_working_verb(&verb.lower, is_banned);
    if is_mine && !is_duty && !verb.is("prefer") {
        return None;
    }
    let form = if is_never || is_always {
        Form::Absolute
    } else if is_banned {
        Form::Ban
    } else if is_choice && find(object, SWAPS).is_some() {
        Form::Swap
    } else if is_duty {
        Form::Duty
    } else if (is_by_us || is_project || is_mine) && (is_choice || is_only) {
        Form::Custom
    } else if is_by_us || is_project || !is_about_work {
        return None;
    } else {
        Form::Order
    };
    Some(Directive {
        form,
        is_negative: is_never || is_banned,
        is_by_us: is_by_us || is_project,
        is_about_work,
        object,
    })
}

/// "The schema should never be edited"
fn passive(clause: &[Word]) -> Option<Directive<'_>> {
    const DONE: &str = "edited modified changed updated committed pushed merged tracked touched deleted run used tested \
        reviewed signed squashed rebased mocked";
    let (start, end) = find(clause, "should|must|shouldn't").filter(|(start, _)| (1..=6).contains(start))?;
    let [be, done, ..] = skip(&clause[end..], "always never not only") else { return None };
    let is_about_work = done.is(DONE) || find(&clause[..start], "commit|commits|pr|prs|branch|branches").is_some();
    if !be.is("be") || !is_about_work {
        return None;
    }
    let has = |list: &str| clause[start..].iter().any(|word| word.is(list));
    let is_negative = has("never not shouldn't");
    let form = if has("always never") {
        Form::Absolute
    } else if is_negative {
        Form::Ban
    } else {
        Form::Duty
    };
    Some(Directive { form, is_negative, is_by_us: false, is_about_work: true, object: &clause[..start] })
}

/// "Stop" and "avoid" are followed by a verb in -ing.
fn is_working_verb(word: &str, may_end_in_ing: bool) -> bool {
    let Some(stem) = word.strip_suffix("ing").filter(|stem| may_end_in_ing && stem.len() > 1 && stem.is_ascii()) else {
        return listed(WORKING_VERBS, word);
    };
    [stem, &format!("{stem}e"), &stem[..stem.len() - 1]].into_iter().any(|verb| listed(WORKING_VERBS, verb))
}
