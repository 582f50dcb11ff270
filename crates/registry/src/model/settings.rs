//! What an operator chooses.

use std::path::PathBuf;

use uuid::Uuid;
use verdict_report::CheckText;

use crate::{Clock, Limits};

#[derive(Clone)]
pub struct Settings {
    /// Holds the SQLite file and the outbox folder.
    pub data: PathBuf,
    /// A `postgres://` or `sqlite://` URL to use in place of the file in `data`.
    pub database: Option<String>,
    /// Where people reach the site, for links in mail.
    pub public_url: String,
    /// Where visitors can get this program.
    pub program_url: Option<String>,
    /// An `smtp://` or `smtps://` URL. Without one, mail is written to the outbox folder.
    pub smtp: Option<String>,
    pub mail_from: String,
    /// Take the client's address from the last `X-Forwarded-For` value.
    pub behind_proxy: bool,
    /// The bearer token of the operator's routes, which are closed without one.
    pub operator_token: Option<String>,
    pub limits: Limits,
    /// Builders' ratings are off without it.
    pub ratings: Option<super::ratings::Settings>,
    pub clock: Clock,
    /// The evaluator's security checks, for the method page.
    pub checks: Vec<CheckText>,
    /// Says what is wrong with a profile, which only the evaluator can read.
    pub check_profile: fn(&str) -> Result<(), String>,
    /// The file of the key that seals test accounts' secrets, in place of the one in `data`.
    pub secrets_key: Option<PathBuf>,
    /// Evaluate the remote servers that the sync finds.
    pub evaluates_remote: bool,
}

impl Settings {
    pub fn new(data: impl Into<PathBuf>) -> Self {
        Self {
            data: data.into(),
            database: None,
            public_url: "http://localhost".to_owned(),
            program_url: None,
            smtp: None,
            mail_from: "MCP Verdict <mcp-verdict@localhost>".to_owned(),
            behind_proxy: false,
            operator_token: None,
            limits: Limits::DEFAULT,
            ratings: None,
            clock: Clock::default(),
            checks: Vec::new(),
            check_profile: |_| Ok(()),
            secrets_key: None,
            evaluates_remote: false,
        }
    }

    /// The address of a path on the site.
    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.public_url.trim_end_matches('/'))
    }

    pub fn sqlite_file(&self) -> PathBuf {
        self.data.join("registry.db")
    }

    pub fn secrets_key_file(&self) -> PathBuf {
        self.secrets_key.clone().unwrap_or_else(|| self.data.join("secrets.key"))
    }

    pub fn outbox(&self) -> PathBuf {
        self.data.join("outbox")
    }

    pub(crate) fn outbox_file(&self, mail: Uuid) -> PathBuf {
        self.outbox().join(format!("{mail}.eml"))
    }
}
