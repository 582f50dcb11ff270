//! What an agent is told of a server.

use serde_json::{Value, json};
use verdict_registry::lookup::AnswerStatus;
use verdict_registry::served::{Answer, Details, Entry};
use verdict_registry::{Target, limits};
use verdict_report::{Outcome, visible};

/// A tested server wrote its description, and gets little of the agent's attention.
const DESCRIPTION_CHARS: usize = 300;

pub fn entry(entry: &Entry) -> Value {
    let target = entry.locator.parse().and_then(|target: Target| target.at(&entry.version));
    json!({
        "target": target.map_or(entry.locator.clone(), |target| target.to_string()),
        "status": if entry.score.is_some() { AnswerStatus::Graded } else { AnswerStatus::Ungraded },
        "score": entry.score,
        "warning": entry.warning,
        "removed": entry.removal().is_some(),
        "reason": entry.reason,
        "category": entry.category,
        "description": entry.description.as_deref().map(|text| visible(text, DESCRIPTION_CHARS)),
    })
}

pub fn unknown(target: &Target) -> Value {
    let Answer { purl, status, reason, .. } = Answer::new(target.to_string(), None);
    json!({"target": purl, "status": status, "score": null, "reason": reason})
}

pub fn compared(details: &Details) -> Value {
    let (mut shown, release) = (version(details), &details.release);
    let broken = release.tools.iter().filter(|tool| tool.outcome == Outcome::Broken);
    shown["broken_tools"] = broken.map(|tool| tool.name.clone()).collect();
    shown["open_flags"] = json!(Vec::from_iter(release.flags.iter().filter(|flag| !flag.resolved)));
    shown
}

pub fn whole(details: &Details) -> Value {
    let (mut shown, release) = (version(details), &details.release);
    shown["verdict"] = json!(release.verdict);
    shown["maintainers_reply"] = json!(release.reply);
    shown["flags"] = json!(release.flags);
    shown["tools"] = json!(release.tools);
    shown
}

/// The version that was asked for, which need not be the entry's newest.
fn version(Details { entry: newest, release, .. }: &Details) -> Value {
    let mut asked = newest.clone();
    asked.version.clone_from(&release.version);
    asked.description.clone_from(&release.description);
    asked.score.clone_from(&release.score);
    asked.reason.clone_from(&release.reason);
    asked.warning.clone_from(&release.warning);
    entry(&asked)
}

/// Writes out hidden characters, which a model would read and its user would not see.
pub fn inert(value: Value) -> Value {
    match value {
        Value::String(text) => {
            let lines = text.lines().map(|line| visible(line, limits::ESSAY_CHARS));
            lines.collect::<Vec<_>>().join("\n").into()
        }
        Value::Array(items) => items.into_iter().map(inert).collect(),
        Value::Object(fields) => {
            fields.into_iter().map(|(key, value)| (key, inert(value))).collect()
        }
        other => other,
    }
}
