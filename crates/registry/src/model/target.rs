//! The servers that a registry can list: a package or a URL, which anyone can check again.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use packageurl::PackageUrl;
use serde::{Deserialize, Serialize};
use uuid::Uuid;
use verdict_report::visible;

use super::{input, limits};
use crate::{Error, Result};

/// It displays as `check` takes it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Target {
    Npm {
        name: String,
        version: Option<String>,
    },
    /// `extras` is empty, or a list in brackets.
    Pypi {
        name: String,
        extras: String,
        version: Option<String>,
    },
    Remote {
        url: String,
    },
}

impl Target {
    pub const FORMS: &str =
        "write npm:NAME[@VERSION], pypi:NAME[==VERSION], a package URL or a server's URL";

    /// A target to look up. Only an installer knows which release a range or a tag stands for.
    pub fn parse_exact(text: &str) -> Result<Self> {
        let target: Self = text.parse()?;
        match target.pin() {
            Some(pin) if !target.is_exact() => Err(Error::Invalid(format!(
                "`{pin}` is not an exact version; write one such as 1.2.3, or none for the newest"
            ))),
            _ => Ok(target),
        }
    }

    /// The purl without a version, or the URL of a remote server.
    pub fn locator(&self) -> String {
        match self {
            Self::Npm { name, .. } => format!("pkg:npm/{}", name.replace('@', "%40")),
            Self::Pypi { name, .. } => format!("pkg:pypi/{name}"),
            Self::Remote { url } => url.clone(),
        }
    }

    /// The same in every registry.
    pub fn entry_id(&self) -> Uuid {
        Uuid::new_v5(&Uuid::NAMESPACE_URL, self.locator().as_bytes())
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Npm { name, .. } | Self::Pypi { name, .. } => name,
            Self::Remote { url } => url.split_once("://").map_or(url, |(_, rest)| rest),
        }
    }

    pub fn version(&self) -> Option<&str> {
        match self {
            Self::Npm { version, .. } | Self::Pypi { version, .. } => version.as_deref(),
            Self::Remote { .. } => None,
        }
    }

    /// The version that it is held to. The tag `latest` holds it to none.
    pub fn pin(&self) -> Option<&str> {
        self.version().filter(|version| *version != "latest")
    }

    /// Whether it names one release, and not a tag or a range.
    pub fn is_exact(&self) -> bool {
        self.version().is_some_and(|version| self.compare(version, version).is_some())
    }

    /// The same package at another version. A remote server has only the one that it serves.
    pub fn at(&self, wanted: &str) -> Result<Self> {
        let mut target = self.clone();
        if let Self::Npm { version, .. } | Self::Pypi { version, .. } = &mut target {
            *version = Some(checked("version", wanted.trim(), "-_.+!")?);
        }
        Ok(target)
    }

    /// Orders two versions by the rules of this ecosystem, if both follow them.
    pub(crate) fn compare(&self, a: &str, b: &str) -> Option<Ordering> {
        fn by<V: FromStr + Ord>(a: &str, b: &str) -> Option<Ordering> {
            Some(a.parse::<V>().ok()?.cmp(&b.parse().ok()?))
        }
        match self {
            Self::Npm { .. } => by::<semver::Version>(a, b),
            Self::Pypi { .. } => by::<pep440_rs::Version>(a, b),
            Self::Remote { .. } => None,
        }
    }

    fn npm(name: &str) -> Result<Self> {
        match name.strip_prefix('@').and_then(|scoped| scoped.split_once('/')) {
            Some((scope, rest)) => {
                checked("scope", scope, "-_.")?;
                checked("package name", rest.trim_start_matches('_'), "-_.")?
            }
            None => checked("package name", name, "-_.")?,
        };
        Ok(Self::Npm { name: name.to_owned(), version: None })
    }

    fn pypi(spec: &str) -> Result<Self> {
        let (name, extras) = spec.split_at(spec.find('[').unwrap_or(spec.len()));
        if !extras.is_empty() {
            checked("list of extras", extras[1..].strip_suffix(']').unwrap_or(extras), "-_.,")?;
        }
        let name = checked("package name", name, "-_.")?.to_ascii_lowercase();
        let parts: Vec<_> = name.split(['-', '_', '.']).filter(|part| !part.is_empty()).collect();
        Ok(Self::Pypi { name: parts.join("-"), extras: extras.to_owned(), version: None })
    }

    fn purl(text: &str) -> Result<Self> {
        let purl = PackageUrl::from_str(&text.replacen("/@", "/%40", 1))
            .ok()
            .filter(|purl| purl.qualifiers().is_empty() && purl.subpath().is_none())
            .ok_or_else(|| Error::invalid("write a package URL as pkg:TYPE/NAME[@VERSION]"))?;
        let scope = purl.namespace().map(|scope| format!("{scope}/")).unwrap_or_default();
        let name = format!("{scope}{}", purl.name());
        match purl.ty() {
            "npm" => Self::npm(&name)?.maybe_at(purl.version()),
            "pypi" => Self::pypi(&name)?.maybe_at(purl.version()),
            _ => Err(Error::invalid("only npm and pypi packages are listed")),
        }
    }

    fn remote(text: &str) -> Result<Self> {
        let (scheme, rest) = text.split_once("://").unwrap_or_default();
        let (host, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let is_plain = text.chars().all(|c| c.is_ascii_graphic() && c != '\\');
        if host.is_empty() || !is_plain || url::Url::parse(text).is_err() {
            return Err(Error::invalid("write a URL as https://HOST[:PORT]/PATH"));
        }
        if host.contains('@') || text.contains(['?', '#']) {
            return Err(Error::invalid(
                "a listed URL is public, so it may hold no user, password, query or fragment",
            ));
        }
        Ok(Self::Remote { url: format!("{scheme}://{host}").to_ascii_lowercase() + path })
    }

    fn maybe_at(self, version: Option<&str>) -> Result<Self> {
        version.map_or(Ok(self.clone()), |version| self.at(version))
    }
}

