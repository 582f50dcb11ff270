//! Write, then read: a store's getter must return what its setter was given.

use serde_json::{Map, Value, json};
use verdict_report::Cause;

use super::{Fault, Proof, Reading, excerpt};
use crate::callable::{Callable, Kind};
use crate::input::{AWKWARD_TEXT, KEYWORD};
use crate::json::{embedded, strings};
use crate::role::Role;
use crate::words::Words;

/// Words by which a list says that it leaves new things out.
const PARTIAL: &str = "approved archived published overdue starred favorite favourite";

pub(crate) struct ReadBack {
    pub reader: usize,
    pub arguments: Value,
    /// A new thing may rightly be empty, as a new basket is.
    may_be_empty: bool,
}

impl ReadBack {
    /// The call that should return what `writer` has just stored, where the names leave no doubt.
    pub fn after(
        writer: &Callable,
        written: &Value,
        reply: &str,
        tools: &[Callable],
    ) -> Option<Self> {
        let stores =
            writer.role.makes() && writer.words.any("set put store save write create add remember");
        if !stores {
            return None;
        }
        Self::by_key(writer, written, tools)
            .or_else(|| Self::by_list(writer, written, tools))
            .or_else(|| Self::by_id(writer, reply, tools))
    }

    /// The getter that takes nothing but the id which the writer has just given out.
    fn by_id(writer: &Callable, reply: &str, tools: &[Callable]) -> Option<Self> {
        let made = serde_json::from_str::<Value>(reply)
            .ok()
            .filter(|_| writer.role == Role::Create || writer.words.any("add"))?;
        let (reader, getter) = getter_of(writer, tools)?;
        let shape = getter.shape();
        let properties = shape.properties();
        let [key] = &properties[..] else { return None };
        let words = Words::of(&key.name);
        let is_its_id =
            words.ends_in("id") && words.qualifiers().iter().all(|word| writer.nouns.has(word));
        let id = made.get(&key.name).or(made.get("id")).filter(|_| is_its_id)?;
        let arguments = json!({&key.name: id});
        getter.accepts(&arguments).then_some(Self { reader, arguments, may_be_empty: true })
    }

    /// A list of all such things, which nothing that was written could be filtered out of.
    fn by_list(writer: &Callable, written: &Value, tools: &[Callable]) -> Option<Self> {
        let is_its_list = |tool: &Callable| {
            tool.kind == Kind::Tool
                && tool.role == Role::Read
                && tool.words.any("list")
                && tool.nouns == writer.nouns
                && !tool.summary.any(PARTIAL)
                && tool.shape().properties().iter().all(|property| {
                    ["limit", "offset"].contains(&property.name.as_str()) && !property.required
                })
        };
        let reader = tools.iter().position(is_its_list)?;
        let has_text = strings(written).next().is_some() && !writer.words.any("set");
        has_text.then(|| Self { reader, arguments: Map::new().into(), may_be_empty: false })
    }

    fn by_key(writer: &Callable, written: &Value, tools: &[Callable]) -> Option<Self> {
        if !strings(written).any(|own| own == AWKWARD_TEXT) {
            return None;
        }
        let (reader, getter) = getter_of(writer, tools)?;
        let shape = getter.shape();
        let mut arguments = Map::new();
        for property in shape.properties() {
            match written.get(&property.name) {
                Some(key) => _ = arguments.insert(property.name.clone(), key.clone()),
                None if property.required => return None,
                None => {}
            }
        }
        (!arguments.is_empty()).then(|| Self {
            reader,
            arguments: arguments.into(),
            may_be_empty: false,
        })
    }

    /// `was_stored` is whether the sandbox saw the writer change a file.
    pub fn judge(
        &self,
        reader: &Callable,
        reading: &Reading,
        text: &str,
        was_stored: bool,
    ) -> Proof {
        let name = &reader.name;
        let mut spellings = vec![text.to_owned()];
        let documents = serde_json::from_str::<Value>(text).into_iter().chain(embedded(text));
        spellings.extend(
            documents
                .flat_map(|document| strings(&document).map(str::to_owned).collect::<Vec<_>>()),
        );
        if spellings.iter().any(|text| AWKWARD_TEXT.lines().all(|line| text.contains(line))) {
            return Proof::Right(format!("`{name}` then returned exactly the text that we gave."));
        }
        let is_absent = (*reading == Reading::Empty && !self.may_be_empty)
            || (matches!(reading, Reading::Refusal { .. })
                && super::wording::mentions(text, &["not found", "no such", "not exist"]));
        let echo = spellings
            .iter()
            .rev()
            .find(|text| text.contains("Juniper caf") && text.contains("second line"));
        // Escapes differ with the format of a reply; lost letters and lost dollars do not.
        let is_damaged = echo.is_some_and(|text| {
            let has_accents =
                ["é", "e\u{301}", "\\u00e9", "\\u00E9", "\\xe9", "\\xE9", "&eacute;", "&#"]
                    .iter()
                    .any(|form| text.contains(form));
            !has_accents || text.matches('$').count() < 3
        });
        // A list may rightly show only the start of each text.
        let is_list = reader.words.any("list");
        let is_cut = text.len() > 1 && text != KEYWORD && AWKWARD_TEXT.starts_with(text);
        let (cause, detail) = match echo.map(String::as_str).or(is_cut.then_some(text)) {
            Some(text) if (is_damaged || is_cut) && !is_list => (
                Cause::WrongAnswer,
                format!(
                    "It was given {AWKWARD_TEXT:?}, and `{name}` then returned {:?}.",
                    excerpt(text)
                ),
            ),
            _ if is_absent && !was_stored && !(is_list && text.contains(KEYWORD)) => (
                Cause::MissingEffect,
                format!(
                    "It reported success, but `{name}` then found nothing{}.",
                    if is_list { "" } else { " under the same key" }
                ),
            ),
            _ => return Proof::Unknown,
        };
        Proof::Wrong(Fault::certain(cause, detail))
    }
}

fn getter_of<'t>(writer: &Callable, tools: &'t [Callable]) -> Option<(usize, &'t Callable)> {
    tools.iter().enumerate().find(|(_, tool)| {
        tool.kind == Kind::Tool
            && tool.nouns == writer.nouns
            && tool.words.any("get read load retrieve recall")
    })
}
