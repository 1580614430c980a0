//! The format of a model's answer. Nothing in it is trusted until it has been checked.

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// The most items read from each list, and the most `{` tried as the start of the JSON.
const MAX_ITEMS: usize = 60;

#[derive(Default, JsonSchema)]
pub struct Answer {
    pub lessons: Vec<LessonClaim>,
    pub rules: Vec<RuleClaim>,
    /// Items that were not of the form asked for.
    #[schemars(skip)]
    pub malformed: usize,
}

#[derive(Deserialize, JsonSchema)]
pub struct LessonClaim {
    /// The steps that it is about.
    pub failed: Vec<usize>,
    /// The step that shows the remedy working, or null where the error itself is the ground.
    pub proof: Option<usize>,
    pub text: String,
    /// Of a hundred later sessions, how many would make the mistake if they were not warned.
    pub odds: Option<f32>,
    /// Whether following it could do harm.
    pub risky: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
pub struct RuleClaim {
    pub prompt: usize,
    pub text: String,
    /// The user's own words.
    pub quote: String,
    #[serde(default)]
    pub sure: bool,
}

impl Answer {
    /// Reads the first JSON object in the text that has one of the two lists, since models often put prose or a code
    /// fence around it. A malformed item is counted and skipped.
    pub fn parse(text: &str) -> Option<Self> {
        let object_at = |at: usize| serde_json::Deserializer::from_str(&text[at..]).into_iter::<Value>().next()?.ok();
        let mut objects = text.match_indices('{').take(MAX_ITEMS).filter_map(|(at, _)| object_at(at));
        let object = objects.find(|object| object["lessons"].is_array() || object["rules"].is_array())?;
        let mut malformed = 0;
        Some(Self {
            lessons: items(&object["lessons"], &mut malformed),
            rules: items(&object["rules"], &mut malformed),
            malformed,
        })
    }
}

fn items<T: DeserializeOwned>(list: &Value, malformed: &mut usize) -> Vec<T> {
    let given = list.as_array().map_or(&[][..], Vec::as_slice);
    let items: Vec<T> = given.iter().take(MAX_ITEMS).filter_map(|item| T::deserialize(item).ok()).collect();
    *malformed += given.len() - items.len();
    items
}
