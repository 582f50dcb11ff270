//! The first evaluation of a check, which also settles what the server is tested with.

use verdict_provision::environment::Decoys;
use verdict_provision::install::{self, InstallError, Manner};
use verdict_provision::settings::UserSettings;
use verdict_report::{Obstacle, Subject};

use super::control::{Control, Evaluates, Trial};
use crate::discovery::{Found, Search};
use crate::equipped::Equipped;
use crate::error::Error;
use crate::progress::{Progress, Reporter};
use crate::request::Request;

pub(super) struct First<'a> {
    pub request: &'a Request,
    pub user: &'a UserSettings,
    pub evaluate: Evaluates<'a>,
    pub progress: Reporter<'a>,
}

/// The server, and what kept it or a service from being installed.
type NotInstalled = (Box<Subject>, Obstacle);

impl First<'_> {
    pub fn trial(&self) -> Result<Result<Trial, NotInstalled>, Error> {
        let Self { request, user, evaluate, progress } = *self;
        let step = &|step: &str| progress(Progress::Step(step.to_owned()));
        let search = &|equipped: &Equipped, decoys| {
            Search::new(request, user, equipped, progress)?
                .run(&|launch| evaluate(equipped, decoys, launch))
        };
        let mut equipped = match apart(Equipped::install(request, request.manner(), step))? {
            Ok(equipped) => equipped,
            Err(obstacle) => return Ok(Err(obstacle)),
        };
        let mut found = search(&equipped, Decoys::All)?;
        let is_ours_to_choose = request.services.is_none() && user.remote_url().is_none();
        if let Some(name) =
            found.lacking_service().filter(|name| is_ours_to_choose && !equipped.provided.has(name))
        {
            match equipped.clone().with(name, request, step) {
                Ok(fuller) => {
                    step(&format!("Trying it again with the service {name}"));
                    let with_it = search(&fuller, Decoys::All)?;
                    // It may want another password or database than ours, and not say so.
                    let fails =
                        matches!(with_it, Found::Failures { .. }) && with_it.blamed().is_some();
                    let hides_a_flag = found.has_a_high_flag() && !with_it.has_a_high_flag();
                    if !fails && !hides_a_flag {
                        (found, equipped) = (with_it, fuller);
                    }
                }
                // What was found without it stands, and names the lack.
                Err(error) => equipped
                    .installed
                    .remarks
                    .push(format!("{error} {}", error.hint().unwrap_or_default())),
            }
        }
        let install_afresh = &|old: &Equipped| {
            let manner = Manner { is_afresh: true, ..request.manner() };
            let installed =
                install::install_in(manner, &request.invocation, &request.install_options()?, step);
            installed.and_then(|installed| old.like(installed, request)).map_err(|error| {
                Error::Machine {
                    message: format!(
                        "it failed as cached, and could not be installed afresh: {error}"
                    ),
                    hint: error.hint().map(str::to_owned),
                }
            })
        };
        Control { install_afresh, search, evaluate, progress }
            .applied_to(Trial { equipped, decoys: Decoys::All, found })
            .map(Ok)
    }
}

/// An obstacle gives a report, and any other error none.
fn apart<T>(result: Result<T, InstallError>) -> Result<Result<T, NotInstalled>, Error> {
    match result {
        Err(InstallError::Obstacle { subject, obstacle }) => Ok(Err((subject, obstacle))),
        other => Ok(Ok(other?)),
    }
}
