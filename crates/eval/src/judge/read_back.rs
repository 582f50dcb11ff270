//! Write, then read: a store's getter must return what its setter was given.

use serde_json::{Map, Value};
use verdict_report::Cause;

use super::{Fault, Proof, Reading, excerpt};
use crate::callable::{Callable, Kind};
use crate::input::AWKWARD_TEXT;
use crate::json::{embedded, strings};

pub(crate) struct ReadBack {
    pub reader: usize,
    pub arguments: Value,
}

impl ReadBack {
    /// The call that should return what `writer` has just stored, where the names leave no doubt.
    pub fn after(writer: &Callable, written: &Value, tools: &[Callable]) -> Option<Self> {
        let stores =
            writer.role.makes() && writer.words.any("set put store save write create add remember");
        if !stores || !strings(written).any(|own| own == AWKWARD_TEXT) {
            return None;
        }
        let is_its_getter = |tool: &Callable| {
            tool.kind == Kind::Tool
                && tool.nouns == writer.nouns
                && tool.words.any("get read load retrieve recall")
        };
        let (reader, getter) = tools.iter().enumerate().find(|(_, tool)| is_its_getter(tool))?;
        let shape = getter.shape();
        let mut arguments = Map::new();
        for property in shape.properties() {
            match written.get(&property.name) {
                Some(key) => _ = arguments.insert(property.name.clone(), key.clone()),
                None if property.required => return None,
                None => {}
            }
        }
        (!arguments.is_empty()).then(|| Self { reader, arguments: arguments.into() })
    }

    /// `was_stored` is whether the sandbox saw the writer change a file.
    pub fn judge(reader: &Callable, reading: &Reading, text: &str, was_stored: bool) -> Proof {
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
        let is_absent = *reading == Reading::Empty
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
        let (cause, detail) = match echo {
            Some(text) if is_damaged => (
                Cause::WrongAnswer,
                format!(
                    "It was given {AWKWARD_TEXT:?}, and `{name}` then returned {:?}.",
                    excerpt(text)
                ),
            ),
            _ if is_absent && !was_stored => (
                Cause::MissingEffect,
                format!("It reported success, but `{name}` then found nothing under the same key."),
            ),
            _ => return Proof::Unknown,
        };
        Proof::Wrong(Fault::certain(cause, detail))
    }
}
