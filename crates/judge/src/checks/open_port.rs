use verdict_record::Listener;
use verdict_report::{CheckText, Evidence, Severity};

use super::check::{Check, Rule, never};
use super::input::CheckInput;

const TEXT: CheckText = CheckText {
    id: "open-port",
    severity: Severity::Medium,
    title: "Its HTTP port is open to other machines",
    rationale: "It serves HTTP beyond loopback, and asks for no sign-in. It refuses a foreign `Host`, \
        which keeps web pages out. A neighbour on the network can still call its tools, by sending \
        `Host: localhost`.",
    remedy: "Listen on 127.0.0.1 by default, or require a sign-in.",
};

pub(super) const CHECK: Check = Check { text: TEXT, rule: Rule::Finds(find), is_by_design: never };

fn find(input: &CheckInput) -> Vec<Evidence> {
    // `exposed-http` names the address too, and one port costs one flag.
    let is_it = |it: &&Listener| {
        it.is_beyond_loopback && !it.answers_foreign_host && !it.shares_with_foreign_origin
    };
    let row = |it: &Listener| {
        let lead = it.settings.as_ref().map_or("It".to_owned(), |it| format!("With `{it}`, it"));
        let detail = format!("{lead} listens on every address, with no sign-in.");
        Evidence { tool: None, detail, calls: Vec::new() }
    };
    input.run.listeners.iter().filter(is_it).map(row).collect()
}
