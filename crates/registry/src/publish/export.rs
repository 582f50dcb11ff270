//! Everything that is published, as one download.

use futures_util::{Stream, stream};

use super::community::add_community;
use crate::context::Context;
use crate::model::json::encode;
use crate::model::wire::Details;
use crate::{Result, store};

const EXPORT_ROWS: i64 = 200;

/// Every published version as a line of JSON. A slow reader holds no connection of the pool's.
pub fn export(cx: Context) -> impl Stream<Item = Result<String>> {
    stream::try_unfold((cx, 0), |(cx, after)| async move {
        let (mut lines, mut last) = (String::new(), None);
        for (seq, mut details) in
            store::published::details_after(cx.db(), after, EXPORT_ROWS).await?
        {
            let Details { entry, release } = &mut details;
            add_community(&cx, entry.score.iter_mut().chain(&mut release.score).collect()).await?;
            lines += &encode(&details)?;
            lines.push('\n');
            last = Some(seq);
        }
        Ok(last.map(|last| (lines, (cx, last))))
    })
}
