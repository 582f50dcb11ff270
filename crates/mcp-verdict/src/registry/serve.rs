//! `serve`: the registry, with workers inside.

use std::net::SocketAddr;
use std::time::Duration;

use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tracing::Level;
use verdict_registry::{Registry, Settings, http, limits, ratings};

use super::worker::{self, Machine, MachineArgs, Source};
use super::{StoreArgs, block_on};
use crate::exit::{Exit, Failure};
use crate::output;
use crate::units::{Size, Time};

/// The registry's clock counts whole seconds.
const SHORTEST_LEASE: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct Args {
    /// The address to listen on; port 0 takes a free one
    #[arg(long, value_name = "ADDR", env = "MCP_VERDICT_LISTEN", default_value = "127.0.0.1:8080")]
    listen: String,
    /// Where people reach the site, for links in mail [default: the address listened on]
    #[arg(long, value_name = "URL", env = "MCP_VERDICT_PUBLIC_URL")]
    public_url: Option<reqwest::Url>,
    /// How many evaluations to run at once; 0 leaves them to `worker` machines
    #[arg(long, value_name = "N", default_value_t = 1)]
    workers: u8,
    /// Take a client's address from the last X-Forwarded-For value
    #[arg(long)]
    behind_proxy: bool,
    /// The bearer token that opens /metrics/queue
    #[arg(long, value_name = "TOKEN", env = "MCP_VERDICT_OPERATOR_TOKEN", hide_env_values = true)]
    operator_token: Option<String>,
    /// The least that is logged: error, warn, info or debug
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log: Level,

    /// The mail server: smtps://USER:PASSWORD@HOST, or smtp://HOST:PORT[?tls=required]
    /// [default: write to the outbox folder]
    #[arg(
        long,
        value_name = "URL",
        env = "MCP_VERDICT_SMTP",
        hide_env_values = true,
        requires = "mail_from",
        help_heading = "Mail"
    )]
    smtp: Option<String>,
    /// The sender of notices and sign-in links
    #[arg(long, value_name = "ADDRESS", env = "MCP_VERDICT_MAIL_FROM", help_heading = "Mail")]
    mail_from: Option<String>,

    /// Let builders rate scores, which can move confidence (method rung3.v1)
    #[arg(long, help_heading = "Ratings")]
    ratings: bool,
    /// How often to fit the ratings
    #[arg(long, value_name = "TIME", default_value_t = Time(ratings::limits::FIT_EVERY.unsigned_abs()), help_heading = "Ratings")]
    fit_every: Time,
    /// A builder who counts as older than all others; repeat it, or separate with commas
    #[arg(
        long,
        value_name = "ADDRESS",
        env = "MCP_VERDICT_FOUNDERS",
        hide_env_values = true,
        value_delimiter = ',',
        help_heading = "Ratings"
    )]
    founder: Vec<String>,

    /// The size of a form post or a JSON body
    #[arg(long, value_name = "SIZE", default_value_t = Size(limits::FORM_BYTES as u64), help_heading = "Limits")]
    max_form: Size,
    /// Submissions an hour from one address
    #[arg(long, value_name = "N", default_value_t = limits::SUBMISSIONS_PER_HOUR, help_heading = "Limits")]
    max_submissions: u32,
    /// How long an evaluation stays with a worker that has gone silent
    #[arg(long, value_name = "TIME", default_value_t = Time(limits::LEASE.unsigned_abs()), help_heading = "Limits")]
    lease: Time,

    #[command(flatten)]
    machine: MachineArgs,
    #[command(flatten)]
    upkeep: super::upkeep::UpkeepArgs,
    #[command(flatten)]
    store: StoreArgs,
}

pub fn run(args: &Args) -> Result<Exit, Failure> {
    if args.public_url.as_ref().is_some_and(|url| !matches!(url.scheme(), "http" | "https")) {
        return Err(Failure::input("--public-url must begin with http:// or https://"));
    }
    if args.lease.0 < SHORTEST_LEASE {
        return Err(Failure::input(format!("--lease must be at least {}", Time(SHORTEST_LEASE))));
    }
    start_log(args.log);
    block_on(serve(args))
}

pub fn start_log(least: Level) {
    tracing_subscriber::fmt()
        .json()
        .flatten_event(true)
        .with_max_level(least)
        .with_writer(std::io::stderr)
        .init();
}

async fn serve(args: &Args) -> Result<Exit, Failure> {
    let stop_signal = stop_signal().map_err(Failure::machine)?;
    let listener = TcpListener::bind(&args.listen).await.map_err(|error| {
        Failure::input(format!("cannot listen on {}: {error}", args.listen))
            .with_hint("give --listen a free HOST:PORT")
    })?;
    let address = listener.local_addr().map_err(Failure::machine)?;
    let registry = Registry::open(args.settings(address)).await?;

    let (stop, stopping) = watch::channel(false);
    let mut workers = JoinSet::new();
    if args.workers > 0 {
        let machine = Machine::new(&args.machine, true)?;
        for _ in 0..args.workers {
            let source = Source::Inside(registry.clone());
            workers.spawn(worker::work(source, machine.clone(), stopping.clone()));
        }
    }
    tracing::info!(%address, workers = args.workers, "listening");
    output::print(&format!("http://{address}\n"))?;
    let server = http::serve(registry.clone(), listener, async {
        stop_signal.await;
        tracing::info!("stopping");
        stop.send_replace(true);
    });
    let upkeep = (&args.upkeep).into();
    tokio::select! {
        served = server => served.map_err(Failure::machine)?,
        () = registry.keep_current() => {}
        () = registry.keep_up(&upkeep) => {}
    }
    workers.join_all().await;
    registry.close().await;
    Ok(Exit::Success)
}

pub fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

impl Args {
    fn settings(&self, address: SocketAddr) -> Settings {
        let base = self.store.settings();
        Settings {
            public_url: self
                .public_url
                .as_ref()
                .map_or(format!("http://{address}"), |url| url.to_string()),
            smtp: self.smtp.clone(),
            mail_from: self.mail_from.clone().unwrap_or(base.mail_from),
            behind_proxy: self.behind_proxy,
            operator_token: self.operator_token.clone().filter(|token| !token.is_empty()),
            form_bytes: usize::try_from(self.max_form.0).unwrap_or(usize::MAX),
            submissions_per_hour: self.max_submissions,
            lease: self.lease.0.try_into().unwrap_or(base.lease),
            checks: verdict_eval::checks(),
            ratings: self.ratings.then(|| ratings::Settings {
                fit_every: self.fit_every.0.try_into().unwrap_or(ratings::limits::FIT_EVERY),
                founders: self.founder.clone(),
            }),
            ..base
        }
    }
}
