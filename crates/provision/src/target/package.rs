//! Package names and versions, checked so that none can act as an option, a path or a URL.

use std::str::FromStr;

use packageurl::PackageUrl;
use pep440_rs::{Version, VersionSpecifiers};

use super::error::{FORMS, quoted};
use super::{Target, TargetError, split_npm_spec};

const LONGEST_NAME: usize = 214;

/// npm and uv take a word with one of these endings for a file.
const ARCHIVES: [&str; 8] = [".tgz", ".tar", ".gz", ".bz2", ".xz", ".zst", ".zip", ".whl"];

fn is_word(text: &str, punctuation: &str) -> bool {
    text.len() <= LONGEST_NAME
        && text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
        && !ARCHIVES.iter().any(|ending| text.to_ascii_lowercase().ends_with(ending))
}

fn is_npm_name(name: &str) -> bool {
    match name.strip_prefix('@').and_then(|scoped| scoped.split_once('/')) {
        Some((scope, name)) => {
            is_word(scope, "-_.") && is_word(name.trim_start_matches('_'), "-_.")
        }
        None => is_word(name, "-_."),
    }
}

fn is_npm_version(version: &str) -> bool {
    version == "*" || is_word(version.trim_start_matches(['^', '~', '<', '>', '=']), "-_.+^~<>=*| ")
}

fn is_pypi_name(name: &str) -> bool {
    is_word(name, "-_.") && name.ends_with(|c: char| c.is_ascii_alphanumeric())
}

/// Whether a line asks an index for a package by name, with any versions and markers.
pub fn is_requirement(line: &str) -> bool {
    let (spec, marker) = line.split_once(';').unwrap_or((line, ""));
    pypi(spec).is_ok()
        && !marker.contains("--")
        && marker.chars().all(|c| c.is_ascii_alphanumeric() || " _.-'\"<>=!~()*".contains(c))
}

/// The one spelling of a PyPI name: lower case, with each run of `-_.` as `-`.
pub fn normalize_pypi_name(name: &str) -> String {
    let parts: Vec<_> = name.split(['-', '_', '.']).filter(|part| !part.is_empty()).collect();
    parts.join("-").to_ascii_lowercase()
}

pub(super) fn npm(spec: &str) -> Result<Target, TargetError> {
    let (name, version) = split_npm_spec(spec.trim());
    let form = "write npm:NAME, npm:@SCOPE/NAME or npm:NAME@1.2.3";
    if !is_npm_name(name) {
        let hint = [spec.replacen("==", "@", 1), format!("@{spec}")]
            .into_iter()
            .find(|guess| {
                let (name, version) = split_npm_spec(guess);
                is_npm_name(name) && version.is_none_or(is_npm_version)
            })
            .map_or(form.to_owned(), |guess| format!("did you mean `npm:{guess}`?"));
        return Err(TargetError::about(name, "is not an npm package name", hint));
    }
    if let Some(version) = version.filter(|version| !is_npm_version(version)) {
        return Err(TargetError::about(version, "is not an npm version or tag", form));
    }
    Ok(Target::Npm { name: name.to_owned(), version: version.map(str::to_owned) })
}

pub(super) fn pypi(spec: &str) -> Result<Target, TargetError> {
    let invalid = |text: &str, what: &str| {
        let hint = match npm(spec) {
            Ok(target) if spec.starts_with('@') => format!("did you mean `{target}`?"),
            _ => "write pypi:NAME, pypi:NAME==1.2.3 or pypi:NAME[EXTRA]==1.2.3".to_owned(),
        };
        TargetError::about(text, &format!("is not a PyPI {what}"), hint)
    };
    let spec = spec.trim();
    let (name, rest) = spec.split_at(spec.find(|c| "[@=<>!~( ".contains(c)).unwrap_or(spec.len()));
    if !is_pypi_name(name) {
        return Err(invalid(if name.is_empty() { spec } else { name }, "package name"));
    }
    let (extras, rest) = match rest.trim().strip_prefix('[').and_then(|r| r.split_once(']')) {
        Some((list, rest)) => (list.split(',').map(|e| e.trim().to_owned()).collect(), rest),
        None => (Vec::new(), rest),
    };
    if let Some(extra) = extras.iter().find(|extra: &&String| !is_pypi_name(extra)) {
        return Err(invalid(extra, "extra"));
    }
    let rest = rest.replace([' ', '(', ')'], "");
    let plain = rest.len() <= LONGEST_NAME
        && rest.chars().all(|c| c.is_ascii_alphanumeric() || "@=<>!~.,*+-_".contains(c));
    let version = match rest.strip_prefix("==").or(rest.strip_prefix('@')) {
        None if rest.is_empty() => None,
        Some("latest") => None,
        Some(pin) if plain && Version::from_str(pin).is_ok() => Some(pin.to_owned()),
        _ if plain && VersionSpecifiers::from_str(&rest).is_ok() => Some(rest.clone()),
        pin => return Err(invalid(pin.unwrap_or(&rest), "version")),
    };
    Ok(Target::Pypi { name: name.to_owned(), extras, version })
}

pub(super) fn purl(text: &str) -> Result<Target, TargetError> {
    let form = "write pkg:npm/NAME@VERSION or pkg:pypi/NAME@VERSION";
    // People often leave a scope's `@` unescaped.
    let purl = PackageUrl::from_str(&text.replacen("/@", "/%40", 1))
        .map_err(|_| TargetError::new(format!("{} is not a package URL", quoted(text)), form))?;
    if !purl.qualifiers().is_empty() || purl.subpath().is_some() {
        return Err(TargetError::new(
            "a package URL's qualifiers and subpath are not supported",
            form,
        ));
    }
    let scope = purl.namespace().map(|scope| format!("{scope}/")).unwrap_or_default();
    let version = purl.version().map(|version| format!("@{version}")).unwrap_or_default();
    let spec = format!("{scope}{}{version}", purl.name());
    match purl.ty() {
        "npm" => npm(&spec),
        "pypi" => pypi(&spec),
        other => {
            Err(TargetError::new(format!("{} packages cannot be checked", quoted(other)), FORMS))
        }
    }
}
