//! What the registry keeps up with.

use crate::Target;
use crate::fetch::Service;

/// What an operator turns on. No outside service is asked unless it is named here.
#[derive(Clone, Default)]
pub struct Upkeep {
    /// A registry with the official MCP Registry's API.
    pub sync_from: Option<Service>,
    pub npm_registry: Option<Service>,
    /// A Python package index that speaks the JSON form of the simple API.
    pub pypi_index: Option<Service>,
    pub reruns: bool,
    /// The percentage of reruns that are put off at random. The schedule is public, so without
    /// them a missing result would be known to be a held one.
    pub late_reruns: u8,
}

impl Upkeep {
    pub(super) fn index_of(&self, target: &Target) -> Option<&Service> {
        match target {
            Target::Npm { .. } => self.npm_registry.as_ref(),
            Target::Pypi { .. } => self.pypi_index.as_ref(),
            Target::Remote { .. } => None,
        }
    }
}
