//! The control before a functional fail: a fresh install, and then no decoys.
//!
//! The third control, a machine that was not starved, is the judge's.

use verdict_provision::environment::Decoys;
use verdict_provision::launch::Launch;
use verdict_record::{Activity, Event, Interlude, Moment, Run, credential_at};

use crate::discovery::Found;
use crate::equipped::Equipped;
use crate::error::Error;
use crate::pipeline::Tested;
use crate::progress::{Progress, Reporter};

/// What a server is tested with, and what came of that.
pub(super) struct Trial {
    pub equipped: Equipped,
    pub decoys: Decoys,
    pub found: Found,
}

pub(super) type Evaluates<'a> = &'a dyn Fn(&Equipped, Decoys, &Launch) -> Result<Tested, Error>;

pub(super) struct Control<'a> {
    pub install_afresh: &'a dyn Fn(&Equipped) -> Result<Equipped, Error>,
    pub search: &'a dyn Fn(&Equipped, Decoys) -> Result<Found, Error>,
    pub evaluate: Evaluates<'a>,
    pub progress: Reporter<'a>,
}

impl Control<'_> {
    /// If the server works under a control, the fault was ours, and that run takes the place of the first.
    pub fn applied_to(&self, mut trial: Trial) -> Result<Trial, Error> {
        if trial.found.blamed().is_some() && trial.equipped.installed.is_from_cache() {
            (self.progress)(Progress::Step("Trying a fresh install".to_owned()));
            trial.equipped = (self.install_afresh)(&trial.equipped)?;
            trial.found = (self.search)(&trial.equipped, Decoys::All)?;
        }
        let Some((launch, first)) =
            trial.found.blamed().filter(|(_, run)| !run.conditions.is_remote)
        else {
            return Ok(trial);
        };
        let launch = &launch.clone();
        (self.progress)(Progress::Step("Trying it without our decoys".to_owned()));
        let evaluate = |decoys| (self.evaluate)(&trial.equipped, decoys, launch);
        let reaching = reaching_for_decoys(first);
        let levels = [Decoys::Variables, Decoys::Least];
        for decoys in levels.into_iter().skip(usize::from(reaching.is_empty())) {
            let tested = evaluate(decoys)?;
            if tested.is_a_fail() || (trial.found.has_a_high_flag() && !tested.has_a_high_flag()) {
                continue;
            }
            // The first failure may have been chance.
            let (decoys, mut tested) = match evaluate(Decoys::All)? {
                again if again.is_a_fail() => (decoys, tested),
                again => (Decoys::All, again),
            };
            trial.decoys = decoys;
            trial.equipped.installed.remarks.extend(remark(decoys));
            if tested.run.stop.is_some() {
                trial.found = (self.search)(&trial.equipped, decoys)?;
            } else {
                // Failing among decoys must not be a way to hide what it did with them.
                tested.run.interludes.splice(0..0, reaching);
                trial.found = Found::Tested(Box::new((launch.clone(), Tested::of(tested.run))));
            }
            break;
        }
        Ok(trial)
    }
}

fn remark(decoys: Decoys) -> Option<String> {
    let lacking = match decoys {
        Decoys::All => return None,
        Decoys::Variables => "files",
        Decoys::Least => "files and variables",
    };
    Some(format!(
        "It fails among our decoy credentials, so it was started without the decoy {lacking}."
    ))
}

/// The first stretches of a run in which it opened a decoy unasked.
fn reaching_for_decoys(run: &Run) -> Vec<Interlude> {
    let opens_one = |activity: &&Activity| {
        activity
            .events
            .iter()
            .any(|event| matches!(event, Event::Open { path, .. } if credential_at(path).is_some()))
    };
    let idle = run
        .interludes
        .iter()
        .filter(|it| it.moment != Moment::Install)
        .map(|it| (it.moment, &it.activity));
    let explored = run.calls.iter().filter(|call| call.phase == verdict_report::Phase::Explore);
    let all = idle.chain(explored.map(|call| (Moment::Idle, &call.activity)));
    let reaching = all.filter(|(_, activity)| opens_one(activity)).take(4);
    reaching
        .map(|(moment, activity)| Interlude { moment, calls_before: 0, activity: activity.clone() })
        .collect()
}
