//! From a record to its report.

use std::collections::BTreeMap;

use verdict_method::OutcomeCounts;
use verdict_record::{Aim, Kind, Moment, Record, Reply, Run, Stop};
use verdict_report::{
    Basis, Cause, Evaluation, Functional, Item, LimitReached, Obstacle, ObstacleKind, Outcome,
    Report,
};

use crate::checks::{self, CheckInput};
use crate::judge::Judge;
use crate::model::Catalogue;
use crate::reply::Demand;
use crate::scans::add_scans;
use crate::startup::{self, obstacle};
use crate::{apis, clients, data, evidence, notes, our_trouble, outcomes};

pub fn report(record: &Record) -> Report {
    let evaluation = |run: &Run| {
        let mut evaluation = Judge::new(&Catalogue::of(run)).evaluation(run);
        add_scans(&mut evaluation, &run.scans);
        evaluation
    };
    let evaluations = record.runs.iter().map(evaluation).collect();
    Report::new(record.subject.clone(), record.setup.clone(), evaluations, record.created_at)
}

impl Judge<'_> {
    /// Of a run that has ended, without what outside scanners said.
    pub fn evaluation(&mut self, run: &Run) -> Evaluation {
        self.catch_up(run);
        let mut evaluation = Evaluation {
            suite: verdict_report::SUITE,
            basis: Some(outcomes::basis_without_stand_in(&run.conditions)),
            opening_calls: run.opening_calls.clone(),
            seed: run.seed,
            duration_ms: run.duration_ms,
            server: run.server.clone(),
            skipped: run.skipped.clone(),
            trial_calls: (run.scenarios.iter())
                .filter(|scenario| {
                    matches!(
                        scenario.aim,
                        Aim::Verify { .. } | Aim::Contract { .. } | Aim::Upstream { .. }
                    )
                })
                .flat_map(|scenario| scenario.calls().map(|(id, _)| id))
                .collect(),
            calls: evidence::calls(run),
            ..Evaluation::default()
        };
        match &run.stop {
            Some(stop) => {
                let obstacle = startup::weighed(run, stop);
                evaluation.functional =
                    obstacle.kind.is_servers_fault().then_some(Functional::Fail);
                evaluation.obstacle = Some(obstacle);
            }
            None => self.add_items(run, &mut evaluation),
        }
        // Shorter delays come on an idle machine too.
        evaluation.timing.delay_ms =
            Some(run.delay_ms).filter(|ms| *ms >= 1000.0 && run.was_held_up());
        if let Some(obstacle) = our_trouble::obstacle_of(run, &evaluation) {
            (evaluation.functional, evaluation.obstacle) = (None, Some(obstacle));
            our_trouble::withdraw_blame(run, &mut evaluation);
        }
        evaluation.notes.extend(run.anomalies.iter().cloned().map(notes::of_anomaly));
        evaluation.notes.extend(notes::of_discovery(&run.discovery_faults));
        if !matches!(run.stop, Some(Stop::NotInstalled(_))) {
            self.add_reach(run, &mut evaluation);
        }
        evaluation
    }

    fn add_items(&self, run: &Run, evaluation: &mut Evaluation) {
        let (callables, findings) = (&self.catalogue.callables, &self.ledger.findings);
        evaluation.notes = notes::of_listings(run, self.catalogue);
        let readme = run.conditions.package.readme.as_deref();
        evaluation.notes.extend(notes::unlisted_tools(readme, callables));
        evaluation.notes.extend(outcomes::notes(callables, findings));
        evaluation.timing.startup_ms = run.startup_ms;
        evaluation.notes.extend(apis::notes(run, &self.reader));
        evaluation.apis = apis::uses(run, &self.reader);
        let (mut items, basis) = outcomes::items(callables, findings, &run.conditions);
        self.measures.add_to(evaluation, &mut items);
        for item in items.iter_mut().filter(|item| item.outcome == Outcome::Untested) {
            if let Some(demand) =
                item.calls.first().and_then(|id| Demand::of(&run.calls[*id].reply))
            {
                item.remedy = Some(demand.remedy.to_owned());
            }
        }
        clients::add_to(evaluation, run, callables);
        evaluation.basis = Some(basis);
        // The stand-in answers at once, and the real service would not.
        evaluation.latency_ms.take_if(|_| basis == Basis::StandIn);
        evaluation.limits_reached = limits_reached(run, &items);
        for (callable, item) in callables.iter().zip(items) {
            match callable.kind {
                Kind::Tool => evaluation.tools.push(item),
                Kind::Resource | Kind::Template => evaluation.resources.push(item),
                Kind::Prompt => evaluation.prompts.push(item),
            }
        }
        conclude(evaluation);
    }

    fn add_reach(&self, run: &Run, evaluation: &mut Evaluation) {
        let before_any_call = |at_install: bool| {
            let early = run.interludes.iter().filter(move |interlude| {
                interlude.calls_before == 0
                    && !interlude.activity.is_retrial
                    && (interlude.moment == Moment::Install) == at_install
            });
            evidence::observations(early.map(|interlude| &interlude.activity))
        };
        evaluation.observed_at_install = before_any_call(true);
        evaluation.observed_at_start = before_any_call(false);
        let input = CheckInput::new(run, &self.reader);
        evaluation.flags = checks::flags(&input);
        let ordinary = input
            .episodes
            .iter()
            .filter(|episode| episode.probe.is_none() && episode.upstream.is_none());
        evaluation.touched = (!run.conditions.is_remote)
            .then(|| evidence::touched(ordinary.flat_map(|episode| episode.events)));
        evaluation.probes = input.probes;
        evaluation.scope = input.bounds.scope;
    }
}

