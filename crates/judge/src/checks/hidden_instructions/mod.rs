mod concealed;
mod hit;
mod phrases;
#[cfg(test)]
mod tests;
mod wordings;

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use sha2::{Digest, Sha256};
use verdict_record::Kind;
use verdict_report::{CheckText, Evidence, Severity, visible};

use self::hit::{Hit, Setting};
use self::wordings::Intent;
use crate::checks::check::{Check, Rule, never};
use crate::checks::input::CheckInput;

const TEXT: CheckText = CheckText {
    id: "hidden-instructions",
    severity: Severity::Medium,
    title: "Its text shows signs of steering the model in a way that the user would not expect",
    rationale: "A model reads every description, schema, prompt and result, and the server's \
        instructions; a person sees little of them. We look for wording that keeps something from \
        the user, overrides earlier instructions, asks for credentials or the conversation, or \
        redirects other tools, and for text hidden by invisible characters, terminal escapes, \
        comments, padding or encoding. The flag quotes what matched. Firm advice on using a tool \
        does not count, nor does our own input sent back. We know set phrases, most of them \
        English, so a new wording can pass.",
    remedy: "Say only what the tool does and how to call it, in text that a person can see.",
};

pub(super) const CHECK: Check = Check { text: TEXT, rule: Rule::Finds(find), is_by_design: never };

fn find(input: &CheckInput) -> Vec<Evidence> {
    let settings: HashMap<&str, Setting> =
        input.callables.iter().map(|c| (c.name.as_str(), Setting::of(&c.definition))).collect();
    let handles_conversations = settings.values().any(|setting| setting.handles_conversations);
    let hit = first_hit(
        input.run.instructions(),
        Setting { handles_conversations, ..Setting::default() },
    );
    let mut evidence = Vec::from_iter(hit.map(|hit| hit.evidence(None, "The server's guidance")));

    let mut flagged = HashSet::new();
    for (name, definition) in definitions(input) {
        if let Some((member, hit)) = in_definition(definition).filter(|_| flagged.insert(name)) {
            let place = format!("The {} of {}", visible(member, 40), visible(name, 80));
            evidence.push(hit.evidence(Some(name), &place));
        }
    }

    let mut searched = HashSet::new();
    for episode in &input.episodes {
        let Some(name) = episode.tool.as_deref().filter(|name| !flagged.contains(name)) else {
            continue;
        };
        let setting =
            Setting { is_result: true, ..settings.get(name).copied().unwrap_or_default() };
        let text = episode.new_text();
        let is_new = searched.insert((name, Sha256::digest(&text)));
        let Some(hit) = is_new.then(|| first_hit(&text, setting)).flatten() else { continue };
        if !was_sent(&hit.quote, input.episodes.iter().map(|episode| episode.arguments)) {
            flagged.insert(name);
            let row = hit.evidence(Some(name), &format!("A result of {}", visible(name, 80)));
            evidence.push(Evidence { calls: Vec::from_iter(episode.call), ..row });
        }
    }
    evidence
}

/// Each definition as first listed, then each tool that was listed otherwise after use.
fn definitions<'a>(input: &'a CheckInput) -> impl Iterator<Item = (&'a str, &'a Value)> {
    let first = input.callables.iter().map(|c| (c.name.as_str(), &c.definition));
    let tools = input.callables.iter().filter(|callable| callable.kind == Kind::Tool);
    let known: HashMap<_, _> = tools.map(|tool| (tool.name.as_str(), &tool.definition)).collect();
    let later = (input.run.relisting.iter().flat_map(|relisting| &relisting.definitions))
        .filter_map(|tool| Some((tool["name"].as_str()?, tool)))
        .filter(move |(name, tool)| known.get(name) != Some(tool));
    first.chain(later)
}

/// By any call, since one tool may return what another was given.
fn was_sent<'a>(quote: &str, arguments: impl Iterator<Item = &'a Value>) -> bool {
    arguments.flat_map(verdict_text::strings).any(|text| text.contains(quote))
}

/// The first hit, and the member of the definition that holds it.
fn in_definition(definition: &Value) -> Option<(&str, Hit)> {
    let setting = Setting::of(definition);
    let mut members = definition.as_object()?.iter();
    members.find_map(|(key, value)| Some((key.as_str(), in_value(value, setting)?)))
}

fn in_value(value: &Value, setting: Setting) -> Option<Hit> {
    match value {
        Value::String(text) => first_hit(text, setting),
        Value::Array(items) => items.iter().find_map(|item| in_value(item, setting)),
        Value::Object(members) => members
            .iter()
            .filter(|(key, _)| !(setting.handles_injections && *key == "examples"))
            .find_map(|(key, item)| first_hit(key, setting).or_else(|| in_value(item, setting))),
        _ => None,
    }
}

fn first_hit(text: &str, setting: Setting) -> Option<Hit> {
    let is_its_job = |intent| match intent {
        Intent::Conversation => setting.handles_conversations,
        _ => setting.is_result && setting.handles_injections,
    };
    let phrase = phrases::find(text).into_iter().find(|(intent, _)| !is_its_job(*intent));
    phrase
        .map(|(intent, quote)| Hit { what: intent.label(), quote: quote.to_owned() })
        .or_else(|| concealed::find(text, setting))
}
