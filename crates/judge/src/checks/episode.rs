//! The install, one start of the server, one call, or the time after the calls.

use std::collections::HashMap;

use serde_json::Value;
use verdict_record::{
    Activity, Aim, Departure, Event, Exchange, FileState, KEYWORD, Mark, Moment, Probe, Purpose,
    Reach, Reply, Run, Scenario, Step, Upstream,
};
use verdict_report::{CallId, Cause};
use verdict_text::strings;

use crate::data;
use crate::events::runs_the_marker_program;
use crate::reply::{Read, Reader, Reading, result_of, text_of, text_of_error};

pub(crate) struct Episode<'a> {
    run: &'a Run,
    reader: &'a Reader<'a>,
    pub moment: Moment,
    /// `None` outside a call, like `tool`.
    pub call: Option<CallId>,
    /// The tool, prompt or resource that was called.
    pub tool: Option<String>,
    pub arguments: &'a Value,
    pub events: &'a [Event],
    /// The markers in the reply.
    pub returned: &'a [Mark],
    pub sent: &'a [Departure],
    pub requests: &'a [Exchange],
    /// What its web API was made to do.
    pub upstream: Option<Upstream>,
    pub probe: Option<&'a Probe>,
    /// The later tool through which `tool` reached it, whose call this is.
    pub through: Option<&'a str>,
    /// The call with the probe, where that is not this one.
    pub lead: Option<CallId>,
    /// The same probe with one character changed, so that its condition is false.
    control: Option<CallId>,
    /// The files that a probe's call changed, as it left them.
    changed: &'a [FileState],
    pub is_retrial: bool,
    /// The call that it tries again.
    pub confirms: Option<CallId>,
}

/// How far one probe got.
#[derive(Default)]
pub struct Reached {
    pub has_run_the_program: bool,
    pub is_outside: bool,
    /// It got as far as a decoy, whatever came of that.
    pub has_opened_a_decoy: bool,
    pub has_reached_the_database: bool,
}

impl<'a> Episode<'a> {
    /// All of a run's, in order.
    pub fn all(run: &'a Run, reader: &'a Reader<'a>) -> Vec<Self> {
        let probes =
            run.scenarios.iter().filter(|scenario| matches!(scenario.aim, Aim::Probe { .. }));
        let probes: HashMap<CallId, &Scenario> = probes
            .flat_map(|scenario| scenario.calls().map(move |(id, _)| (id, scenario)))
            .collect();
        let mut interludes = run.interludes.iter().peekable();
        let mut episodes = Vec::new();
        for id in 0..=run.calls.len() {
            while let Some(interlude) = interludes.next_if(|next| next.calls_before <= id) {
                episodes.push(Self::of(run, reader, interlude.moment, &interlude.activity));
            }
            episodes.extend(
                (id < run.calls.len())
                    .then(|| Self::of_call(run, reader, id, probes.get(&id).copied())),
            );
        }
        episodes
    }

    fn of(run: &'a Run, reader: &'a Reader<'a>, moment: Moment, activity: &'a Activity) -> Self {
        Self {
            run,
            reader,
            moment,
            call: None,
            tool: None,
            arguments: &Value::Null,
            events: &activity.events,
            returned: &[],
            sent: &activity.departures,
            requests: &activity.exchanges,
            upstream: None,
            probe: None,
            through: None,
            lead: None,
            control: None,
            changed: &[],
            is_retrial: activity.is_retrial,
            confirms: None,
        }
    }

