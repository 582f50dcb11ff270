//! `serve`: the registry, with workers inside.

use std::net::SocketAddr;

use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tracing::Level;
use verdict_registry::{Registry, Settings, fetch, http, ratings};

use super::daemon::{Stop, start_log};
use super::limits::{LimitArgs, signed};
use super::worker::{self, Machine, MachineArgs, Source};
use super::{StoreArgs, block_on};
use crate::exit::{Exit, Failure};
use crate::output;
use crate::units::Time;

#[derive(clap::Args)]
pub struct Args {
    /// The address to listen on; port 0 takes a free one
    #[arg(long, value_name = "ADDR", env = "MCP_VERDICT_LISTEN", default_value = "127.0.0.1:8080")]
    listen: String,
    /// Where people reach the site, for links in mail [default: the address listened on]
    #[arg(long, value_name = "URL", env = "MCP_VERDICT_PUBLIC_URL")]
    public_url: Option<reqwest::Url>,
    /// Where visitors can download this program or its source; the site links to it
    #[arg(long, value_name = "URL", env = "MCP_VERDICT_PROGRAM_URL")]
    program_url: Option<reqwest::Url>,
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

    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    machine: MachineArgs,
    #[command(flatten)]
    upkeep: super::upkeep::UpkeepArgs,
    #[command(flatten)]
    store: StoreArgs,
}

pub fn run(args: &Args) -> Result<Exit, Failure> {
    for (flag, url) in [("--public-url", &args.public_url), ("--program-url", &args.program_url)] {
        if url.as_ref().is_some_and(|url| !fetch::is_web(url)) {
            return Err(Failure::input(format!("{flag} must begin with http:// or https://")));
        }
    }
    start_log(args.log);
    block_on(serve(args))
}

async fn serve(args: &Args) -> Result<Exit, Failure> {
    let stop = Stop::on_signal()?;
    let listener = TcpListener::bind(&args.listen).await.map_err(|error| {
        Failure::input(format!("cannot listen on {}: {error}", args.listen))
            .with_hint("give --listen a free HOST:PORT")
    })?;
    let address = listener.local_addr().map_err(Failure::machine)?;
    let registry = Registry::open(args.settings(address)?).await?;

    let mut workers = JoinSet::new();
    if args.workers > 0 {
        let machine = Machine::new(&args.machine, true)?;
        for _ in 0..args.workers {
            let source = Source::Inside(registry.clone());
            workers.spawn(worker::work(source, machine.clone(), stop.clone()));
        }
    }
    tracing::info!(%address, workers = args.workers, "listening");
    output::print(&format!("http://{address}\n"))?;
    let server = http::serve(registry.clone(), listener, stop.wait());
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

impl Args {
    fn settings(&self, address: SocketAddr) -> Result<Settings, Failure> {
        let base = self.store.settings();
        Ok(Settings {
            public_url: self
                .public_url
                .as_ref()
                .map_or(format!("http://{address}"), |url| url.to_string()),
            program_url: self.program_url.as_ref().map(ToString::to_string),
            smtp: self.smtp.clone(),
            mail_from: self.mail_from.clone().unwrap_or(base.mail_from),
            behind_proxy: self.behind_proxy,
            operator_token: self.operator_token.clone().filter(|token| !token.is_empty()),
            limits: self.limits.limits()?,
            checks: verdict_eval::checks(),
            evaluates_remote: self.upkeep.evaluate_remote,
            ratings: self.ratings.then(|| ratings::Settings {
                fit_every: signed(self.fit_every),
                founders: self.founder.clone(),
            }),
            ..base
        })
    }
}
