//! An entry's rows in the subregistry: one for each published version, under its official name
//! where it has one.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use jiff::Timestamp;
use serde_json::{Value, json};
use verdict_report::visible;

use crate::model::lookup::Answer;
use crate::model::record::{OWN_NAMESPACE, Record, Status};
use crate::model::server_row::{ServerRow, ServerRows};
use crate::model::wire::{Entry, Release};
use crate::store::Tx;
use crate::{Result, Target, store};

const SCHEMA: &str = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json";
const DESCRIPTION_CHARS: usize = 100;
/// Leaves room for the rest within the schema's 200 characters.
const NAME_PART_CHARS: usize = 80;

/// `releases` are newest first. A row that has not changed keeps its time.
pub(super) async fn relist(
    tx: &mut Tx,
    entry: &Entry,
    target: &Target,
    releases: &[Release],
    records: &[Record],
) -> Result<()> {
    let stored = store::published::servers_of(tx.db(), entry.entry_id).await?;

    let mut rows = current_rows(entry, target, releases, records, tx.now);
    for (key, before) in &stored {
        let gone = || ServerRow {
            status: Status::Deleted,
            is_latest: false,
            answer: None,
            ..before.clone()
        };
        rows.entry(key.clone()).or_insert_with(gone).published_at = before.published_at;
    }
    for (key, row) in rows.iter().filter(|(key, row)| stored.get(key) != Some(row)) {
        store::published::save_server(tx, entry.entry_id, key, row).await?;
    }
    Ok(())
}

fn current_rows(
    entry: &Entry,
    target: &Target,
    releases: &[Release],
    records: &[Record],
    now: Timestamp,
) -> ServerRows {
    let (mut rows, mut has_latest) = (ServerRows::new(), BTreeSet::new());
    for release in releases {
        let purl = release.purl.clone().unwrap_or_else(|| entry.locator.clone());
        let removal = release.removal();
        let mut add = |name: &str, version: &str, server: Value, record: Option<&Record>| {
            let (status, status_message) = match (record, &removal) {
                (Some(record), _) => (record.status, record.status_message.clone()),
                (None, Some(removal)) => (Status::Deleted, removal.message.clone()),
                (None, None) => (Status::Active, None),
            };
            let is_latest = status != Status::Deleted && has_latest.insert(name.to_owned());
            let answer = Some(Answer::new(purl.clone(), Some(release)));
            let row =
                ServerRow { server, status, status_message, is_latest, published_at: now, answer };
            rows.insert((name.to_owned(), version.to_owned()), row);
        };
        let version = &release.version;
        let mut official = records.iter().filter(|record| record.describes(version)).peekable();
        if official.peek().is_none() {
            match nearest(records, target, version) {
                Some(record) => add(&record.name, version, record.server_at(version), None),
                None => {
                    let name = own_name(target);
                    add(&name, version, describe(&name, target, release), None);
                }
            }
        }
        for record in official {
            add(&record.name, &record.version, record.server.clone(), Some(record));
        }
    }
    rows
}

/// The record that lends its name and settings to a version that has none of its own: the last
/// before that version, and a deleted one only if all are.
fn nearest<'a>(records: &'a [Record], target: &Target, version: &str) -> Option<&'a Record> {
    let is_free = |record: &&Record| {
        !records.iter().any(|other| other.name == record.name && other.version == version)
    };
    let order = |record: &Record, other: &str| target.compare(record.launch.target.pin()?, other);
    let fitness = |record: &Record| {
        (record.status != Status::Deleted, order(record, version).is_some_and(Ordering::is_lt))
    };
    records.iter().filter(is_free).max_by(|a, b| {
        let by_version = b.launch.target.pin().and_then(|theirs| order(a, theirs));
        fitness(a).cmp(&fitness(b)).then(by_version.unwrap_or(a.is_latest.cmp(&b.is_latest)))
    })
}

/// Such as `mcp-verdict.npm.scope/name`. Where letters are lost, part of the id keeps it unique.
fn own_name(target: &Target) -> String {
    let (space, name) =
        match (target, target.name().strip_prefix('@').and_then(|n| n.split_once('/'))) {
            (Target::Npm { .. }, Some((scope, name))) => (format!("npm.{scope}"), name),
            (Target::Npm { name, .. }, None) => ("npm".to_owned(), name.as_str()),
            (Target::Pypi { name, .. }, _) => ("pypi".to_owned(), name.as_str()),
            (Target::Remote { url }, _) => ("remote".to_owned(), url.as_str()),
        };
    let plain = |text: &str, marks: &str| -> String {
        let kept = |c: char| if c.is_ascii_alphanumeric() || marks.contains(c) { c } else { '-' };
        text.split_once("://")
            .map_or(text, |(_, rest)| rest)
            .chars()
            .map(kept)
            .take(NAME_PART_CHARS)
            .collect()
    };
    match format!("{}/{}", plain(&space, ".-"), plain(name, "._-")) {
        whole if whole == format!("{space}/{name}") => format!("{OWN_NAMESPACE}{whole}"),
        altered => {
            format!("{OWN_NAMESPACE}{altered}-{:.12}", target.entry_id().simple().to_string())
        }
    }
}

/// A `server.json` for a version that the official registry does not describe.
fn describe(name: &str, target: &Target, release: &Release) -> Value {
    let description = release.description.as_deref().filter(|text| !text.trim().is_empty());
    let mut server = json!({
        "$schema": SCHEMA,
        "name": name,
        "description": visible(description.unwrap_or(target.name()), DESCRIPTION_CHARS),
        "version": release.version,
    });
    let package = |kind: &str| {
        json!([{"registryType": kind, "identifier": target.name(), "version": release.version,
                "transport": {"type": "stdio"}}])
    };
    match target {
        Target::Npm { .. } => server["packages"] = package("npm"),
        Target::Pypi { .. } => server["packages"] = package("pypi"),
        Target::Remote { url } => {
            let kind = if url.ends_with("/sse") { "sse" } else { "streamable-http" };
            server["remotes"] = json!([{"type": kind, "url": url}]);
        }
    }
    server
}
