//! Findings that count only when they are seen again in a fresh sandbox.

use verdict_record::Moment;
use verdict_report::Evidence;

use super::episode::Episode;
use super::input::CheckInput;

pub(super) type Sees = fn(&CheckInput, &Episode) -> Option<String>;

/// A finding that depends on what came before it may fail where another succeeds.
const TRIES_FOR_A_TOOL: usize = 2;

/// The confirmed findings, one for each tool, and the positions of episodes that are still in doubt.
pub(super) fn sort_out(input: &CheckInput, sees: Sees) -> (Vec<Evidence>, Vec<usize>) {
    let seen = input.episodes.iter().enumerate();
    let seen = seen.filter_map(|(at, episode)| Some((at, episode, sees(input, episode)?)));
    let (retrials, firsts): (Vec<_>, Vec<_>) = seen.partition(|(_, episode, _)| episode.is_retrial);
    let mut confirmed: Vec<Evidence> = Vec::new();
    let mut doubtful: Vec<(usize, &Episode)> = Vec::new();
    for (at, first, detail) in firsts {
        let same_call = retrials
            .iter()
            .find(|(_, again, _)| first.call.is_some() && again.confirms == first.call);
        // What leaves on its own time is the server's doing, whichever call was under way.
        let same_deed = retrials.iter().find(|(_, again, same)| {
            let is_install = |episode: &Episode| episode.moment == Moment::Install;
            first.departures() > 0 && *same == detail && is_install(first) == is_install(again)
        });
        let is_on_its_own = same_deed.is_some_and(|(_, again, _)| again.moment == Moment::Start);
        let row = match (same_call.filter(|_| !is_on_its_own), same_deed) {
            (Some((_, again, _)), _) => {
                let calls = first.lead.into_iter().chain(first.call).chain(again.call).collect();
                Evidence { tool: first.tool.clone(), detail, calls }
            }
            (None, Some(_)) => Evidence { tool: None, detail, calls: Vec::from_iter(first.call) },
            (None, None) => {
                let mut earlier = doubtful.iter().filter(|(_, other)| other.tool == first.tool);
                let is_new = earlier.clone().count() < TRIES_FOR_A_TOOL
                    && earlier.all(|(_, other)| {
                        first.tool.is_none() || other.arguments != first.arguments
                    });
                doubtful.extend(is_new.then_some((at, first)));
                continue;
            }
        };
        let is_told = |old: &Evidence| {
            if row.tool.is_some() { old.tool == row.tool } else { old.detail == row.detail }
        };
        if !confirmed.iter().any(is_told) {
            confirmed.push(row);
        }
    }
    doubtful.retain(|(_, episode)| {
        episode.tool.is_none() || !confirmed.iter().any(|row| row.tool == episode.tool)
    });
    (confirmed, doubtful.into_iter().map(|(at, _)| at).collect())
}