/// Nothing that passes can act as an option, a path or a range.
fn checked(what: &str, text: &str, punctuation: &str) -> Result<String> {
    let is_word = text.len() <= limits::NAME_CHARS
        && text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c));
    is_word.then(|| text.to_owned()).ok_or_else(|| {
        Error::Invalid(format!("`{}` is not a {what}; {}", visible(text, 80), Target::FORMS))
    })
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = input::required("the target", text, 2 * limits::NAME_CHARS)?;
        let (kind, spec) = text.split_once(':').unwrap_or_default();
        match kind.to_ascii_lowercase().as_str() {
            "npm" => match spec.rsplit_once('@').filter(|(name, _)| !name.is_empty()) {
                Some((name, version)) => Self::npm(name)?.at(version),
                None => Self::npm(spec),
            },
            "pypi" => match spec.split_once("==") {
                Some((name, version)) => Self::pypi(name)?.at(version),
                None => Self::pypi(spec),
            },
            "pkg" => Self::purl(&text),
            "http" | "https" => Self::remote(&text),
            _ => Err(Error::Invalid(format!(
                "`{}` is not a target; {}",
                visible(&text, 80),
                Self::FORMS
            ))),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pin = |mark| self.version().map(|v| format!("{mark}{v}")).unwrap_or_default();
        match self {
            Self::Npm { name, .. } => write!(f, "npm:{name}{}", pin("@")),
            Self::Pypi { name, extras, .. } => write!(f, "pypi:{name}{extras}{}", pin("==")),
            Self::Remote { url } => f.write_str(url),
        }
    }
}

impl TryFrom<String> for Target {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Target> for String {
    fn from(target: Target) -> Self {
        target.to_string()
    }
}
