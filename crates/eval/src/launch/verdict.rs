//! What to report when no launch started.

use verdict_report::{Evaluation, Obstacle, ObstacleKind};

use super::Launch;
use crate::diagnosis::Clues;
use crate::diagnosis::drift::Cure;

pub(super) struct Failure {
    pub launch: Launch,
    pub evaluation: Evaluation,
    pub obstacle: Obstacle,
    pub clues: Clues,
}

impl Failure {
    fn is_own(&self) -> bool {
        self.obstacle.kind.is_servers_fault()
    }
}

/// It is the server's fault only if the settings made no difference. `find_cure` tries a launch on
/// older dependencies.
pub(super) fn verdict(
    mut failures: Vec<Failure>,
    has_stand_ins: bool,
    find_cure: impl FnOnce(&Failure) -> Option<Cure>,
) -> (Launch, Evaluation) {
    let is_unloadable =
        |failure: &Failure| failure.is_own() && failure.clues.output.is_unloadable();
    let unloadable = failures.iter().position(is_unloadable);
    let crashed = unloadable.or_else(|| failures.iter().position(Failure::is_own));
    let cure = crashed.and_then(|at| find_cure(&failures[at]));
    // A stand-in was in every launch, so it may be what they all tripped over.
    let is_always_alike = !has_stand_ins
        && failures.iter().all(|failure| failure.obstacle.message == failures[0].obstacle.message);
    let blamed = crashed.filter(|_| unloadable.is_some() || cure.is_some() || is_always_alike);
    let telling = blamed.or_else(|| furthest(&failures));
    let Failure { mut launch, mut evaluation, mut obstacle, .. } =
        failures.swap_remove(telling.unwrap_or(0));
    if let Some(cure) = cure {
        cure.add_to(&mut obstacle);
    } else if telling.is_none() {
        let how = match has_stand_ins {
            true => "with stand-ins for its real keys, addresses or files",
            false => "in different ways with the settings that we could guess",
        };
        let hint = "Give real arguments after `--`, and variables with --env NAME=VALUE.";
        obstacle.kind = ObstacleKind::NeedsSettings;
        obstacle.message = format!("It fails {how}. {}", obstacle.message);
        obstacle.hint = Some(hint.to_owned());
        evaluation.functional = None;
        launch.is_beyond_guessing = true;
    }
    evaluation.obstacle = Some(obstacle);
    (launch, evaluation)
}

/// Of the launches that lacked something, the one that got furthest, with the fewest additions.
fn furthest(failures: &[Failure]) -> Option<usize> {
    let lacking = failures.iter().rev().filter(|failure| !failure.is_own());
    let furthest = lacking.max_by_key(|failure| {
        (failure.obstacle.kind != ObstacleKind::NeedsSettings, !failure.launch.has_dummies())
    })?;
    failures.iter().position(|failure| failure.obstacle.message == furthest.obstacle.message)
}
