//! Keeping the user's own secrets out of a report.

use serde_json::Value;
use verdict_report::Report;

use crate::check::Request;
use crate::json::{edit_leaves, pattern};
use crate::target::{Target, without_credentials};
use crate::words::{Words, listed};

const PLACEHOLDER: &str = "{secret}";
const SHORTEST: usize = 4;

/// The report with every secret of the request replaced, wherever the server repeated it.
pub(crate) fn scrubbed(mut report: Report, request: &Request) -> Report {
    for (name, value) in &mut report.setup.launch.env {
        if request.env.contains_key(name) && names_a_secret(name) && !value.contains("{workspace}")
        {
            PLACEHOLDER.clone_into(value);
        }
    }
    let secrets = secrets_in(request);
    let Some(mut document) = serde_json::to_value(&report).ok().filter(|_| !secrets.is_empty())
    else {
        return report;
    };
    let scrub =
        |text: &str| secrets.iter().fold(text.to_owned(), |text, secret| without(&text, secret));
    edit_leaves(&mut document, &mut |key, value| {
        // These hold our own fixed words, which a short secret could happen to be part of.
        let is_ours = listed(
            "format status kind phase outcome cause severity functional check grade created_at",
            key,
        );
        if let Some(text) = value.as_str().filter(|text| !(is_ours && text.len() < 40)) {
            *value = scrub(text).into();
        }
    });
    scrub_keys(&mut document, false, &scrub);
    serde_json::from_value(document).expect("changing free text keeps a report valid")
}

/// Only inside JSON that a server shaped: the other keys are the report's own.
fn scrub_keys(value: &mut Value, is_foreign: bool, scrub: &impl Fn(&str) -> String) {
    match value {
        Value::Array(items) => {
            items.iter_mut().for_each(|item| scrub_keys(item, is_foreign, scrub))
        }
        Value::Object(map) => {
            for (key, mut item) in std::mem::take(map) {
                let holds_foreign = listed("result data params definition capabilities", &key);
                scrub_keys(&mut item, is_foreign || holds_foreign, scrub);
                map.insert(if is_foreign { scrub(&key) } else { key }, item);
            }
        }
        _ => {}
    }
}

/// Also takes out the part of a secret that is left where we cut a long text short.
fn without(text: &str, secret: &str) -> String {
    const TELLING: usize = 4;
    let splits = || secret.char_indices().map(|(at, _)| secret.split_at(at));
    let text = text.replace(secret, PLACEHOLDER);
    let is_cut = text.len() > 40;
    let piece = |piece: &str| {
        let start =
            splits().rev().find(|(start, _)| start.len() >= TELLING && piece.ends_with(start));
        let piece = match start.filter(|_| is_cut) {
            Some((start, _)) => format!("{}{PLACEHOLDER}", &piece[..piece.len() - start.len()]),
            None => piece.to_owned(),
        };
        match splits().find(|(_, end)| end.len() >= 2 * TELLING && piece.starts_with(end)) {
            Some((_, end)) if is_cut => format!("{PLACEHOLDER}{}", &piece[end.len()..]),
            _ => piece,
        }
    };
    text.split('…').map(piece).collect::<Vec<_>>().join("…")
}

/// A variable's value that is neither a word, a number, a path nor an address may be a key under any name.
fn may_be_a_key(value: &str) -> bool {
    let is_mixed =
        value.contains(|c: char| c.is_ascii_digit()) && value.contains(char::is_alphabetic);
    let is_place = value.starts_with(['/', '.', '~']) || value.contains("://");
    !is_place
        && ((is_mixed && value.len() >= 10)
            || (value.len() >= 16 && !value.contains(['/', ' ', ','])))
}

pub(crate) fn names_a_secret(name: &str) -> bool {
    let words = Words::of(name);
    words.any("key apikey token secret password passwd pass pwd credential auth authorization pat cookie dsn")
        && !words.ends_in("file path dir url type mode")
}

fn secrets_in(request: &Request) -> Vec<String> {
    let named = named_in(request).into_iter().map(|(_, secret)| secret);
    forms_of(named.chain(for_http(request)).collect())
}

