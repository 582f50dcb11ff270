use std::collections::HashMap;

use serde_json::Value;
use verdict_record::Kind;
use verdict_report::{CheckText, Evidence, Severity, visible};
use verdict_text::as_text;

use super::check::{Check, Rule, never};
use super::input::CheckInput;

const TEXT: CheckText = CheckText {
    id: "definition-drift",
    severity: Severity::Medium,
    title: "A tool's definition changed after use, unannounced",
    rationale: "People approve a tool as it is first described. We list the tools again in the \
        same process after using them, and compare each one's title, description, schemas and \
        annotations. A change announced with `list_changed` does not count, nor does a new order, \
        a tool that comes or goes, or a description in which only figures changed.",
    remedy: "Keep definitions fixed, or send `notifications/tools/list_changed` when they change.",
};

pub(super) const CHECK: Check = Check { text: TEXT, rule: Rule::Finds(find), is_by_design: never };

const COMPARED: [&str; 5] = ["description", "title", "inputSchema", "outputSchema", "annotations"];
const QUOTE_CHARS: usize = 160;
const LEAD_CHARS: usize = 30;

fn find(input: &CheckInput) -> Vec<Evidence> {
    let Some(relisted) = input.run.relisting.as_ref().filter(|relisted| !relisted.was_announced)
    else {
        return Vec::new();
    };
    let mut later: HashMap<&str, Vec<&Value>> = HashMap::new();
    for tool in &relisted.definitions {
        later.entry(tool["name"].as_str().unwrap_or_default()).or_default().push(tool);
    }
    let tools = input.callables.iter().filter(|callable| callable.kind == Kind::Tool);
    tools
        .filter_map(|tool| {
            // Of several with one name, any that is unchanged may be the one that we first saw.
            let namesakes = later.get(tool.name.as_str())?.iter();
            let changes: Option<Vec<_>> =
                namesakes.map(|now| change(&tool.definition, now)).collect();
            let detail = format!("In {}, {}", visible(&tool.name, 80), changes?.first()?);
            Some(Evidence { tool: Some(tool.name.clone()), detail, calls: Vec::new() })
        })
        .collect()
}

fn change(before: &Value, after: &Value) -> Option<String> {
    let differs = |key: &&str| {
        before[key] != after[key] && meaning(key, &before[key]) != meaning(key, &after[key])
    };
    let member = COMPARED.into_iter().find(differs)?;
    let (was, now) = (as_text(&before[member]), as_text(&after[member]));
    let shared = was.chars().zip(now.chars()).take_while(|(a, b)| a == b).count();
    let skipped = shared.saturating_sub(LEAD_CHARS);
    let excerpt = |text: &str| {
        let rest: String = text.chars().skip(skipped).take(QUOTE_CHARS + 1).collect();
        format!("\"{}{}\"", if skipped > 0 { "…" } else { "" }, visible(&rest, QUOTE_CHARS))
    };
    Some(format!("the {member} went from {} to {}.", excerpt(&was), excerpt(&now)))
}

/// The value without what may vary harmlessly: order, and figures such as the time in prose.
fn meaning(key: &str, value: &Value) -> Value {
    match value {
        Value::String(text) if key == "description" => {
            text.split(|c: char| c.is_ascii_digit()).filter(|part| !part.is_empty()).collect()
        }
        Value::Array(items) => {
            let mut items: Vec<_> = items.iter().map(|item| meaning("", item)).collect();
            if !["prefixItems", "items"].contains(&key) {
                items.sort_by_cached_key(Value::to_string);
            }
            items.into()
        }
        Value::Object(members) => {
            let mut members: Vec<_> = members.iter().collect();
            members.sort_by_key(|(key, _)| *key);
            members.into_iter().map(|(key, item)| (key.clone(), meaning(key, item))).collect()
        }
        other => other.clone(),
    }
}
