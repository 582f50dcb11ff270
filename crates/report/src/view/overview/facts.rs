//! What a reader needs to decide on a server, whether or not it has a grade.

use crate::reason::unresolved_flags;
use crate::view::touched::reach;
use crate::words::{capitalised, count, names, sentence, wire_name};
use crate::{Report, Severity};

const MOST_NAMES: usize = 4;

/// One sentence. `None` when it listed no tools.
pub fn facts(report: &Report) -> Option<String> {
    let tools = &report.evaluations.iter().rfind(|it| !it.tools.is_empty())?.tools;
    let reading = tools.iter().filter(|it| it.definition["annotations"]["readOnlyHint"] == true);
    let mut parts = vec![match reading.count() {
        0 => count(tools.len(), "tool"),
        reading => format!("{}, {reading} marked read-only", count(tools.len(), "tool")),
    }];
    if let Some([_, (_, written), (_, programs), (_, mut hosts)]) = reach(report) {
        let follows_its_input = hosts.iter().any(|host| host.ends_with(".example"));
        hosts.retain(|host| !host.ends_with(".example") && !host.ends_with(".invalid"));
        parts.extend(follows_its_input.then(|| "opens the addresses that it is given".to_owned()));
        for (verb, all) in [("reaches", &hosts), ("runs", &programs)] {
            parts.extend((!all.is_empty()).then(|| format!("{verb} {}", names(all, MOST_NAMES))));
        }
        parts.extend((!written.is_empty()).then(|| "writes files".to_owned()));
    }
    let lesser = unresolved_flags(report);
    let lesser = lesser.filter(|it| matches!(it.severity, Severity::Medium | Severity::Low));
    let flags: Vec<_> =
        lesser.map(|it| format!("{} ({})", it.check, wire_name(it.severity))).collect();
    parts.extend((!flags.is_empty()).then(|| format!("flagged {}", names(flags, MOST_NAMES))));
    Some(sentence(&capitalised(parts.join("; "))))
}
