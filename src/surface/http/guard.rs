//! What a request must pass before it reaches an operation, and the headers that every answer carries.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;

use super::options::{self, Options};
use super::problem::{Problem, ProblemKind};

/// With Trusted Types and no policy, the browser itself refuses to turn a string into markup.
const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";
const ALWAYS: [(&str, &str); 8] = [
    ("cache-control", "no-store"),
    ("content-security-policy", CONTENT_POLICY),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "no-referrer"),
    ("vary", "Origin"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
];
const PREFLIGHT: [(HeaderName, &str); 3] = [
    (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, PATCH"),
    (header::ACCESS_CONTROL_ALLOW_HEADERS, "authorization, content-type"),
    (header::ACCESS_CONTROL_MAX_AGE, "600"),
];

pub struct Guard {
    options: Options,
    allowance: Mutex<Allowance>,
}

/// A token bucket that holds a minute's requests.
struct Allowance {
    left: f64,
    at: Instant,
}

pub async fn watch(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let origin = request.headers().get(header::ORIGIN).filter(|origin| guard.lists(origin)).cloned();
    let is_preflight = origin.is_some() && request.method() == Method::OPTIONS;
    let needs_token = request.uri().path().starts_with("/v1/") && !is_preflight;
    let admitted = guard
        .check_site(request.headers())
        .and_then(|()| if needs_token { guard.check_token(request.headers()) } else { Ok(()) })
        // Only a request with the token is counted, so that no stranger can use the allowance up.
        .and_then(|()| if needs_token { guard.check_rate() } else { Ok(()) });
    let mut response = match admitted {
        Err(problem) => problem.into_response(),
        Ok(()) if is_preflight => (StatusCode::NO_CONTENT, PREFLIGHT).into_response(),
        Ok(()) => next.run(request).await,
    };
    let headers = response.headers_mut();
    headers.extend(ALWAYS.map(|(name, value)| (HeaderName::from_static(name), HeaderValue::from_static(value))));
    if let Some(origin) = origin {
        headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
        headers.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static("retry-after"));
    }
    response
}

impl Guard {
    pub fn new(options: Options) -> Self {
        let allowance = Allowance { left: options.requests_per_minute.into(), at: Instant::now() };
        Self { options, allowance: Mutex::new(allowance) }
    }

    fn lists(&self, origin: &HeaderValue) -> bool {
        self.options.origins.iter().any(|listed| listed == origin)
    }

    /// The host check stops DNS rebinding. It ignores the port, so that a forwarded one works.
    fn check_site(&self, headers: &HeaderMap) -> Result<(), Problem> {
        let host = text(headers, header::HOST);
        if !options::host(host).is_ok_and(|name| self.options.hosts.contains(&name)) {
            let next_step = "Use 127.0.0.1, or start the server with --allow-host NAME.";
            return Err(ProblemKind::Forbidden.because(format!("this server does not answer to `{host}`"), next_step));
        }
        match headers.get(header::ORIGIN) {
            Some(origin) if !self.lists(origin) && *origin != format!("http://{host}") => {
                let cause = format!("pages from `{}` may not call this server", text(headers, header::ORIGIN));
                Err(ProblemKind::Forbidden.because(cause, "Start it with --allow-origin URL."))
            }
            _ => Ok(()),
        }
    }

    fn check_token(&self, headers: &HeaderMap) -> Result<(), Problem> {
        let credentials = text(headers, header::AUTHORIZATION).split_once(' ');
        let cause = match credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) {
            Some((_, token)) if token.trim().as_bytes().ct_eq(self.options.token.as_bytes()).into() => return Ok(()),
            Some(_) => "the token is wrong",
            None => "the request has no token",
        };
        let next_step = "Send `Authorization: Bearer TOKEN`, with the token that `engram serve` printed.";
        Err(ProblemKind::Unauthorized.because(cause, next_step))
    }

    fn check_rate(&self) -> Result<(), Problem> {
        let per_minute = f64::from(self.options.requests_per_minute);
        let (mut allowance, now) = (self.allowance.lock().unwrap_or_else(PoisonError::into_inner), Instant::now());
        let left = (allowance.left + (now - allowance.at).as_secs_f64() * per_minute / 60.0).min(per_minute);
        if left >= 1.0 {
            *allowance = Allowance { left: left - 1.0, at: now };
            return Ok(());
        }
        let seconds = ((1.0 - left) * 60.0 / per_minute).ceil() as u64;
        let cause = format!("the limit of {per_minute} requests a minute is used up");
        let next_step = format!("Try again in {seconds} s, or start the server with a higher --rate-limit.");
        Err(ProblemKind::RateLimited.because(cause, next_step).retry_after(seconds))
    }
}

fn text(headers: &HeaderMap, name: HeaderName) -> &str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}
