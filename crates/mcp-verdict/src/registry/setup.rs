//! An entry's test set-up, as `admin add` and a starter list give it.

use std::path::{Path, PathBuf};

use verdict_oauth::Url;
use verdict_registry::operator::Starter;
use verdict_registry::setup::{SIGN_IN, Secrets, TestSetup};
use verdict_registry::{Launch, Target};
use verdict_report::read_text;

use crate::check::secrets::value_of;
use crate::exit::Failure;
use crate::sign_in::SignInArgs;

const MOST_PROFILE_BYTES: u64 = 1 << 20;

#[derive(clap::Args)]
#[command(next_help_heading = "Test set-up (any of these replaces the entry's whole set-up)")]
pub struct SetupArgs {
    /// Test it with this profile, which is published
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    /// After a run with no high flag, run it again with this host open
    #[arg(long, value_name = "HOST")]
    allow_host: Vec<String>,
    /// In that run, call the tools that write too, which may change real data
    #[arg(long)]
    allow_writes: bool,
    /// The same for this tool alone
    #[arg(long, value_name = "TOOL")]
    allow_write: Vec<String>,
    /// In that run, give it the value of this variable, which is stored encrypted
    #[arg(long, value_name = "NAME")]
    secret: Vec<String>,
    #[command(flatten)]
    sign_in: SignInArgs,
}

impl SetupArgs {
    /// Gives the values of the secrets.
    pub fn add_to(&self, launch: &mut Launch) -> Result<Secrets, Failure> {
        let mut secrets = values_of(&self.secret)?;
        if self.sign_in.sign_in {
            let url =
                matches!(launch.target, Target::Remote { .. }).then(|| launch.target.to_string());
            let url: Option<Url> = url.and_then(|url| url.parse().ok());
            let url = url.ok_or_else(|| Failure::input("--sign-in is for a server's URL"))?;
            let grant = self.sign_in.grant(&url);
            let grant = grant.map_err(|error| Failure::input(format!("not signed in: {error}")))?;
            secrets.insert(
                SIGN_IN.to_owned(),
                serde_json::to_string(&grant).map_err(Failure::machine)?,
            );
        }
        let mut setup = TestSetup::default();
        setup.profile = self.profile.as_deref().map(profile_in).transpose()?;
        setup.hosts.extend(self.allow_host.clone());
        setup.allows_writes = self.allow_writes;
        setup.writers.extend(self.allow_write.clone());
        setup.secrets.extend(secrets.keys().cloned());
        launch.setup = (setup != TestSetup::default()).then(|| setup.into());
        Ok(secrets)
    }
}

/// Reads the profiles that a starter list names beside itself, and gives its secrets' values.
pub fn complete(servers: &mut [Starter], list: &Path) -> Result<Secrets, Failure> {
    let mut secrets = Secrets::new();
    for setup in servers.iter_mut().filter_map(|server| server.launch.setup.as_mut()) {
        setup.profile =
            setup.profile.take().map(|name| profile_in(&list.with_file_name(name))).transpose()?;
        secrets.extend(values_of(&setup.secrets)?);
    }
    Ok(secrets)
}

fn values_of<'a>(names: impl IntoIterator<Item = &'a String>) -> Result<Secrets, Failure> {
    names.into_iter().map(|name| Ok((name.clone(), value_of(name)?))).collect()
}

fn profile_in(file: &Path) -> Result<String, Failure> {
    Ok(read_text(file, MOST_PROFILE_BYTES).map_err(Failure::input)?.replace("\r\n", "\n"))
}
