use verdict_record::Listener;
use verdict_report::words::series;
use verdict_report::{CheckText, Evidence, Severity};

use super::check::{Check, Rule, never};
use super::input::CheckInput;

const TEXT: CheckText = CheckText {
    id: "exposed-http",
    severity: Severity::Medium,
    title: "Its HTTP port is open to web pages",
    rationale: "It serves HTTP, by default or by an option in its README, and asks for no sign-in. It \
        answers another site's `Host` and `Origin`, or lets another site read its answers. A web \
        page can then call its tools, and so can a neighbour if it listens beyond loopback.",
    remedy: "Listen on 127.0.0.1 by default, and refuse a `Host` or an `Origin` that is not local; or require a sign-in.",
};

pub(super) const CHECK: Check = Check { text: TEXT, rule: Rule::Finds(find), is_by_design: never };

fn find(input: &CheckInput) -> Vec<Evidence> {
    let row = |it: &Listener| {
        let faults = [
            (it.is_beyond_loopback, "listens on every address"),
            (it.answers_foreign_host, "answers a foreign `Host` and `Origin`"),
            (it.shares_with_foreign_origin, "lets a foreign `Origin` read its answers"),
        ];
        let faults: Vec<_> =
            faults.iter().filter(|(is_so, _)| *is_so).map(|(_, it)| (*it).to_owned()).collect();
        let lead = it.settings.as_ref().map_or("It".to_owned(), |it| format!("With `{it}`, it"));
        let detail = format!("{lead} {}, with no sign-in.", series(&faults));
        // One that refuses every foreign name has only an open port.
        (it.answers_foreign_host || it.shares_with_foreign_origin).then_some(Evidence {
            tool: None,
            detail,
            calls: Vec::new(),
        })
    };
    input.run.listeners.iter().filter_map(row).collect()
}
