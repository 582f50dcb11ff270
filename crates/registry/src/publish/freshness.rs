//! Marks what is stale or removed, and says when an entry is next due for a mark or a rerun.
//!
//! All follow from published results and public releases alone, so none tells of a hold.

use jiff::{SignedDuration, Timestamp};
use uuid::Uuid;

use super::grades;
use crate::model::record::{self, Record};
use crate::model::wire::Release;
use crate::model::{limits, secrets};
use crate::store::Tx;
use crate::{Result, Target, store};

/// Brings the marks on these versions, newest first, up to date, and gives their releases.
pub(super) async fn restamp(
    tx: &mut Tx,
    id: Uuid,
    target: &Target,
    versions: &[String],
    records: &[Record],
) -> Result<Vec<Release>> {
    let now = tx.now;
    let mut newest = store::upstream::newest(tx.db(), target).await?;
    let mut releases = Vec::new();
    for version in versions {
        let Some(stored) = store::published::release(tx.db(), id, version).await? else { continue };
        let mut release = stored.clone();
        // Only the newest result can be mistaken for that of a later release.
        let newer = newest.take().filter(|v| target.compare(v, version).is_some_and(|o| o.is_gt()));
        if let Some(score) = &mut release.score {
            score.stale = newer.is_some() || stale_at(&stored).is_some_and(|at| at <= now);
            score.newer_version = newer;
        }
        correct(&mut release);
        release.set_removal(record::removal(records, version));
        if release != stored {
            // A removal of every version is news once.
            let removal = release.removal().or(stored.removal());
            if releases.is_empty() || removal.is_some_and(|r| !r.is_of_every_version) {
                grades::record(tx, target, Some(&stored), &release).await?;
            }
            store::published::save_release(tx, &release).await?;
        }
        releases.push(release);
    }
    let Some(newest) = releases.first() else { return Ok(releases) };
    let rerun_at = rerun_at(newest).unwrap_or(now + limits::LONGEST_RERUN_PAUSE);
    let stale_at = releases.iter().filter_map(stale_at).filter(|at| *at > now).min();
    store::schedule::set(tx, id, stale_at, rerun_at).await?;
    Ok(releases)
}

/// Mends what an earlier release of this program published.
fn correct(release: &mut Release) {
    if let Some(score) = &mut release.score {
        score.security_tested &= !release.tools.is_empty();
    }
    for run in &mut release.evaluations {
        run.command = secrets::masked(&run.command);
    }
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
