//! How a listed server is started.

use super::setup::TestSetup;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use verdict_report::server_json::Package;
use verdict_report::words::shell_line;

use super::{input, limits, pages, secrets};
use crate::{Error, Result, Target};

/// A target and how to start it. All of it is published, so it holds no secret.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Launch {
    pub target: Target,
    #[serde(default)]
    pub bin: Option<String>,
    #[serde(default)]
    pub env: BTreeMap<String, String>,
    #[serde(default)]
    pub args: Vec<String>,
    /// What its `server.json` says of starting it, which `check` turns into arguments and variables.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub declared: Option<Box<Package>>,
    /// What this run is given of its entry's set-up. `check_args` leaves it out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub setup: Option<Box<TestSetup>>,
    /// The registry's address, when nobody has vouched for this URL. `check_args` leaves it out too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub on_behalf_of: Option<String>,
}

impl Launch {
    /// A target with its arguments as they would be typed in a shell.
    pub fn parse(target: &str, args: &str) -> Result<Self> {
        Ok(Self { args: Self::split_args(args)?, ..target.parse::<Target>()?.into() })
    }

    pub(crate) fn split_args(line: &str) -> Result<Vec<String>> {
        let line = input::optional("the argument line", line, limits::REASON_CHARS)?;
        shlex::split(&line).ok_or_else(|| Error::invalid("the argument line has an unclosed quote"))
    }

    /// What follows `check` and any options of the caller's.
    pub fn check_args(&self) -> Vec<String> {
        let mut words = vec![self.target.to_string()];
        words.extend(self.bin.iter().map(|bin| format!("--bin={bin}")));
        words.extend(self.env.iter().map(|(name, value)| format!("--env={name}={value}")));
        let declared =
            self.declared.iter().filter_map(|package| serde_json::to_string(package).ok());
        words.extend(declared.map(|package| format!("--declared={package}")));
        words.extend((!self.args.is_empty()).then(|| "--".to_owned()));
        words.extend(self.args.iter().cloned());
        words
    }

    /// The shell line that runs it, with a seed if one is given.
    pub fn command(&self, seed: Option<u64>) -> String {
        let mut words = self.check_args();
        words.splice(1..1, seed.into_iter().flat_map(|n| ["--seed".to_owned(), n.to_string()]));
        let setup = self.setup.as_ref().map(|setup| setup.shell_flags() + " ").unwrap_or_default();
        secrets::masked(&format!("mcp-verdict check {setup}{}", shell_line(words)))
    }

    /// Whether this run reaches a real service.
    pub fn is_live(&self) -> bool {
        self.setup.as_ref().is_some_and(|setup| setup.is_live())
    }

    pub fn needs_secrets(&self) -> bool {
        self.setup.as_ref().is_some_and(|setup| !setup.secrets.is_empty())
    }

    /// Refuses one that seems to hold a secret, or that names a web page in a server's place.
    pub fn check_publishable(&self) -> Result<()> {
        pages::refuse_web_page(&self.target)?;
        refuse_secrets(&self.check_args())
    }

    pub(crate) fn validate(&self) -> Result<()> {
        input::optional("the command", &self.check_args().join(" "), limits::ESSAY_CHARS).map(drop)
    }
}

pub fn refuse_secrets(words: &[String]) -> Result<()> {
    secrets::first_in(words).map_or(Ok(()), |setting| {
        Err(Error::Invalid(format!(
            "{setting} seems to hold a secret, and a listed server's settings are public; leave it out"
        )))
    })
}

impl From<Target> for Launch {
    fn from(target: Target) -> Self {
        let (bin, env, args, declared, setup, on_behalf_of) = Default::default();
        Self { target, bin, env, args, declared, setup, on_behalf_of }
    }
}
