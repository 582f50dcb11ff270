//! A maintainer's private links.

use jiff::Timestamp;
use lettre::Address;
use uuid::Uuid;

use crate::context::Context;
use crate::model::actors::REGISTRY;
use crate::model::case::{Case, Seen};
use crate::model::clock::days;
use crate::model::disclosure::LINK_DAYS;
use crate::model::ratings::mailbox_hash;
use crate::model::token;
use crate::store::{LogEntry, Tx};
use crate::{Error, Result, store};

/// Where the site serves a private link. The token follows after a slash.
pub const PATH: &str = "/maintainer";

/// Proof of an unexpired link to one version. In a handler of a maintainer's route it is an
/// extractor.
#[derive(Debug, Clone)]
pub struct Link {
    pub(super) entry: Uuid,
    pub(super) version: String,
    pub(super) recipient: String,
    pub(super) seen: Option<Seen>,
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

    /// The same link, acting on a form that showed the case at this revision.
    pub(crate) fn having_seen(&self, revision: Option<&str>) -> Self {
        let seen =
            |revision: &str| Seen { version: self.version.clone(), revision: revision.to_owned() };
        Self { seen: revision.map(seen), ..self.clone() }
    }
}

pub async fn link(cx: &Context, secret: &str) -> Result<Link> {
    let found = store::links::find(cx.db(), secret, cx.now()).await?.ok_or_else(unknown)?;
    let store::links::Found { entry, version, recipient, expires_at } = found;
    Ok(Link { entry, version, recipient, seen: None, path: format!("{PATH}/{secret}"), expires_at })
}

pub fn unknown() -> Error {
    Error::NotFound("this link is unknown or has expired".to_owned())
}

/// Gives the address of a new link.
pub async fn issue(cx: &Context, tx: &mut Tx, case: &Case, to: &Address) -> Result<String> {
    store::ratings::record_maintainer(tx, case.entry, &mailbox_hash(to)).await?;
    let secret = token::secret();
    store::links::issue(tx, case, to, &secret, tx.now + days(LINK_DAYS)).await?;
    Ok(cx.settings().url(&format!("{PATH}/{secret}")))
}

/// Takes every address but the `kept` ones for a wrong one. Its links stop working, its unsent mail
/// is withdrawn, and its reply is dropped unless that is public already.
pub async fn revoke_others(
    cx: &Context,
    tx: &mut Tx,
    case: &mut Case,
    kept: &[&str],
) -> Result<()> {
    let mut wrong = store::links::recipients(tx.db(), case).await?;
    wrong.retain(|recipient| !kept.iter().any(|kept| kept.eq_ignore_ascii_case(recipient)));
    for recipient in &wrong {
        store::links::revoke(tx, case, recipient).await?;
    }
    for message in store::mail::about(tx.db(), case, cx.settings()).await? {
        if wrong.contains(&message.mail.recipient) {
            store::mail::withdraw(tx, message.id).await?;
        }
    }
    let public = store::published::release(tx.db(), case.entry, &case.version).await?;
    let public = public.and_then(|release| release.reply);
    let state = &mut case.state;
    let is_theirs =
        state.reply_from.as_ref().map_or(!wrong.is_empty(), |from| wrong.contains(from));
    if is_theirs && state.reply != public {
        (state.reply, state.reply_from) = (public, None);
        let act = LogEntry::new(REGISTRY, "dropped a reply from an address that was replaced");
        act.record_on(tx, case).await?;
    }
    Ok(())
}
