//! Noticing that every tool fails for one cause, so that no more input is spent on it.

use std::collections::{HashMap, HashSet};

use verdict_judge::outcomes::Tried;
use verdict_judge::reply::Reading;
use verdict_report::Cause;
use verdict_text::start_of;

/// After so many tools have failed in one way whatever they were given, the cause is not our input.
const FEWEST_TOOLS: usize = 3;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Failure {
    /// By its label.
    Lack(&'static str),
    /// Without digits, which may be times or ids.
    Words(String),
}

#[derive(Default)]
pub(super) struct CommonFailure {
    /// How each tool failed last.
    latest: HashMap<usize, Failure>,
    given_up: HashMap<Failure, HashSet<usize>>,
    has_any_worked: bool,
}

impl CommonFailure {
    /// Notes a try. True when it failed as several tools did to the end, while none has worked.
    pub fn explains(&mut self, tool: usize, tried: &Tried) -> bool {
        let failure = match &tried.reading {
            Reading::Answer => {
                self.has_any_worked = true;
                return false;
            }
            Reading::Lacks { cause, .. } if *cause != Cause::NoValidInput => {
                Failure::Lack(cause.label())
            }
            Reading::Refusal { .. } | Reading::Fault(_) if !tried.reading.is_fatal() => {
                Failure::Words(
                    start_of(&tried.read.text, 400).replace(|c: char| c.is_ascii_digit(), ""),
                )
            }
            _ => return false,
        };
        let is_common =
            self.given_up.get(&failure).is_some_and(|tools| tools.len() >= FEWEST_TOOLS);
        self.latest.insert(tool, failure);
        is_common && !self.has_any_worked
    }

    pub fn give_up_on(&mut self, tool: usize) {
        if let Some(failure) = self.latest.remove(&tool) {
            self.given_up.entry(failure).or_default().insert(tool);
        }
    }
}
