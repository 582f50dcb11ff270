//! Write, then read: a store's readers must return what its writer was given.

use serde_json::{Map, Value, json};
use verdict_record::{AWKWARD_TEXT, KEYWORD, Kind};
use verdict_report::Cause;
use verdict_text::Words;
use verdict_text::as_text;
use verdict_text::excerpt;
use verdict_text::leaves;
use verdict_text::mentions;
use verdict_text::strings;

use crate::data;
use crate::model::{Callable, Fact, Property, Role};
use crate::reply::{Fault, Reading};

/// A call that should show what a writer has just stored.
pub(crate) struct ReadBack<'a> {
    pub reader: &'a Callable,
    pub arguments: Value,
    writer: &'a Callable,
    written: &'a Value,
    kind: ReaderKind,
}

#[derive(Clone, Copy, PartialEq)]
enum ReaderKind {
    /// It returns the text that was stored under a key.
    Text,
    /// It returns one new thing, which may rightly be empty, as a new basket is.
    Record,
    /// It returns all such things, perhaps each in part.
    List,
}

/// What one reader showed of a write.
pub(crate) enum Sighting {
    /// It returned exactly what was written; the text says so.
    Exact(String),
    /// Any of the `traces`, shown by another reader, would put the fault on this one.
    Amiss {
        fault: Fault,
        traces: Vec<String>,
    },
    Unclear,
}

impl<'a> ReadBack<'a> {
    /// The getter, then the list, where the names leave no doubt. `facts` are those of the `reply`.
    pub fn after(
        writer: &'a Callable,
        written: &'a Value,
        (reply, facts): (&str, &[Fact]),
        tools: &'a [Callable],
    ) -> Vec<Self> {
        if !(writer.role.makes() && writer.words.any(data::STORING_VERBS)) {
            return Vec::new();
        }
        let kin =
            || tools.iter().filter(|tool| tool.kind == Kind::Tool && tool.nouns == writer.nouns);
        let back = |reader, (arguments, kind)| Self { reader, arguments, writer, written, kind };
        let mut getters = kin().filter(|tool| tool.words.any(data::GETTING_VERBS));
        let getter = getters.find_map(|getter| {
            let call = by_key(getter, written).or_else(|| by_id(getter, writer, (reply, facts)))?;
            getter.accepts(&call.0).then(|| back(getter, call))
        });
        let is_listed = strings(written).next().is_some() && !writer.words.any("set");
        let list = kin().find(|tool| is_listed && lists_all(tool, written));
        getter
            .into_iter()
            .chain(list.map(|list| back(list, (json!({}), ReaderKind::List))))
            .collect()
    }

    /// `was_stored` is whether the sandbox saw the writer change a file.
    pub fn judge(&self, reading: &Reading, text: &str, was_stored: bool) -> Sighting {
        let name = &self.reader.name;
        let amiss = |cause, detail, traces| Sighting::Amiss {
            fault: Fault::certain(cause, detail),
            traces,
        };
        let documents = verdict_text::documents(text);
        let spellings = spellings(text, &documents);
        if let Some((field, given)) = self.blank_field(&documents, &spellings) {
            let detail = format!(
                "It was given {given:?} as `{field}`, and `{name}` then returned that field blank."
            );
            return amiss(Cause::WrongAnswer, detail, vec![trace_of(given)]);
        }
        let is_awkward = strings(self.written).any(|own| own == AWKWARD_TEXT);
        if is_awkward
            && spellings.iter().any(|text| AWKWARD_TEXT.lines().all(|line| text.contains(line)))
        {
            return Sighting::Exact(format!(
                "`{name}` then returned exactly the text that we gave."
            ));
        }
        // A list may rightly show only the start of each text.
        let is_list = self.kind == ReaderKind::List;
        if let Some(echo) = damaged_echo(text, &spellings).filter(|_| is_awkward && !is_list) {
            let detail = format!(
                "It was given {AWKWARD_TEXT:?}, and `{name}` then returned {:?}.",
                excerpt(echo)
            );
            return amiss(Cause::WrongAnswer, detail, Vec::new());
        }
        let is_absent = match reading {
            Reading::Empty if is_list => !text.contains(KEYWORD),
            Reading::Empty => self.kind == ReaderKind::Text || text.trim() == "null",
            Reading::Refusal { .. } => !is_list && mentions(text, data::ABSENT),
            _ => false,
        };
        if !is_absent || was_stored {
            return Sighting::Unclear;
        }
        let place = if is_list { "" } else { " under the same key" };
        let detail = format!("It reported success, but `{name}` then found nothing{place}.");
        let keys = leaves(&self.arguments).into_iter().map(|leaf| as_text(leaf.value));
        amiss(
            Cause::MissingEffect,
            detail,
            strings(self.written).map(trace_of).chain(keys).collect(),
        )
    }

