//! Giving, changing and withdrawing a rating.

use uuid::Uuid;

use super::builders::{Builder, begin_as};
use crate::context::Context;
use crate::model::input;
use crate::model::ratings::{OwnRating, Rating, limits, mailbox_hash};
use crate::publish::read;
use crate::store::{LogEntry, Throttle};
use crate::{Client, Error, Result, Reviewer, store};

/// Gives or replaces a builder's one rating of a published version.
pub async fn rate(cx: &Context, client: Client, by: &Builder, rating: &Rating<'_>) -> Result<()> {
    let note = input::optional("the note", rating.note, limits::NOTE_CHARS)?;
    let grade = read::score(cx, rating.entry, Some(rating.version)).await?.grade;
    if grade != rating.grade {
        return Err(Error::conflict("the grade has changed since that page was loaded"));
    }
    let (mut tx, most) = (begin_as(cx, by).await?, cx.limits());
    for throttle in [
        Throttle::hourly("ratings", by.mailbox_hash.clone(), most.ratings_per_hour),
        Throttle::hourly("ratings from one network", client.network(), most.ratings_per_network()),
    ] {
        throttle.spend(&mut tx).await?;
    }
    store::ratings::save(&mut tx, by.id, rating).await?;
    store::notes::write(&mut tx, by.id, rating.entry, rating.version, &note).await?;
    if rating.is_maintainer {
        store::ratings::record_maintainer(&mut tx, rating.entry, &by.mailbox_hash).await?;
    }
    cx.commit(tx).await
}

/// Takes back a rating and its note. No limit stands in the way of that.
pub async fn withdraw_rating(cx: &Context, by: &Builder, entry: Uuid, version: &str) -> Result<()> {
    let mut tx = begin_as(cx, by).await?;
    store::ratings::delete(&mut tx, by.id, entry, version).await?;
    store::notes::write(&mut tx, by.id, entry, version, "").await?;
    cx.commit(tx).await
}

/// A builder's ratings by name and version: all, or those of one entry.
pub async fn ratings_by(cx: &Context, by: &Builder, entry: Option<Uuid>) -> Result<Vec<OwnRating>> {
    store::ratings::of_builder(cx.db(), by.id, &by.mailbox_hash, entry).await
}

/// A reviewer says that this address maintains an entry, so that its ratings of it are left out.
pub async fn name_maintainer(cx: &Context, by: &Reviewer, entry: Uuid, email: &str) -> Result<()> {
    cx.ratings()?;
    let address = input::email(email)?;
    read::entry(cx, entry).await?;
    let mut tx = cx.begin().await?;
    store::ratings::record_maintainer(&mut tx, entry, &mailbox_hash(&address)).await?;
    let act = LogEntry::new(by.name(), format!("named a maintainer of entry {entry}"));
    act.record(&mut tx, None).await?;
    cx.commit(tx).await
}
