//! Asks each package's own registry for its latest release.

use std::collections::HashMap;

use pep440_rs::Version;
use serde::Deserialize;
use serde_json::Value;

use super::backlog;
use super::options::Upkeep;
use super::sweep::{HOLD, Sweep, When};
use crate::context::Context;
use crate::fetch::Service;
use crate::model::limits;
use crate::{Result, Target, publish, store};

const ENTRIES_A_STEP: i64 = 20;

#[derive(Deserialize)]
struct NpmPackage {
    #[serde(rename = "dist-tags")]
    tags: HashMap<String, String>,
}

#[derive(Deserialize)]
struct PypiProject {
    files: Vec<PypiFile>,
}

#[derive(Deserialize)]
struct PypiFile {
    filename: String,
    /// True, or the reason.
    #[serde(default)]
    yanked: Value,
}

/// Goes through every entry, if that is due. A package that cannot be read waits for the next time.
pub async fn watch_releases(cx: &Context, upkeep: &Upkeep) -> Result<()> {
    if upkeep.npm_registry.is_none() && upkeep.pypi_index.is_none() {
        return Ok(());
    }
    let claimed = Sweep::<i64>::claim(cx, "watch for releases", When::IfDue).await?;
    let Some(mut sweep) = claimed else { return Ok(()) };
    loop {
        let entries = store::entries::after(cx.db(), sweep.progress, ENTRIES_A_STEP).await?;
        let mut found = Vec::new();
        for (_, target) in &entries {
            let Some(index) = upkeep.index_of(target) else { continue };
            match latest(index, target).await {
                Ok(release) => found.push(release),
                Err(error) => {
                    tracing::warn!(%error, %target, "its latest release is not known")
                }
            }
        }
        let mut tx = cx.begin().await?;
        for target in found {
            let Some(version) = target.pin() else { continue };
            if store::upstream::newest(tx.db(), &target).await?.as_deref() != Some(version) {
                // It can go down too, when a release is withdrawn.
                store::upstream::set_newest(&mut tx, &target, version).await?;
                backlog::offer(&mut tx, &target.clone().into()).await?;
                publish::relist_if_listed(&mut tx, target.entry_id()).await?;
            }
        }
        sweep.progress = entries.last().map_or(0, |(seq, _)| *seq);
        sweep.save(&mut tx, if entries.is_empty() { limits::WATCH_EVERY } else { HOLD }).await?;
        cx.commit(tx).await?;
        if entries.is_empty() {
            return Ok(());
        }
    }
}

/// The target, pinned to what an installer would choose today.
async fn latest(index: &Service, target: &Target) -> Result<Target> {
    let name = target.name();
    let version = if matches!(target, Target::Npm { .. }) {
        let path = format!("/{}", name.replace('/', "%2f"));
        let fetched = index.get(&path, &[], "application/vnd.npm.install-v1+json").await?;
        index.read::<NpmPackage>(&fetched)?.tags.remove("latest")
    } else {
        let fetched =
            index.get(&format!("/{name}/"), &[], "application/vnd.pypi.simple.v1+json").await?;
        let files = index.read::<PypiProject>(&fetched)?.files;
        let versions = files.iter().filter_map(PypiFile::version);
        versions.max_by_key(|v| (!v.any_prerelease(), v.clone())).map(|v| v.to_string())
    };
    target.at(&version.ok_or_else(|| index.fault("it lists no release"))?)
}

impl PypiFile {
    fn version(&self) -> Option<Version> {
        let name = &self.filename;
        let version = match name.strip_suffix(".tar.gz").or(name.strip_suffix(".zip")) {
            Some(stem) => stem.rsplit('-').next(),
            None => name.split('-').nth(1),
        };
        version?.parse().ok().filter(|_| matches!(self.yanked, Value::Null | Value::Bool(false)))
    }
}
