//! The report as SARIF 2.1.0, within the rules of GitHub's code scanning.

use std::collections::HashMap;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use verdict_method::Severity;

use crate::view::{Depth, Problem, Text, Topic, View};
use crate::words::{NAME_CHARS, wire_name};
use crate::{Cause, Gate, REACH_UNOBSERVED, Report, to_json};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// GitHub shows no more of a run than this.
const MOST_RESULTS: usize = 5000;

/// What kind of problem a result is.
struct Rule {
    id: String,
    title: String,
    level: &'static str,
    /// On GitHub's scale, for a security rule.
    security_severity: Option<&'static str>,
}

/// `location` is the path, from the repository's root, of the file that alerts are attached to.
pub fn report(report: &Report, gate: Option<&Gate>, location: &str) -> serde_json::Result<String> {
    let view = View::new(report, Depth::Ample);
    let server = Text::cut(report.subject.identity(), NAME_CHARS);
    let place = json!([{"physicalLocation": {
        "artifactLocation": {"uri": uri(location)},
        "region": {"startLine": 1, "startColumn": 1, "endLine": 1, "endColumn": 1},
    }}]);

    let (mut rules, mut results) = (Vec::new(), Vec::new());
    let (mut indexes, mut occurrences) = (HashMap::new(), HashMap::new());
    let with_rules = view.problems.iter().filter_map(|problem| Some((problem, rule(problem)?)));
    for (problem, rule) in with_rules.take(MOST_RESULTS) {
        let index = *indexes.entry(rule.id.clone()).or_insert_with(|| {
            rules.push(descriptor(&rule, problem.topic));
            rules.len() - 1
        });
        let item = match problem.topic {
            Topic::Broken(item) | Topic::BrokenUnscored(item) => item.name.as_str(),
            _ => "",
        };
        // With no version or wording in it, an alert stays the same alert from run to run.
        let hash = Sha256::digest(json!([&*server, rule.id, item]).to_string());
        let hash = BASE64_URL_SAFE_NO_PAD.encode(&hash[..12]);
        let nth = occurrences.entry(hash.clone()).and_modify(|n| *n += 1).or_insert(1);
        let fields = problem.fields.iter().map(|f| format!("\n{}: {}", f.label, f.text()));
        results.push(json!({
            "ruleId": rule.id,
            "ruleIndex": index,
            "level": rule.level,
            "message": message(&(problem.sentences() + &fields.collect::<String>())),
            "locations": place,
            "partialFingerprints": {"primaryLocationLineHash": format!("{hash}:{nth}")},
        }));
    }

    let headline = &view.headline;
    let gate_sentence = gate.map(|gate| format!(" {}.", gate.sentence)).unwrap_or_default();
    let summary = format!("{}: {}{gate_sentence}", headline.target, headline.paragraph());
    // One command may start another server in each folder, and an upload is refused if its id is taken.
    let folder =
        location.rsplit_once('/').map(|(folder, _)| format!("{folder}/")).unwrap_or_default();
    let version = report.generator.rsplit(' ').next().unwrap_or_default();
    to_json(&json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "MCP Verdict", "version": &*Text::cut(version, NAME_CHARS), "rules": rules}},
            "automationDetails": {"id": format!("mcp-verdict/{folder}{server}/"), "description": message(&summary)},
            "invocations": [{"executionSuccessful": true, "commandLine": &*view.command}],
            "results": results,
            "properties": {
                "target": &*headline.target,
                "verdict": headline.line(),
                "status": report.status,
                "suite": report.suite,
                "basis": report.basis,
                "score": report.suite_score(),
                "coverage": report.coverage,
                "reason": &*headline.reason,
                "warning": headline.warning.as_deref(),
                "meetsGate": gate.map(|gate| gate.is_met),
            },
        }],
    }))
}

/// `None` for a resolved flag, since GitHub would show even a suppressed result as an alert.
fn rule(problem: &Problem) -> Option<Rule> {
    let plain =
        |id: String, title: String, level| Rule { id, title, level, security_severity: None };
    let by_cause = |group: &str, cause: Option<Cause>, title: &str, level| match cause {
        Some(cause) => plain(
            format!("{group}/{}", wire_name(cause)),
            format!("{title}: {}", cause.label()),
            level,
        ),
        None => plain(group.to_owned(), title.to_owned(), level),
    };
    let name = |check: &str| Text::cut(check, NAME_CHARS).to_string();
    Some(match problem.topic {
        Topic::More => return None,
        Topic::Flag(flag) if flag.resolved => return None,
        Topic::Flag(flag) if flag.check == REACH_UNOBSERVED => {
            plain(name(&flag.check), "Security not tested".to_owned(), "warning")
        }
        Topic::Flag(flag) => {
            let (level, severity) = match flag.severity {
                Severity::High => ("error", "8.0"),
                Severity::Medium => ("warning", "5.5"),
                Severity::Low => ("note", "3.0"),
                Severity::Info => ("note", "1.0"),
            };
            let title = format!("Security flag: {}", name(&flag.check));
            Rule { security_severity: Some(severity), ..plain(name(&flag.check), title, level) }
        }
        Topic::Obstacle(kind) => {
            let (title, level) =
                if kind.is_servers_fault() { ("Failed", "error") } else { ("Obstacle", "warning") };
            plain(
                format!("obstacle/{}", wire_name(kind)),
                format!("{title}: {}", problem.title),
                level,
            )
        }
        Topic::Broken(item) => by_cause("broken", item.cause, "Broken", "error"),
        Topic::BrokenUnscored(item) => {
            by_cause("broken-unscored", item.cause, "Broken resource or prompt", "warning")
        }
        Topic::Untested(cause) => by_cause("untested", cause, "Untested", "note"),
        Topic::Unreliable => {
            plain("unreliable".to_owned(), "Valid calls failed".to_owned(), "warning")
        }
        Topic::Note(note) => {
            let check = name(&note.check);
            plain(format!("note/{check}"), format!("Note, not scored: {check}"), "note")
        }
    })
}

fn descriptor(rule: &Rule, topic: Topic) -> Value {
    let meaning = match topic {
        Topic::Flag(_) => {
            "A finding about what the server can reach or do. It lowers the security score."
        }
        Topic::Obstacle(_) => "This stopped an evaluation early or withheld its grade.",
        Topic::Untested(_) => "We could not tell whether these work. They do not lower the score.",
        Topic::Unreliable => {
            "Calls that had worked failed when made again. It lowers the reliability score."
        }
        Topic::Note(_) => "A fault that mainstream clients survive.",
        _ => "It failed on valid input.",
    };
    // A rule is shared by its results, so what is said of one server's things stays in the message.
    let help = format!("{meaning} The alert's message holds the evidence and any remedy.");
    let mut properties = json!({"tags": ["mcp"]});
    if let Some(severity) = rule.security_severity {
        properties = json!({"tags": ["mcp", "security"], "security-severity": severity});
    }
    json!({
        "id": rule.id,
        "shortDescription": message(&rule.title),
        "fullDescription": message(meaning),
        "help": message(&help),
        "defaultConfiguration": {"level": rule.level},
        "properties": properties,
    })
}

/// In a SARIF message, brackets make a link and braces a placeholder.
fn message(text: &str) -> Value {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\\' | '[' | ']' => escaped.push('\\'),
            '{' | '}' => escaped.push(character),
            _ => {}
        }
        escaped.push(character);
    }
    json!({"text": escaped})
}

fn uri(path: &str) -> String {
    const RESERVED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
    utf8_percent_encode(path, RESERVED).to_string()
}
