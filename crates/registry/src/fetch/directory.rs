//! Published results as a user of a registry reads them: over its API, or from its export.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::sync::OnceLock;

use reqwest::StatusCode;
use uuid::Uuid;
use verdict_report::words::size;
use verdict_report::{MAX_FILE_BYTES, Report, parse_json};

use super::service::{Fetched, JSON, Service};
use crate::model::search::{Query, Search, Terms};
use crate::model::wire::{Details, Entry, Page, Problem};
use crate::model::{input, limits, released, search};
use crate::{Error, Result, Target};

pub enum Directory {
    Registry(Service),
    Export(Export),
}

pub struct Export {
    versions: HashMap<Uuid, Vec<Details>>,
    /// Best first, each with the words that find it. Only a search needs it.
    ranked: OnceLock<Vec<(Entry, Terms)>>,
}

impl Directory {
    /// [`Self::find_served`], in the released format.
    pub async fn find(&self, target: &Target) -> Result<Option<released::Details>> {
        released::convert(self.find_served(target).await?)
    }

    /// [`Self::search_served`], in the released format.
    pub async fn search(&self, query: &Query) -> Result<Vec<released::Entry>> {
        released::convert(self.search_served(query).await?)
    }

    /// The result of that very version, or of the newest published one if none is pinned.
    pub async fn find_served(&self, target: &Target) -> Result<Option<Details>> {
        let service = match self {
            Self::Export(export) => return Ok(export.find(target).cloned()),
            Self::Registry(service) => service,
        };
        let Some(fetched) = service.about(target, "").await? else { return Ok(None) };
        match service.read(&fetched)? {
            details if answers(&details, target) => Ok(Some(details)),
            _ => Err(service.fault("it answered for another server or version")),
        }
    }

    /// The first page of what matches, best first.
    pub async fn search_served(&self, query: &Query) -> Result<Vec<Entry>> {
        let search = Search::new(query)?;
        let limit = input::page_length(query.limit, limits::PAGE_ENTRIES)?;
        match self {
            Self::Export(export) => {
                let named = search.named.as_ref().map(Target::entry_id);
                let readings =
                    search.readings(named.is_some_and(|id| export.versions.contains_key(&id)));
                let found = export.ranked().iter().filter(|(entry, known)| {
                    readings.iter().any(|terms| terms.is_subset(known))
                        && search::place(entry) < search::end_of(query.min_grade)
                });
                Ok(found.take(limit as usize).map(|(entry, _)| entry.clone()).collect())
            }
            Self::Registry(service) => {
                let mut pairs = vec![("q", query.text.clone()), ("limit", limit.to_string())];
                pairs.extend(query.min_grade.map(|grade| ("min_grade", grade.to_string())));
                pairs.extend(query.category.map(|category| ("category", category.slug())));
                pairs.extend(query.client.map(|client| ("client", client.id().to_owned())));
                let page: Page = service.read(&service.get("/api/entries", &pairs, JSON).await?)?;
                Ok(page.entries)
            }
        }
    }
}

impl Service {
    /// The whole evidence of a pinned package, scored again here.
    pub async fn report(&self, target: &Target) -> Result<Option<Report>> {
        let Some(fetched) = self.about(target, "/report").await? else { return Ok(None) };
        let text: &serde_json::value::RawValue = self.read(&fetched)?;
        let report = parse_json("its report", text.get()).map_err(|error| self.fault(error))?;
        let report = Report::combine(vec![report], &[]);
        Ok(report.subject.target.parse().is_ok_and(|of: Target| of == *target).then_some(report))
    }

    /// `None` only on a registry's own word that nothing is published, and not on any 404.
    async fn about(&self, target: &Target, part: &str) -> Result<Option<Fetched>> {
        let path = format!("/api/entries/{}{part}", target.entry_id());
        let pin = Vec::from_iter(target.pin().map(|pin| ("version", pin.to_owned())));
        let fetched = self.get(&path, &pin, JSON).await?;
        let is_unpublished = fetched.status == StatusCode::NOT_FOUND
            && serde_json::from_slice(&fetched.body)
                .is_ok_and(|said: Problem| said.error == "not_found");
        Ok((!is_unpublished).then_some(fetched))
    }
}

impl Export {
    /// Reads what `/api/export` gave, a line at a time.
    pub fn read(path: &Path) -> Result<Self> {
        let unusable =
            |cause: String| Error::Invalid(format!("cannot read {}: {cause}", path.display()));
        let mut file = BufReader::new(File::open(path).map_err(|e| unusable(e.to_string()))?);
        let mut versions: HashMap<Uuid, Vec<Details>> = HashMap::new();
        for number in 1.. {
            let mut line = String::new();
            let at_line = |cause: String| unusable(format!("line {number} {cause}"));
            let read = file.by_ref().take(MAX_FILE_BYTES).read_line(&mut line);
            match read.map_err(|error| unusable(error.to_string()))? as u64 {
                0 => break,
                MAX_FILE_BYTES => {
                    return Err(at_line(format!("is over the limit of {}", size(MAX_FILE_BYTES))));
                }
                _ if line.trim().is_empty() => continue,
                _ => {}
            }
            let details: Details = serde_json::from_str(line.trim_start_matches('\u{feff}').trim())
                .map_err(|error| at_line(format!("is not from a registry's export: {error}")))?;
            versions.entry(details.entry.entry_id).or_default().push(details);
        }
        Ok(Self { versions, ranked: OnceLock::new() })
    }

    fn ranked(&self) -> &[(Entry, Terms)] {
        self.ranked.get_or_init(|| {
            let newest =
                self.versions.values().filter_map(|all| all.iter().rfind(|d| is_newest(d)));
            let mut ranked: Vec<_> = newest
                .map(|d| {
                    (
                        d.entry.clone(),
                        search::terms(&d.entry, &d.release.tools, &d.release.works_in),
                    )
                })
                .collect();
            ranked.sort_by_key(|(entry, _)| search::place(entry));
            ranked
        })
    }

    fn find(&self, target: &Target) -> Option<&Details> {
        self.versions.get(&target.entry_id())?.iter().rev().find(|found| answers(found, target))
    }
}

fn is_newest(details: &Details) -> bool {
    details.release.version == details.entry.version
}

fn answers(details: &Details, target: &Target) -> bool {
    details.release.entry_id == target.entry_id()
        && target.pin().map_or(is_newest(details), |pin| pin == details.release.version)
}
