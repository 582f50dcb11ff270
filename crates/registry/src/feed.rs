//! The Atom feed of published grade changes.

use askama::Template;
use jiff::Timestamp;
use uuid::Uuid;
use verdict_report::visible;

use crate::address::address;
use crate::publish::GradeChange;
use crate::store::decode;
use crate::{Error, Registry, Result, limits};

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

impl Registry {
    /// The latest changes, of every entry or of one, before a place that a `next` link gave.
    pub async fn feed(&self, entry: Option<Uuid>, before: Option<i64>) -> Result<String> {
        const ALL: &str = "SELECT seq, document FROM published_grades
            WHERE seq < $1 ORDER BY seq DESC LIMIT $2";
        const OF_ONE: &str = "SELECT seq, document FROM published_grades
            WHERE seq < $1 AND entry_id = $3 ORDER BY seq DESC LIMIT $2";
        let (before, most) = (before.unwrap_or(i64::MAX), limits::FEED_ITEMS as i64 + 1);
        let entry = entry.map(|id| id.to_string());
        let rows = match &entry {
            None => rows!((i64, String), ALL, before, most),
            Some(id) => rows!((i64, String), OF_ONE, before, most, id),
        };
        let mut rows = rows.fetch_all(self.db()).await?;
        let has_more = rows.len() > limits::FEED_ITEMS;
        rows.truncate(limits::FEED_ITEMS);

        let page = |before: &str| {
            let query = [("entry", entry.as_deref().unwrap_or_default()), ("before", before)];
            self.settings().url(&address("/api/feed", query))
        };
        let items = rows.iter().map(|(_, change)| self.item(decode(change)?));
        let items = items.collect::<Result<Vec<_>>>()?;
        let feed = Feed {
            id: Uuid::new_v5(&Uuid::NAMESPACE_URL, page("").as_bytes()),
            address: page(""),
            next: rows.last().filter(|_| has_more).map(|(seq, _)| page(&seq.to_string())),
            updated: items.first().map(|item| item.at).unwrap_or_default(),
            items,
        };
        feed.render().map_err(Error::internal)
    }

    fn item(&self, change: GradeChange) -> Result<Item> {
        let GradeChange { id, entry_id, at, name, version, before, after, reason } = change;
        let was = before.map(|before| format!(", was {before}")).unwrap_or_default();
        let warning = after.warning.as_ref().map(|text| format!(" Warning: {text}"));
        let path = address(&format!("/entries/{entry_id}"), [("version", version.as_str())]);
        // XML has no way to write most control characters.
        Ok(Item {
            id,
            title: visible(&format!("{name} {version}: {after}{was}"), limits::REASON_CHARS),
            link: self.settings().url(&path),
            at,
            summary: visible(&(reason + &warning.unwrap_or_default()), limits::REASON_CHARS),
        })
    }
}
