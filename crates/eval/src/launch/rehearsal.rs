//! Starts that only ask the server something, and are no part of an evaluation.

use std::time::Duration;

use verdict_report::Evaluation;

use super::{Launch, Search};
use crate::catalogue::Catalogue;
use crate::check::Request;
use crate::diagnosis::Clues;
use crate::error::Halt;
use crate::evaluate::stopped_by;
use crate::install::Installed;
use crate::rig::Rig;
use crate::scene::Scene;
use crate::stage::{Stage, Watch};

const HELP_TIMEOUT: Duration = Duration::from_secs(15);

pub(super) fn help_text(request: &Request, installed: &Installed, given: &Launch) -> String {
    let mut launch = given.clone();
    launch.args.push("--help".to_owned());
    let scene = Scene::new(request, installed);
    let rig = Rig::new(request, installed, &launch, &scene, None);
    let output = rig.sandbox(Watch::Sealed).ok().and_then(|sandbox| {
        sandbox.run(&rig.command(Watch::Sealed), HELP_TIMEOUT.min(request.limits.start)).ok()
    });
    output.map(|output| format!("{}\n{}", output.stdout, output.stderr)).unwrap_or_default()
}

/// Whether it starts and lists its tools, with this launch or a repair of it. No tool is called.
pub(crate) fn can_start(request: &Request, installed: &Installed, launch: Launch) -> bool {
    let rehearse = |launch: &Launch| {
        let scene = Scene::new(request, installed);
        let rig = Rig::new(request, installed, launch, &scene, None);
        let listed =
            Stage::start(&rig, Watch::Observed).and_then(|mut stage| Catalogue::read(&mut stage));
        match listed {
            Ok(_) => Ok((Evaluation::default(), Clues::default())),
            Err(Halt::Obstacle(obstacle)) => Ok((stopped_by(*obstacle, 0), rig.clues.take())),
            Err(Halt::Ours(error)) => Err(error),
        }
    };
    let search = Search::new(request, installed, &|_| {});
    search
        .and_then(|mut search| search.until_started(launch, &rehearse))
        .is_ok_and(|started| started.is_some())
}
