//! The versions to which a bundle's `uv.lock` holds its dependencies.

use std::collections::BTreeMap;
use std::path::Path;

use pep440_rs::Version;
use serde_json::Value;

use crate::install::contents;

pub fn bounds(bundle: &Path) -> Vec<String> {
    let lock =
        contents::read(bundle, "uv.lock").and_then(|text| toml::from_str::<Value>(&text).ok());
    let lock = lock.unwrap_or_default();
    let mut versions = BTreeMap::<&str, Vec<Version>>::new();
    for package in lock["package"]
        .as_array()
        .into_iter()
        .flatten()
        .filter(|it| it["source"]["registry"].is_string())
    {
        let version = package["version"].as_str().and_then(|version| version.parse().ok());
        versions.entry(package["name"].as_str().unwrap_or_default()).or_default().extend(version);
    }
    // A lock may hold one version for each range of Pythons.
    let bound = |(name, versions): (&str, Vec<Version>)| match (
        versions.iter().min()?,
        versions.iter().max()?,
    ) {
        (oldest, newest) if oldest == newest => Some(format!("{name}=={oldest}")),
        (oldest, newest) => Some(format!("{name}>={oldest},<={newest}")),
    };
    versions.into_iter().filter_map(bound).collect()
}
