//! What anyone may read. An entry that is held, being evaluated or unknown gives the same error.

use uuid::Uuid;
use verdict_report::{Grade, Report};

use crate::publish::versions_newest_first;
use crate::standing::combine;
use crate::store::{decode, decode_all, decode_id};
use crate::wire::{Details, Entry, History, Log, Release, Score};
use crate::{Category, Error, Registry, Result};

/// What `Registry::entries` looks for. The default is the top of the whole list.
#[derive(Debug, Clone, Default)]
pub struct Query {
    /// Every word must match.
    pub text: String,
    pub category: Option<Category>,
    pub min_grade: Option<Grade>,
    pub cursor: Option<String>,
    pub limit: Option<u32>,
}

fn unpublished() -> Error {
    Error::NotFound("nothing is published under that id or version".to_owned())
}

impl Registry {
    pub async fn entry(&self, id: Uuid) -> Result<Entry> {
        let entry = column!(
            String,
            "SELECT document FROM published_entries WHERE entry_id = $1",
            id.to_string()
        );
        let mut entry: Entry =
            decode(entry.fetch_optional(self.db()).await?.ok_or_else(unpublished)?)?;
        self.add_community(entry.score.iter_mut().collect()).await?;
        Ok(entry)
    }

    /// The entry with one version in full: the newest, unless another is named.
    pub async fn details(&self, id: Uuid, version: Option<&str>) -> Result<Details> {
        let Details { mut entry, mut release } = self.measured_details(id, version).await?;
        self.add_community(entry.score.iter_mut().chain(&mut release.score).collect()).await?;
        Ok(Details { entry, release })
    }

    /// The same as the evidence alone gives it, whatever builders say.
    pub(crate) async fn measured_details(
        &self,
        id: Uuid,
        version: Option<&str>,
    ) -> Result<Details> {
        let row = rows!(
            (String, String),
            "SELECT e.document, v.document FROM published_entries e
             JOIN published_versions v ON v.entry_id = e.entry_id
             WHERE e.entry_id = $1 AND v.version = COALESCE($2, e.version)",
            id.to_string(),
            version.map(str::to_owned)
        );
        let (entry, release) = row.fetch_optional(self.db()).await?.ok_or_else(unpublished)?;
        Ok(Details { entry: decode(entry)?, release: decode(release)? })
    }

    pub async fn score(&self, id: Uuid, version: Option<&str>) -> Result<Score> {
        let (score, reason) = match version {
            None => self.entry(id).await.map(|entry| (entry.score, entry.reason))?,
            Some(_) => {
                self.details(id, version).await.map(|d| (d.release.score, d.release.reason))?
            }
        };
        score.ok_or(Error::Ungraded(reason))
    }

    /// The whole evidence behind a published version, with its rulings applied. Scoring it gives
    /// the published score, less what builders' ratings do to confidence.
    pub async fn report(&self, release: &Release) -> Result<Report> {
        let mut reports = Vec::new();
        for run in release.counted() {
            reports.push(decode(self.published_evidence(run.evaluation_id).await?.2)?);
        }
        Ok(combine(reports, &release.rulings))
    }

    /// One whole evaluation, with the published rulings applied.
    pub async fn evaluation(&self, id: Uuid) -> Result<Report> {
        let (entry, version, report) = self.published_evidence(id).await?;
        let release = self.details(entry, Some(&version)).await?.release;
        Ok(combine(vec![decode(report)?], &release.rulings))
    }

    pub async fn history(&self, id: Uuid) -> Result<History> {
        let target = self.entry(id).await?.locator.parse()?;
        let mut db = self.store().snapshot().await?;
        let changes = column!(
            String,
            "SELECT document FROM published_changes WHERE entry_id = $1 ORDER BY seq",
            id.to_string()
        );
        Ok(History {
            changes: decode_all(changes.fetch_all(&mut *db).await?)?,
            versions: versions_newest_first(&mut db, &target, id).await?,
        })
    }

    pub async fn log(&self, id: Uuid) -> Result<Log> {
        self.entry(id).await?;
        let acts = column!(
            String,
            "SELECT document FROM published_acts WHERE entry_id = $1 ORDER BY act",
            id.to_string()
        );
        Ok(Log { acts: decode_all(acts.fetch_all(self.db()).await?)? })
    }

    /// Its entry, its version, and its report as it was stored.
    pub(crate) async fn published_evidence(&self, id: Uuid) -> Result<(Uuid, String, String)> {
        let row = rows!(
            (String, String, String),
            "SELECT p.entry_id, p.version, e.report FROM published_evaluations p
             JOIN evidence e ON e.evaluation_id = p.evaluation_id WHERE p.evaluation_id = $1",
            id.to_string()
        );
        let (entry, version, report) =
            row.fetch_optional(self.db()).await?.ok_or_else(unpublished)?;
        Ok((decode_id(&entry)?, version, report))
    }
}
