//! What people have said and decided about one version. None of it is public until it is settled.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::disclosure::{Disclosure, Event};
use super::findings::Findings;
use super::wire::{Decision, Ruling, Statement};
use crate::{Error, Result, Target};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CaseState {
    pub disclosure: Disclosure,
    /// The notice that is on its way or whose window runs: its findings, its mail and its verdict.
    pub noticed: Findings,
    pub notice: Option<Uuid>,
    pub noticed_verdict: Option<String>,
    /// The findings that have been through a whole window.
    pub disclosed: Findings,
    pub rulings: Vec<Ruling>,
    /// The confirmations that resolving replaced. One returns if the fix is no longer shown.
    pub displaced: Vec<Ruling>,
    pub verdict: Option<Statement>,
    /// The findings that stood when the verdict was written or sent.
    verdict_rests_on: Findings,
    /// The checks that had been dismissed or resolved by then.
    verdict_excuses: Vec<(String, Decision)>,
    /// Set when either of those changes, since the verdict may then accuse or praise wrongly. Only
    /// writing it again clears this.
    pub verdict_set_aside: bool,
    pub reply: Option<Statement>,
    /// The address whose link wrote the reply, where that is known.
    pub reply_from: Option<String>,
}

impl CaseState {
    pub fn current_verdict(&self) -> Option<&Statement> {
        self.verdict.as_ref().filter(|_| !self.verdict_set_aside)
    }

    pub fn write_verdict(&mut self, verdict: Statement, grounds: Findings) {
        let excused = self.rulings.iter().filter(|ruling| excuses(ruling.decision));
        self.verdict_excuses =
            excused.map(|ruling| (ruling.check.clone(), ruling.decision)).collect();
        (self.verdict, self.verdict_rests_on, self.verdict_set_aside) =
            (Some(verdict), grounds, false);
    }

    /// Sets the verdict aside if what it was written for no longer stands.
    pub fn check_verdict(&mut self, grounds: &Findings) {
        self.verdict_set_aside |= !self.verdict_rests_on.stand_in(grounds)
            || self.verdict_excuses.iter().any(|(check, then)| self.has_reversed(check, *then));
    }

    pub fn ruling(&self, check: &str) -> Option<&Ruling> {
        self.rulings.iter().find(|ruling| ruling.check == check)
    }

    /// Whether a decision that made a flag cost nothing has since given way to a harsher one.
    pub fn has_reversed(&self, check: &str, then: Decision) -> bool {
        let now = self.ruling(check).map(|ruling| ruling.decision);
        excuses(then) && now != Some(then) && now != Some(Decision::Dismiss)
    }

    /// Replaces any earlier ruling on that check. Resolving keeps the fix that a rerun has shown.
    pub fn rule(&mut self, mut ruling: Ruling) {
        let earlier = take(&mut self.rulings, &ruling.check);
        match earlier {
            _ if ruling.decision != Decision::Resolve => {
                drop(take(&mut self.displaced, &ruling.check))
            }
            Some(earlier) if excuses(earlier.decision) => {
                ruling.fixed_in = ruling.fixed_in.or(earlier.fixed_in)
            }
            confirmation => self.displaced.extend(confirmation),
        }
        self.rulings.push(ruling);
    }

    /// Takes back the resolving of a flag.
    pub fn reopen(&mut self, check: &str) {
        take(&mut self.rulings, check);
        self.rulings.extend(take(&mut self.displaced, check));
    }

    /// Notes what the maintainer is being sent.
    pub fn give_notice(&mut self, mail: Uuid, findings: Findings) {
        self.verdict_rests_on.add(findings.clone());
        self.noticed_verdict = self.current_verdict().map(|verdict| verdict.text.clone());
        (self.notice, self.noticed) = (Some(mail), findings);
    }

    /// Whether the notice has these very findings, and the very verdict.
    pub fn notice_has(&self, findings: &Findings) -> bool {
        let verdict = self.current_verdict().map(|verdict| &verdict.text);
        findings.beyond(&self.noticed).is_empty()
            && verdict.is_some()
            && verdict == self.noticed_verdict.as_ref()
    }

    /// Forgets the notice, and gives its mail.
    pub fn take_notice(&mut self) -> Option<Uuid> {
        (self.noticed, self.noticed_verdict) = Default::default();
        self.notice.take()
    }
}

fn excuses(decision: Decision) -> bool {
    matches!(decision, Decision::Dismiss | Decision::Resolve)
}

fn take(rulings: &mut Vec<Ruling>, check: &str) -> Option<Ruling> {
    rulings.iter().position(|ruling| ruling.check == check).map(|at| rulings.remove(at))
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

/// The case that a form showed. An act that carries it is refused once the case has changed.
#[derive(Debug, Clone)]
pub struct Seen {
    pub version: String,
    pub revision: String,
}
