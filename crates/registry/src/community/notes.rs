//! The few words that may go with a rating. They are shown with no author, answer or date.

use uuid::Uuid;

use crate::context::Context;
use crate::model::input;
use crate::model::ratings::ModeratedNote;
use crate::store::LogEntry;
use crate::{Result, Reviewer, store};

/// The few that an entry's page shows.
pub async fn public_notes(cx: &Context, entry: Uuid, version: &str) -> Result<Vec<String>> {
    cx.ratings()?;
    store::notes::shown(cx.db(), entry, version).await
}

/// A page of notes, last written first.
pub async fn notes(cx: &Context, _: &Reviewer, before: Option<i64>) -> Result<Vec<ModeratedNote>> {
    store::notes::page(cx.db(), before).await
}

/// Hides a note, through any rewording, or shows it again. Its rating counts either way.
pub async fn hide_note(
    cx: &Context,
    by: &Reviewer,
    id: Uuid,
    hide: bool,
    reason: &str,
) -> Result<()> {
    let reason = input::reason(reason)?;
    let mut tx = cx.begin().await?;
    store::notes::set_hidden(&mut tx, id, hide).await?;
    let did = format!("{} note {id}", if hide { "hid" } else { "restored" });
    LogEntry::new(by.name(), did).because(reason).record(&mut tx, None).await?;
    cx.commit(tx).await
}
