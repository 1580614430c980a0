//! `engram serve`: the registry over HTTP, and the inspector. It runs in the foreground until it is interrupted.

mod endpoint;
mod guard;
mod inspector;
mod openapi;
mod options;
mod problem;
mod routes;

use std::io::{IsTerminal, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use clap::ArgMatches;
use serde_json::json;
use tokio::net::TcpListener;
use tokio::sync::oneshot;

use self::options::Options;
pub use self::options::arguments;
use crate::config::Config;
use crate::error::{Error, Result};
use crate::model::Channel;
use crate::ops::Caller;

/// Each holds a connection to the store, so this bounds memory.
const OPERATIONS_AT_ONCE: usize = 4;
const TIME_TO_FINISH: Duration = Duration::from_secs(10);

/// `starter` is whoever ran the command. An agent gains no rights by starting a server.
pub fn serve(matches: &ArgMatches, starter: Caller) -> Result<()> {
    if matches.get_flag("openapi") {
        return super::stdout::print(&format!("{:#}\n", openapi::document()));
    }
    let options = Options::read(matches)?;
    Config::locate()?.read_settings()?;
    let caller = if starter.channel.is_agent() {
        eprintln!("note: an agent started this server, so it has an agent's rights and cannot approve anything.");
        starter
    } else {
        Caller { channel: Channel::Http, name: "http".into(), session: None }
    };
    let wants_json = match matches.get_one::<String>("format") {
        Some(format) => format != "table",
        None => matches.get_flag("json") || !std::io::stdout().is_terminal(),
    };
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().max_blocking_threads(OPERATIONS_AT_ONCE).build();
    let runtime = runtime.map_err(cannot_serve)?;
    let served = runtime.block_on(listen(options, caller, wants_json));
    // An operation that outlasts its time is a transaction that never commits.
    runtime.shutdown_background();
    served
}

async fn listen(options: Options, caller: Caller, wants_json: bool) -> Result<()> {
    let listener = TcpListener::bind(options.address).await.map_err(|error| {
        let next_step = "Choose another with --port or --host; --port 0 takes any free port.";
        Error::unavailable(format!("cannot listen on {}: {error}", options.address), next_step)
    })?;
    let interrupted = interruption().map_err(cannot_serve)?;
    announce(listener.local_addr().map_err(cannot_serve)?, &options.token, wants_json);
    let (stopping, stopped) = oneshot::channel();
    let server = axum::serve(listener, routes::router(options, caller)).with_graceful_shutdown(async {
        interrupted.await;
        let _ = stopping.send(());
    });
    let server = tokio::spawn(server.into_future());
    let _ = stopped.await;
    if tokio::time::timeout(TIME_TO_FINISH, server).await.is_err() {
        eprintln!("note: requests that were still open after {} seconds were cut off.", TIME_TO_FINISH.as_secs());
    }
    Ok(())
}

/// The token is in the link's fragment, which a browser never sends anywhere.
fn announce(mut address: SocketAddr, token: &str, as_json: bool) {
    if !address.ip().is_loopback() {
        eprintln!("warning: other machines can reach {address}, and plain HTTP does not hide the token from them.");
    }
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let url = format!("http://{address}");
    let link = format!("{url}/#token={}", form_urlencoded::byte_serialize(token.as_bytes()).collect::<String>());
    let text = if as_json {
        json!({"url": url, "inspector": link, "token": token}).to_string()
    } else {
        format!("Inspector  {link}\nAPI        {url}/v1, described at {url}/openapi.json\n\nPress Ctrl-C to stop.")
    };
    let _ = writeln!(std::io::stdout(), "{text}");
}

/// The handlers are in place when this returns, so that no signal after the announcement is missed.
#[cfg(unix)]
fn interruption() -> std::io::Result<impl Future<Output = ()>> {
    use std::task::Poll;
    use tokio::signal::unix::{SignalKind, signal};
    let mut signals = [signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?];
    Ok(std::future::poll_fn(move |context| {
        if signals.iter_mut().any(|signal| signal.poll_recv(context).is_ready()) {
            Poll::Ready(())
        } else {
            Poll::Pending
        }
    }))
}

#[cfg(windows)]
fn interruption() -> std::io::Result<impl Future<Output = ()>> {
    let mut signal = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        signal.recv().await;
    })
}

fn cannot_serve(error: std::io::Error) -> Error {
    Error::unavailable(format!("cannot start the server: {error}"), "Check the limits on open files and threads.")
}
