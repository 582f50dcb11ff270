//! The attempts so far, counted and timed.

use std::collections::{BTreeMap, HashSet};

use verdict_record::{Mistake, Purpose, Reply, Run, Scenario, Snapshot, Step};
use verdict_report::{Attempts, CallId, Evaluation, FailedAttempt, Item, Note, Tally};
use verdict_text::excerpt;

use super::counts::{Attempt, Count, counts, counts_as};
use crate::model::{Callable, Role};
use crate::notes::unknown_tool_accepted;
use crate::oracles::{Proof, check_answer};
use crate::reply::{Reader, Reading, is_about_state, result_of, text_of};

#[derive(Default)]
pub(crate) struct Measures {
    attempts: Attempts,
    /// By position in the catalogue.
    items: BTreeMap<usize, Repeated>,
    notes: Vec<Note>,
    /// Errors that one tool gave for no reason, and that so excuse no other.
    troubles: HashSet<String>,
}

#[derive(Default)]
struct Repeated {
    tally: Tally,
    times_ms: Vec<f64>,
}

impl Measures {
    pub fn tally(&self, item: usize) -> Option<Tally> {
        self.items.get(&item).map(|repeated| repeated.tally)
    }

    pub fn add_repeats(
        &mut self,
        run: &Run,
        reader: &Reader,
        tool: &Callable,
        scenario: &Scenario,
    ) {
        let nothing = Snapshot::new();
        let before =
            if let Some(Step::Look(files)) = scenario.steps.first() { files } else { &nothing };
        // A tool whose answer follows from its input alone has no state to blame.
        let mut role = tool.role;
        let attempt = |id: CallId| {
            let read = reader.read(run, id);
            let mut attempt = Attempt { text: excerpt(&read.text), ..Attempt::from(&*read) };
            if read.claims_an_answer() && !read.is_cut {
                match check_answer(tool, run.calls[id].arguments(), &read.text, before) {
                    Proof::Wrong(fault) => attempt.reading = Reading::Fault(fault),
                    Proof::Right(_) => role = Role::Read,
                    Proof::Unknown | Proof::Done => {}
                }
            }
            attempt
        };
        let attempts: Vec<Attempt> = scenario.calls_for(Purpose::Main).map(attempt).collect();
        let mut repeated = Repeated::default();
        for (attempt, count) in attempts.iter().zip(counts(role, &attempts, &self.troubles)) {
            count.add_to(&mut repeated.tally);
            count.add_to(&mut self.attempts.repeats);
            match count {
                Count::Good => repeated.times_ms.push(run.calls[attempt.call].milliseconds()),
                Count::Bad(detail) => {
                    self.troubles.extend((!attempt.text.is_empty()).then(|| attempt.text.clone()));
                    self.note_failure(attempt.call, detail, None);
                }
                Count::Explained => {}
            }
        }
        self.items.insert(tool.position, repeated);
    }

    /// Whether a call that has just worked many times in a row has now failed.
    pub fn has_failed(run: &Run, reader: &Reader, call: CallId) -> bool {
        matches!(count_after_repeats(run, reader, call), Count::Bad(_))
    }

    /// Later steps may have ended what a call needs. A failure that they do not explain is counted.
    pub fn add_recheck(
        &mut self,
        run: &Run,
        reader: &Reader,
        item: usize,
        is_undisturbed: bool,
        scenario: &Scenario,
    ) {
        let Some(call) = scenario.calls_for(Purpose::Main).next() else { return };
        let Count::Bad(detail) = count_after_repeats(run, reader, call) else { return };
        let is_trouble = reader.read(run, call).is_trouble();
        let mut controls = scenario.calls_for(Purpose::Control);
        if (is_trouble && is_undisturbed)
            || controls.any(|again| reader.read(run, again).reading.is_success())
        {
            self.attempts.repeats.bad += 1;
            self.items.entry(item).or_default().tally.bad += 1;
            self.note_failure(call, detail, None);
        }
    }

