//! The form that a JSON value must have, and where one departs from it.

use serde_json::Value;
use verdict_text::start_of;

pub(super) enum Form {
    Text,
    Switch,
    Number,
    /// A whole number from 0.
    Count,
    /// From 0 to 1.
    Share,
    Base64,
    OneOf(&'static [&'static str]),
    List(&'static Form),
    /// It may have other members too.
    Object(&'static [Member]),
    /// The function says which form a value is meant to have.
    Chosen(fn(&Value) -> &'static Form),
    All(&'static [&'static Form]),
}

pub(super) struct Member {
    key: &'static str,
    form: &'static Form,
    is_required: bool,
    /// The revisions that say so: from the first, and before the second. Their names sort by date.
    revisions: (&'static str, &'static str),
}

pub(super) const fn must(key: &'static str, form: &'static Form) -> Member {
    Member { key, form, is_required: true, revisions: ("", "9999") }
}

pub(super) const fn may(key: &'static str, form: &'static Form) -> Member {
    Member { is_required: false, ..must(key, form) }
}

impl Member {
    pub const fn since(self, revision: &'static str) -> Self {
        Self { revisions: (revision, self.revisions.1), ..self }
    }

    pub const fn before(self, revision: &'static str) -> Self {
        Self { revisions: (self.revisions.0, revision), ..self }
    }

    fn flaw(&self, revision: &str, object: &Value, place: &str) -> Option<String> {
        (self.revisions.0..self.revisions.1).contains(&revision).then_some(())?;
        let value = object.get(self.key);
        (value.is_some() || self.is_required).then_some(())?;
        let place = format!("{place}{}{}", if place.is_empty() { "" } else { "." }, self.key);
        match value {
            Some(value) => self.form.flaw(revision, value, &place),
            None => Some(format!("`{place}` is missing")),
        }
    }
}

impl Form {
    /// The first, as a clause.
    pub fn flaw(&self, revision: &str, value: &Value, place: &str) -> Option<String> {
        let wanted = match (self, value) {
            (Self::Text, Value::String(_))
            | (Self::Switch, Value::Bool(_))
            | (Self::Number, Value::Number(_)) => return None,
            (Self::Count, _) if value.as_f64().is_some_and(|n| n >= 0.0 && n.fract() == 0.0) => {
                return None;
            }
            (Self::Share, _) if value.as_f64().is_some_and(|n| (0.0..=1.0).contains(&n)) => {
                return None;
            }
            (Self::Base64, Value::String(text)) if is_base64(text) => return None,
            (Self::OneOf(words), Value::String(word)) if words.contains(&word.as_str()) => {
                return None;
            }
            (Self::List(form), Value::Array(items)) => {
                let mut items = items.iter().enumerate();
                return items
                    .find_map(|(at, it)| form.flaw(revision, it, &format!("{place}[{at}]")));
            }
            (Self::Object(members), Value::Object(_)) => {
                return members.iter().find_map(|member| member.flaw(revision, value, place));
            }
            (Self::Chosen(choose), _) => return choose(value).flaw(revision, value, place),
            (Self::All(forms), _) => {
                return forms.iter().find_map(|form| form.flaw(revision, value, place));
            }
            (Self::Text, _) => "a string".to_owned(),
            (Self::Switch, _) => "true or false".to_owned(),
            (Self::Number, _) => "a number".to_owned(),
            (Self::Count, _) => "a whole number from 0".to_owned(),
            (Self::Share, _) => "a number from 0 to 1".to_owned(),
            (Self::Base64, _) => "plain base64".to_owned(),
            (Self::OneOf(words), _) => format!("\"{}\"", words.join("\" or \"")),
            (Self::List(_), _) => "a list".to_owned(),
            (Self::Object(_), _) => "an object".to_owned(),
        };
        let found = match value {
            Value::Array(_) => "a list".to_owned(),
            Value::Object(_) => "an object".to_owned(),
            Value::String(text) if text.len() > 40 => format!("\"{}…\"", start_of(text, 40)),
            other => other.to_string(),
        };
        let subject = if place.is_empty() { "it".to_owned() } else { format!("`{place}`") };
        Some(format!("{subject} is {found}, and must be {wanted}"))
    }
}

/// As a browser's `atob` reads it.
fn is_base64(text: &str) -> bool {
    let mut bytes: Vec<u8> = text.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
    if bytes.len().is_multiple_of(4) {
        for _ in 0..2 {
            bytes.pop_if(|byte| *byte == b'=');
        }
    }
    bytes.len() % 4 != 1
        && bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(byte))
}
