//! Launches that did not start, and which of them to report.

use verdict_judge::startup::Diagnosis;
use verdict_provision::launch::Launch;
use verdict_provision::needs;
use verdict_provision::settings::values;
use verdict_record::{Cure, Event, LaunchSearch, Run, Stop};
use verdict_report::{Cause, Item, ObstacleKind};

use crate::pipeline::Tested;

/// What a search for a launch came to.
pub(crate) enum Found {
    Tested(Box<(Launch, Tested)>),
    Failures { failures: Vec<Failure>, has_stand_ins: bool },
}

impl Found {
    pub fn has_a_high_flag(&self) -> bool {
        matches!(self, Self::Tested(found) if found.1.has_a_high_flag())
    }

    /// The service that it lacked, if that cost it its grade or some of its tools.
    pub fn lacking_service(&self) -> Option<&'static str> {
        match self {
            Self::Tested(found) => {
                let Tested { run, evaluation } = &found.1;
                let lacks = |item: &&Item| {
                    matches!(item.cause, Some(Cause::NeedsNetwork | Cause::NeedsProgram))
                };
                let complaints: Vec<_> = evaluation
                    .graded_items()
                    .filter(lacks)
                    .map(|item| item.detail.as_str())
                    .collect();
                let is_much = 4 * complaints.len() >= evaluation.graded_items().count().max(1);
                is_much.then(|| needs::shown_by(run, &complaints.join("\n")))?
            }
            Self::Failures { failures, .. } => failures
                .iter()
                .find_map(|it| needs::shown_by(&it.run, &it.diagnosis.obstacle.message)),
        }
    }

    /// The launch and the run that would give the server a functional fail.
    pub fn blamed(&self) -> Option<(&Launch, &Run)> {
        match self {
            Self::Tested(found) => found.1.is_a_fail().then_some((&found.0, &found.1.run)),
            Self::Failures { failures, .. } => {
                let is_its_own = |it: &&Failure| {
                    it.diagnosis.is_servers_fault() || it.diagnosis.output.is_unloadable()
                };
                failures.iter().find(is_its_own).map(|it| (&it.launch, &it.run))
            }
        }
    }
}

pub(crate) struct Failure {
    pub launch: Launch,
    pub run: Run,
    pub diagnosis: Diagnosis,
}

impl Failure {
    /// What the sandbox saw of the start.
    pub fn events(&self) -> &[Event] {
        match &self.run.stop {
            Some(Stop::Unanswered(stop)) => &stop.events,
            _ => &[],
        }
    }
}

/// The failure that tells most, with the others beside it for the judge to weigh. `find_cure` tries
/// a launch on older dependencies.
pub(super) fn most_telling(
    mut failures: Vec<Failure>,
    has_stand_ins: bool,
    find_cure: impl FnOnce(&Failure) -> Option<Cure>,
) -> (Launch, Tested) {
    let unloadable = failures.iter().position(|failure| failure.diagnosis.is_unloadable());
    let crashed =
        unloadable.or_else(|| failures.iter().position(|it| it.diagnosis.is_servers_fault()));
    let cure = crashed.and_then(|at| find_cure(&failures[at]));
    let plainly_its_own = crashed.filter(|_| unloadable.is_some() || cure.is_some());
    let telling = plainly_its_own.or_else(|| furthest(&failures)).unwrap_or(0);
    let Failure { launch, run, .. } = failures.swap_remove(telling);
    let other_stops = failures.into_iter().filter_map(|failure| failure.run.stop).collect();
    let launch_search = Some(LaunchSearch { other_stops, has_stand_ins, cure });
    (launch, Tested::of(Run { launch_search, ..run }))
}

/// Of the launches that lacked something, the one that got furthest, with the fewest additions.
fn furthest(failures: &[Failure]) -> Option<usize> {
    let lacking = failures.iter().rev().filter(|failure| !failure.diagnosis.is_servers_fault());
    let furthest = lacking.max_by_key(|Failure { launch, diagnosis, .. }| {
        let stage = match diagnosis.obstacle.kind {
            ObstacleKind::NeedsSettings => 0,
            ObstacleKind::NeedsCredentials => 1,
            // It only followed an address that we made up.
            _ if values::is_dummy(&diagnosis.obstacle.message) => 1,
            _ => 2,
        };
        (stage, !launch.has_dummies())
    })?;
    let message = &furthest.diagnosis.obstacle.message;
    failures.iter().position(|failure| failure.diagnosis.obstacle.message == *message)
}
