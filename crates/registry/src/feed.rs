//! The Atom feed of published grade changes.

use askama::Template;
use jiff::Timestamp;
use uuid::Uuid;
use verdict_report::visible;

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
        let (rows, filter) = match entry {
            None => (rows!((i64, String), ALL, before, most), String::new()),
            Some(id) => {
                (rows!((i64, String), OF_ONE, before, most, id.to_string()), format!("entry={id}&"))
            }
        };
        let mut rows = rows.fetch_all(self.db()).await?;
        let has_more = rows.len() > limits::FEED_ITEMS;
        rows.truncate(limits::FEED_ITEMS);

        let stem = self.settings().url(&format!("/api/feed?{filter}"));
        let address = stem.trim_end_matches(['?', '&']).to_owned();
        let items = rows.iter().map(|(_, change)| self.item(decode(change)?));
        let items = items.collect::<Result<Vec<_>>>()?;
        let feed = Feed {
            id: Uuid::new_v5(&Uuid::NAMESPACE_URL, address.as_bytes()),
            address,
            next: rows.last().filter(|_| has_more).map(|(seq, _)| format!("{stem}before={seq}")),
            updated: items.first().map(|item| item.at).unwrap_or_default(),
            items,
        };
        feed.render().map_err(Error::internal)
    }

    fn item(&self, change: GradeChange) -> Result<Item> {
        let GradeChange { id, entry_id, at, name, version, before, after, reason } = change;
        let was = before.map(|before| format!(", was {before}")).unwrap_or_default();
        let warning = after.warning.as_ref().map(|text| format!(" Warning: {text}"));
        let query = url::form_urlencoded::Serializer::new(String::new())
            .append_pair("version", &version)
            .finish();
        // XML has no way to write most control characters.
        Ok(Item {
            id,
            title: visible(&format!("{name} {version}: {after}{was}"), limits::REASON_CHARS),
            link: self.settings().url(&format!("/entries/{entry_id}?{query}")),
            at,
            summary: visible(&(reason + &warning.unwrap_or_default()), limits::REASON_CHARS),
        })
    }
}