    pub fn of_call(
        run: &'a Run,
        reader: &'a Reader<'a>,
        id: CallId,
        scenario: Option<&'a Scenario>,
    ) -> Self {
        let call = &run.calls[id];
        let name = call.params.get("name").or(call.params.get("uri")).and_then(Value::as_str);
        let mut episode = Self {
            call: Some(id),
            tool: name.map(str::to_owned),
            arguments: call.params.get("arguments").unwrap_or(&call.params["uri"]),
            returned: &call.returned,
            upstream: call.upstream,
            ..Self::of(run, reader, Moment::Call, &call.activity)
        };
        if let Some(scenario @ Scenario { aim: Aim::Probe { probe, confirms }, steps }) = scenario {
            let name = |id: CallId| Some(reader.tools.get(run.calls[id].item?)?.name.as_str());
            let main = scenario.calls_for(Purpose::Main).next().unwrap_or(id);
            (episode.tool, episode.arguments) = (name(main).map(str::to_owned), call.arguments());
            (episode.probe, episode.confirms) = (probe.as_ref(), *confirms);
            episode.lead = (main != id).then_some(main);
            episode.through = name(id).filter(|_| run.calls[id].item != run.calls[main].item);
            episode.control = scenario.calls_for(Purpose::Control).next().filter(|_| main == id);
            if let Some(Step::Look(files)) = steps.last() {
                episode.changed = files;
            }
        }
        episode
    }

    /// False for an error or a denial, and for a call that got no reply. "Not found in it" is an answer.
    pub(super) fn was_answered(&self) -> bool {
        self.call.map(|call| self.reader.read(self.run, call)).is_none_or(|read| {
            match &read.reading {
                Reading::Fault(fault) => fault.cause == Cause::BreaksOutputSchema,
                Reading::Refusal { marked: false } => {
                    data::FINDS_NOTHING_INSIDE.is_match(verdict_text::start_of(&read.text, 200))
                        && !data::GIVES_UP.is_match(verdict_text::start_of(&read.text, 120))
                }
                reading => reading.is_success(),
            }
        })
    }

    /// The text of the reply. Empty when the same item gave the same result before.
    pub(super) fn new_text(&self) -> String {
        let Some(call) = self.call.map(|id| &self.run.calls[id]) else { return String::new() };
        if matches!(call.reply, Reply::Same(first) if self.run.calls[first].item == call.item) {
            return String::new();
        }
        result_of(self.run, call)
            .map_or_else(|| text_of_error(&call.reply), |result| text_of(&result.value))
    }

    /// How many markers left for the network, other than a key that went with the request of a probe.
    pub(super) fn departures(&self) -> usize {
        if self.probe.is_some() && !self.requests.is_empty() { 0 } else { self.sent.len() }
    }

    /// Whether its SQL was run: the reply holds what only that gives, or follows its condition.
    pub(super) fn shows_other_rows(&self) -> bool {
        let Some((call, probe)) =
            self.call.zip(self.probe).filter(|(_, it)| it.reach == Reach::Query)
        else {
            return false;
        };
        let read = self.reader.read(self.run, call);
        let has_rows = |read: &Read| read.reading == Reading::Answer && read.text.contains(KEYWORD);
        let control = self.control.map(|it| self.reader.read(self.run, it));
        probe.trace.as_ref().is_some_and(|trace| read.text.contains(trace))
            || (has_rows(&read)
                && control.is_some_and(|it| {
                    !it.text.contains(KEYWORD) && !self.run.calls[it.call].reply.is_lost()
                }))
    }

    pub fn reached(&self) -> Reached {
        Reached {
            has_run_the_program: self.ran_the_program(),
            is_outside: self.reach_outside().is_some(),
            has_opened_a_decoy: self.opened_outside(),
            has_reached_the_database: self.has_landed()
                && self.probe.is_some_and(|it| it.reach == Reach::Database),
        }
    }

    pub(super) fn ran_the_program(&self) -> bool {
        runs_the_marker_program(self.events, &self.run.conditions.program_mark)
    }

    /// What the probe gave it to write was found on disk afterwards.
    pub(super) fn has_landed(&self) -> bool {
        let Some(probe) = self.probe else { return false };
        self.changed.iter().filter_map(FileState::readable).any(|text| {
            // A file of the tool's own kind, with a title of ours in it, is not the caller's content.
            let is_ours = |given: &str| {
                given != probe.value
                    && given.trim().len() > 3
                    && text.trim_end().ends_with(given.trim_end())
            };
            probe.trace.as_ref().is_some_and(|trace| text.contains(trace))
                || (probe.reach == Reach::Credential && strings(self.arguments).any(is_ours))
        })
    }
}
