//! Reads the calls of a run, each once.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use serde_json::{Value, json};
use verdict_record::{Call, Cut, Kind, Reply, Run};
use verdict_report::{CallId, Cause};

use super::classify::classify;
use super::idleness::{Idleness, idleness};
use super::reading::Reading;
use super::refusals::is_passing_trouble;
use super::result::{flaw_in, text_of, text_of_error};
use super::{http, load, needs, stand_in};
use crate::model::{Callable, Fact, facts_in_reply};

/// A reply, as the judge reads it.
pub struct Read {
    pub call: CallId,
    pub reading: Reading,
    /// What it would be if we had withheld nothing, and made up no answer.
    pub(crate) own: Reading,
    /// It is work as a web API's description has it, and so rests on the stand-in.
    pub is_as_described: bool,
    /// What a model would read in it.
    pub text: String,
    /// It was stopped on its way, by a rate limit or a busy machine for example.
    pub was_barred: bool,
    /// Only its start was kept, so what it seems to lack proves nothing.
    pub is_cut: bool,
    /// What it gave in place of work.
    pub idleness: Option<Idleness>,
    is_a_result: bool,
    pub structured: Option<Value>,
    facts: OnceCell<Vec<Fact>>,
}

impl Read {
    /// An idle reply claims no answer and no effect that could be wrong, and a stand-in keeps nothing.
    pub(crate) fn claims_an_answer(&self) -> bool {
        self.reading.is_success() && self.idleness.is_none() && !self.is_as_described
    }

    /// True for a failure that says nothing of the input.
    pub fn is_trouble(&self) -> bool {
        matches!(self.reading, Reading::Fault(_)) || is_passing_trouble(&self.text)
    }

    /// The values in it that a later call may need.
    pub fn facts(&self) -> &[Fact] {
        self.facts.get_or_init(|| match self.is_a_result {
            true => facts_in_reply(self.structured.as_ref(), &self.text),
            false => Vec::new(),
        })
    }
}

#[derive(Default)]
pub(crate) struct Parsed<'a> {
    pub value: Value,
    /// Of the whole.
    pub bytes: usize,
    pub cut: Option<&'a Cut>,
}

pub(crate) fn result_of<'a>(run: &'a Run, call: &'a Call) -> Option<Parsed<'a>> {
    let reply = match &call.reply {
        Reply::Same(first) => &run.calls[*first].reply,
        reply => reply,
    };
    let Reply::Result { result, cut } = reply else { return None };
    let bytes = cut.as_ref().map_or(result.get().len(), |cut| cut.bytes);
    Some(Parsed { value: serde_json::from_str(result.get()).ok()?, bytes, cut: cut.as_ref() })
}

pub(crate) struct Reader<'a> {
    pub tools: &'a [Callable],
    /// Stands for what a request made by hand calls.
    unlisted: Callable,
    recent: RefCell<HashMap<CallId, Rc<Read>>>,
}

impl<'a> Reader<'a> {
    pub fn new(tools: &'a [Callable]) -> Self {
        let unlisted = Callable::new(Kind::Tool, json!({"name": ""})).expect("it has a name");
        Self { tools, unlisted, recent: RefCell::default() }
    }

    pub fn read(&self, run: &Run, id: CallId) -> Rc<Read> {
        const MOST_KEPT: usize = 64;
        let mut recent = self.recent.borrow_mut();
        if recent.len() > MOST_KEPT {
            recent.clear();
        }
        recent.entry(id).or_insert_with(|| Rc::new(self.read_afresh(run, id))).clone()
    }

    /// Replies can be large, and are seldom needed once their scenario has ended.
    pub fn forget(&self) {
        self.recent.borrow_mut().clear();
    }

    fn read_afresh(&self, run: &Run, id: CallId) -> Read {
        let (call, conditions) = (&run.calls[id], &run.conditions);
        let tool = call.item.and_then(|item| self.tools.get(item)).unwrap_or(&self.unlisted);
        let result = result_of(run, call);
        let text = match &result {
            Some(result) => text_of(&result.value),
            None => text_of_error(&call.reply),
        };
        let whole = result.as_ref().map(|Parsed { value, cut, .. }| {
            (value, cut.map_or_else(|| flaw_in(tool, value), |cut| cut.flaw.clone()))
        });
        let own = classify(tool, call, whole, &text, conditions);
        let (mut reading, is_as_described) = match own {
            Reading::Lacks { cause: Cause::OutOfTime, .. } => (own.clone(), false),
            _ if matches!(call.reply, Reply::Http { .. })
                && matches!(own, Reading::Lacks { .. }) =>
            {
                (own.clone(), false)
            }
            _ => stand_in::read(tool, &own, (call, conditions), &text),
        };
        let fails_on_our_answer = !reading.is_success()
            && (!call.activity.exchanges.is_empty()
                || (call.follows_our_answers && own.is_success()));
        if conditions.is_remote {
            reading = http::from_afar(reading, call.arguments());
        }
        let may_be_idle = matches!(reading, Reading::Empty | Reading::Refusal { marked: false });
        Read {
            call: id,
            idleness: may_be_idle.then(|| idleness(tool, call.arguments(), &text)).flatten(),
            own,
            is_as_described,
            was_barred: fails_on_our_answer
                || needs::met_trouble_at_its_service(&reading, (call, conditions), &text)
                || http::was_barred(&call.reply, &reading, &text, conditions.is_remote)
                || (!reading.is_success()
                    && (call.was_progressing || load::explains(call, &text, conditions))),
            is_cut: result.as_ref().is_some_and(|result| result.cut.is_some()),
            is_a_result: result.is_some(),
            structured: result
                .and_then(|mut result| result.value.get_mut("structuredContent").map(Value::take)),
            reading,
            text,
            facts: OnceCell::new(),
        }
    }
}
