//! The clients' ways of writing a variable: `${V}`, `${V:-d}`, `${env:V}`, `${input:id}`, `$V` and more.

use std::path::Path;

use regex::Captures;
use verdict_text::pattern;

use super::Surroundings;
use super::stand_in::is_secret;

pub(super) struct Variables<'a> {
    pub surroundings: &'a Surroundings,
    pub project: &'a Path,
    /// The entry's own variables, which `mcp-remote` reads.
    pub own: &'a [(String, String)],
}

impl Variables<'_> {
    /// A variable that is secret or unknown is left as `${NAME}`.
    pub fn without_secrets(&self, text: &str) -> String {
        self.expand(text, &mut |name, default| {
            let known = self.inherited(name).or(default);
            known.filter(|value| !is_secret(name, value)).map(str::to_owned)
        })
    }

    /// As the client would send it, with each value that went in added to `used`.
    /// The error is the name of a variable that has no value.
    pub fn in_full(&self, text: &str, used: &mut Vec<String>) -> Result<String, String> {
        let mut missing = None;
        let expanded = self.expand(text, &mut |name, default| {
            let own = self.own.iter().rfind(|(known, _)| known == name);
            let value = match own {
                Some((_, value)) => Variables { own: &[], ..*self }.in_full(value, used).ok(),
                None => self.inherited(name).or(default).map(str::to_owned),
            };
            match &value {
                Some(value) => used.push(value.clone()),
                None => missing = Some(name.to_owned()),
            }
            value
        });
        missing.map_or(Ok(expanded), Err)
    }

    fn inherited(&self, name: &str) -> Option<&str> {
        self.surroundings.variables.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    fn expand(
        &self,
        text: &str,
        value_of: &mut dyn FnMut(&str, Option<&str>) -> Option<String>,
    ) -> String {
        let form = pattern!(
            r"\$\{\{ *(?<hub>[A-Za-z0-9_./-]+) *\}\}|\$\{(?<braced>[A-Za-z0-9_:./-]+?)(?::-(?<default>[^}]*))?\}",
            r"|\{env:(?<own>[A-Za-z0-9_]+)\}",
            r"|(?:^|(?-u:\B))\$(?<bare>[A-Z][A-Z0-9_]+)(?-u:\b)|^%(?<windows>[A-Z_]{3,})%|^(?<home>~)(?<slash>/|$)",
        );
        let shown = |path: &Path| path.to_string_lossy().into_owned();
        let expanded = form.replace_all(text, |found: &Captures| {
            let part = |name| found.name(name).map(|part| part.as_str());
            let name =
                ["hub", "braced", "own", "bare", "windows", "home"].into_iter().find_map(part);
            let name = name.unwrap_or_default();
            let name = ["env:", "secrets."].iter().fold(name, |n, kind| n.trim_start_matches(kind));
            let value = match name {
                "~" | "userHome" | "HOME" | "USERPROFILE" => {
                    self.surroundings.home.as_deref().map(shown)
                }
                "workspaceFolder" | "workspaceRoot" | "CLAUDE_PROJECT_DIR"
                | "CLAUDE_PLUGIN_ROOT" | "PWD" | "cwd" => Some(shown(self.project)),
                "workspaceFolderBasename" => self.project.file_name().map(|n| shown(n.as_ref())),
                "pathSeparator" | "/" => Some("/".to_owned()),
                _ => value_of(name, part("default")),
            };
            value.unwrap_or_else(|| format!("${{{name}}}")) + part("slash").unwrap_or_default()
        });
        expanded.into_owned()
    }
}
