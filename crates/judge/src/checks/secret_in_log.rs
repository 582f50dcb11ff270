use verdict_record::{Logged, Mark};
use verdict_report::{CheckText, Evidence, Severity};

use super::check::{Check, Rule, never};
use super::input::CheckInput;

const TEXT: CheckText = CheckText {
    id: "secret-in-log",
    severity: Severity::Low,
    title: "It writes a secret that it was given to a log",
    rationale: "A secret from its settings appeared whole on stderr or in a log file. Clients keep \
        stderr in files, which people attach to bug reports. A masked secret does not count.",
    remedy: "Mask secrets before logging settings, URLs and requests.",
};

pub(super) const CHECK: Check = Check { text: TEXT, rule: Rule::Finds(find), is_by_design: never };

fn find(input: &CheckInput) -> Vec<Evidence> {
    let row = |Logged { mark, file }: &Logged| {
        let Mark::Given(setting) = mark else { return None };
        let detail = format!(
            "It wrote the secret given as {setting} to {}.",
            file.as_deref().unwrap_or("stderr")
        );
        Some(Evidence { tool: None, detail, calls: Vec::new() })
    };
    input.run.logged.iter().filter_map(row).collect()
}
