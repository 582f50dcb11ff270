//! What a published `warning` says: that the server was removed, that a high flag is open, or both.
//!
//! They share the field so that every released client shows a removal, and fails its gate on one.

use std::fmt;

use verdict_report::visible;

use super::wire::{Entry, Flag, Release};

const SERVER: &str = "This server was removed from the official MCP Registry";
const VERSION: &str = "This version was removed from the official MCP Registry";
const SAYING: &str = ", with the message “";
const MESSAGE_CHARS: usize = 200;

/// The official registry has deleted a server or a version, at its moderators' or its publisher's
/// word. It never enters the score.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Removal {
    /// False when only this version was removed.
    pub is_of_every_version: bool,
    pub message: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Warning {
    pub removal: Option<Removal>,
    pub high_flags: Option<String>,
}

impl Removal {
    pub(crate) fn new(is_of_every_version: bool, message: Option<&str>) -> Self {
        let message = message.map(|text| visible(&text.replace(['“', '”'], "\""), MESSAGE_CHARS));
        Self { is_of_every_version, message }
    }
}

impl fmt::Display for Removal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_of_every_version { SERVER } else { VERSION })?;
        match &self.message {
            Some(message) => write!(f, "{SAYING}{message}”."),
            None => f.write_str("."),
        }
    }
}

impl Warning {
    pub fn read(field: &Option<String>) -> Self {
        let text = field.as_deref().unwrap_or_default();
        let Some(rest) = text.strip_prefix(SERVER).or(text.strip_prefix(VERSION)) else {
            return Self { removal: None, high_flags: field.clone() };
        };
        let (message, rest) = match rest.strip_prefix(SAYING).and_then(|r| r.split_once('”')) {
            Some((message, rest)) => (Some(message.to_owned()), rest),
            None => (None, rest),
        };
        let rest = rest.trim_start_matches(['.', ' ']);
        Self {
            removal: Some(Removal { is_of_every_version: text.starts_with(SERVER), message }),
            high_flags: (!rest.is_empty()).then(|| rest.to_owned()),
        }
    }

    pub fn into_field(self) -> Option<String> {
        let removal = self.removal.map(|removal| removal.to_string());
        removal.into_iter().chain(self.high_flags).reduce(|first, second| first + " " + &second)
    }

    /// Whether it or any of a version's `flags` does.
    pub fn tells_of_a_high_flag(&self, flags: &[Flag]) -> bool {
        let is_high = |flag: &Flag| flag.severity == verdict_report::Severity::High;
        self.high_flags.is_some() || flags.iter().any(|flag| is_high(flag) && !flag.resolved)
    }

    /// A few words for each thing that it warns of.
    pub fn labels(&self) -> Vec<&'static str> {
        let removed = self.removal.as_ref().map(|_| "removed from the official registry");
        removed.into_iter().chain(self.high_flags.as_ref().map(|_| "security warning")).collect()
    }
}

impl Release {
    pub fn removal(&self) -> Option<Removal> {
        Warning::read(&self.warning).removal
    }

    pub fn has_high_flag(&self) -> bool {
        Warning::read(&self.warning).tells_of_a_high_flag(&self.flags)
    }

    pub(crate) fn set_removal(&mut self, removal: Option<Removal>) {
        self.warning = Warning { removal, ..Warning::read(&self.warning) }.into_field();
        if let Some(score) = &mut self.score {
            score.warning.clone_from(&self.warning);
        }
    }
}

impl Entry {
    /// Of its newest published version.
    pub fn removal(&self) -> Option<Removal> {
        Warning::read(&self.warning).removal
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_warning_reads_back_as_it_was_written() {
        let removals = [(true, None), (false, Some("Malware")), (true, Some("a”. It runs “b"))];
        let removals = removals.map(|(all, message)| Some(Removal::new(all, message)));
        for removal in removals.into_iter().chain([None]) {
            for high_flags in [None, Some("It runs any command.".to_owned())] {
                let warning = Warning { removal: removal.clone(), high_flags };
                assert_eq!(Warning::read(&warning.clone().into_field()), warning);
            }
        }
    }
}