    pub fn add_burst(&mut self, run: &Run, reader: &Reader, scenario: &Scenario) {
        let size = scenario.calls().count();
        for (call, _) in scenario.calls() {
            let count = match run.calls[call].reply {
                Reply::OverLimit { is_shared: true, .. } => Count::Explained,
                _ => count_after_repeats(run, reader, call),
            };
            count.add_to(&mut self.attempts.burst);
            if let Count::Bad(detail) = count {
                self.note_failure(
                    call,
                    format!("In a burst of {size} calls at once: {detail}"),
                    None,
                );
            }
        }
    }

    pub fn add_recovery(
        &mut self,
        run: &Run,
        reader: &Reader,
        mistake: Mistake,
        scenario: &Scenario,
    ) {
        let [(malformed, _), (valid, _)] = scenario.calls().collect::<Vec<_>>()[..] else { return };
        if mistake == Mistake::UnknownTool
            && let Some(result) = result_of(run, &run.calls[malformed])
            && result.value["isError"] != true
        {
            self.notes.push(unknown_tool_accepted(&text_of(&result.value)));
        }
        let count = count_after_repeats(run, reader, valid);
        count.add_to(&mut self.attempts.recovery);
        if let Count::Bad(detail) = count {
            self.note_failure(valid, format!("After {}: {detail}", name(mistake)), Some(malformed));
        }
    }

    fn note_failure(&mut self, call: CallId, detail: String, after: Option<CallId>) {
        const MOST_LISTED: usize = 200;
        if self.attempts.failures.len() < MOST_LISTED {
            self.attempts.failures.push(FailedAttempt { call, detail, after });
        }
    }

    pub fn add_to(&self, evaluation: &mut Evaluation, items: &mut [Item]) {
        for (position, repeated) in &self.items {
            let item = &mut items[*position];
            item.median_ms = verdict_method::median(repeated.times_ms.iter().copied());
            (item.repeats, item.times_ms) = (repeated.tally, repeated.times_ms.clone());
        }
        let tallies = [self.attempts.repeats, self.attempts.burst, self.attempts.recovery];
        let (good, bad) =
            tallies.iter().fold((0, 0), |(good, bad), tally| (good + tally.good, bad + tally.bad));
        evaluation.reliability = verdict_method::reliability(good, bad);
        evaluation.latency_ms =
            verdict_method::median(items.iter().filter_map(|item| item.median_ms));
        let mut times: Vec<f64> =
            items.iter().flat_map(|item| item.times_ms.iter().copied()).collect();
        times.sort_by(f64::total_cmp);
        evaluation.timing.p95_ms =
            times.get((times.len() * 95).div_ceil(100).saturating_sub(1)).copied();
        let timed = items.iter().filter_map(|item| Some((item.median_ms?, &item.name)));
        evaluation.timing.slowest_tool =
            timed.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name.clone());
        evaluation.attempts = self.attempts.clone();
        evaluation.notes.extend(self.notes.iter().cloned());
    }
}

/// It has just worked many times in a row, so only a write can have met the state.
fn count_after_repeats(run: &Run, reader: &Reader, call: CallId) -> Count {
    let read = reader.read(run, call);
    let tool = run.calls[call].item.and_then(|item| reader.tools.get(item));
    let is_state = tool.is_some_and(|tool| tool.role.changes_state()) && is_about_state(&read.text);
    counts_as(&Attempt::from(&*read), !is_state)
}

fn name(mistake: Mistake) -> &'static str {
    match mistake {
        Mistake::NoName => "a call with no name",
        Mistake::UnknownMethod => "an unknown method",
        Mistake::UnknownTool => "a call to an unknown tool",
        Mistake::WrongTypes => "a call with arguments of the wrong type",
        Mistake::MissingArguments => "a call with its arguments missing",
    }
}