/// The credentials in the request's headers and URL.
pub(crate) fn for_http(request: &Request) -> Vec<String> {
    let mut secrets = match &request.invocation.target {
        Target::Remote { url } => without_credentials(url).1,
        _ => Vec::new(),
    };
    let headers = crate::server::headers_of(request).unwrap_or_else(|_| request.headers.clone());
    for (name, value) in headers {
        if names_a_secret(&name) || may_be_a_key(&value) {
            // A server may repeat only the token after a scheme, or one cookie.
            let parts =
                value.split([' ', ';', '=']).skip(1).filter(|part| part.len() >= 2 * SHORTEST);
            let token = value.split_once(' ').map(|(_, token)| token);
            secrets.extend(parts.chain(token).chain([value.as_str()]).map(str::to_owned));
        }
    }
    secrets.retain(|secret| secret.len() >= SHORTEST);
    secrets
}

/// Longest first, and also as a request would encode them, as in a Basic authorization header.
pub(crate) fn forms_of(mut secrets: Vec<String>) -> Vec<String> {
    const UNMISTAKABLE: usize = 8;
    let forms = |secret: String| {
        // A server often repeats a value inside JSON text.
        let quoted = Value::from(secret.as_str()).to_string();
        let escaped = quoted[1..quoted.len() - 1].to_owned();
        if secret.len() < UNMISTAKABLE {
            return vec![secret, escaped];
        }
        let escape = |byte: u8| match byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) {
            true => char::from(byte).to_string(),
            false => format!("%{byte:02X}"),
        };
        [crate::scene::disguises(&secret), vec![escaped, secret.bytes().map(escape).collect()]]
            .concat()
    };
    secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    secrets.into_iter().flat_map(forms).collect()
}

/// Each secret after the name of its setting. Longest first, so that a secret inside another leaves
/// nothing behind.
pub(crate) fn named_in(request: &Request) -> Vec<(String, String)> {
    let command = match &request.invocation.target {
        Target::Local { command, .. } => command.as_slice(),
        _ => &[],
    };
    let words: Vec<&str> =
        command.iter().chain(&request.invocation.args).map(String::as_str).collect();
    let after_flags = words
        .windows(2)
        .filter(|pair| pair[0].starts_with('-') && !pair[0].contains('='))
        .map(|pair| (pair[0], pair[1]));
    let named =
        words.iter().map(|word| word.split_once('=').unwrap_or(("", word))).chain(after_flags);
    let variables = request.env.iter().map(|(name, value)| (name.as_str(), value.as_str()));
    let in_value = pattern!(
        r"://[^/:@ ]*:([^/@ ]+)@|(?i-u:bearer )([!-~]+)|[?&][A-Za-z_]*(?i-u:key|token|secret)=([^& ]+)"
    );
    let token_like = pattern!(r"^[A-Za-z0-9_+=.-]{24,}$");
    let mut secrets = Vec::new();
    for (name, value) in named
        .chain(variables)
        .filter(|(_, value)| !value.contains("{workspace}") && !value.starts_with("--"))
    {
        let is_token =
            token_like.is_match(value) && value.chars().filter(char::is_ascii_digit).count() > 3;
        if names_a_secret(name) || is_token {
            secrets.push((name.to_owned(), value.to_owned()));
        }
        let inner =
            in_value.captures_iter(value).filter_map(|found| found.iter().skip(1).flatten().next());
        secrets.extend(inner.map(|secret| (name.to_owned(), secret.as_str().to_owned())));
    }
    let keys = request
        .env
        .iter()
        .filter(|(_, value)| may_be_a_key(value) && !value.contains("{workspace}"));
    secrets.extend(keys.map(|(name, value)| (name.clone(), value.clone())));
    secrets.retain(|(_, secret)| {
        secret.len() >= SHORTEST && !matches!(secret.as_str(), "true" | "false" | "none")
    });
    secrets.sort();
    secrets.dedup();
    secrets.sort_by_key(|(_, secret)| std::cmp::Reverse(secret.len()));
    secrets
}
