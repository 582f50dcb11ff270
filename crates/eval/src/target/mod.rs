//! What to evaluate: a package, a local command or a URL, however the user wrote it.

mod launcher;
mod manifest;
mod package;
mod remote;
#[cfg(test)]
mod tests;

use std::fmt;
use std::path::{Path, PathBuf};

use verdict_report::words::shell_line;

pub(crate) use launcher::program_name;
pub use manifest::Manifest;
pub(crate) use package::{is_requirement, normalize_pypi_name};
pub use remote::parse_header;
pub(crate) use remote::{looks_like_key, without_credentials};

/// A server to evaluate. It displays as `check` takes it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Target {
    /// `version` is a version, a tag or a range.
    Npm { name: String, version: Option<String> },
    /// `version` is a version, or specifiers that begin with an operator (`>=1,<2`).
    Pypi { name: String, extras: Vec<String>, version: Option<String> },
    /// A whole command, and the folder that it runs in. An empty path stands for the workspace.
    Local { command: Vec<String>, folder: PathBuf },
    /// An `.mcpb` file as the user named it, and the folder that the name starts from.
    Bundle { file: String, folder: PathBuf },
    /// As given, credentials and all. It displays without them.
    Remote { url: String },
}

/// A target, and what its command line says about starting it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Invocation {
    pub target: Target,
    /// The entry point that was named, if any.
    pub bin: Option<String>,
    /// The server's arguments. Empty for a local command, which holds its own.
    pub args: Vec<String>,
    /// More packages to install beside it: `uvx --with`, or a second `npx --package`.
    pub with: Vec<String>,
    /// The Python version that was asked for, such as `3.12`.
    pub python: Option<String>,
    /// The headers of an `mcp-remote` line. `${NAME}` in a value stands for one of the request's variables.
    pub headers: Vec<(String, String)>,
    pub manifest: Option<Box<Manifest>>,
}

/// A target that cannot be understood.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct TargetError {
    message: String,
    hint: Option<String>,
    /// How many bytes at the start of the message quote the user's text.
    quotation: usize,
}

const FORMS: &str =
    "write npm:NAME[@VERSION], pypi:NAME[==VERSION], a URL, server.json, FILE.mcpb or -- COMMAND";

impl TargetError {
    fn new(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { message: message.into(), hint: Some(hint.into()), quotation: 0 }
    }

    fn about(text: &str, problem: &str, hint: impl Into<String>) -> Self {
        let text = quoted(text);
        Self { quotation: text.len(), ..Self::new(format!("{text} {problem}"), hint) }
    }

    /// The message, for a command whose words may not be repeated.
    pub(crate) fn without_values(&self) -> String {
        let lead = if self.quotation > 0 { "a part of its command" } else { "" };
        format!("{lead}{}", &self.message[self.quotation..])
    }

    /// What to type instead.
    pub fn hint(&self) -> Option<&str> {
        self.hint.as_deref()
    }
}

impl Target {
    pub(crate) fn remote(url: &str) -> Result<Self, TargetError> {
        remote::url(url)
    }
}

impl From<Target> for Invocation {
    fn from(target: Target) -> Self {
        Self {
            target,
            bin: None,
            args: Vec::new(),
            with: Vec::new(),
            python: None,
            headers: Vec::new(),
            manifest: None,
        }
    }
}

impl Invocation {
    /// Reads `check [TARGET] [-- REST…]`, typed in `folder`.
    pub fn parse(
        target: Option<&str>,
        rest: &[String],
        folder: &Path,
    ) -> Result<Self, TargetError> {
        if target.into_iter().chain(rest.iter().map(String::as_str)).any(|w| w.contains('\0')) {
            return Err(TargetError::new("the target holds a NUL character", FORMS));
        }
        let Some(target) = target.map(str::trim) else {
            return Self::of_command(rest, folder);
        };
        let package = match target.split_once(':') {
            Some((kind, spec)) if kind.eq_ignore_ascii_case("npm") => package::npm(spec)?,
            Some((kind, spec)) if kind.eq_ignore_ascii_case("pypi") => package::pypi(spec)?,
            Some((kind, _)) if kind.eq_ignore_ascii_case("pkg") => package::purl(target)?,
            _ if remote::is_url(target) => remote::url(target)?,
            _ if target.contains(char::is_whitespace) && !folder.join(target).exists() => {
                let mut words = split_line(target.strip_prefix("-- ").unwrap_or(target))?;
                words.extend_from_slice(rest);
                return Self::of_command(&words, folder);
            }
            _ if has_ending(target, ".mcpb") || has_ending(target, ".dxt") => {
                Target::Bundle { file: target.to_owned(), folder: folder.to_owned() }
            }
            _ if has_ending(target, ".json") || has_ending(target, ".jsonc") => {
                return Ok(Self { args: rest.to_vec(), ..manifest::read(target, folder)? });
            }
            _ => return Err(not_a_target(target, folder)),
        };
        Ok(Self { args: rest.to_vec(), ..package.into() })
    }

    fn of_command(words: &[String], folder: &Path) -> Result<Self, TargetError> {
        let command = command_words(words, folder)?;
        match launcher::parse(&command, folder)? {
            Some(invocation) => remote::unwrap_bridge(invocation),
            None => {
                remote::unwrap_bridge(Target::Local { command, folder: folder.to_owned() }.into())
            }
        }
    }

