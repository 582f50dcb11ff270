//! What a server is given in place of the user's folders, addresses and secrets.

use std::path::Path;

use serde_json::Value;
use verdict_provision::install::{is_system, sha256_hex};
use verdict_provision::secrets;
use verdict_provision::settings::values::{self, DUMMY};
use verdict_provision::target::looks_like_key;
use verdict_text::{edit_leaves, listed, names_a_secret, pattern};

pub(super) struct StandIns<'a> {
    /// Where a relative path starts.
    folder: &'a Path,
    /// Every value that was met, whether or not it was replaced.
    pub seen: Vec<String>,
    /// Each marker, with the secret or the variable that it stands for.
    pub secrets: Vec<(String, String)>,
    /// Some stand-in cannot do the real value's work, so a server may fairly trip over it.
    pub are_made_up: bool,
}

pub(super) fn is_secret(name: &str, value: &str) -> bool {
    let is_setting = is_common(value) && value.len() < 6;
    let has_digit = value.contains(|c: char| c.is_ascii_digit());
    (names_a_secret(name) && !is_setting && !is_path(value))
        || pattern!(r"(?i-u:\b(?:bearer|basic) )[!-~]{6}|PRIVATE KEY|(?i-u:(?:password|pwd)=)")
            .is_match(value)
        || secrets::inside(value).any(|secret| !is_common(secret))
        || (has_digit && !value.contains(['/', '\\', ' ', '{']) && looks_like_key(value))
}

pub(super) fn is_flag(word: &str) -> bool {
    pattern!(r"^(?:--|-[A-Za-z]|-[a-z][a-z-]{1,11}|--[A-Za-z][A-Za-z_.-]{0,48}[0-9]{0,2})$")
        .is_match(word)
}

/// `--name=value` or `NAME=value`.
pub(super) fn split_setting(word: &str) -> Option<(&str, &str)> {
    word.split_once('=').filter(|(name, value)| {
        is_flag(name)
            || (pattern!(r"^[A-Z][A-Z_]{1,48}$").is_match(name) && value.contains(|c| c != '='))
    })
}

pub(super) fn is_path(value: &str) -> bool {
    pattern!(r"^(?:/|~|\.{1,2}(?:$|[/\\])|[A-Za-z]:(?:[\\/]|$)|\\\\|\$\{[^}]*\}[/\\])")
        .is_match(value)
}

impl<'a> StandIns<'a> {
    pub fn new(folder: &'a Path) -> Self {
        Self { folder, seen: Vec::new(), secrets: Vec::new(), are_made_up: false }
    }

    pub fn arguments(&mut self, words: &[String]) -> Vec<String> {
        let mut flag = "";
        let mut replaced: Vec<String> = Vec::new();
        for word in words {
            let name = std::mem::take(&mut flag);
            let stand_in = match split_setting(word) {
                Some((name, value)) => format!("{name}={}", self.value(name, value)),
                None if is_flag(word) => {
                    flag = word;
                    word.clone()
                }
                None => self.value(name, word),
            };
            // Several folders become the one workspace.
            if stand_in != "{workspace}" || replaced.last() != Some(&stand_in) {
                replaced.push(stand_in);
            }
        }
        replaced
    }

    /// `name` is the variable or the flag, and is empty for a positional argument.
    pub fn value(&mut self, name: &str, value: &str) -> String {
        if value.is_empty() || value.starts_with("{workspace}") {
            return value.to_owned();
        }
        self.seen.push(value.to_owned());
        if let Ok(mut json @ (Value::Object(_) | Value::Array(_))) = serde_json::from_str(value) {
            edit_leaves(&mut json, &mut |key, leaf| {
                if let Value::String(text) = leaf {
                    *text = self.value(if names_a_secret(name) { name } else { key }, text);
                }
            });
            return json.to_string();
        }
        let stand_in =
            if let Some(url) = pattern!(r"^(?:jdbc:)?([a-z][a-z0-9+]*://)").captures(value) {
                value[..url[0].len() - url[1].len()].to_owned() + &values::made_up("", &url[1])
            } else if is_secret(name, value) {
                self.secret(name, value)
            } else if is_path(value) || self.is_relative_path(name, value) {
                self.place(name, value)
            } else if value.contains("${") {
                values::made_up(name, value)
            } else {
                return value.to_owned();
            };
        self.are_made_up |= values::is_stand_in(&stand_in);
        stand_in
    }

    /// Several secrets can have one name, and each needs a marker of its own to be put back by.
    fn secret(&mut self, name: &str, value: &str) -> String {
        let mut own = marker(name);
        if self.secrets.iter().any(|(known, _)| *known == own) {
            own = marker(&format!("{name} {}", self.secrets.len()));
        }
        self.secrets.push((own.clone(), value.to_owned()));
        own
    }

    fn is_relative_path(&self, name: &str, value: &str) -> bool {
        !is_common(value)
            && (values::is_for_a_place(name)
                || ((value.contains(['/', '.']) || name.is_empty())
                    && self.folder.join(value).exists()))
    }

    fn place(&mut self, name: &str, value: &str) -> String {
        let real = self.folder.join(value);
        if values::is_for_a_route(name) || (is_system(&real) && !real.starts_with("/etc")) {
            return value.to_owned();
        }
        // A secret can begin with a slash too.
        if names_a_secret(name) && !value.contains('.') && !real.exists() {
            return self.secret(name, value);
        }
        values::place_like(name, value, real.is_dir()).unwrap_or_else(|| marker(name))
    }
}

/// The same for each name, so that entries which differ only in their keys are one server.
fn marker(name: &str) -> String {
    format!("{DUMMY}-{}", &sha256_hex(name.as_bytes())[..8])
}

/// A word that anybody's configuration could hold, and that so tells nothing of this user's.
pub(super) fn is_common(value: &str) -> bool {
    const WORDS: &str = "true false yes no on off none null auto all default stdio sse http mcp serve \
        server start run debug info warn warning error production development json text";
    listed(WORDS, &value.to_ascii_lowercase()) || pattern!(r"^[0-9]{0,3}$").is_match(value)
}
