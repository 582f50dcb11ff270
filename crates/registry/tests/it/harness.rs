//! A registry on a database of its own, served on loopback, with a stopped clock and no worker.

use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};
use std::{env, fs};

use jiff::SignedDuration;
use reqwest::header::{COOKIE, HeaderMap};
use reqwest::{Method, RequestBuilder};
use serde_json::Value;
use sqlx::{AnyConnection, AssertSqlSafe, Connection};
use tempfile::TempDir;
use tokio::net::TcpListener;
use verdict_registry::operator::State;
use verdict_registry::{Client, Clock, Launch, Link, Registry, Reviewer, Settings, Uuid, http};

use crate::evidence;

pub const PASSWORD: &str = "correct horse battery";
pub const CLIENT: Client = Client(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST));

/// Makes a test for each database of every `async fn name(app: App)` that it is given.
macro_rules! on_both_databases {
    ($($test:ident),* $(,)?) => {
        mod sqlite { on_both_databases!(@on Sqlite $($test)*); }
        mod postgres { on_both_databases!(@on Postgres $($test)*); }
    };
    (@on $database:ident $($test:ident)*) => {$(
        #[tokio::test]
        async fn $test() {
            super::$test($crate::harness::App::new($crate::harness::Database::$database).await).await;
        }
    )*};
}

#[derive(Clone, Copy)]
pub enum Database {
    Sqlite,
    Postgres,
}

pub struct App {
    pub registry: Registry,
    /// Such as `http://127.0.0.1:4321`.
    pub base: String,
    http: reqwest::Client,
    _folder: Option<TempDir>,
}

#[derive(Debug, PartialEq)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl App {
    /// Its mail goes to the outbox folder.
    pub async fn new(database: Database) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let settings = Settings {
            database: match database {
                Database::Sqlite => None,
                Database::Postgres => Some(new_postgres_database().await),
            },
            clock: Clock::stopped_at("2026-03-01T12:00:00Z".parse().unwrap()),
            ..Settings::new(folder.path())
        };
        Self { _folder: Some(folder), ..Self::start(settings).await }
    }

    /// Another `serve` on the same database and clock, with other settings.
    pub async fn beside(&self, change: impl FnOnce(&mut Settings)) -> Self {
        let mut settings = self.registry.settings().clone();
        change(&mut settings);
        Self::start(settings).await
    }

    /// Another `serve`, whose mail goes to the real mail server.
    pub async fn with_smtp(&self) -> Self {
        self.beside(|settings| settings.smtp = Some(service("SMTP"))).await
    }

    async fn start(settings: Settings) -> Self {
        #[expect(deprecated, reason = "the other provider needs a C toolchain of its own")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let base = format!("http://{}", listener.local_addr().unwrap());
        let registry =
            Registry::open(Settings { public_url: base.clone(), ..settings }).await.unwrap();
        tokio::spawn(http::serve(registry.clone(), listener, std::future::pending()));
        let http = reqwest::Client::builder()
            .no_proxy()
            .tls_certs_only([])
            .redirect(reqwest::redirect::Policy::none());
        Self { registry, base, http: http.build().unwrap(), _folder: None }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http.request(method, format!("{}{path}", self.base))
    }

    pub async fn get(&self, path: &str) -> Reply {
        send(self.request(Method::GET, path)).await
    }

    /// A request with a reviewer's cookie.
    pub fn request_as(&self, reviewer: &Reviewer, method: Method, path: &str) -> RequestBuilder {
        let cookie = self.registry.session_cookie(Some(reviewer));
        self.request(method, path).header(COOKIE, cookie.split(';').next().unwrap())
    }

    /// A signed-in reviewer called `reviewer`. Advancing the clock ends the cookie, not this value.
    pub async fn reviewer(&self) -> Reviewer {
        self.registry.set_reviewer("reviewer", PASSWORD).await.unwrap();
        self.registry.sign_in(CLIENT, "reviewer", PASSWORD).await.unwrap()
    }

    pub async fn add(&self, target: &str) -> Uuid {
        self.registry.add(&Launch::parse(target, "").unwrap(), None).await.unwrap()
    }

    /// Does the next job as a worker would, with this result. Gives the evaluation's id.
    pub async fn work(&self, evaluation: Value) -> Uuid {
        let job = self.registry.claim_next().await.unwrap().expect("a job is waiting");
        let report = evidence::report(&job.launch.target, evaluation);
        self.registry.complete(job.id, &job.lease, report).await.unwrap();
        job.id
    }

    /// Adds a pinned target and evaluates it with this result. Gives the entry's id.
    pub async fn evaluated(&self, target: &str, evaluation: Value) -> Uuid {
        let entry = self.add(target).await;
        self.work(evaluation).await;
        entry
    }

    /// Takes a held version through verdict, approval and the outbox, so that its window runs.
    pub async fn notify(&self, by: &Reviewer, entry: Uuid, version: &str) -> Link {
        let registry = &self.registry;
        registry.write_verdict(by, entry, version, "Do not install it.").await.unwrap();
        registry.approve(by, entry, version, "keeper@example.org").await.unwrap();
        registry.tick().await.unwrap();
        registry.record_delivery(by, entry, version, "Sent from my own mailbox.").await.unwrap();
        self.link_in_outbox().await
    }

    /// The messages in the outbox folder, in no order, less quoted-printable's marks.
    pub fn outbox(&self) -> Vec<(PathBuf, String)> {
        let files = fs::read_dir(self.registry.settings().outbox()).into_iter().flatten();
        let read = |path| {
            let text = fs::read_to_string(&path).unwrap();
            (path, text.replace("=\r\n", "").replace("=3D", "="))
        };
        files.map(|file| read(file.unwrap().path())).collect()
    }

    /// Empties the outbox folder, and gives a private link from it that works.
    pub async fn link_in_outbox(&self) -> Link {
        let mut links = Vec::new();
        for (path, text) in self.outbox() {
            fs::remove_file(path).unwrap();
            links.extend(self.link_in(&text).await);
        }
        links.pop().expect("a link is in the outbox")
    }

    pub async fn link_in(&self, text: &str) -> Option<Link> {
        let token = text.split_once("/maintainer/")?.1.split_whitespace().next()?;
        self.registry.link(token).await.ok()
    }

    /// Moves the clock, and does what has become due.
    pub async fn pass(&self, time: SignedDuration) {
        self.registry.settings().clock.advance(time);
        self.registry.tick().await.unwrap();
    }

    pub async fn state(&self, entry: Uuid) -> State {
        self.registry.list().await.unwrap().iter().find(|e| e.entry_id == entry).unwrap().state
    }
}

