//! How Engram's types become column values and back.

use rusqlite::ToSql;
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::config::Timestamp;
use crate::model::{Action, Channel, Id, Kind, Moment, NoLesson, ScopeId, State};
use crate::text::{Fingerprint, Redacted};

pub struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, to: Assign) -> rusqlite::Result<()> {
        serde_json::to_string(&self.0)
            .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?
            .into_sql(to)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Redacted::json_from_store(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}

macro_rules! columns {
    ($($type:ty: $own:ident => $to:expr, $value:ident => $from:expr;)*) => {$(
        impl ToSql for $type {
            fn to_sql(&self, to: Assign) -> rusqlite::Result<()> {
                let $own = self;
                $to.to_sql(to)
            }
        }

        impl FromSql for $type {
            fn column_result($value: ValueRef<'_>) -> FromSqlResult<Self> {
                $from
            }
        }
    )*};
}

macro_rules! named_columns {
    ($($type:ty),*) => {
        columns! {$($type: own => <&str>::from(*own), value => value.as_str()?.parse().map_err(FromSqlError::other);)*}
    };
}

columns! {
    Redacted: own => own.as_str(), value => String::column_result(value).map(Redacted::from_store);
    Id: own => own.as_str(), value => String::column_result(value).map(Id::from);
    Timestamp: own => own.0, value => value.as_i64().map(Timestamp);
    Fingerprint: own => own.0, value => value.as_i64().map(Fingerprint);
    ScopeId: own => own.0, value => value.as_i64().map(ScopeId);
}

named_columns!(Kind, State, Action, Channel, Moment, NoLesson);

/// A count as SQLite takes it.
pub fn integer(count: usize) -> i64 {
    i64::try_from(count).unwrap_or(i64::MAX)
}
