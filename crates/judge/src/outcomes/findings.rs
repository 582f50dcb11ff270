//! What is known so far about one tool.

use crate::apis::Standing;
use verdict_record::{Expectation, Origin};
use verdict_report::{CallId, Cause};

use crate::reply::Fault;
use crate::trials::Verdict;

#[derive(Default)]
pub struct Findings {
    /// What is left of its first empty answer without our input.
    pub(crate) empty_gist: Option<String>,
    pub success: Option<Success>,
    /// A fault that was seen again in a fresh sandbox.
    pub broken: Option<(Fault, Vec<CallId>)>,
    /// A fault that is still to be tried in a fresh sandbox.
    pub suspect: Option<Suspect>,
    /// An exception on input that we cannot vouch for.
    pub stumble: Option<(CallId, String)>,
    pub lack: Option<(Cause, String, CallId)>,
    pub empty: Option<CallId>,
    /// The refusal of the most plausible input.
    pub refusal: Option<Refusal>,
    /// An error that it sent as a success.
    pub unmarked_error: Option<String>,
    /// The success of a profile's example, whose answer was as the profile expects.
    pub proven: Option<Success>,
    /// A trial found it wrong, so it is not verified even if that did not come again.
    pub is_doubted: bool,
    /// Its success, or its fault, rests on answers that we made for its web API.
    pub rests_on_the_stand_in: bool,
    pub standing: Standing,
}

pub struct Success {
    pub calls: Vec<CallId>,
    pub proof: Option<String>,
    /// The reply without the tool's name and our input, when nothing showed that work was done.
    pub unproven_gist: Option<String>,
    /// It gave the same reply to quite different input.
    pub is_constant: bool,
    /// Its reply holds some of our input.
    pub repeats_input: bool,
}

impl Success {
    pub fn plain(call: CallId, proof: Option<String>) -> Self {
        Self {
            calls: vec![call],
            proof,
            unproven_gist: None,
            is_constant: false,
            repeats_input: false,
        }
    }
}

#[derive(Clone)]
pub struct Suspect {
    pub item: usize,
    pub example: Option<Expectation>,
    pub fault: Fault,
    pub calls: Vec<CallId>,
    pub origin: Origin,
    /// Other input, no better than this, gave another fault.
    pub follows_input: bool,
}

impl Suspect {
    /// True when a word of ours in place of a notation would make sound code fail in this way.
    pub fn may_be_our_filler(&self, was_other_input_refused: bool) -> bool {
        self.origin == Origin::Filler
            && (self.follows_input || was_other_input_refused || self.fault.is_a_failed_parse())
    }
}

pub struct Refusal {
    pub call: CallId,
    pub text: String,
    /// Rises with each complaint cured before it, unless it is about a value of ours.
    pub plausibility: usize,
}

impl Findings {
    /// Keeps the surer of two faults.
    pub fn suspect(&mut self, new: Suspect) {
        let weight =
            |suspect: &Suspect| (suspect.fault.is_certain, suspect.origin.min(Origin::Plain));
        match &mut self.suspect {
            Some(old) if weight(old) == weight(&new) => {
                old.follows_input |= !old.fault.is_like(&new.fault)
            }
            Some(old) if weight(old) > weight(&new) => {}
            kept => *kept = Some(new),
        }
    }

    pub(crate) fn add(&mut self, verdict: Verdict) {
        match verdict {
            // It answered our own data rightly, which is work whatever it did before.
            Verdict::Right { how, calls }
                if self.success.as_ref().is_none_or(|it| it.proof.is_none()) =>
            {
                let mut calls = calls.into_iter();
                let Some(call) =
                    self.success.as_ref().map(|it| it.calls[0]).or_else(|| calls.next())
                else {
                    return;
                };
                let mut success = Success::plain(call, Some(how));
                success.calls.extend(calls);
                self.success = Some(success);
            }
            Verdict::Right { .. } => {}
            Verdict::Doubted => self.is_doubted = true,
            Verdict::Broken { fault, calls } => _ = self.broken.get_or_insert((fault, calls)),
        }
    }

    /// An example's proof outweighs a later success with none, unless that showed the reply to be canned.
    pub(super) fn best_success(&self) -> Option<&Success> {
        let latest = self.success.as_ref()?;
        let is_outweighed = latest.proof.is_none() && !latest.is_constant;
        self.proven.as_ref().filter(|_| is_outweighed).or(Some(latest))
    }

    pub(crate) fn is_verified(&self) -> bool {
        !self.is_doubted
            && !self.rests_on_the_stand_in
            && self.best_success().is_some_and(|success| success.proof.is_some())
    }

    /// An exception that is not blamed. A fault that was never seen again is one.
    pub(super) fn unblamed(&self) -> Option<(CallId, &String)> {
        let suspect = self.suspect.as_ref().filter(|_| self.broken.is_none());
        let suspect = suspect.map(|suspect| (suspect.calls[0], &suspect.fault.detail));
        suspect.or(self.stumble.as_ref().map(|(call, detail)| (*call, detail)))
    }

    /// True while another try could change the outcome.
    pub fn is_open(&self) -> bool {
        let is_hopeless =
            self.lack.as_ref().is_some_and(|(cause, ..)| *cause != Cause::NeedsProgram);
        self.success.is_none() && !self.is_closed() && !is_hopeless
    }

    /// True when it must not be called again.
    pub fn is_closed(&self) -> bool {
        let is_surely_faulty = self
            .suspect
            .as_ref()
            .is_some_and(|suspect| suspect.fault.is_certain && suspect.origin > Origin::Guess);
        let stops_the_server = self
            .lack
            .as_ref()
            .is_some_and(|(cause, ..)| matches!(cause, Cause::OutOfTime | Cause::NoValidInput));
        self.broken.is_some() || is_surely_faulty || stops_the_server
    }
}
