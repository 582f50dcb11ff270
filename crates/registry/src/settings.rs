//! What an operator chooses, and the limits that hold for all.

use std::path::PathBuf;

use jiff::SignedDuration;
use verdict_report::CheckText;

use crate::Clock;

#[derive(Clone)]
pub struct Settings {
    /// Holds the SQLite file and the outbox folder.
    pub data: PathBuf,
    /// A `postgres://` or `sqlite://` URL to use in place of the file in `data`.
    pub database: Option<String>,
    /// Where people reach the site, for links in mail.
    pub public_url: String,
    /// An `smtp://` or `smtps://` URL. Without one, mail is written to the outbox folder.
    pub smtp: Option<String>,
    pub mail_from: String,
    /// Take the client's address from the last `X-Forwarded-For` value.
    pub behind_proxy: bool,
    /// The bearer token of the operator's routes, which are closed without one.
    pub operator_token: Option<String>,
    pub form_bytes: usize,
    pub submissions_per_hour: u32,
    /// How long an evaluation stays with a worker that has gone silent.
    pub lease: SignedDuration,
    /// Builders' ratings are off without it.
    pub ratings: Option<crate::ratings::Settings>,
    pub clock: Clock,
    /// The evaluator's security checks, for the method page.
    pub checks: Vec<CheckText>,
}

impl Settings {
    pub fn new(data: impl Into<PathBuf>) -> Self {
        Self {
            data: data.into(),
            database: None,
            public_url: "http://localhost".to_owned(),
            smtp: None,
            mail_from: "MCP Verdict <mcp-verdict@localhost>".to_owned(),
            behind_proxy: false,
            operator_token: None,
            form_bytes: limits::FORM_BYTES,
            submissions_per_hour: limits::SUBMISSIONS_PER_HOUR,
            lease: limits::LEASE,
            ratings: None,
            clock: Clock::default(),
            checks: Vec::new(),
        }
    }

    /// The address of a path on the site.
    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.public_url.trim_end_matches('/'))
    }

    pub fn sqlite_file(&self) -> PathBuf {
        self.data.join("registry.db")
    }

    pub fn outbox(&self) -> PathBuf {
        self.data.join("outbox")
    }
}

pub mod limits {
    use jiff::SignedDuration;

    pub const FORM_BYTES: usize = 64 << 10;
    pub const ADDRESS_BYTES: usize = 4096;
    pub const REQUEST_TIME: SignedDuration = SignedDuration::from_secs(30);

    /// Characters in a name or a version; in a reason or a note; in a verdict, reply or dispute.
    pub const NAME_CHARS: usize = 256;
    pub const REASON_CHARS: usize = 2000;
    pub const ESSAY_CHARS: usize = 10_000;

    pub const PAGE_ENTRIES: u32 = 25;
    pub const MOST_PAGE_ENTRIES: u32 = 100;
    pub const SEARCH_WORDS: usize = 12;
    pub const LOOKUP_PURLS: usize = 500;
    pub const FEED_ITEMS: usize = 100;

    pub const SYNC_EVERY: SignedDuration = SignedDuration::from_hours(1);
    pub const WATCH_EVERY: SignedDuration = SignedDuration::from_hours(6);
    pub const FIRST_RERUN_PAUSE: SignedDuration = crate::clock::days(1);
    pub const LONGEST_RERUN_PAUSE: SignedDuration = crate::clock::days(28);
    pub const STALE_AFTER: SignedDuration = crate::clock::days(60);
    /// New versions and reruns join the queue only while fewer evaluations than this are waiting.
    pub const SCHEDULED_WAITING: i64 = 200;

    /// From one address.
    pub const SUBMISSIONS_PER_HOUR: u32 = 10;
    /// From one maintainer, about one version.
    pub const MESSAGES_PER_HOUR: u32 = 20;
    pub const RERUNS_OF_A_FIX: i64 = 5;

    pub const SHORTEST_PASSWORD: usize = 12;
    pub const SESSION: SignedDuration = SignedDuration::from_hours(12);
    pub const SIGN_IN_PERIOD: SignedDuration = SignedDuration::from_mins(15);
    pub const SIGN_INS_PER_ADDRESS: u32 = 10;
    /// Higher, so that one address cannot lock a reviewer out.
    pub const SIGN_INS_PER_NAME: u32 = 50;

    pub const LEASE: SignedDuration = SignedDuration::from_secs(15);
    pub const EVALUATION_ATTEMPTS: i64 = 5;
    pub const MAIL_ATTEMPTS: i64 = 10;
}