    /// A field of text that we wrote, which the getter names and leaves blank.
    fn blank_field(&self, documents: &[Value], spellings: &[&str]) -> Option<(&'a str, &'a str)> {
        // A getter may leave text out until it is asked for, and a vault may withhold it.
        let has_options = || {
            self.reader
                .shape()
                .properties()
                .iter()
                .any(|property| self.arguments.get(&property.name).is_none())
        };
        let withholds = |tool: &Callable| {
            let words = tool.words.joined(&tool.summary);
            words.any(data::WITHHOLDING)
        };
        if self.kind == ReaderKind::List
            || withholds(self.writer)
            || withholds(self.reader)
            || has_options()
        {
            return None;
        }
        let shape = self.writer.shape();
        let properties = shape.properties();
        // An optional field may apply to only some kinds of record.
        let has_kinds = properties.iter().any(|property| !property.shape.choices.is_empty());
        let always_applies = |field: &str| {
            !has_kinds
                || properties.iter().any(|property| property.name == field && property.required)
        };
        let returned: Vec<_> = documents.iter().flat_map(leaves).collect();
        self.written.as_object()?.iter().find_map(|(field, given)| {
            let given = given.as_str().filter(|given| given.contains(KEYWORD))?;
            let mut values =
                returned.iter().filter(|leaf| leaf.key == field).map(|leaf| leaf.value).peekable();
            let is_blank =
                values.peek().is_some() && values.all(|value| value.is_null() || value == "");
            let is_elsewhere = spellings.iter().skip(1).any(|text| *text == given);
            let is_text = Words::of(field).only(data::TEXT_FIELDS);
            (is_text && is_blank && !is_elsewhere && always_applies(field))
                .then_some((field.as_str(), given))
        })
    }
}

/// Enough of a text to know it by, and short of anything that a reply may escape.
fn trace_of(text: &str) -> String {
    text.chars().take_while(|c| c.is_ascii_alphanumeric() || " -_".contains(*c)).take(20).collect()
}

/// The reply, then each string in it with its escapes undone.
fn spellings<'t>(text: &'t str, documents: &'t [Value]) -> Vec<&'t str> {
    [text].into_iter().chain(documents.iter().flat_map(strings)).collect()
}

/// Escapes differ with the format of a reply; lost letters and lost dollars do not.
fn damaged_echo<'t>(text: &'t str, spellings: &[&'t str]) -> Option<&'t str> {
    let is_echo = |text: &&&str| text.contains("Juniper caf") && text.contains("second line");
    let Some(echo) = spellings.iter().rev().find(is_echo) else {
        return (text.len() > 1 && text != KEYWORD && AWKWARD_TEXT.starts_with(text))
            .then_some(text);
    };
    let has_accents = data::ACCENT_SPELLINGS.iter().any(|form| echo.contains(form));
    (!has_accents || echo.matches('$').count() < 3).then_some(echo)
}

/// The getter's call with the keys that the writer was given.
fn by_key(getter: &Callable, written: &Value) -> Option<(Value, ReaderKind)> {
    let mut arguments = Map::new();
    for property in getter.shape().properties() {
        match written.get(&property.name) {
            Some(key) => _ = arguments.insert(property.name.clone(), key.clone()),
            None if property.required => return None,
            None => {}
        }
    }
    let kind = match strings(written).any(|own| own == AWKWARD_TEXT) {
        true => ReaderKind::Text,
        false if arguments.keys().all(|key| Words::of(key).ends_in(data::KEYS)) => {
            ReaderKind::Record
        }
        false => return None,
    };
    (!arguments.is_empty()).then(|| (arguments.into(), kind))
}

/// The call of a getter that takes nothing but the id which the writer has just given out.
fn by_id(
    getter: &Callable,
    writer: &Callable,
    reply: (&str, &[Fact]),
) -> Option<(Value, ReaderKind)> {
    let shape = getter.shape();
    let properties = shape.properties();
    let [key] = &properties[..] else { return None };
    if !is_id_of(writer, &Words::of(&key.name)) || writer.words.has("set") {
        return None;
    }
    let id = only_id(writer, reply)?;
    // An id in prose is text, even where the getter wants a number.
    let spellings = [Some(id.clone()), as_text(id).parse().ok(), Some(as_text(id).into())];
    let mut calls = spellings.into_iter().flatten().map(|id| json!({&key.name: id}));
    Some((calls.find(|call| getter.accepts(call))?, ReaderKind::Record))
}

fn is_id_of(writer: &Callable, key: &Words) -> bool {
    key.ends_in("id") && key.qualifiers().iter().all(|word| writer.nouns.has(word))
}

/// The id of the new thing, if the reply gives exactly one.
pub(crate) fn only_id<'f>(
    writer: &Callable,
    (reply, facts): (&str, &'f [Fact]),
) -> Option<&'f Value> {
    let is_its_own = |fact: &&Fact| {
        let is_about_it = fact.parent.shared_with(&writer.nouns) > 0;
        (is_id_of(writer, &fact.key) && (is_about_it || fact.parent.only(data::ENVELOPES)))
            || (fact.key.has("mention") && is_about_it)
    };
    // What was picked out of prose may be only the start of a longer id.
    let stands_alone = |fact: &&Fact| {
        let mut words = reply.split(|c: char| c.is_whitespace() || "\"'`*#()[]{},:=".contains(c));
        words.any(|word| {
            word.trim_end_matches(['.', '!']) == as_text(&fact.value) && !word.ends_with("..")
        })
    };
    let mut ids = facts.iter().filter(is_its_own).filter(stands_alone).map(|fact| &fact.value);
    let first = ids.next()?;
    ids.all(|id| as_text(id) == as_text(first)).then_some(first)
}

/// True for a list that, called with no arguments, could not leave out what was written.
fn lists_all(tool: &Callable, written: &Value) -> bool {
    let is_idle = |property: &&Property| {
        let (name, shape) = (Words::of(&property.name), &property.shape);
        let may_filter = shape.default.is_some()
            || mentions(&shape.description, data::IMPLIED_VALUE)
            || name.any(data::FILTERING_KEYS)
            || written.get(&property.name).is_some();
        !property.required && (name.only(data::PAGING_KEYS) || !may_filter)
    };
    tool.role == Role::Read
        && (tool.words.any(data::LISTING_WORDS)
            || (tool.words.has("get") && tool.name.ends_with('s')))
        && !tool.summary.any(data::PARTIAL)
        && tool.shape().properties().iter().all(is_idle)
}
