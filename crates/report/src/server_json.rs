//! `server.json`, the official registry's description of a server.
//!
//! Every published spelling is read, and the current one is written.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::{ReadError, parse_json};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, expecting = "a server.json object")]
pub struct ServerJson {
    pub name: String,
    pub description: Option<String>,
    pub version: Option<String>,
    #[serde(deserialize_with = "nullable")]
    pub packages: Vec<Package>,
    #[serde(deserialize_with = "nullable")]
    pub remotes: Vec<Transport>,
    #[serde(skip_serializing, alias = "versionDetail")]
    version_detail: Option<VersionDetail>,
    /// The registry's API wraps each document.
    #[serde(skip_serializing)]
    server: Option<Box<ServerJson>>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
struct VersionDetail {
    version: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a package")]
pub struct Package {
    /// An open list: `npm`, `pypi`, `oci`, `nuget`, `mcpb` and more.
    #[serde(alias = "registry_type")]
    pub registry_type: String,
    #[serde(alias = "registry_base_url", skip_serializing_if = "Option::is_none")]
    pub registry_base_url: Option<String>,
    pub identifier: String,
    #[serde(deserialize_with = "scalar", skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    #[serde(deserialize_with = "nullable")]
    pub transport: Transport,
    /// For the launcher.
    #[serde(alias = "runtime_arguments", deserialize_with = "nullable")]
    pub runtime_arguments: Vec<Input>,
    /// For the server.
    #[serde(alias = "package_arguments", deserialize_with = "nullable")]
    pub package_arguments: Vec<Input>,
    #[serde(alias = "environment_variables", deserialize_with = "nullable")]
    pub environment_variables: Vec<Input>,
    #[serde(skip_serializing, alias = "registry_name")]
    registry_name: Option<String>,
    #[serde(skip_serializing)]
    name: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, expecting = "a transport")]
pub struct Transport {
    /// `stdio`, `streamable-http` or `sse`.
    #[serde(rename = "type", alias = "transport_type", alias = "transportType")]
    pub kind: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(deserialize_with = "nullable", skip_serializing_if = "Vec::is_empty")]
    pub headers: Vec<Input>,
    #[serde(deserialize_with = "nullable", skip_serializing_if = "BTreeMap::is_empty")]
    pub variables: BTreeMap<String, Input>,
}

/// An argument, a variable or a header.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an argument, a variable or a header")]
pub struct Input {
    /// For an argument, `named` or `positional`.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(deserialize_with = "scalar", skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    #[serde(deserialize_with = "scalar", skip_serializing_if = "Option::is_none")]
    pub default: Option<String>,
    #[serde(alias = "value_hint", skip_serializing_if = "Option::is_none")]
    pub value_hint: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<String>,
    #[serde(alias = "is_required", deserialize_with = "nullable")]
    pub is_required: bool,
    #[serde(alias = "is_secret", deserialize_with = "nullable")]
    pub is_secret: bool,
    #[serde(deserialize_with = "scalars", skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<String>,
    #[serde(deserialize_with = "nullable", skip_serializing_if = "BTreeMap::is_empty")]
    pub variables: BTreeMap<String, Input>,
}

impl ServerJson {
    /// Errors call it `file_name`.
    pub fn parse(file_name: &str, text: &str) -> Result<Self, ReadError> {
        parse_json(file_name, text).map(Self::in_current_spelling)
    }

    fn in_current_spelling(mut self) -> Self {
        if let Some(inner) = self.server.take() {
            return inner.in_current_spelling();
        }
        let detail = self.version_detail.take();
        self.version = self.version.or(detail.and_then(|detail| detail.version));
        for package in &mut self.packages {
            for (current, earliest) in [
                (&mut package.registry_type, package.registry_name.take()),
                (&mut package.identifier, package.name.take()),
            ] {
                if current.is_empty() {
                    *current = earliest.unwrap_or_default();
                }
            }
        }
        self
    }
}

impl Package {
    /// False when it lies in another registry, where the same name can be another package.
    pub fn is_in_usual_registry(&self) -> bool {
        let url = self.registry_base_url.as_deref().unwrap_or_default();
        let host = url.strip_prefix("https://").and_then(|rest| rest.split('/').next());
        let is_usual = |host: &str| ["npmjs.org", "npmjs.com", "pypi.org"].contains(&host);
        let is_below = |host: &str| {
            let (label, rest) = host.split_once('.').unwrap_or_default();
            label.chars().all(|c| c.is_ascii_lowercase()) && is_usual(rest)
        };
        url.is_empty() || host.is_some_and(|host| is_usual(host) || is_below(host))
    }
}

impl Default for Transport {
    fn default() -> Self {
        Self { kind: "stdio".into(), url: None, headers: Vec::new(), variables: BTreeMap::new() }
    }
}

impl Transport {
    pub fn is_stdio(&self) -> bool {
        matches!(self.kind.as_str(), "stdio" | "")
    }
}

impl Input {
    /// Whether a client passes it on without being asked to.
    pub fn is_needed(&self) -> bool {
        self.is_required || self.value.is_some()
    }

    /// The flag of a named argument, with its dashes.
    pub fn flag(&self) -> Option<String> {
        let name = self.name.as_deref().filter(|_| self.kind.as_deref() == Some("named"))?;
        Some(if name.starts_with('-') { name.to_owned() } else { format!("--{name}") })
    }

    /// An argument with this value, as it goes on a command line.
    pub fn words(&self, value: String) -> Vec<String> {
        match (self.flag(), self.format.as_deref()) {
            // A stated value is passed as it stands. A switch that is left to the user is only on or off.
            (Some(flag), Some("boolean")) if self.value.is_some() && !value.is_empty() => {
                vec![flag, value]
            }
            (Some(_), Some("boolean")) if value == "false" => Vec::new(),
            (Some(flag), Some("boolean")) => vec![flag],
            (Some(flag), _) if value.is_empty() => vec![flag],
            (flag, _) => flag.into_iter().chain([value]).collect(),
        }
    }

    /// Its value, default or first choice. A `{variable}` that has none of those stays as it is.
    pub fn stated(&self) -> Option<String> {
        let template = self.value.as_ref().or(self.default.as_ref()).or(self.choices.first())?;
        Some(fill(template, &self.variables, |_, variable| variable.stated()))
    }
}

/// Replaces each `{name}` for which `value_of` has a value.
pub fn fill(
    template: &str,
    variables: &BTreeMap<String, Input>,
    mut value_of: impl FnMut(&str, &Input) -> Option<String>,
) -> String {
    // Variables nest, so a small file could otherwise ask for text without end.
    const LONGEST: usize = 1 << 16;
    let mut pieces = template.split('{');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    let mut known = BTreeMap::new();
    for piece in pieces {
        let (name, rest) = piece.split_once('}').unwrap_or_default();
        let value = known.entry(name).or_insert_with(|| value_of(name, variables.get(name)?));
        match value.as_ref().filter(|value| filled.len() + value.len() <= LONGEST) {
            Some(value) if piece.contains('}') => filled.extend([value, rest]),
            _ => filled.extend(["{", piece]),
        }
    }
    filled
}

fn nullable<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    from: D,
) -> Result<T, D::Error> {
    Ok(Option::deserialize(from)?.unwrap_or_default())
}

/// The schema wants text, and people write `8080` and `true`.
fn scalar<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    Ok(Option::deserialize(from)?.map(as_text))
}

fn scalars<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    Ok(nullable::<_, Vec<Value>>(from)?.into_iter().map(as_text).collect())
}

fn as_text(value: Value) -> String {
    match value {
        Value::String(text) => text,
        other => other.to_string(),
    }
}
