//! A maintainer's private links.

use jiff::Timestamp;
use lettre::Address;
use uuid::Uuid;

use crate::context::Context;
use crate::model::case::Case;
use crate::model::clock::days;
use crate::model::disclosure::{LINK_DAYS, Stage};
use crate::model::ratings::mailbox_hash;
use crate::model::token;
use crate::store::Tx;
use crate::{Error, Result, store};

/// Where the site serves a private link. The token follows after a slash.
pub const PATH: &str = "/maintainer";

/// Proof of an unexpired link to one version. In a handler of a maintainer's route it is an
/// extractor.
#[derive(Debug, Clone)]
pub struct Link {
    pub(super) entry: Uuid,
    pub(super) version: String,
    path: String,
    expires_at: Timestamp,
}

impl Link {
    /// The private page's own path, token and all.
    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn expires_at(&self) -> Timestamp {
        self.expires_at
    }
}

pub async fn link(cx: &Context, secret: &str) -> Result<Link> {
    let found = store::links::find(cx.db(), secret, cx.now()).await?;
    let unknown = || Error::NotFound("this link is unknown or has expired".to_owned());
    let (entry, version, expires_at) = found.ok_or_else(unknown)?;
    let path = format!("{PATH}/{secret}");
    Ok(Link { entry, version, path, expires_at })
}

/// Gives the link's address. Anyone else's links stop working, and their unsent mail is dropped.
pub(crate) async fn issue_link(
    cx: &Context,
    tx: &mut Tx,
    case: &Case,
    recipient: &Address,
) -> Result<String> {
    store::ratings::record_maintainer(tx, case.entry, &mailbox_hash(recipient)).await?;
    let secret = token::secret();
    store::mail::drop_unsent_to_others(tx, case, recipient).await?;
    store::links::issue(tx, case, recipient, &secret, tx.now + days(LINK_DAYS)).await?;
    Ok(cx.settings().url(&format!("{PATH}/{secret}")))
}

/// Keeps the maintainer's links alive until well after the window.
pub(super) async fn prolong_links(tx: &mut Tx, case: &Case) -> Result<()> {
    let Stage::Window { ends_at } = case.state.disclosure.stage else { return Ok(()) };
    store::links::prolong(tx, case, ends_at.max(tx.now) + days(LINK_DAYS)).await
}