impl Reply {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }

    #[track_caller]
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).unwrap_or_else(|| panic!("no {name}: {self:?}")).to_str().unwrap()
    }
}

pub async fn send(request: RequestBuilder) -> Reply {
    let response = request.send().await.unwrap();
    let (status, mut headers) = (response.status().as_u16(), response.headers().clone());
    headers.remove("date");
    Reply { status, headers, text: response.text().await.unwrap() }
}

pub fn days(count: i64) -> SignedDuration {
    SignedDuration::from_hours(24 * count)
}

/// What the mail server has taken for an address, oldest first: `headers`, `text`, `attachments`.
pub fn mailbox(address: &str) -> Vec<Value> {
    let folder = Path::new(&service("MAILBOX")).join(address);
    let files = (0..).map_while(|n| fs::read(folder.join(format!("{n}.json"))).ok());
    files.map(|file| serde_json::from_slice(&file).unwrap()).collect()
}

/// A name that no other test uses, for a database or an address.
pub fn unique(stem: &str) -> String {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    format!("{stem}_{}_{}", std::process::id(), NEXT.fetch_add(1, Ordering::Relaxed))
}

pub fn service(name: &str) -> String {
    env::var(format!("MCP_VERDICT_TEST_{name}")).expect("run this test under tests/services/run")
}

async fn new_postgres_database() -> String {
    sqlx::any::install_default_drivers();
    let (server, name) = (service("POSTGRES"), unique("test"));
    let mut connection = AnyConnection::connect(&server).await.unwrap();
    sqlx::raw_sql(AssertSqlSafe(format!("CREATE DATABASE {name}")))
        .execute(&mut connection)
        .await
        .unwrap();
    server.replacen("/postgres?", &format!("/{name}?"), 1)
}
