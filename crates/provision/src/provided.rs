//! The services that a server is given, ready to start.

use crate::apis::Library;
use std::collections::BTreeMap;
use std::sync::Arc;

use verdict_record::BROWSER;
use verdict_report::ObstacleKind;
use verdict_sandbox::Entry;

use crate::browser;
use crate::install::{InstallError, Installed, Manner, Options};
use crate::services::{self, Seeded};
use crate::settings::UserSettings;

#[derive(Debug, Clone, Default)]
pub struct Provided {
    pub back_ends: Vec<Seeded>,
    /// Of the browser and of each back end, by name.
    pub versions: BTreeMap<String, String>,
    /// The descriptions of the web APIs that it turns out to call.
    pub apis: Arc<Library>,
    /// To put in each of the server's sandboxes.
    pub(crate) entries: Vec<Entry>,
}

/// The one spelling of a service's name.
pub fn service_name(name: &str) -> Result<&'static str, InstallError> {
    let name = name.trim().to_lowercase();
    let known = services::named(&name).map(|service| service.name);
    known.or(verdict_text::listed("browser chrome chromium", &name).then_some(BROWSER)).ok_or_else(
        || {
            let names: Vec<_> = services::ALL.iter().map(|service| service.name).collect();
            InstallError::input(format!("there is no service named `{name}`"))
                .with_hint(format!("choose among {}, {BROWSER} and none", names.join(", ")))
        },
    )
}

impl Provided {
    pub fn with_only(apis: Arc<Library>) -> Self {
        Self { apis, ..Self::default() }
    }

    /// `seeds` holds more data for some of them. One that cannot be had is our obstacle.
    pub fn add(
        &mut self,
        name: &str,
        installed: &mut Installed,
        (user, seeds): (&UserSettings, &BTreeMap<String, String>),
        (manner, options): (Manner, &Options),
        progress: &dyn Fn(&str),
    ) -> Result<(), InstallError> {
        let lacking = |message: String| {
            InstallError::obstacle(&installed.subject, ObstacleKind::NeedsProgram, message, "")
        };
        let Some(service) = services::named(name) else {
            let found = browser::find().ok_or_else(|| {
                lacking(
                    "It needs a browser, and this machine has no Chrome or Chromium.".to_owned(),
                )
                .with_hint(format!("Install one with `{}`.", browser::install_command()))
            })?;
            self.entries.extend(found.equip(
                installed,
                &options.cache,
                user.allow_hosts.is_empty(),
            )?);
            self.versions.insert(BROWSER.to_owned(), found.version);
            return Ok(());
        };
        let mut seeded = Seeded::get(service, (manner, &user.invocation, options), progress)
            .map_err(|error| {
                let hint = error
                    .hint()
                    .map_or("Try again".to_owned(), |hint| format!("To get it, {hint}"));
                lacking(format!("It needs {}, which we could not provide: {error}.", service.title))
                    .with_hint(format!("{hint}; or check it without, with --service none."))
            })?;
        if service.lends_programs() {
            let programs = seeded.programs();
            installed.put_first_on_path(&format!("{}/bin", programs.target.display()));
            installed.code_folders.push(programs.target.clone());
            installed.mounts.push(programs);
        }
        seeded.more_data = seeds.get(name).cloned();
        self.versions.insert(name.to_owned(), seeded.version().to_owned());
        self.back_ends.push(seeded);
        Ok(())
    }

    pub fn has(&self, name: &str) -> bool {
        self.versions.contains_key(name)
    }
}
