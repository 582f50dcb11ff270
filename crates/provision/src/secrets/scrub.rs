//! Replacing the user's secrets, in each form in which a server may repeat them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use verdict_record::Record;
use verdict_report::{Report, SECRET, Setup, Subject};
use verdict_text::{names_a_secret, pattern};

use super::find::{SHORTEST, in_settings, with_decoded};
use super::{Place, edit_free_text, for_http, json_escaped};
use crate::settings::UserSettings;

/// The report with every secret of the user's replaced, wherever the server repeated it.
pub fn scrubbed(report: Report, user: &UserSettings) -> Report {
    let scrubber = Scrubber::of(user);
    let (subject, setup) = scrubber.heading(report.subject, report.setup, user);
    Report::new(subject, setup, scrubber.part(report.evaluations), report.created_at)
}

/// As `scrubbed`, for a record.
pub fn scrubbed_record(mut record: Record, user: &UserSettings) -> Record {
    let scrubber = Scrubber::of(user);
    let (subject, setup) = scrubber.heading(record.subject, record.setup, user);
    record.runs.iter_mut().for_each(|run| mask_variables(&mut run.conditions.command.env, user));
    // One at a time, since each is copied on the way.
    let runs = record.runs.into_iter().map(|run| scrubber.part(run)).collect();
    Record { subject, setup, runs, ..record }
}

fn mask_variables(env: &mut BTreeMap<String, String>, user: &UserSettings) {
    for (name, value) in env {
        let is_a_value = |given: &String| !given.contains("{workspace}");
        if names_a_secret(name) && user.env.get(name).is_some_and(is_a_value) {
            SECRET.clone_into(value);
        }
    }
}

/// What a transcript must not show of the user's secrets, longest first.
pub fn transcript_forms(user: &UserSettings) -> Vec<String> {
    Scrubber::of(user).forms
}

pub struct Scrubber {
    /// Replaced wherever they stand, longest first.
    forms: Vec<String>,
    /// Replaced only after a name that marks them as secret.
    short: Vec<String>,
}

impl Scrubber {
    pub fn of(user: &UserSettings) -> Self {
        let settings = in_settings(user).into_iter().map(|(_, secret)| secret).collect();
        Self::new([with_decoded(settings), for_http(user)].concat())
    }

    fn new(secrets: Vec<String>) -> Self {
        let (short, long): (Vec<_>, Vec<_>) =
            secrets.into_iter().partition(|secret| secret.len() < SHORTEST);
        let mut forms: Vec<_> = long.iter().flat_map(|secret| forms_of(secret)).collect();
        forms.sort_by(|a, b| (Reverse(a.len()), a).cmp(&(Reverse(b.len()), b)));
        forms.dedup();
        Self { forms, short }
    }

    pub fn text(&self, text: &str) -> String {
        let text = self.forms.iter().fold(text.to_owned(), |text, form| without(&text, form));
        self.short.iter().fold(text, |text, secret| without_short(&text, secret))
    }

    fn heading(&self, subject: Subject, mut setup: Setup, user: &UserSettings) -> (Subject, Setup) {
        mask_variables(&mut setup.launch.env, user);
        if subject.purl.is_none() {
            return (self.part(subject), self.part(setup));
        }
        // What a registry says is public, though a password may well be a word of a package's name.
        let mut scrubbed = self.part(setup.clone());
        (scrubbed.dependencies, scrubbed.launch.bin) = (setup.dependencies, setup.launch.bin);
        (subject, scrubbed)
    }

    fn part<T: Serialize + DeserializeOwned>(&self, part: T) -> T {
        if self.forms.is_empty() && self.short.is_empty() {
            return part;
        }
        edit_free_text(&part, &|place, text| match place {
            Place::Value { name, .. } if self.is_short(text) && names_a_secret(name) => {
                SECRET.to_owned()
            }
            _ => self.text(text),
        })
    }

    fn is_short(&self, text: &str) -> bool {
        self.short.iter().any(|secret| secret == text)
    }
}

fn forms_of(secret: &str) -> Vec<String> {
    const UNMISTAKABLE: usize = 8;
    const IN_URLS: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
    let in_url = utf8_percent_encode(secret, IN_URLS).to_string();
    let mut forms = vec![secret.to_owned(), json_escaped(secret), in_url];
    forms.extend(in_basic_header(secret));
    if secret.len() >= UNMISTAKABLE {
        forms.extend(super::disguises(secret));
    }
    forms
}

/// Every character of `Basic …` that holds a bit of the secret, as the whole pair, as the user, or
/// as the password after a user of any length.
fn in_basic_header(secret: &str) -> impl Iterator<Item = String> {
    [("", ""), ("", ":"), (":", ""), ("u:", "")].into_iter().map(move |(before, after)| {
        let encoded = STANDARD.encode(format!("{before}{secret}{after}"));
        encoded[before.len() * 8 / 6..].to_owned()
    })
}

/// Also takes out the part of a secret that is left where we cut a long text short.
fn without(text: &str, secret: &str) -> String {
    const TELLING: usize = 4;
    const SHORTEST_CUT: usize = 40;
    let text = text.replace(secret, SECRET);
    if text.len() <= SHORTEST_CUT {
        return text;
    }
    let splits = || secret.char_indices().map(|(at, _)| secret.split_at(at));
    // A key in PEM form ends with the dashes that it begins with.
    let tells = |start: &str| start.len() >= TELLING && start.contains(char::is_alphanumeric);
    let piece = |piece: &str| {
        let mut starts = splits().rev().filter(|(start, _)| tells(start));
        let piece = match starts.find_map(|(start, _)| piece.strip_suffix(start)) {
            Some(rest) => format!("{rest}{SECRET}"),
            None => piece.to_owned(),
        };
        let mut ends = splits().filter(|(_, end)| end.len() >= 2 * TELLING);
        match ends.find_map(|(_, end)| piece.strip_prefix(end)) {
            Some(rest) => format!("{SECRET}{rest}"),
            None => piece,
        }
    };
    text.split('…').map(piece).collect::<Vec<_>>().join("…")
}

/// Replaces a secret that is a whole word after a secret's name, or the password in a URL.
fn without_short(text: &str, secret: &str) -> String {
    const LONGEST_NAME: usize = 100;
    let lead = pattern!(r#"://[^/:@ ]*:$|([A-Za-z][A-Za-z0-9_-]*)["'\\]*[ :=,]["'\\ ]*$"#);
    let (mut kept, mut from) = (String::new(), 0);
    for (at, _) in text.match_indices(secret) {
        let before = &text[text.ceil_char_boundary(at.saturating_sub(LONGEST_NAME))..at];
        let after = &text[at + secret.len()..];
        let is_named = lead.captures(before).is_some_and(|found| match found.get(1) {
            Some(name) => names_a_secret(name.as_str()) || name.as_str() == "Bearer",
            None => after.starts_with('@'),
        });
        if is_named && !after.starts_with(char::is_alphanumeric) {
            kept.extend([&text[from..at], SECRET]);
            from = at + secret.len();
        }
    }
    kept + &text[from..]
}
