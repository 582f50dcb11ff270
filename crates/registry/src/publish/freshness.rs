//! Marks scores that are stale, and says when an entry is next due for a mark or a rerun.
//!
//! Both follow from published results and public releases alone, so neither tells of a hold.

use jiff::{SignedDuration, Timestamp};
use uuid::Uuid;

use crate::store::{Tx, encode};
use crate::wire::Release;
use crate::{Result, Target, current, limits};

/// Brings the marks on these versions, newest first, up to date, and gives their releases.
pub(super) async fn restamp(
    tx: &mut Tx,
    id: Uuid,
    target: &Target,
    versions: &[String],
) -> Result<Vec<Release>> {
    let (entry_id, now) = (id.to_string(), tx.now);
    let mut newest = current::newest_version(tx.db(), target).await?;
    let mut releases = Vec::new();
    for version in versions {
        let Some(stored) = super::release(tx, id, version).await? else { continue };
        let mut release = stored.clone();
        // Only the newest result can be mistaken for that of a later release.
        let newer = newest.take().filter(|v| target.compare(v, version).is_some_and(|o| o.is_gt()));
        if let Some(score) = &mut release.score {
            score.stale = newer.is_some() || stale_at(&stored).is_some_and(|at| at <= now);
            score.newer_version = newer;
        }
        if release != stored {
            let update = sql!(
                "UPDATE published_versions SET document = $3 WHERE entry_id = $1 AND version = $2",
                &entry_id,
                version,
                encode(&release)?
            );
            update.execute(tx.db()).await?;
        }
        releases.push(release);
    }
    let Some(rerun_at) = releases.first().and_then(rerun_at) else { return Ok(releases) };
    let stale_at = releases.iter().filter_map(stale_at).filter(|at| *at > now).min();
    let upsert = sql!(
        "INSERT INTO schedule (entry_id, stale_at, rerun_at) VALUES ($1, $2, $3)
         ON CONFLICT (entry_id) DO UPDATE SET stale_at = excluded.stale_at, rerun_at = excluded.rerun_at",
        &entry_id,
        stale_at.map(Timestamp::as_millisecond),
        rerun_at.as_millisecond()
    );
    upsert.execute(tx.db()).await?;
    Ok(releases)
}

/// The times of the evaluations that its grade rests on.
fn graded_at(release: &Release) -> impl Iterator<Item = Timestamp> {
    release.evaluations.iter().filter(|run| run.functional.is_some()).map(|run| run.finished_at)
}

fn stale_at(release: &Release) -> Option<Timestamp> {
    graded_at(release).max().map(|latest| latest + limits::STALE_AFTER)
}

/// Early reruns raise confidence most, so the pause starts short and doubles.
fn rerun_at(release: &Release) -> Option<Timestamp> {
    let last = release.evaluations.last()?;
    let doubled = |pause: SignedDuration, _| (pause * 2_i32).min(limits::LONGEST_RERUN_PAUSE);
    let pause = match last.functional {
        Some(_) => graded_at(release).skip(1).fold(limits::FIRST_RERUN_PAUSE, doubled),
        None => limits::LONGEST_RERUN_PAUSE,
    };
    Some(last.finished_at + pause)
}
