//! Keeping a configuration's values out of everything that an audit shows.

use std::cmp::Reverse;

use verdict_provision::secrets::{Place, edit_free_text, json_escaped};
use verdict_provision::settings::values::DUMMY;
use verdict_report::{Report, SECRET};
use verdict_text::{listed, pattern};

use super::stand_in::{is_common, is_flag, split_setting};

pub(super) const HIDDEN: &str = "{value}";

/// An argument or a variable's value as it may be shown.
pub(super) fn shown(word: &str) -> String {
    match split_setting(word) {
        Some((name, value)) => format!("{name}={}", shown_value(value)),
        None if is_flag(word) => word.to_owned(),
        None => shown_value(word),
    }
}

fn shown_value(value: &str) -> String {
    let is_ours = pattern!(r"^\{(?:workspace|secret)\}(?:/[a-z]+(?:\.[a-z0-9]+)?)?$");
    match value {
        _ if value.starts_with(DUMMY) => SECRET,
        _ if is_common(value) || is_ours.is_match(value) => value,
        _ => HIDDEN,
    }
    .to_owned()
}

/// The values of one server's entries.
#[derive(Debug, Clone, Default)]
pub(super) struct Hidden(Vec<String>);

impl Hidden {
    pub fn add(&mut self, values: impl IntoIterator<Item = String>) {
        const SHORTEST: usize = 4;
        for value in values.into_iter().filter(|v| v.len() >= SHORTEST && !is_common(v)) {
            self.0.extend([json_escaped(&value), value]);
        }
        self.0.sort_by(|a, b| (Reverse(a.len()), a).cmp(&(Reverse(b.len()), b)));
        self.0.dedup();
    }

    pub fn merge(&mut self, other: Self) {
        if other.0 != self.0 {
            self.add(other.0);
        }
    }

    /// A value that is one short word is left in our own sentences, where it stands by chance.
    pub fn text(&self, text: &str, is_servers: bool) -> String {
        let is_plain = |value: &str| pattern!(r"^[a-z]{1,9}$").is_match(value);
        let values = self.0.iter().filter(|value| is_servers || !is_plain(value));
        values.fold(text.to_owned(), |text, value| without(&text, value))
    }

    pub fn report(&self, report: Report) -> Report {
        let Report { subject, mut setup, evaluations, created_at, .. } = report;
        setup.launch.args.iter_mut().for_each(|word| *word = shown(word));
        setup.launch.env.values_mut().for_each(|value| *value = shown_value(value));
        let evaluations = edit_free_text(&evaluations, &|place, text| {
            // Our own sentences, and the names by which a report's parts refer to each other.
            const OURS: &str = "summary remedy hint source name tool tools slowest_tool";
            let is_servers = match place {
                Place::Value { name, is_foreign } => is_foreign || !listed(OURS, name),
                Place::Key => false,
            };
            self.text(text, is_servers)
        });
        Report::new(subject, setup, evaluations, created_at)
    }
}

/// Replaces a short value only where it is not part of a longer word.
fn without(text: &str, value: &str) -> String {
    const UNMISTAKABLE: usize = 10;
    let mut kept = String::new();
    let mut from = 0;
    for (at, _) in text.match_indices(value) {
        let (before, after) = (&text[..at], &text[at + value.len()..]);
        let is_joined = (before.ends_with(char::is_alphanumeric) && !before.ends_with("\\n"))
            || after.starts_with(char::is_alphanumeric);
        if value.len() >= UNMISTAKABLE || !is_joined {
            kept.extend([&text[from..at], HIDDEN]);
            from = at + value.len();
        }
    }
    kept + &text[from..]
}
