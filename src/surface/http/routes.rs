//! The router: an endpoint for each route in the registry, the health checks, the OpenAPI document and the inspector.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{FromRequestParts, RawPathParams, Request};
use axum::http::{self, Uri};
use axum::response::Response;
use axum::routing::{MethodFilter, get, on};
use axum::{Router, middleware};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use serde_json::json;

use super::endpoint::Endpoint;
use super::guard::{self, Guard};
use super::options::Options;
use super::problem::{Problem, ProblemKind, as_json};
use super::{inspector, openapi};
use crate::config::Config;
use crate::error;
use crate::ops::{App, Caller, Method};

pub fn router(options: Options, caller: Caller) -> Router {
    let mut router = inspector::router();
    for endpoint in Endpoint::all().map(Arc::new) {
        let method = match endpoint.route.method {
            Method::Get => MethodFilter::GET,
            Method::Post => MethodFilter::POST,
            Method::Patch => MethodFilter::PATCH,
        };
        let (path, caller, max_body_bytes) = (endpoint.path(), caller.clone(), options.max_body_bytes);
        router = router.route(&path, on(method, move |request| call(endpoint, caller, max_body_bytes, request)));
    }
    router
        .route("/healthz", get(async || as_json(&json!({"ok": true}))))
        .route("/readyz", get(move || readiness(caller)))
        .route("/openapi.json", get(async || as_json(&openapi::document())))
        .fallback(async |uri: Uri| no_route(ProblemKind::NotFound, format!("there is no route `{}`", uri.path())))
        .method_not_allowed_fallback(async |method: http::Method| {
            no_route(ProblemKind::MethodNotAllowed, format!("this route does not take {method}"))
        })
        .layer(middleware::from_fn_with_state(Arc::new(Guard::new(options)), guard::watch))
}

fn no_route(kind: ProblemKind, cause: String) -> Problem {
    kind.because(cause, "/openapi.json lists the routes.")
}

async fn call(
    endpoint: Arc<Endpoint>,
    caller: Caller,
    max_body_bytes: usize,
    request: Request,
) -> Result<Response, Problem> {
    let (mut head, body) = request.into_parts();
    let parameters = RawPathParams::from_request_parts(&mut head, &())
        .await
        .map_err(|_| ProblemKind::Invalid.because("the path is not UTF-8", "Check its percent-encoding."))?;
    let body = read(body, max_body_bytes).await?;
    let parameter = parameters.iter().next().map(|(_, value)| value);
    let input = endpoint.input(parameter, head.uri.query().unwrap_or_default(), &body)?;
    with_app(caller, move |app| Ok(as_json(&(endpoint.entry.call)(app, input)?.json))).await
}

async fn read(body: Body, max_bytes: usize) -> Result<Vec<u8>, Problem> {
    match Limited::new(body, max_bytes).collect().await {
        Ok(body) => Ok(body.to_bytes().into()),
        Err(error) if error.is::<LengthLimitError>() => Err(ProblemKind::TooLarge.because(
            format!("the body is over the limit of {max_bytes} bytes"),
            "Send less, or start the server with a higher --max-body-bytes.",
        )),
        Err(error) => Err(ProblemKind::Invalid.because(format!("the body broke off: {error}"), "Send it again.")),
    }
}

/// Anyone may ask, so the answer names no path.
async fn readiness(caller: Caller) -> Result<Response, Problem> {
    let opened = with_app(caller, |app| app.reader().map(drop)).await;
    opened.map(|()| as_json(&json!({"ok": true}))).map_err(|_| {
        ProblemKind::Unavailable.because("the store or the settings cannot be read", "Run `engram doctor`.")
    })
}

/// Settings are read and the store is opened afresh each time, as for a command.
async fn with_app<T: Send + 'static>(
    caller: Caller,
    work: impl FnOnce(&App) -> error::Result<T> + Send + 'static,
) -> Result<T, Problem> {
    let done = tokio::task::spawn_blocking(move || {
        let mut config = Config::locate()?;
        config.read_settings().map_err(|error| ProblemKind::Unavailable.because(error.cause, error.next_step))?;
        Ok(work(&App::new(config, caller))?)
    });
    done.await.map_err(|_| {
        ProblemKind::Internal.because("the operation crashed", "Please report it, with what the server printed.")
    })?
}
