//! What people have said and decided about one version. None of it is public until it is settled.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::disclosure::{Disclosure, Event};
use super::wire::{Ruling, Statement};
use crate::{Error, Result, Target};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CaseState {
    pub disclosure: Disclosure,
    /// The findings in the latest notice, and the mail that carries it.
    pub noticed: BTreeSet<String>,
    pub notice: Option<Uuid>,
    /// The findings that have been through a whole window.
    pub disclosed: BTreeSet<String>,
    pub rulings: Vec<Ruling>,
    pub verdict: Option<Statement>,
    /// The findings that stood when the verdict was written.
    pub verdict_rests_on: BTreeSet<String>,
    /// True when one of those was withdrawn, so that the verdict may accuse wrongly.
    pub verdict_set_aside: bool,
    pub reply: Option<Statement>,
}

impl CaseState {
    pub fn current_verdict(&self) -> Option<&Statement> {
        self.verdict.as_ref().filter(|_| !self.verdict_set_aside)
    }

    pub fn rule(&mut self, ruling: Ruling) {
        self.rulings.retain(|earlier| earlier.check != ruling.check);
        self.rulings.push(ruling);
    }
}

/// A version of an entry, with what was said and decided about it.
pub struct Case {
    pub entry: Uuid,
    /// Without a version.
    pub target: Target,
    pub version: String,
    pub state: CaseState,
}

impl Case {
    pub fn apply(&mut self, event: Event, now: Timestamp) -> Result<()> {
        self.state.disclosure = self.state.disclosure.after(event, now).map_err(Error::conflict)?;
        Ok(())
    }

    pub fn title(&self) -> String {
        format!("{} {}", self.target.name(), self.version)
    }
}

#[derive(Debug, Clone)]
pub struct CaseSummary {
    pub entry_id: Uuid,
    pub name: String,
    pub version: String,
    pub disclosure: Disclosure,
}
