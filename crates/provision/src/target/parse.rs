//! Reading a target as the user typed it.

use std::path::Path;

use super::error::{FORMS, TargetError, quoted};
use super::invocation::{Invocation, Target};
use super::spelling::split_line;
use super::{launcher, manifest, package, remote};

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

/// A command whose first word may be a whole line, split and without `cmd /c`. It is never empty.
pub fn command_words(words: &[String], folder: &Path) -> Result<Vec<String>, TargetError> {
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
