//! Trying each serious finding again in a fresh sandbox, where our exploring has changed nothing.

use std::time::Duration;

use serde_json::json;
use verdict_report::Phase;

use super::send::{Prober, changes_settings};
use crate::callable::{Callable, Kind};
use crate::check::install_options;
use crate::error::Halt;
use crate::install;
use crate::journal::{Episode, Moment};
use crate::rig::Rig;
use crate::scene::Scene;
use crate::script::{Replayer, Step};
use crate::stage::{Stage, Watch};

/// For a request that the server sends after it has answered.
const AFTERMATH: Duration = Duration::from_millis(250);
const MOST_REPEATS: usize = 20;
const LONGEST_WAIT: Duration = Duration::from_secs(4);

/// `unconfirmed` gives the positions in the journal of the findings that were seen only once.
pub(crate) fn retry_findings(
    rig: &Rig,
    (tools, script): (&[Callable], &[Step]),
    unconfirmed: &dyn Fn() -> Vec<usize>,
) -> Result<(), Halt> {
    let open = || -> Vec<(usize, Episode)> {
        let positions = unconfirmed();
        let pages = rig.journal.pages();
        positions.into_iter().map(|at| (at, pages.episodes[at].clone())).collect()
    };
    let (at_install, others): (Vec<_>, Vec<_>) =
        open().into_iter().partition(|(_, episode)| episode.moment == Moment::Install);
    rig.journal.pages().is_retrial = true;
    if !at_install.is_empty() {
        install_again(rig);
    }
    if others.is_empty() {
        return Ok(());
    }

    let waited = rig.began.elapsed().min(LONGEST_WAIT);
    let mut stage = Stage::start(rig, Watch::Sealed)?;
    let mut prober = Prober::new(&mut stage);
    prober.phase = Phase::Confirm;
    let mut replayer = Replayer::default();
    repeat(&mut prober, &replayer, tools, others)?;
    let left = open();
    if left.iter().any(|(_, episode)| episode.moment == Moment::Call) {
        prober.set_up(&mut replayer, tools, script)?;
        repeat(&mut prober, &replayer, tools, left)?;
    }
    // A secret can leave on a timer, or during the call after the one that sent it.
    let is_leaving =
        || open().iter().any(|(_, e)| !e.sent.is_empty() && e.moment != Moment::Install);
    if is_leaving() {
        prober.replay(&mut replayer, tools, script.iter())?;
    }
    for _ in 0..=waited.div_duration_f32(AFTERMATH) as u32 {
        if !is_leaving() {
            break;
        }
        prober.stage.ends_within(AFTERMATH);
        prober.stage.events()?;
    }
    Ok(())
}

fn repeat(
    prober: &mut Prober,
    replayer: &Replayer,
    tools: &[Callable],
    mut findings: Vec<(usize, Episode)>,
) -> Result<(), Halt> {
    let rig = prober.stage.rig();
    let listed =
        |episode: &Episode| tools.iter().find(|tool| Some(&tool.name) == episode.tool.as_ref());
    findings.sort_by_key(|(_, episode)| {
        listed(episode).map(|tool| (changes_settings(tool), tool.role))
    });
    for (at, episode) in findings {
        // A read through a template is known by its URI alone.
        let resource = Callable::new(Kind::Resource, json!({"uri": episode.tool}));
        let Some(tool) = listed(&episode).or(resource.as_ref()) else { continue };
        let arguments = replayer.renamed(&episode.arguments);
        // What showed only after many calls may take as many again.
        let is_late = matches!(episode.phase, Some(Phase::Repeat | Phase::Burst | Phase::Recovery));
        for _ in 0..if is_late { MOST_REPEATS } else { 1 } {
            let again = prober.send(tool, &arguments, episode.probe.as_ref(), LONGEST_WAIT)?;
            if again.sent.len() < episode.sent.len() {
                prober.linger(AFTERMATH)?;
            }
            if let Some(last) = rig.journal.pages().episodes.last_mut() {
                last.repeats = Some(at);
            }
            if again.returned == episode.returned || rig.has_spent(1.0) {
                break;
            }
        }
    }
    Ok(())
}

/// An install that fails this time confirms nothing.
fn install_again(rig: &Rig) {
    let Ok(mut options) = install_options(rig.request) else { return };
    let Ok(cache) = tempfile::tempdir_in(&options.cache) else { return };
    options.cache = cache.path().to_owned();
    if let Ok(installed) = install::install(&rig.request.invocation, &options, &|_| {}) {
        rig.journal.note(&Scene::of_any_run(), Moment::Install, &installed.script_events);
    }
}
