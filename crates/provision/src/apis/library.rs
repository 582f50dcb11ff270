//! The contracts of one check. Each is read from its package once, and kept in the cache.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::Value;
use verdict_record::Description;

use super::contract::Operation;
use super::formats::openapi;
use super::sources::Source;
use crate::install::{DataFetcher, InstallError, sha256_hex};

/// A server chooses the hosts, and each costs time and memory.
const MOST_HOSTS: usize = 12;
/// Changes with the way that descriptions are read.
const EDITION: u32 = 1;

#[derive(Debug)]
pub(super) struct Contract {
    pub description: Description,
    pub operations: Vec<Operation>,
}

#[derive(Debug, Default)]
pub struct Library {
    fetcher: Option<DataFetcher>,
    /// By a profile, for the hosts that have no other.
    supplied: Option<Arc<Contract>>,
    hosts: Mutex<BTreeMap<String, State>>,
}

#[derive(Debug)]
enum State {
    Wanted,
    Known(Option<Arc<Contract>>),
    /// With a sentence that says why.
    Unavailable(String),
}

impl Library {
    /// `supplied` is the name of an OpenAPI file, and its content.
    pub fn new(fetcher: DataFetcher, supplied: Option<&(String, Value)>) -> Self {
        let supplied = supplied.and_then(|(name, document)| {
            let description =
                Description { title: format!("the profile's {name}"), may_accuse: false };
            Some(Arc::new(Contract {
                description,
                operations: openapi::operations(document, None).ok()?,
            }))
        });
        Self { fetcher: Some(fetcher), supplied, hosts: Mutex::default() }
    }

    /// Why an OpenAPI document gives no contract, completing "It …".
    pub fn fault_in(document: &Value) -> Option<&'static str> {
        openapi::operations(document, None).err()
    }

    fn hosts(&self) -> MutexGuard<'_, BTreeMap<String, State>> {
        self.hosts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A request is waiting, so one that is not in the cache is only noted.
    pub(super) fn contract(&self, host: &str) -> Option<Arc<Contract>> {
        let mut hosts = self.hosts();
        if !hosts.contains_key(host) && hosts.len() < MOST_HOSTS && Source::of(host).is_some() {
            hosts.insert(host.to_owned(), self.cached(host).unwrap_or(State::Wanted));
        }
        match hosts.get(host) {
            Some(State::Known(Some(contract))) => Some(contract.clone()),
            _ => self.supplied.clone(),
        }
    }

    fn file(&self, source: &Source, host: &str) -> Option<PathBuf> {
        let name = format!("contract-{EDITION}-{}.json", &sha256_hex(host.as_bytes())[..20]);
        Some(self.fetcher.as_ref()?.entry(source.package).join(name))
    }

    fn cached(&self, host: &str) -> Option<State> {
        let (source, _) = Source::of(host)?;
        Some(known(
            &source,
            serde_json::from_slice(&fs::read(self.file(&source, host)?).ok()?).ok()?,
        ))
    }

    /// Fetches those that were noted. True if that gave any contract.
    pub fn fetch_wanted(&self, progress: &dyn Fn(&str)) -> bool {
        let is_wanted =
            |(host, state): (&String, &State)| matches!(state, State::Wanted).then(|| host.clone());
        let wanted: Vec<String> = self.hosts().iter().filter_map(is_wanted).collect();
        let mut has_gained = false;
        for host in wanted {
            let state = self.fetch(&host, progress).unwrap_or_else(|error| {
                State::Unavailable(format!("The description of {host} could not be had: {error}."))
            });
            has_gained |= matches!(state, State::Known(Some(_)));
            self.hosts().insert(host, state);
        }
        has_gained
    }

    fn fetch(&self, host: &str, progress: &dyn Fn(&str)) -> Result<State, InstallError> {
        let Some(((source, files), fetcher)) = Source::of(host).zip(self.fetcher.as_ref()) else {
            return Ok(State::Known(None));
        };
        let package = fetcher.fetch(source.package, &source.title(), progress)?;
        let (mut operations, named) = (Vec::new(), (!source.is_for_any_host()).then_some(host));
        package
            .read(&files, |name, file| {
                operations.extend(source.format.operations(name, file, named))
            })
            .map_err(|error| {
                InstallError::machine(format!("its package cannot be read: {error}"))
            })?;
        // If it cannot be kept, the next check reads the package again.
        let _ = self.file(&source, host).and_then(|path| {
            let mut file = tempfile::NamedTempFile::new_in(path.parent()?).ok()?;
            file.write_all(&serde_json::to_vec(&operations).ok()?).ok()?;
            file.persist(path).ok()
        });
        Ok(known(&source, operations))
    }

    /// A sentence for each that could not be fetched.
    pub fn remarks(&self) -> Vec<String> {
        let remark = |state: &State| {
            if let State::Unavailable(why) = state { Some(why.clone()) } else { None }
        };
        self.hosts().values().filter_map(remark).collect()
    }
}

fn known(source: &Source, operations: Vec<Operation>) -> State {
    let description = Description { title: source.title(), may_accuse: source.may_accuse() };
    State::Known((!operations.is_empty()).then(|| Arc::new(Contract { description, operations })))
}
