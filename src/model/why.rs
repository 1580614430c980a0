//! Why a failure did not become a lesson.

use super::named_enum;

named_enum! {
    pub enum NoLesson {
        NotOvercome,
        Deliberate,
        Throwaway,
        Momentary,
        CheckedLess,
        NothingChanged,
        Unclear,
        EditNotSeen,
        MendedForGood,
        FormattedByHand,
        Gap,
        Refused,
    }
}

impl NoLesson {
    pub fn explanation(self) -> &'static str {
        match self {
            Self::NotOvercome => "no later run with the same purpose got past it",
            Self::Deliberate => "it failed on purpose: a test written to fail, or input meant to be refused",
            Self::Throwaway => "it came from a script that no later session will have",
            Self::Momentary => "it was a state of that moment, such as a branch, a conflict or a mistyped name",
            Self::CheckedLess => "the run that passed checked less, or something else",
            Self::NothingChanged => "it passed again with no change that Engram could see",
            Self::Unclear => "several things changed, and nothing shows which one mended it",
            Self::EditNotSeen => "it was mended by an edit that Engram could not see, or that is too long to quote",
            Self::MendedForGood => "a change of settings or dependencies mended it for good",
            Self::FormattedByHand => "the formatting was mended by hand, which teaches nothing",
            Self::Refused => "a hook refused it without saying why, and a way round a hook is never taught",
            Self::Gap => "an event between the failure and the pass was lost",
        }
    }
}