    /// Checks an invocation that was built by hand, before any of it reaches an installer.
    pub(crate) fn validate(&self) -> Result<(), TargetError> {
        let parse = match &self.target {
            Target::Npm { .. } => package::npm,
            Target::Pypi { .. } => package::pypi,
            Target::Local { .. } | Target::Bundle { .. } => return Ok(()),
            Target::Remote { url } => return remote::url(url).map(drop),
        };
        let written = self.target.to_string();
        parse(written.split_once(':').map_or("", |(_, spec)| spec))?;
        self.with.iter().try_for_each(|spec| parse(spec).map(drop))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Npm { name, version: None } => write!(f, "npm:{name}"),
            Self::Npm { name, version: Some(version) } => write!(f, "npm:{name}@{version}"),
            Self::Pypi { name, extras, version } => {
                write!(f, "pypi:{}", pypi_requirement(name, extras, version.as_deref()))
            }
            Self::Bundle { file, .. } => f.write_str(file),
            Self::Remote { url } => f.write_str(&without_credentials(url).0),
            Self::Local { command, .. } => write!(f, "-- {}", shell_line(command)),
        }
    }
}

/// A command whose first word may be a whole line, split and without `cmd /c`. It is never empty.
pub(crate) fn command_words(words: &[String], folder: &Path) -> Result<Vec<String>, TargetError> {
    let mut command = words.to_vec();
    if let Some(first) = words.first()
        && first.contains(char::is_whitespace)
        && !folder.join(first).exists()
        && !launcher::is_launcher_path(first)
    {
        command.splice(..1, split_line(first)?);
    }
    if !command.is_empty() {
        command = launcher::unwrap_cmd(command)?;
    }
    if command.first().is_none_or(String::is_empty) {
        return Err(TargetError::new("no server was named", FORMS));
    }
    Ok(command)
}

/// `name[extras]==version`, as pip and uv take it.
pub(crate) fn pypi_requirement(name: &str, extras: &[String], version: Option<&str>) -> String {
    let extras = if extras.is_empty() { String::new() } else { format!("[{}]", extras.join(",")) };
    let operator = if version.is_some_and(is_pypi_pin) { "==" } else { "" };
    format!("{name}{extras}{operator}{}", version.unwrap_or_default())
}

pub(crate) fn is_pypi_pin(version: &str) -> bool {
    version.starts_with(|c: char| c.is_ascii_alphanumeric())
}

/// Splits `name@version`, minding the `@` of a scope.
pub(crate) fn split_npm_spec(spec: &str) -> (&str, Option<&str>) {
    match spec.match_indices('@').find(|(at, _)| *at > 0) {
        Some((at, _)) => (&spec[..at], Some(&spec[at + 1..])),
        None => (spec, None),
    }
}

fn split_line(line: &str) -> Result<Vec<String>, TargetError> {
    // In a line written for Windows, a backslash escapes nothing.
    let literal = if line.contains(":\\") { line.replace('\\', "\\\\") } else { line.to_owned() };
    shlex::split(&literal)
        .ok_or_else(|| TargetError::about(line, "has an unclosed quote", "close the quote"))
}

/// The user's text, short and safe to print.
fn quoted(text: &str) -> String {
    let shown: String = text.chars().take(80).flat_map(char::escape_debug).collect();
    format!("`{shown}{}`", if text.chars().count() > 80 { "…" } else { "" })
}

fn has_ending(file: &str, ending: &str) -> bool {
    file.to_ascii_lowercase().ends_with(ending)
}

fn not_a_target(text: &str, folder: &Path) -> TargetError {
    let hint = suggestion(text, folder).map_or(FORMS.to_owned(), |s| format!("did you mean {s}?"));
    TargetError::new(format!("{} is not a target", quoted(text)), hint)
}

fn suggestion(text: &str, folder: &Path) -> Option<String> {
    let as_npm = |spec: &str| package::npm(spec).ok().map(|target| format!("`{target}`"));
    let as_pypi = |spec: &str| package::pypi(spec).ok().map(|target| format!("`{target}`"));
    let path = folder.join(text);
    if path.is_file() {
        let runner = match path.extension().and_then(|extension| extension.to_str()) {
            Some("js" | "mjs" | "cjs") => "node ",
            Some("py") => "python3 ",
            _ if text.contains('/') => "",
            _ => "./",
        };
        return Some(quoted(&format!("-- {runner}{text}")));
    }
    if let Some((kind, spec)) = text.split_once([':', '/']).filter(|_| !text.starts_with('@')) {
        let kind = kind.to_ascii_lowercase();
        let spec = spec.trim_start_matches('/');
        return if kind.starts_with(['p', 'u']) && kind != "pnpm" {
            as_pypi(spec)
        } else if kind.starts_with('n') || ["pnpm", "yarn", "bun", "mpn"].contains(&&*kind) {
            as_npm(spec)
        } else {
            None
        };
    }
    match (as_npm(text), as_pypi(text)) {
        (Some(npm), Some(pypi)) => Some(format!("{npm} or {pypi}")),
        (npm, pypi) => npm.or(pypi),
    }
}
