//! Builders' ratings: the settings, the limits and what is kept.

use jiff::{SignedDuration, Timestamp};
use lettre::Address;
use uuid::Uuid;
use verdict_bridging::Answer;
use verdict_report::Grade;

use super::{input, token};
use crate::{Error, Result};

/// Every builder's page is under this path, and the reviewers' is at `/review` and this.
pub const PATH: &str = "/community";
pub const SIGN_IN_PATH: &str = "/community/sign-in";

/// What an operator chooses about ratings.
#[derive(Debug, Clone)]
pub struct Settings {
    pub fit_every: SignedDuration,
    /// The addresses of builders who count as older than all others.
    pub founders: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { fit_every: limits::FIT_EVERY, founders: Vec::new() }
    }
}

impl Settings {
    pub(crate) fn founder_hashes(&self) -> Result<Vec<String>> {
        let hash = |text: &String| match input::email(text) {
            Ok(address) => Ok(address_hash(&address)),
            Err(_) => Err(Error::Invalid(format!("the founder {text:?} is not an e-mail address"))),
        };
        self.founders.iter().map(hash).collect()
    }
}

pub mod limits {
    use jiff::SignedDuration;

    pub const FIT_EVERY: SignedDuration = SignedDuration::from_mins(10);
    pub const LINK: SignedDuration = SignedDuration::from_mins(15);
    pub const SESSION: SignedDuration = crate::model::clock::days(30);
    pub const NOTE_CHARS: usize = 280;
    pub const NOTES_SHOWN: i64 = 5;
}

/// Whether a route exists only while ratings are on.
pub fn owns(path: &str) -> bool {
    path.trim_start_matches("/review").starts_with(PATH)
}

pub fn address_hash(address: &Address) -> String {
    token::hash(address.to_string().to_lowercase())
}

/// Addresses that differ by a `+tag` are separate accounts, as some hosts keep them apart. But
/// they share their limits, and only the oldest is heard.
pub fn mailbox_hash(address: &Address) -> String {
    let user = address.user().split('+').next().unwrap_or_default();
    token::hash(format!("{user}@{}", address.domain()).to_lowercase())
}

/// A note, as a reviewer sees it. Not even reviewers learn whose it is.
#[derive(Debug, Clone)]
pub struct ModeratedNote {
    pub id: Uuid,
    /// The `before` that lists the notes that are older.
    pub seq: i64,
    pub entry_id: Uuid,
    pub name: String,
    pub version: String,
    pub words: String,
    pub is_hidden: bool,
}

/// What a builder says of one version's score.
#[derive(Debug, Clone)]
pub struct Rating<'a> {
    pub entry: Uuid,
    pub version: &'a str,
    /// The letter that the builder was shown.
    pub grade: Grade,
    pub answer: Answer,
    /// It is public, without its author. It may be empty.
    pub note: &'a str,
    /// The builder says that they maintain the entry.
    pub is_maintainer: bool,
}

/// A rating, as its author sees it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OwnRating {
    pub entry_id: Uuid,
    pub name: String,
    pub version: String,
    pub grade: Grade,
    pub answer: Answer,
    pub note: String,
    pub note_is_hidden: bool,
    pub is_maintainer: bool,
}

/// A score as it was rated. Once its letter changes, it is another score.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Rated {
    pub entry: String,
    pub version: String,
    pub grade: String,
}

/// A builder's account. No address is kept, only hashes.
#[derive(Debug, Clone)]
pub struct Account {
    pub id: i64,
    pub address_hash: String,
    pub mailbox_hash: String,
    pub joined_at: Timestamp,
}
