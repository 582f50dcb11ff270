//! Builders' ratings of published scores. Nothing here runs unless `Settings::ratings` is set.
//!
//! Stored scores stay `rung1.v1`. What the camps say is kept apart and applied on reading, so
//! turning ratings off has nothing to undo.

mod builders;
mod fit;
mod notes;
mod rate;
mod stances;

use jiff::SignedDuration;
use lettre::Address;

pub use builders::Builder;
pub use notes::ModeratedNote;
pub(crate) use rate::record_maintainer;
pub use rate::{Answer, OwnRating, Rating};

use crate::{Error, Registry, Result, input, token};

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
    pub const SESSION: SignedDuration = crate::clock::days(30);
    pub const NOTE_CHARS: usize = 280;
    pub const NOTES_SHOWN: i64 = 5;
}

/// Whether a route exists only while ratings are on.
pub fn owns(path: &str) -> bool {
    path.trim_start_matches("/review").starts_with(PATH)
}

impl Registry {
    fn ratings(&self) -> Result<&Settings> {
        let off = || Error::NotFound("this registry takes no ratings".to_owned());
        self.settings().ratings.as_ref().ok_or_else(off)
    }
}

fn address_hash(address: &Address) -> String {
    token::hash(address.to_string().to_lowercase())
}

/// Addresses that differ by a `+tag` are separate accounts, as some hosts keep them apart. But
/// they share their limits, and only the oldest is heard.
fn mailbox_hash(address: &Address) -> String {
    let user = address.user().split('+').next().unwrap_or_default();
    token::hash(format!("{user}@{}", address.domain()).to_lowercase())
}
