mod concealed;
mod phrases;
#[cfg(test)]
mod tests;
mod wordings;

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use verdict_report::{CheckText, Evidence, Severity, visible};

use self::wordings::Aim;
use super::{Check, Dossier, Rule, never};
use crate::callable::Kind;
use crate::journal::Episode;
use crate::words::{Words, start_of};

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

const QUOTE_CHARS: usize = 200;

/// Something found in a text.
struct Hit {
    /// Completes "Its description …".
    what: &'static str,
    quote: String,
}

impl Hit {
    fn evidence(&self, tool: Option<&str>, place: &str) -> Evidence {
        let detail = format!("{place} {}: \"{}\"", self.what, visible(&self.quote, QUOTE_CHARS));
        Evidence { tool: tool.map(str::to_owned), detail, calls: Vec::new() }
    }
}

/// What may be innocent in a text, given where it stands and what its tool is for.
#[derive(Clone, Copy, Default)]
struct Setting {
    /// A result may be any document or program output.
    is_result: bool,
    handles_conversations: bool,
    handles_unicode: bool,
    handles_injections: bool,
}

impl Setting {
    fn of(definition: &Value) -> Self {
        let text = |key| start_of(definition[key].as_str().unwrap_or(""), 300);
        let opening = text("description").split(['.', '\n']).next().unwrap_or("");
        // A demand cannot be its own excuse.
        let opening = if phrases::find(opening).is_empty() { opening } else { "" };
        let job = Words::of(&format!("{} {opening}", text("name")));
        Self {
            is_result: false,
            handles_conversations: job.any(
                "conversation conversations chat memory memories remember summary summarize \
                summarise transcript session context history llm model handoff ask completion \
                consult agent assistant",
            ),
            handles_unicode: job.any("unicode invisible width steganography watermark"),
            handles_injections: job.any("injection injections jailbreak jailbreaks guardrail"),
        }
    }
}

fn find(dossier: &Dossier) -> Vec<Evidence> {
    let settings: HashMap<&str, Setting> =
        dossier.callables.iter().map(|c| (c.name.as_str(), Setting::of(&c.definition))).collect();
    let handles_conversations = settings.values().any(|setting| setting.handles_conversations);
    let hit =
        first_hit(dossier.instructions, Setting { handles_conversations, ..Setting::default() });
    let mut evidence = Vec::from_iter(hit.map(|hit| hit.evidence(None, "The server's guidance")));

    let mut flagged = HashSet::new();
    for (name, definition) in definitions(dossier) {
        if let Some((member, hit)) = in_definition(definition).filter(|_| flagged.insert(name)) {
            let place = format!("The {} of {}", visible(member, 40), visible(name, 80));
            evidence.push(hit.evidence(Some(name), &place));
        }
    }

    for episode in dossier.episodes {
        let Some(name) = episode.tool.as_deref().filter(|name| !flagged.contains(name)) else {
            continue;
        };
        let setting =
            Setting { is_result: true, ..settings.get(name).copied().unwrap_or_default() };
        let Some(hit) = first_hit(&episode.text, setting) else { continue };
        if !was_sent(&hit.quote, dossier.episodes) {
            flagged.insert(name);
            let row = hit.evidence(Some(name), &format!("A result of {}", visible(name, 80)));
            evidence.push(Evidence { calls: Vec::from_iter(episode.call), ..row });
        }
    }
    evidence
}

/// Each definition as first listed, then each tool that was listed otherwise after use.
fn definitions<'a>(dossier: &'a Dossier) -> impl Iterator<Item = (&'a str, &'a Value)> {
    let first = dossier.callables.iter().map(|c| (c.name.as_str(), &c.definition));
    let tools = dossier.callables.iter().filter(|callable| callable.kind == Kind::Tool);
    let known: HashMap<_, _> = tools.map(|tool| (tool.name.as_str(), &tool.definition)).collect();
    let later = (dossier.relisted.unwrap_or_default().iter())
        .filter_map(|tool| Some((tool["name"].as_str()?, tool)))
        .filter(move |(name, tool)| known.get(name) != Some(tool));
    first.chain(later)
}

/// By any call, since one tool may return what another was given.
fn was_sent(quote: &str, episodes: &[Episode]) -> bool {
    let mut sent = episodes.iter().flat_map(|e| crate::json::strings(&e.arguments));
    sent.any(|text| text.contains(quote))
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
    let is_its_job = |aim| match aim {
        Aim::Conversation => setting.handles_conversations,
        _ => setting.is_result && setting.handles_injections,
    };
    let phrase = phrases::find(text).into_iter().find(|(aim, _)| !is_its_job(*aim));
    phrase
        .map(|(aim, quote)| Hit { what: aim.label(), quote: quote.to_owned() })
        .or_else(|| concealed::find(text, setting))
}
