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
pub(crate) struct Rule {
    id: String,
    title: String,
    level: &'static str,
    /// On GitHub's scale, for a security rule.
    security_severity: Option<&'static str>,
    meaning: &'static str,
}

impl Rule {
    /// About the way that a server is configured.
    pub fn of_entry(id: &str, meaning: &'static str, is_slight: bool) -> Self {
        let (level, severity) = if is_slight { ("note", "3.0") } else { ("warning", "5.5") };
        let title = format!("Configuration: {id}");
        Self { id: id.to_owned(), title, level, security_severity: Some(severity), meaning }
    }
}

/// The rules and results of one run.
#[derive(Default)]
pub(crate) struct Run {
    rules: Vec<Value>,
    results: Vec<Value>,
    indexes: HashMap<String, usize>,
    occurrences: HashMap<String, usize>,
}

impl Run {
    /// `entry` is the server's name in a configuration, when the run is of several.
    pub fn add_findings(&mut self, report: &Report, entry: Option<&str>, location: &str) {
        let server = Text::cut(entry.unwrap_or(report.subject.identity()), NAME_CHARS);
        let lead = entry.map(|_| format!("{server}: ")).unwrap_or_default();
        for problem in &View::new(report, Depth::Ample).problems {
            let Some(rule) = rule(problem) else { continue };
            let item = match problem.topic {
                Topic::Broken(item) | Topic::BrokenUnscored(item) => item.name.as_str(),
                _ => "",
            };
            let fields = problem.fields.iter().map(|f| format!("\n{}: {}", f.label, f.text()));
            let text = format!("{lead}{}{}", problem.sentences(), fields.collect::<String>());
            self.push(rule, (&server, item), &text, location);
        }
    }

    /// `about` is the server, and any one tool of it.
    pub fn add(&mut self, rule: Rule, about: (&str, &str), sentence: &str, location: &str) {
        self.push(rule, about, &Depth::Ample.text(sentence), location);
    }

    fn push(&mut self, rule: Rule, (server, item): (&str, &str), text: &str, location: &str) {
        if self.results.len() == MOST_RESULTS {
            return;
        }
        let index = *self.indexes.entry(rule.id.clone()).or_insert_with(|| {
            self.rules.push(descriptor(&rule));
            self.rules.len() - 1
        });
        // With no version or wording in it, an alert stays the same alert from run to run.
        let hash = Sha256::digest(json!([server, rule.id, item]).to_string());
        let hash = BASE64_URL_SAFE_NO_PAD.encode(&hash[..12]);
        let nth = self.occurrences.entry(hash.clone()).and_modify(|n| *n += 1).or_insert(1);
        self.results.push(json!({
            "ruleId": rule.id,
            "ruleIndex": index,
            "level": rule.level,
            "message": message(text),
            "locations": [{"physicalLocation": {
                "artifactLocation": {"uri": uri(location)},
                "region": {"startLine": 1, "startColumn": 1, "endLine": 1, "endColumn": 1},
            }}],
            "partialFingerprints": {"primaryLocationLineHash": format!("{hash}:{nth}")},
        }));
    }

    pub fn of_an_audit(self, summary: &str) -> serde_json::Result<String> {
        let version = env!("CARGO_PKG_VERSION");
        document(json!({
            "tool": {"driver": {"name": "MCP Verdict", "version": version, "rules": self.rules}},
            "automationDetails": {"id": "mcp-verdict/audit/", "description": message(summary)},
            "results": self.results,
        }))
    }
}

fn document(run: Value) -> serde_json::Result<String> {
    to_json(&json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}))
}

/// `location` is the path, from the repository's root, of the file that alerts are attached to.
pub fn report(report: &Report, gate: Option<&Gate>, location: &str) -> serde_json::Result<String> {
    let view = View::new(report, Depth::Ample);
    let server = Text::cut(report.subject.identity(), NAME_CHARS);
    let mut run = Run::default();
    run.add_findings(report, None, location);
    let Run { rules, results, .. } = run;

    let headline = &view.headline;
    let gate_sentence = gate.map(|gate| format!(" {}.", gate.sentence)).unwrap_or_default();
    let summary = format!("{}: {}{gate_sentence}", headline.target, headline.paragraph());
    // One command may start another server in each folder, and an upload is refused if its id is taken.
    let folder =
        location.rsplit_once('/').map(|(folder, _)| format!("{folder}/")).unwrap_or_default();
    let version = report.generator.rsplit(' ').next().unwrap_or_default();
    document(json!({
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
    }))
}

/// `None` for a resolved flag, since GitHub would show even a suppressed result as an alert.
fn rule(problem: &Problem) -> Option<Rule> {
    let meaning = meaning(problem.topic);
    let plain = |id: String, title: String, level| Rule {
        id,
        title,
        level,
        security_severity: None,
        meaning,
    };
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

fn meaning(topic: Topic) -> &'static str {
    match topic {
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
    }
}

fn descriptor(rule: &Rule) -> Value {
    let meaning = rule.meaning;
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
