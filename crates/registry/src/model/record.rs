//! One version of one server in the official registry, reduced to what we can test.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use verdict_report::server_json::Input;
use verdict_report::server_json::ServerJson;
use verdict_report::server_json::Transport;
use verdict_report::server_json::fill;

use super::input;
use super::package_launch::launch;
use super::warning::Removal;
use crate::{Error, Launch, Result, Target};

/// Begins the name that we give a server which has no official one.
pub const OWN_NAMESPACE: &str = "mcp-verdict.";
const RECORD_BYTES: usize = 256 << 10;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    Active,
    Deprecated,
    Deleted,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub name: String,
    pub version: String,
    pub status: Status,
    /// Why it is deprecated or deleted.
    #[serde(default)]
    pub status_message: Option<String>,
    pub is_latest: bool,
    pub launch: Launch,
    /// Its `server.json`, with no other package or URL that could borrow the score.
    pub server: Value,
}

/// A record as it is sent.
pub struct Sent {
    pub name: String,
    pub version: String,
    pub official: Official,
    document: ServerJson,
    server: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Official {
    pub status: Status,
    status_message: Option<String>,
    pub updated_at: Option<Timestamp>,
    is_latest: Option<bool>,
}

impl Official {
    pub fn message(&self) -> Option<String> {
        self.status_message.clone().filter(|message| !message.trim().is_empty())
    }
}

impl Sent {
    pub fn parse(text: &str) -> Result<Self> {
        if text.len() > RECORD_BYTES {
            return Err(Error::Invalid(format!("it is over the limit of {RECORD_BYTES} bytes")));
        }
        let mut whole: Value = serde_json::from_str(text).map_err(Error::invalid)?;
        let document = ServerJson::parse("the record", text).map_err(Error::invalid)?;
        let server = whole.get_mut("server").map(Value::take).filter(Value::is_object);
        let official = &whole["_meta"]["io.modelcontextprotocol.registry/official"];
        let name = input::line("its name", &document.name)?;
        let is_word = |part: &str| {
            !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
        };
        if !name.split_once('/').is_some_and(|(space, rest)| is_word(space) && is_word(rest)) {
            return Err(Error::invalid("its name is not of the form reverse.dns/name"));
        }
        if name.to_lowercase().starts_with(OWN_NAMESPACE) {
            return Err(Error::Invalid(format!(
                "a name that begins `{OWN_NAMESPACE}` is reserved"
            )));
        }
        Ok(Self {
            name,
            version: input::line("its version", document.version.as_deref().unwrap_or_default())?,
            official: Option::deserialize(official).map_err(Error::invalid)?.unwrap_or_default(),
            server: server.ok_or_else(|| Error::invalid("it has no `server`"))?,
            document,
        })
    }

    /// `None` if it names nothing that a registry can list.
    pub fn into_record(self) -> Option<Record> {
        let Self { name, version, official, document, mut server } = self;
        let mut packages: Vec<_> = document.packages.iter().enumerate().collect();
        packages.sort_by_key(|(_, package)| !package.transport.is_stdio());
        let packages =
            packages.into_iter().filter_map(|(at, p)| Some(("packages", at, launch(p)?)));
        let remotes = document.remotes.iter().enumerate();
        let mut remotes: Vec<_> = remotes.filter_map(|(at, r)| Some((at, remote(r)?))).collect();
        remotes.sort_by_key(|(at, url)| (!owns(&name, url), document.remotes[*at].kind == "sse"));
        let remotes = remotes.into_iter().map(|(at, url)| ("remotes", at, url.into()));
        let (list, at, launch) = packages.chain(remotes).next()?;
        let mut tested = server[list].get_mut(at)?.take();
        if let (Target::Remote { url }, Some(remote)) = (&launch.target, tested.as_object_mut()) {
            // With other values it would be another server.
            remote.shift_remove("variables");
            remote.insert("url".to_owned(), json!(url));
        }
        // Publishers write the inner `_meta`, and a reader could take theirs for ours.
        server
            .as_object_mut()?
            .retain(|key, _| !matches!(key.as_str(), "packages" | "remotes" | "_meta"));
        server[list] = json!([tested]);
        let is_latest = official.is_latest.unwrap_or(true);
        let (status, status_message) = (official.status, official.message());
        Some(Record { name, version, status, status_message, is_latest, launch, server })
    }
}

impl Record {
    /// Whether it is of this version of its entry. A package with no version is of none.
    pub fn describes(&self, version: &str) -> bool {
        let target = &self.launch.target;
        let own = if self.is_remote() { Some(self.version.as_str()) } else { target.pin() };
        own.is_some_and(|own| {
            own == version || target.compare(own, version).is_some_and(|o| o.is_eq())
        })
    }

    pub fn is_remote(&self) -> bool {
        matches!(self.launch.target, Target::Remote { .. })
    }

    /// The official registry makes a publisher prove that a package is theirs, and not that a URL is.
    pub fn speaks_for_its_entry(&self) -> bool {
        !self.is_remote() || owns(&self.name, &self.launch.target)
    }

    /// Its `server.json` for another version of the same package or URL.
    pub fn server_at(&self, version: &str) -> Value {
        let mut server = self.server.clone();
        server["version"] = json!(version);
        if let Some(Value::Object(package)) = server.pointer_mut("/packages/0") {
            package.insert("version".to_owned(), json!(version));
            package.retain(|key, _| !matches!(key.as_str(), "fileSha256" | "file_sha256"));
        }
        server
    }
}

/// Whether an entry's records remove this version: all are deleted, or all that describe it.
pub fn removal(records: &[Record], version: &str) -> Option<Removal> {
    let is_deleted = |record: &Record| record.status == Status::Deleted;
    let own: Vec<_> = records.iter().filter(|record| record.describes(version)).collect();
    let is_of_every_version = records.iter().all(is_deleted);
    let cause = if own.is_empty() { records.iter().collect() } else { own };
    let message = cause.iter().rev().find_map(|record| record.status_message.as_deref());
    (!cause.is_empty() && cause.iter().copied().all(is_deleted))
        .then(|| Removal::new(is_of_every_version, message))
}

/// Its URL with each variable's default, if each has one.
fn remote(declared: &Transport) -> Option<Target> {
    let default = |_: &str, variable: &Input| variable.stated().filter(|_| !variable.is_secret);
    let url = fill(declared.url.as_deref()?, &declared.variables, default);
    url.parse().ok().filter(|target| matches!(target, Target::Remote { .. }) && !url.contains('{'))
}

/// Whether the URL is on the domain that the name reverses: `com.example/x` has `*.example.com`.
fn owns(name: &str, remote: &Target) -> bool {
    let namespace = name.split('/').next().unwrap_or_default().to_ascii_lowercase();
    let labels: Vec<_> = namespace.rsplit('.').collect();
    let url = url::Url::parse(&remote.to_string()).ok();
    let host = url.as_ref().and_then(url::Url::domain).unwrap_or_default();
    labels.len() > 1 && Vec::from_iter(host.split('.')).ends_with(&labels)
}
