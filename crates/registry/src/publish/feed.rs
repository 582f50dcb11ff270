//! The Atom feed of published grade changes.

use askama::Template;
use jiff::{RoundMode, Timestamp, TimestampRound, Unit};
use uuid::Uuid;
use verdict_report::visible;

use crate::context::Context;
use crate::model::address::address;
use crate::model::grade_change::GradeChange;
use crate::model::limits;
use crate::{Error, Result, store};

#[derive(Template)]
#[template(path = "feed.xml")]
struct Feed {
    id: Uuid,
    address: String,
    next: Option<String>,
    updated: Timestamp,
    items: Vec<Item>,
}

struct Item {
    id: Uuid,
    title: String,
    link: String,
    at: Timestamp,
    summary: String,
}

/// The latest changes, of every entry or of one, before a place that a `next` link gave.
pub async fn feed(cx: &Context, entry: Option<Uuid>, before: Option<i64>) -> Result<String> {
    let (before, most) = (before.unwrap_or(i64::MAX), limits::FEED_ITEMS as i64 + 1);
    let mut rows = store::published::grade_changes(cx.db(), entry, before, most).await?;
    let entry = entry.map(|id| id.to_string());
    let has_more = rows.len() > limits::FEED_ITEMS;
    rows.truncate(limits::FEED_ITEMS);

    let page = |before: &str| {
        let query = [("entry", entry.as_deref().unwrap_or_default()), ("before", before)];
        cx.settings().url(&address("/api/feed", query))
    };
    let next = rows.last().filter(|_| has_more).map(|(seq, _)| page(&seq.to_string()));
    let items: Vec<_> = rows.into_iter().map(|(_, change)| item(cx, change)).collect();
    let feed = Feed {
        id: Uuid::new_v5(&Uuid::NAMESPACE_URL, page("").as_bytes()),
        address: page(""),
        next,
        updated: items.first().map_or_else(|| start_of_day(cx.now()), |item| item.at),
        items,
    };
    feed.render().map_err(Error::internal)
}

/// The date of a feed with no item. It holds still, so that a reader's copy stays current.
fn start_of_day(now: Timestamp) -> Timestamp {
    let day = TimestampRound::new().smallest(Unit::Hour).increment(24).mode(RoundMode::Floor);
    now.round(day).unwrap_or(now)
}

fn item(cx: &Context, change: GradeChange) -> Item {
    let GradeChange { id, entry_id, at, name, version, before, after, reason, .. } = change;
    let earlier = if change.is_earlier_version { " (an earlier version)" } else { "" };
    let was = before.map(|before| format!(", was {before}")).unwrap_or_default();
    let warning = after.warning.as_ref().map(|text| format!(" Warning: {text}"));
    let path = address(&format!("/entries/{entry_id}"), [("version", version.as_str())]);
    // XML has no way to write most control characters.
    Item {
        id,
        title: visible(&format!("{name} {version}{earlier}: {after}{was}"), limits::REASON_CHARS),
        link: cx.settings().url(&path),
        at,
        summary: visible(
            &(reason + &warning.unwrap_or_default()).replace('`', ""),
            limits::REASON_CHARS,
        ),
    }
}
