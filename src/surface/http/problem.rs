//! The one shape of every error over HTTP, and the status that goes with each kind.

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use crate::error::{Error, ErrorKind};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ProblemKind {
    Invalid,
    Unauthorized,
    Forbidden,
    NotFound,
    MethodNotAllowed,
    Conflict,
    TooLarge,
    RateLimited,
    Internal,
    Busy,
    Unavailable,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Problem {
    kind: ProblemKind,
    /// What went wrong.
    cause: String,
    /// What to do about it.
    next_step: String,
    #[serde(skip)]
    retry_after_seconds: Option<u64>,
}

impl ProblemKind {
    pub fn status(self) -> StatusCode {
        match self {
            Self::Invalid => StatusCode::BAD_REQUEST,
            Self::Unauthorized => StatusCode::UNAUTHORIZED,
            Self::Forbidden => StatusCode::FORBIDDEN,
            Self::NotFound => StatusCode::NOT_FOUND,
            Self::MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
            Self::Conflict => StatusCode::CONFLICT,
            Self::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            Self::RateLimited => StatusCode::TOO_MANY_REQUESTS,
            Self::Internal => StatusCode::INTERNAL_SERVER_ERROR,
            Self::Busy | Self::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        }
    }

    pub fn because(self, cause: impl Into<String>, next_step: impl Into<String>) -> Problem {
        let retry_after_seconds = (self == Self::Busy).then_some(1);
        Problem { kind: self, cause: cause.into(), next_step: next_step.into(), retry_after_seconds }
    }
}

impl Problem {
    pub fn retry_after(self, seconds: u64) -> Self {
        Self { retry_after_seconds: Some(seconds), ..self }
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let kind = match error.kind {
            ErrorKind::Invalid => ProblemKind::Invalid,
            ErrorKind::NotFound => ProblemKind::NotFound,
            ErrorKind::Conflict => ProblemKind::Conflict,
            ErrorKind::Forbidden => ProblemKind::Forbidden,
            ErrorKind::Busy => ProblemKind::Busy,
            ErrorKind::Unavailable => ProblemKind::Unavailable,
        };
        kind.because(error.cause, error.next_step)
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let mut response = (self.kind.status(), as_json(&json!({"error": self}))).into_response();
        let challenge = (self.kind == ProblemKind::Unauthorized).then(|| HeaderValue::from_static("Bearer"));
        response.headers_mut().extend(challenge.map(|scheme| (header::WWW_AUTHENTICATE, scheme)));
        response.headers_mut().extend(self.retry_after_seconds.map(|seconds| (header::RETRY_AFTER, seconds.into())));
        response
    }
}

pub fn as_json(value: &Value) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], value.to_string()).into_response()
}
