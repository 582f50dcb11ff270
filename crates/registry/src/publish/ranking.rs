//! The ranked list, and its search.

use super::community::add_community;
use crate::context::Context;
use crate::model::search::{Query, Search, end_of};
use crate::model::wire::Page;
use crate::model::{input, limits};
use crate::{Error, Result, store};

/// One page of published entries, best first.
pub async fn entries(cx: &Context, query: &Query) -> Result<Page> {
    let limit = input::page_length(query.limit, limits::PAGE_ENTRIES)?;
    let after = query.cursor.as_deref().map_or(Ok(-1), |cursor| i64::from_str_radix(cursor, 16));
    let after = after.map_err(|_| Error::invalid("`cursor` is not one that a page gave"))?;
    let search = Search::new(query)?;
    let is_listed = match &search.named {
        Some(named) => store::published::is_listed(cx.db(), named.entry_id()).await?,
        None => false,
    };
    let (before, most) = (end_of(query.min_grade), i64::from(limit) + 1);
    let mut rows =
        store::published::search(cx.db(), search.readings(is_listed), after, before, most).await?;
    let has_more = rows.len() > limit as usize;
    rows.truncate(limit as usize);
    let mut page = Page {
        next_cursor: rows.last().filter(|_| has_more).map(|(place, _)| format!("{place:x}")),
        entries: rows.into_iter().map(|(_, entry)| entry).collect(),
    };
    add_community(cx, page.entries.iter_mut().flat_map(|entry| &mut entry.score).collect()).await?;
    Ok(page)
}
