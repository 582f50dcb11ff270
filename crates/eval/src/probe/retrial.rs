//! Trying each serious finding again in a fresh sandbox, where our exploring has changed nothing.

use std::time::Duration;

use super::send::{Prober, changes_settings};
use crate::callable::Callable;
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
    prober.phase = verdict_report::Phase::Confirm;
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
    findings: Vec<(usize, Episode)>,
) -> Result<(), Halt> {
    let rig = prober.stage.rig();
    let with_tool = |(at, episode): (usize, Episode)| {
        let index = tools.iter().position(|tool| Some(&tool.name) == episode.tool.as_ref())?;
        Some((index, at, episode))
    };
    let mut findings: Vec<_> = findings.into_iter().filter_map(with_tool).collect();
    findings.sort_by_key(|(index, ..)| (changes_settings(&tools[*index]), tools[*index].role));
    for (index, at, episode) in findings {
        let arguments = replayer.renamed(&episode.arguments);
        let again = prober.send(&tools[index], &arguments, episode.probe.as_ref(), LONGEST_WAIT)?;
        if again.sent.len() < episode.sent.len() {
            prober.linger(AFTERMATH)?;
        }
        if let Some(last) = rig.journal.pages().episodes.last_mut() {
            last.repeats = Some(at);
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
