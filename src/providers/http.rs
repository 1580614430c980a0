//! The HTTP client: whom it trusts, how it is routed and how long it waits.

use std::net::IpAddr;
use std::path::Path;
use std::sync::Arc;

use ureq::config::ConfigBuilder;
use ureq::http::Uri;
use ureq::tls::{PemItem, RootCerts, TlsConfig};
use ureq::typestate::AgentScope;

use crate::config::var;
use crate::error::{AtPath, Result};

/// A client for `url` that hands back error statuses as responses.
pub fn client(url: &str) -> Result<ConfigBuilder<AgentScope>> {
    #[expect(deprecated, reason = "the other provider, aws-lc, takes minutes to build")]
    let crypto = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(crypto).root_certs(roots(url)?).build();
    let client = ureq::Agent::config_builder()
        .tls_config(tls)
        .http_status_as_error(false)
        .user_agent(concat!("engram/", env!("CARGO_PKG_VERSION")));
    // What is meant to stay on this machine must not go through a proxy.
    Ok(if is_loopback(url) { client.proxy(None) } else { client })
}

/// Mozilla's roots, unless `SSL_CERT_FILE` names others.
fn roots(url: &str) -> Result<RootCerts> {
    let Some(file) = var("SSL_CERT_FILE").filter(|_| url.starts_with("https:")) else { return Ok(RootCerts::WebPki) };
    let pem = std::fs::read(&file).at("read SSL_CERT_FILE,", Path::new(&file))?;
    let certificates = ureq::tls::parse_pem(&pem).filter_map(|item| match item {
        Ok(PemItem::Certificate(certificate)) => Some(certificate),
        _ => None,
    });
    Ok(RootCerts::new_with_certs(&certificates.collect::<Vec<_>>()))
}

fn is_loopback(url: &str) -> bool {
    let is_own = |host: &str| {
        host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback())
    };
    url.parse::<Uri>().is_ok_and(|uri| uri.host().is_some_and(is_own))
}
