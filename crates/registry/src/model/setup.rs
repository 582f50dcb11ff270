//! What an entry is tested with beyond its launch: a profile, a real service and the keys to it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use verdict_report::words::shell_line;

use super::{input, limits};
use crate::{Error, Result};

/// The name under which a worker's evaluation finds the profile.
pub const PROFILE_FILE: &str = "profile.toml";
/// The secret that holds a sign-in. A worker gets only its access token.
pub const SIGN_IN: &str = "SIGN_IN";

const SHORTEST_SECRET: usize = 8;
const MOST_OF_A_KIND: usize = 50;

/// Values by name. Only the names are ever shown.
pub type Secrets = BTreeMap<String, String>;

/// All of it is public.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct TestSetup {
    /// The text of a profile.
    pub profile: Option<String>,
    pub hosts: BTreeSet<String>,
    pub allows_writes: bool,
    /// The tools that may write, when not all may.
    pub writers: BTreeSet<String>,
    /// The names of the secrets.
    pub secrets: BTreeSet<String>,
}

impl TestSetup {
    /// Whether it lets a server do more than a plain run does.
    pub fn is_live(&self) -> bool {
        *self != self.plain()
    }

    /// What a version is first run with.
    pub(crate) fn plain(&self) -> Self {
        Self { profile: self.profile.clone(), ..Self::default() }
    }

    /// As `check` takes it.
    pub fn flags(&self) -> Vec<String> {
        let profile = self.profile.iter().map(|_| format!("--profile={PROFILE_FILE}"));
        profile
            .chain(self.hosts.iter().map(|host| format!("--allow-host={host}")))
            .chain(self.allows_writes.then(|| "--allow-writes".to_owned()))
            .chain(self.writers.iter().map(|tool| format!("--allow-write={tool}")))
            .chain(self.secrets.iter().map(|name| format!("--secret={name}")))
            .collect()
    }

    /// As a person would run it.
    pub(crate) fn shell_flags(&self) -> String {
        let sign_in = format!("--secret={SIGN_IN}");
        let typed = |flag: String| if flag == sign_in { "--sign-in".to_owned() } else { flag };
        shell_line(self.flags().into_iter().map(typed))
    }

    /// For the log.
    pub(crate) fn described(&self) -> String {
        let profile = self.profile.as_ref().map(|text| format!("\n{PROFILE_FILE}:\n{text}"));
        match self.shell_flags() {
            flags if flags.is_empty() => "It is now empty.".to_owned(),
            flags => flags + &profile.unwrap_or_default(),
        }
    }

    /// No error repeats what was typed, since a secret is easily put in the wrong place.
    pub(crate) fn validate(&self, secrets: &Secrets, is_remote: bool) -> Result<()> {
        let is_host = |host: &String| {
            let (name, port) = host.split_once(':').unwrap_or((host, "443"));
            let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._".contains(c);
            !name.is_empty() && name.chars().all(is_plain) && port.parse::<u16>().is_ok()
        };
        let is_variable = |name: &String| {
            name.starts_with(|c: char| c.is_ascii_alphabetic())
                && name.len() <= 64
                && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        let profile = self.profile.as_deref().unwrap_or_default();
        input::optional("the profile", profile, limits::ESSAY_CHARS)?;
        self.writers.iter().try_for_each(|tool| input::line("a tool's name", tool).map(drop))?;
        let public = self.described();
        let fault = match () {
            () if [&self.hosts, &self.writers, &self.secrets]
                .iter()
                .any(|it| it.len() > MOST_OF_A_KIND) =>
            {
                "a set-up has at most 50 hosts, tools and secrets each"
            }
            () if !self.hosts.iter().all(is_host) => {
                "write each host as api.example.com or with :PORT"
            }
            () if !self.secrets.iter().all(is_variable) => {
                "a secret's name must be that of a variable"
            }
            () if secrets.values().any(|it| it.len() < SHORTEST_SECRET || it.contains('\0')) => {
                "a secret must be text of 8 characters or more, or it could not be kept out of reports"
            }
            () if secrets.values().any(|it| public.contains(it.as_str())) => {
                "a secret also stands in the rest of the set-up, which is public"
            }
            () if is_remote && !self.hosts.is_empty() => "a remote server takes no hosts",
            () if !is_remote && self.hosts.is_empty() && self.is_live() => {
                "secrets and writes need a host to go to"
            }
            () => return Ok(()),
        };
        Err(Error::invalid(fault))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_sign_in_itself_is_shown_as_one() {
        let secrets = [SIGN_IN, "SIGN_IN_CODE"].map(str::to_owned).into();
        let setup = TestSetup { secrets, ..TestSetup::default() };
        assert_eq!(setup.shell_flags(), "--sign-in --secret=SIGN_IN_CODE");
    }
}
