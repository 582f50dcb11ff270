//! What a profile holds.

use std::collections::BTreeMap;

use serde_json::Value;
use verdict_record::Expectation;

use super::saved::Finder;

#[derive(Debug, Clone, Default)]
pub struct Profile {
    pub(crate) name: String,
    pub(crate) digest: String,
    pub(crate) bin: Option<String>,
    pub(crate) args: Vec<String>,
    pub(crate) env: BTreeMap<String, String>,
    pub(crate) files: BTreeMap<String, String>,
    /// Each with the data to add to its seed.
    pub(crate) services: BTreeMap<String, String>,
    /// The name and the content of a description of its web API.
    pub(crate) openapi: Option<(String, Value)>,
    pub(crate) examples: Vec<Example>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Example {
    pub tool: String,
    pub arguments: Value,
    pub expectation: Expectation,
    pub saves: BTreeMap<String, Finder>,
    /// The saved values that its arguments name.
    pub uses: Vec<String>,
}
