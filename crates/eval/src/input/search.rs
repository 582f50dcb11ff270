//! The search for arguments that one tool accepts.

use std::collections::{HashSet, VecDeque};

use verdict_judge::model::{Callable, Shape};
use verdict_text::{masked, start_of, strings};

use super::build::build;
use super::draft::{Choices, Draft, Setting};
use super::repair::{Move, Repairs};

pub(crate) struct Search<'a> {
    tool: &'a Callable,
    shape: Shape,
    current: Move,
    queue: VecDeque<Move>,
    tried: HashSet<String>,
    complaints: HashSet<String>,
    has_met_schema: bool,
}

impl<'a> Search<'a> {
    pub fn new(tool: &'a Callable) -> Self {
        let first = || Move { choices: Choices::default(), place: String::new() };
        Self {
            tool,
            shape: tool.shape(),
            current: first(),
            queue: [first()].into(),
            tried: HashSet::new(),
            complaints: HashSet::new(),
            has_met_schema: false,
        }
    }

    /// Arguments that have not been tried yet.
    pub fn next(&mut self, setting: &Setting) -> Option<Draft> {
        loop {
            self.current = self.queue.pop_front()?;
            let draft = build(self.tool, &self.shape, setting, &self.current.choices);
            // Input that breaks the schema is worth a try only where none of ours has met it.
            let is_valid = self.tool.accepts(&draft.arguments);
            self.has_met_schema |= is_valid;
            if (is_valid || !self.has_met_schema) && self.tried.insert(draft.arguments.to_string())
            {
                return Some(draft);
            }
        }
    }

    /// The same with every optional argument too.
    pub fn fullest(&self, setting: &Setting) -> Draft {
        build(
            self.tool,
            &self.shape,
            setting,
            &Choices { all_optional: true, ..Choices::default() },
        )
    }

    /// Starts over, now that the server's state or our memory of it has changed.
    pub fn again(&mut self) {
        self.tried.clear();
        self.complaints.clear();
        self.queue = [Move { choices: self.current.choices.clone(), place: String::new() }].into();
    }

    /// What `refused` would say, without its planning.
    pub fn is_progress(&self, draft: &Draft, error: &str) -> bool {
        !self.complaints.contains(&gist(draft, error))
            && !Repairs::new(draft, &self.current.choices, error).objects_to(&self.current.place)
    }

    /// Plans what to try after a refusal. True when the complaint has moved on to something else,
    /// which shows that the last change was right.
    pub fn refused(&mut self, draft: &Draft, error: &str) -> bool {
        if !self.complaints.insert(gist(draft, error)) {
            return false;
        }
        let repairs = Repairs::new(draft, &self.current.choices, error);
        let blamed = repairs.blamed();
        let is_progress = !repairs.objects_to(&self.current.place);
        let mut soon = repairs.asked_for(&blamed);
        if is_progress {
            let mut alternatives = repairs.alternatives(&blamed).into_iter();
            let mut blind = repairs.blind().into_iter();
            soon.extend(alternatives.by_ref().take(5));
            soon.extend(blind.by_ref().take(if self.complaints.len() == 1 { 4 } else { 2 }));
            self.queue.extend(alternatives.chain(blind));
        } else if blamed.first().is_some_and(|slot| slot.optional) {
            // A property that was just added may only need another value.
            soon.extend(repairs.alternatives(&blamed[..1]).into_iter().take(2));
        } else {
            // The change may still have been right, with something else to follow.
            self.queue
                .extend(repairs.alternatives(&blamed).into_iter().chain(repairs.blind()).take(8));
        }
        for next in soon.into_iter().rev() {
            self.queue.push_front(next);
        }
        is_progress
    }
}

/// An error without our own values and its numbers, so that the same complaint reads the same.
fn gist(draft: &Draft, error: &str) -> String {
    let own = strings(&draft.arguments).filter(|text| text.len() > 1);
    let general = masked(start_of(error, 1000), own, "");
    let words = general.split_whitespace().filter(|word| !word.contains('/'));
    words.flat_map(str::chars).filter(|character| character.is_alphabetic()).collect()
}
