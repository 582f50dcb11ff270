//! What to report when no launch started.

use verdict_record::{Conditions, Cure, LaunchSearch, Run, Stop};
use verdict_report::{Obstacle, ObstacleKind};

use super::diagnosis::Diagnosis;

/// The obstacle of a stop, given what else was tried. It is the server's fault only if the
/// settings made no difference.
pub(crate) fn weighed(run: &Run, stop: &Stop) -> Obstacle {
    let diagnosis = Diagnosis::of(&run.conditions, stop);
    let Some(search) = &run.launch_search else { return diagnosis.obstacle };
    let is_unsure = is_unsure(&run.conditions, &diagnosis, search);
    let mut obstacle = diagnosis.obstacle;
    if let Some(Cure { how, flags }) = &search.cure {
        obstacle.message =
            format!("It fails as installed today; works {how}. {}", obstacle.message);
        obstacle.hint = Some(format!(
            "It started and listed its tools that way. The package should bound its dependencies; until then, check it with {flags}."
        ));
    } else if is_unsure {
        let how = match search.has_stand_ins {
            true => "with stand-ins for its real keys, addresses or files",
            false => "in different ways with the settings that we could guess",
        };
        let hint = "Give real arguments after `--`, and variables with --env NAME=VALUE.";
        obstacle.kind = ObstacleKind::NeedsSettings;
        obstacle.message = format!("It fails {how}. {}", obstacle.message);
        obstacle.hint = Some(hint.to_owned());
    }
    obstacle
}

/// True when it crashed, and we cannot tell whether our guesses were the cause.
pub fn is_beyond_guessing(run: &Run) -> bool {
    run.stop.as_ref().zip(run.launch_search.as_ref()).is_some_and(|(stop, search)| {
        is_unsure(&run.conditions, &Diagnosis::of(&run.conditions, stop), search)
    })
}

fn is_unsure(conditions: &Conditions, diagnosis: &Diagnosis, search: &LaunchSearch) -> bool {
    let is_alike =
        |other| Diagnosis::of(conditions, other).obstacle.message == diagnosis.obstacle.message;
    // A stand-in was in every launch, so it may be what they all tripped over.
    let is_always_alike = !search.has_stand_ins && search.other_stops.iter().all(is_alike);
    diagnosis.is_servers_fault()
        && !(diagnosis.is_unloadable() || search.cure.is_some() || is_always_alike)
}
