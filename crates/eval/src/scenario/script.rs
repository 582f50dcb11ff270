//! The calls that worked, in order, and replaying them on a fresh server.

use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use serde_json::Value;
use verdict_judge::model::{Callable, Fact, Role, page};
use verdict_judge::reply::Read;
use verdict_report::{CallId, Phase};
use verdict_text::{Words, as_text, edit_leaves};

use super::backup::Backup;
use super::runner::Runner;
use crate::budget::Work;
use crate::error::Error;
use crate::profile::{Example, Saved};
use crate::session::Session;

#[derive(Debug, Clone)]
pub(crate) struct ScriptCall {
    /// An index into the catalogue.
    pub tool: usize,
    pub arguments: Value,
    /// The recorded call that it repeats.
    pub call: CallId,
    /// What its reply held, to match the ids of another process against.
    pub facts: Vec<Fact>,
    pub elapsed: Duration,
    /// It spoils the files that it names, so they are put back after it.
    pub is_undone: bool,
    /// It is the call that shows its tool to work, and so the one to repeat and to vary.
    pub is_best: bool,
    /// The profile's example that it is.
    pub example: Option<Rc<Example>>,
}

impl ScriptCall {
    /// Makes its call for the effect, and puts back the files that it spoils.
    pub fn make(
        &self,
        runner: &Runner,
        session: &mut Session,
        arguments: &Value,
    ) -> Result<Rc<Read>, Error> {
        let before =
            if self.is_undone { Backup::take(session, arguments)? } else { Backup::default() };
        let call = runner.call(session, Phase::Prepare, (self.tool, arguments), Some(self.call))?;
        before.restore(session)?;
        Ok(runner.read(call))
    }

    fn opens_a_page(&self, tools: &[Callable]) -> bool {
        let tool = &tools[self.tool];
        self.facts.iter().any(Fact::is_an_element)
            || page::navigates(tool)
            || tool.words.ends_in("click")
    }

    /// False for a slow call that later ones cannot depend on.
    pub fn is_worth_replaying(&self, tools: &[Callable]) -> bool {
        let role = tools[self.tool].role;
        // A browser's state is its page, so a long trace or audit builds nothing.
        let is_slow_on_a_page =
            self.elapsed > Duration::from_secs(2) && tools.iter().any(page::navigates);
        (role.changes_state() && !is_slow_on_a_page)
            || self.example.is_some()
            || self.opens_a_page(tools)
            || self.elapsed < Duration::from_millis(if role == Role::Read { 300 } else { 1000 })
    }
}

/// The calls that open the sample page in a browser, and that show its elements.
pub(crate) fn page_openers<'s>(
    tools: &[Callable],
    script: &'s [ScriptCall],
) -> impl Iterator<Item = &'s ScriptCall> + use<'s> {
    let best = |is_it: &dyn Fn(&ScriptCall) -> bool| {
        script.iter().find(|step| step.is_best && is_it(step))
    };
    let navigation = best(&|step| page::navigates(&tools[step.tool]));
    let snapshot = best(&|step| {
        tools[step.tool].words.has("snapshot") && step.facts.iter().any(Fact::is_an_element)
    });
    navigation.into_iter().chain(snapshot)
}

/// Replays steps on another process, whose ids differ from the ones that the steps hold.
#[derive(Default)]
pub(crate) struct Replayer {
    renames: HashMap<String, Value>,
    pub saved: Saved,
}

impl Replayer {
    /// The step's arguments with this process's ids.
    pub fn arguments(&self, step: &ScriptCall) -> Value {
        let example = step.example.as_ref().filter(|example| !example.uses.is_empty());
        let filled = example.and_then(|example| self.saved.fill(&example.arguments, &example.uses));
        filled.unwrap_or_else(|| self.renamed(&step.arguments))
    }

    pub fn renamed(&self, arguments: &Value) -> Value {
        let mut arguments = arguments.clone();
        if !self.renames.is_empty() {
            edit_leaves(&mut arguments, &mut |key, value| self.rename(key, value));
        }
        arguments
    }

    fn rename(&self, key: &str, value: &mut Value) {
        const UNMISTAKABLE: usize = 8;
        let text = as_text(value);
        let is_reference = text.len() >= UNMISTAKABLE
            || Words::of(key).ends_in("id pid handle ref key")
            || page::takes_an_element(&Words::of(key));
        match self.renames.get(&text).filter(|_| is_reference) {
            Some(new) if value.is_string() => *value = as_text(new).into(),
            Some(new) => *value = as_text(new).parse().unwrap_or_else(|_| new.clone()),
            None if value.is_string() && text.len() > UNMISTAKABLE => {
                let pieces = text.split_inclusive(['/', '"', ',', ' ']).map(|piece| {
                    let bare = piece.trim_end_matches(['/', '"', ',', ' ']);
                    let new = self.renames.get(bare).filter(|_| bare.len() >= UNMISTAKABLE);
                    new.map_or_else(
                        || piece.to_owned(),
                        |new| piece.replacen(bare, &as_text(new), 1),
                    )
                });
                *value = pieces.collect::<String>().into();
            }
            None => {}
        }
    }

    /// Pairs the values of a step's old reply with those of its new one, key by key.
    pub fn learn(&mut self, step: &ScriptCall, read: &Read) {
        if let Some(example) = &step.example {
            self.saved.take(&example.saves, read.structured.as_ref(), &read.text);
        }
        let mut unpaired: Vec<&Fact> = read.facts().iter().collect();
        for old in &step.facts {
            let Some(at) =
                unpaired.iter().position(|new| new.key == old.key && new.parent == old.parent)
            else {
                continue;
            };
            let (old_text, new) = (as_text(&old.value), unpaired.remove(at));
            let is_generated =
                old_text.contains(|c: char| c.is_ascii_digit()) || old.key.ends_in("id");
            let is_identity =
                old_text.len() >= 8 || old.key.ends_in("id pid handle ref key mention");
            if old.is_an_element() {
                // A reference holds only until the page is loaded again.
                self.renames.insert(old_text, new.value.clone());
            } else if is_generated && is_identity {
                // The first pairing comes from the call that made the thing, and is the surest.
                self.renames.entry(old_text).or_insert_with(|| new.value.clone());
            }
        }
    }

    /// Makes the step's call once, to rebuild the state that it left.
    pub fn play(
        &mut self,
        runner: &Runner,
        session: &mut Session,
        step: &ScriptCall,
    ) -> Result<Rc<Read>, Error> {
        let read = step.make(runner, session, &self.arguments(step))?;
        self.learn(step, &read);
        Ok(read)
    }

    /// Plays the steps that are worth it, and stops early when the server is lost.
    pub fn play_all(
        &mut self,
        runner: &Runner,
        session: &mut Session,
        steps: &[ScriptCall],
    ) -> Result<(), Error> {
        for step in steps.iter().filter(|step| step.is_worth_replaying(runner.tools)) {
            if !session.is_usable() || runner.is_too_late_for(Work::Anything) {
                break;
            }
            self.play(runner, session, step)?;
        }
        Ok(())
    }
}
