//! Keeping the user's own secrets out of a report.

use verdict_report::Report;

use crate::check::Request;
use crate::json::{edit_leaves, pattern};
use crate::target::Target;
use crate::words::Words;

const PLACEHOLDER: &str = "{secret}";

/// The report with every secret of the request replaced, wherever the server repeated it.
pub(crate) fn scrubbed(mut report: Report, request: &Request) -> Report {
    for (name, value) in &mut report.setup.launch.env {
        if names_a_secret(name) && !value.contains("{workspace}") {
            PLACEHOLDER.clone_into(value);
        }
    }
    let secrets = secrets_in(request);
    let Some(mut document) = serde_json::to_value(&report).ok().filter(|_| !secrets.is_empty())
    else {
        return report;
    };
    let scrub = |text: &str| {
        secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, PLACEHOLDER))
    };
    edit_leaves(&mut document, &mut |key, value| {
        // These hold our own fixed words, which a short secret could happen to be part of.
        let is_ours = crate::words::listed(
            "format status kind phase outcome cause severity functional check grade created_at",
            key,
        );
        if let Some(text) = value.as_str().filter(|text| !(is_ours && text.len() < 40)) {
            *value = scrub(text).into();
        }
    });
    serde_json::from_value(document).expect("changing free text keeps a report valid")
}

pub(crate) fn names_a_secret(name: &str) -> bool {
    let words = Words::of(name);
    words.any("key apikey token secret password passwd pass pwd credential auth authorization pat cookie dsn")
        && !words.ends_in("file path dir url type mode")
}

/// Longest first, so that a secret inside another leaves nothing behind.
fn secrets_in(request: &Request) -> Vec<String> {
    const SHORTEST: usize = 4;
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
    let mut secrets: Vec<String> = Vec::new();
    for (name, value) in named
        .chain(variables)
        .filter(|(_, value)| !value.contains("{workspace}") && !value.starts_with("--"))
    {
        let is_token =
            token_like.is_match(value) && value.chars().filter(char::is_ascii_digit).count() > 3;
        if names_a_secret(name) || is_token {
            secrets.push(value.to_owned());
        }
        let inner =
            in_value.captures_iter(value).filter_map(|found| found.iter().skip(1).flatten().next());
        secrets.extend(inner.map(|secret| secret.as_str().to_owned()));
    }
    secrets.retain(|secret| {
        secret.len() >= SHORTEST && !matches!(secret.as_str(), "true" | "false" | "none")
    });
    secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    secrets
}
