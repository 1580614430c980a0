//! The flags of `engram serve`, and its token.

use std::net::{IpAddr, SocketAddr};

use axum::http::Uri;
use axum::http::uri::Authority;
use clap::{Arg, ArgAction, ArgMatches, value_parser};

use crate::config;
use crate::error::{Error, Result};

const TOKEN_BYTES: usize = 24;
const MIN_TOKEN_CHARS_BEYOND_LOOPBACK: usize = 20;

pub struct Options {
    pub address: SocketAddr,
    pub token: String,
    /// The names that a request's `Host` may have, in lower case and without a port.
    pub hosts: Vec<String>,
    /// Other sites whose pages may call the API.
    pub origins: Vec<String>,
    pub requests_per_minute: u32,
    pub max_body_bytes: usize,
}

pub fn arguments() -> [Arg; 7] {
    let flag = |name: &'static str, value: &'static str, help: &'static str| {
        Arg::new(name).long(name).value_name(value).help(help)
    };
    [
        flag("port", "N", "0 takes any free port").value_parser(value_parser!(u16)).default_value("7411"),
        flag("host", "ADDRESS", "The IP address to listen on")
            .value_parser(value_parser!(IpAddr))
            .default_value("127.0.0.1"),
        flag("allow-host", "NAME", "Also answer to this name in the Host header")
            .value_parser(host)
            .action(ArgAction::Append),
        flag("allow-origin", "URL", "Let pages from this origin call the API")
            .value_parser(origin)
            .action(ArgAction::Append),
        flag("rate-limit", "N", "Requests a minute").value_parser(value_parser!(u32).range(1..)).default_value("1200"),
        flag("max-body-bytes", "N", "The largest request body")
            .value_parser(value_parser!(usize))
            .default_value("1048576"),
        Arg::new("openapi").long("openapi").action(ArgAction::SetTrue).help("Print the OpenAPI document and exit"),
    ]
}

impl Options {
    pub fn read(matches: &ArgMatches) -> Result<Self> {
        fn one<T: Copy + Send + Sync + 'static>(matches: &ArgMatches, name: &str) -> T {
            *matches.get_one(name).expect("the flag has a default")
        }
        let many = |name: &str| matches.get_many::<String>(name).into_iter().flatten().cloned();
        let ip: IpAddr = one(matches, "host");
        let own = if ip.is_ipv6() { format!("[{ip}]") } else { ip.to_string() };
        let loopback = ["localhost", "127.0.0.1", "[::1]"].map(str::to_owned);
        Ok(Self {
            address: SocketAddr::new(ip, one(matches, "port")),
            token: config::var("ENGRAM_TOKEN").map_or_else(new_token, |token| checked_token(token, ip))?,
            hosts: loopback
                .into_iter()
                .chain((!ip.is_unspecified()).then_some(own))
                .chain(many("allow-host"))
                .collect(),
            origins: many("allow-origin").collect(),
            requests_per_minute: one(matches, "rate-limit"),
            max_body_bytes: one(matches, "max-body-bytes"),
        })
    }
}

fn new_token() -> Result<String> {
    let mut bytes = [0; TOKEN_BYTES];
    getrandom::fill(&mut bytes)
        .map_err(|error| Error::unavailable(format!("cannot make a token: {error}"), "Set ENGRAM_TOKEN."))?;
    Ok(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
}

fn checked_token(token: String, ip: IpAddr) -> Result<String> {
    const NEXT_STEP: &str = "Change it, or unset it to have one generated.";
    if !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(Error::invalid("ENGRAM_TOKEN has a space or a character that a header cannot carry", NEXT_STEP));
    }
    if !ip.is_loopback() && token.len() < MIN_TOKEN_CHARS_BEYOND_LOOPBACK {
        let cause = format!("beyond loopback, ENGRAM_TOKEN needs {MIN_TOKEN_CHARS_BEYOND_LOOPBACK} characters or more");
        return Err(Error::invalid(cause, NEXT_STEP));
    }
    Ok(token)
}

/// The name in a `Host` header.
pub fn host(given: &str) -> std::result::Result<String, &'static str> {
    let authority = given.parse::<Authority>().ok().filter(|_| !given.contains(['@', '*']));
    authority.map(|authority| authority.host().to_lowercase()).ok_or("write it like engram.example.com")
}

/// As a browser spells it in `Origin`.
fn origin(given: &str) -> std::result::Result<String, &'static str> {
    let spelled = given.trim_end_matches('/').to_lowercase();
    let is_bare = |uri: Uri| {
        uri.scheme().zip(uri.authority()).is_some_and(|(scheme, site)| spelled == format!("{scheme}://{site}"))
    };
    if spelled.contains('*') || !spelled.parse().is_ok_and(is_bare) {
        return Err("write it like http://localhost:5173, without a path or a wildcard");
    }
    Ok(spelled)
}
