//! Everything that is published, as one download.

use futures_util::{Stream, stream};

use crate::store::{decode, encode};
use crate::wire::{Details, Entry, Release};
use crate::{Registry, Result};

const EXPORT_ROWS: i64 = 200;

impl Registry {
    /// Every published version as a line of JSON. A slow reader holds no connection of the pool's.
    pub(crate) fn export(self) -> impl Stream<Item = Result<String>> {
        stream::try_unfold((self, 0), |(registry, after)| async move {
            let rows = rows!(
                (i64, String, String),
                "SELECT v.seq, e.document, v.document FROM published_versions v
                 JOIN published_entries e ON e.entry_id = v.entry_id
                 WHERE v.seq > $1 ORDER BY v.seq LIMIT $2",
                after,
                EXPORT_ROWS
            );
            let (mut lines, mut last) = (String::new(), None);
            for (seq, entry, release) in rows.fetch_all(registry.db()).await? {
                let (mut entry, mut release): (Entry, Release) = (decode(entry)?, decode(release)?);
                registry
                    .add_community(entry.score.iter_mut().chain(&mut release.score).collect())
                    .await?;
                lines += &encode(&Details { entry, release })?;
                lines.push('\n');
                last = Some(seq);
            }
            Ok(last.map(|last| (lines, (registry, last))))
        })
    }
}
