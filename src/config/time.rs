//! Points in time, and the clock that gives them.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;
use std::time::SystemTime;

use chrono::{DateTime, Datelike, NaiveDate, NaiveTime, SecondsFormat, Utc};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

const MINUTE: i64 = 60_000;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;
const END_OF_YEAR_9999: i64 = 253_402_300_799_999;

/// Milliseconds since 1970, written as RFC 3339.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timestamp(pub i64);

impl Timestamp {
    pub fn parse(text: &str) -> Option<Self> {
        DateTime::parse_from_rfc3339(text.trim()).ok().map(|time| Self(time.timestamp_millis()))
    }

    /// As people and other programs write a time. One without a zone is in UTC.
    pub fn parse_any(text: &str) -> Option<Self> {
        const DATES: [&str; 6] = ["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d.%m.%Y", "%B %d, %Y", "%d %B %Y"];
        const LAST_YEAR_IN_SECONDS: f64 = 1e11;
        let text = text.trim();
        if let Some(number) = text.parse::<f64>().ok().filter(|number| (1e8..1e14).contains(number)) {
            return Some(Self(if number < LAST_YEAR_IN_SECONDS { number * 1000.0 } else { number } as i64));
        }
        let plain = text.trim_end_matches("UTC").trim_end_matches(['Z', 'z', ' ']);
        let by_parts = || {
            let (date, rest) = DATES.iter().find_map(|form| NaiveDate::parse_and_remainder(plain, form).ok())?;
            let rest = rest.trim_start_matches(['T', 't', ' ', ',']);
            let read_time = |form: &&str| NaiveTime::parse_and_remainder(rest, form).ok();
            let (time, zone) =
                ["%H:%M:%S%.f", "%H:%M", "%H%M%S"].iter().find_map(read_time).unwrap_or((NaiveTime::MIN, rest));
            let zone = if zone.is_empty() { "+00" } else { zone.trim() };
            // A year of two digits could be a day.
            let date = Some(date).filter(|date| date.year() >= 1970)?;
            DateTime::parse_from_str(&format!("{date} {time} {zone}"), "%Y-%m-%d %H:%M:%S%.f %#z").ok()
        };
        DateTime::parse_from_rfc2822(text).ok().or_else(by_parts).map(|time| Self(time.timestamp_millis()))
    }

    /// From another program's records, held within a range where no arithmetic on it overflows.
    pub fn from_foreign(milliseconds: i64) -> Self {
        Self(milliseconds.clamp(0, END_OF_YEAR_9999))
    }

    /// When a file was last written.
    pub fn of_file(file: &Path) -> Option<Self> {
        Some(std::fs::metadata(file).ok()?.modified().ok()?.into())
    }

    /// In UTC, like 2026-01-31.
    pub fn date(self) -> String {
        self.to_string().split('T').next().unwrap_or_default().to_owned()
    }

    /// In UTC.
    pub fn start_of_day(self) -> Self {
        Self(self.0 - self.0.rem_euclid(DAY))
    }

    pub fn minus_days(self, days: u32) -> Self {
        Self(self.0 - i64::from(days) * DAY)
    }

    pub fn plus_days(self, days: u32) -> Self {
        Self(self.0 + i64::from(days) * DAY)
    }

    pub fn minus_minutes(self, minutes: u32) -> Self {
        Self(self.0 - i64::from(minutes) * MINUTE)
    }

    /// Never negative, since clocks jump.
    pub fn days_since(self, earlier: Self) -> f64 {
        (self.0 - earlier.0).max(0) as f64 / DAY as f64
    }

    /// How long before `now` this was: "5m ago", "3h ago", "12d ago".
    pub fn age(self, now: Self) -> String {
        match now.0 - self.0 {
            ..MINUTE => "just now".to_owned(),
            elapsed @ ..HOUR => format!("{}m ago", elapsed / MINUTE),
            elapsed @ ..DAY => format!("{}h ago", elapsed / HOUR),
            elapsed => format!("{}d ago", elapsed / DAY),
        }
    }
}

impl From<SystemTime> for Timestamp {
    fn from(time: SystemTime) -> Self {
        Self(DateTime::<Utc>::from(time).timestamp_millis())
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = DateTime::from_timestamp_millis(self.0).unwrap_or_default();
        f.write_str(&time.to_rfc3339_opts(SecondsFormat::AutoSi, true))
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Self::parse(&text).ok_or_else(|| serde::de::Error::custom(format!("`{text}` is not an RFC 3339 time")))
    }
}

impl JsonSchema for Timestamp {
    fn schema_name() -> Cow<'static, str> {
        "Timestamp".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "format": "date-time"})
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Clock {
    System,
    /// For replays.
    Fixed(Timestamp),
}

impl Clock {
    pub fn now(self) -> Timestamp {
        match self {
            Self::System => Timestamp(Utc::now().timestamp_millis()),
            Self::Fixed(now) => now,
        }
    }
}
