//! What can happen to a case, and what an evaluation can find.

use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use serde_json::{Value, json};

use crate::evidence::{dangerous, does_not_start, flag, good, needs_a_key, with};

/// What may be done where the desk asks for a delivery, and where it asks to wait.
pub const BEFORE_DELIVERY: [Act; 7] = [
    Act::Deliver,
    Act::Deliver,
    Act::SendUnrecorded,
    Act::SendUnrecorded,
    Act::Flag,
    Act::Void,
    Act::Fix,
];
pub const IN_A_WINDOW: [Act; 10] = [
    Act::Wait,
    Act::Wait,
    Act::Wait,
    Act::Wait,
    Act::Extend,
    Act::Fix,
    Act::Dispute,
    Act::AskForTime,
    Act::Reply,
    Act::RemoveReply,
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Act {
    Evaluate,
    Work,
    Verdict,
    Approve,
    Tick,
    SendUnrecorded,
    Deliver,
    Link,
    Reply,
    RemoveReply,
    Dispute,
    AskForTime,
    Rule,
    Extend,
    Fix,
    Rerun,
    Flag,
    Void,
    Restart,
    Wait,
}

impl Act {
    #[rustfmt::skip]
    pub const ALL: [Self; 20] = [
        Self::Evaluate, Self::Work, Self::Verdict, Self::Approve, Self::Tick, Self::SendUnrecorded,
        Self::Deliver, Self::Link, Self::Reply, Self::RemoveReply, Self::Dispute, Self::AskForTime,
        Self::Rule, Self::Extend, Self::Fix, Self::Rerun, Self::Flag, Self::Void, Self::Restart,
        Self::Wait,
    ];
}

/// A later version mostly passes.
pub fn result(rng: &mut StdRng, is_later: bool) -> (&'static str, Value) {
    let flagged =
        |check, severity, tool| with(good(), "flags", json!([flag(check, severity, &[tool])]));
    let mut documented = dangerous();
    documented["flags"][0]["by_design"] = json!(true);
    let all = [
        ("good", good()),
        ("dangerous", dangerous()),
        ("documented", documented),
        ("dangerous in another tool", flagged("command-execution", "high", "read_note")),
        ("leaking", flagged("secret-leak", "high", "run")),
        ("suspected", flagged("hidden-instructions", "medium", "run")),
        ("not starting", does_not_start()),
        ("ungraded", needs_a_key()),
    ];
    let choices = if is_later && rng.random_bool(0.7) { &all[..1] } else { &all };
    choices.choose(rng).unwrap().clone()
}
