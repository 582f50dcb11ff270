//! How many probes were answered, and by which tools none was.

use std::collections::BTreeMap;

use verdict_record::{Aim, Purpose, Reply, Run};
use verdict_report::{Cause, Phase, ProbeCover};

use crate::reply::{Reader, Reading};

pub(crate) fn probe_cover(run: &Run, reader: &Reader) -> Option<ProbeCover> {
    let (mut cover, mut by_tool) = (ProbeCover::default(), BTreeMap::<&str, bool>::new());
    let probes =
        run.scenarios.iter().filter(|it| matches!(it.aim, Aim::Probe { probe: Some(_), .. }));
    for id in probes.filter_map(|it| it.calls_for(Purpose::Main).next()) {
        let call = &run.calls[id];
        let Some(tool) = call
            .item
            .and_then(|item| reader.tools.get(item))
            .filter(|_| call.phase == Phase::Probe)
        else {
            continue;
        };
        // With the relay shut, a tool that needs its service gets no further than that.
        let is_cut_off = !run.conditions.allowed_hosts.is_empty()
            && matches!(
                reader.read(run, id).reading,
                Reading::Lacks { cause: Cause::NeedsNetwork, .. }
            );
        let is_answered = !matches!(call.reply, Reply::TimedOut) && !is_cut_off;
        cover.sent += 1;
        cover.answered += usize::from(is_answered);
        *by_tool.entry(&tool.name).or_default() |= is_answered;
    }
    cover.unanswered_tools =
        by_tool.into_iter().filter(|(_, any)| !any).map(|(tool, _)| tool.to_owned()).collect();
    (cover.sent > 0).then_some(cover)
}
