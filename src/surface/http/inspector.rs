//! The inspector's files, embedded in the binary. They hold no data, so they need no token.

use axum::Router;
use axum::http::header;
use axum::routing::get;

macro_rules! embedded {
    ($($name:literal)*) => {
        [$(($name, include_str!(concat!("../../../integrations/inspector/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = &embedded! {
    "index.html" "icon.svg" "styles/base.css" "styles/parts.css" "styles/views.css"
    "actions.js" "api.js" "dom.js" "drafts.js" "format.js" "lists.js" "main.js" "parts.js" "story.js"
    "views/audit.js" "views/evals.js" "views/fragility.js" "views/inbox.js" "views/memories.js" "views/memory.js"
    "views/neighbours.js" "views/overview.js" "views/preview.js" "views/promote.js" "views/rules.js"
    "views/sessions.js" "views/timeline.js"
};

pub fn router() -> Router {
    FILES.iter().fold(Router::new(), |router, &(name, text)| {
        let media_type = match name.rsplit('.').next() {
            Some("html") => "text/html; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("svg") => "image/svg+xml",
            _ => "text/javascript; charset=utf-8",
        };
        let path = format!("/{}", name.trim_end_matches("index.html"));
        router.route(&path, get(async move || ([(header::CONTENT_TYPE, media_type)], text)))
    })
}