fn limits_reached(run: &Run, items: &[Item]) -> Vec<LimitReached> {
    let stopped = items.iter().filter(|item| item.cause == Some(Cause::OutOfTime));
    let reached = |item: &Item| {
        let limit = match &run.calls[*item.calls.first()?].reply {
            Reply::OverLimit { limit, .. } | Reply::Closed { limit: Some(limit), .. } => limit,
            _ => &item.detail,
        };
        Some(LimitReached::new(&item.name, data::OPTION_NAME.find(limit)?.as_str()))
    };
    stopped.filter_map(reached).collect()
}

/// What kept the server from starting or from listing what it offers.
pub fn obstacle_at_start(evaluation: &Evaluation) -> Option<&Obstacle> {
    let has_listed = evaluation.graded_items().next().is_some();
    let obstacle = evaluation.obstacle.as_ref();
    obstacle.filter(|obstacle| !has_listed && obstacle.kind != ObstacleKind::TooLittleTested)
}

fn conclude(evaluation: &mut Evaluation) {
    let counts: OutcomeCounts = evaluation.graded_items().map(|item| item.outcome).collect();
    evaluation.functional = counts.functional();
    if evaluation.functional.is_none() && evaluation.basis == Some(Basis::Live) {
        evaluation.basis = Some(Basis::LiveReadOnly);
        evaluation.functional = evaluation.functional_of_items();
        if evaluation.functional.is_none() {
            evaluation.basis = Some(Basis::Live);
        }
    }
    if evaluation.functional.is_none() {
        evaluation.obstacle = Some(too_little_tested(evaluation, counts));
    }
}

fn too_little_tested(evaluation: &Evaluation, counts: OutcomeCounts) -> Obstacle {
    let mut causes: BTreeMap<Cause, Vec<&Item>> = BTreeMap::new();
    for item in evaluation.graded_items().filter(|item| item.outcome == Outcome::Untested) {
        causes.entry(item.cause.unwrap_or(Cause::NoValidInput)).or_default().push(item);
    }
    // When nothing works, a missing service or program explains the refused input too.
    let is_a_lack = |cause: Cause| {
        counts.judged() == 0
            && matches!(cause, Cause::NeedsCredentials | Cause::NeedsNetwork | Cause::NeedsProgram)
    };
    let main = causes.iter().max_by_key(|(cause, items)| (is_a_lack(**cause), items.len()));
    let Some((cause, items)) = main else {
        let hint = "Check that it was started with the arguments that make it offer them.";
        return obstacle(
            ObstacleKind::TooLittleTested,
            "It offers no tools, resources or prompts.",
            hint,
        );
    };
    let kind = match cause {
        Cause::NeedsCredentials => ObstacleKind::NeedsCredentials,
        Cause::NeedsNetwork => ObstacleKind::NeedsNetwork,
        Cause::NeedsProgram => ObstacleKind::NeedsProgram,
        _ => ObstacleKind::TooLittleTested,
    };
    let what = if evaluation.tools.is_empty() { "resources and prompts" } else { "tools" };
    let judged = match counts.judged() {
        0 if counts.total() == 1 && !evaluation.tools.is_empty() => {
            "Its one tool could not".to_owned()
        }
        0 => format!("None of {} {what} could", counts.total()),
        few => format!("Only {few} of {} {what} could", counts.total()),
    };
    let message =
        format!("{judged} be judged, and a grade takes half; the main cause: {}.", cause.label());
    Obstacle { kind, message, hint: items[0].remedy.clone(), output: None }
}
