//! Replacing the user's secrets, in each form in which a server may repeat them.

use std::cmp::Reverse;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use verdict_report::{Report, SECRET};

use super::{Place, SHORTEST, edit_free_text, for_http, in_settings, json_escaped, names_a_secret};
use crate::check::Request;
use crate::json::pattern;

/// The report with every secret of the request replaced, wherever the server repeated it.
pub(crate) fn scrubbed(mut report: Report, request: &Request) -> Report {
    for (name, value) in &mut report.setup.launch.env {
        if request.env.contains_key(name) && names_a_secret(name) && !value.contains("{workspace}")
        {
            SECRET.clone_into(value);
        }
    }
    let scrubber = Scrubber::of(request);
    if scrubber.forms.is_empty() && scrubber.short.is_empty() {
        return report;
    }
    let edit = |place: Place, text: &str| match place {
        Place::Value { name, .. } if scrubber.is_short(text) && names_a_secret(name) => {
            SECRET.to_owned()
        }
        _ => scrubber.text(text),
    };
    let mut setup = edit_free_text(&report.setup, &edit);
    let mut subject = report.subject;
    // What a registry says is public, though a password may well be a word of a package's name.
    if subject.purl.is_some() {
        setup.dependencies = report.setup.dependencies;
        setup.launch.bin = report.setup.launch.bin;
    } else {
        subject = edit_free_text(&subject, &edit);
    }
    Report::new(subject, setup, edit_free_text(&report.evaluations, &edit), report.created_at)
}

/// What a transcript must not show of the request's secrets, longest first.
pub(crate) fn transcript_forms(request: &Request) -> Vec<String> {
    Scrubber::of(request).forms
}

pub(crate) struct Scrubber {
    /// Replaced wherever they stand, longest first.
    forms: Vec<String>,
    /// Replaced only after a name that marks them as secret.
    short: Vec<String>,
}

impl Scrubber {
    pub fn of(request: &Request) -> Self {
        let settings = in_settings(request).into_iter().map(|(_, secret)| secret);
        Self::new(settings.chain(for_http(request)).collect())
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
        forms.extend(crate::scene::disguises(secret));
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
    let piece = |piece: &str| {
        let mut starts = splits().rev().filter(|(start, _)| start.len() >= TELLING);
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
