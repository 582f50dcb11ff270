//! Which of the user's settings are secrets.

use std::cmp::Reverse;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::percent_decode_str;
use verdict_text::{listed, names_a_secret, pattern};

use crate::settings::UserSettings;
use crate::target::{Target, without_credentials};

/// A shorter value is all over any text by chance, so it is known only beside a name.
pub(super) const SHORTEST: usize = 4;

/// The secrets among the arguments and variables that can be known anywhere, each after the name of
/// its setting. Longest first, so that a secret inside another leaves nothing behind.
pub fn named_in(user: &UserSettings) -> Vec<(String, String)> {
    let mut secrets = in_settings(user);
    secrets.retain(|(_, secret)| secret.len() >= SHORTEST);
    secrets.sort();
    secrets.dedup();
    secrets.sort_by_key(|(_, secret)| Reverse(secret.len()));
    secrets
}

/// The credentials in the user's headers and URL.
pub fn for_http(user: &UserSettings) -> Vec<String> {
    let mut secrets = match &user.invocation.target {
        Target::Remote { url } => without_credentials(url).1,
        _ => Vec::new(),
    };
    let headers = user.all_headers().unwrap_or_else(|_| user.headers.clone());
    for (name, value) in headers {
        if names_a_secret(&name) || may_be_a_key(&value) || user.secret_names.contains(&name) {
            // A server may repeat only the token after a scheme, or one cookie.
            let parts =
                value.split([' ', ';', '=']).skip(1).filter(|part| part.len() >= 2 * SHORTEST);
            let token = value.split_once(' ').map(|(_, token)| token);
            secrets.extend(parts.chain(token).chain([value.as_str()]).map(str::to_owned));
            secrets.extend(basic_password(&value));
        }
    }
    with_decoded(secrets)
}

/// A server may repeat a part of a URL after decoding it.
pub(super) fn with_decoded(secrets: Vec<String>) -> Vec<String> {
    let decoded = |secret: &String| percent_decode_str(secret).decode_utf8_lossy().into_owned();
    let decoded: Vec<_> = secrets.iter().map(decoded).collect();
    secrets.into_iter().chain(decoded).filter(|secret| is_telling(secret)).collect()
}

/// The secret inside a Basic authorization header. A key may come as a user with no password.
fn basic_password(header: &str) -> Option<String> {
    let (_, encoded) = header.split_once(' ').filter(|(s, _)| s.eq_ignore_ascii_case("basic"))?;
    let pair = String::from_utf8(STANDARD.decode(encoded).ok()?).ok()?;
    let (user, password) = pair.split_once(':')?;
    Some(if password.is_empty() { user } else { password }.to_owned())
}

pub(super) fn in_settings(user: &UserSettings) -> Vec<(String, String)> {
    let command = match &user.invocation.target {
        Target::Local { command, .. } => command.as_slice(),
        _ => &[],
    };
    let words: Vec<&str> =
        command.iter().chain(&user.invocation.args).map(String::as_str).collect();
    let after_flags = words
        .windows(2)
        .filter(|pair| pair[0].starts_with('-') && !pair[0].contains('='))
        .map(|pair| (pair[0], pair[1]));
    let assigned = words.iter().filter_map(|word| word.split_once('='));
    let arguments = words.iter().map(|word| ("", *word)).chain(assigned).chain(after_flags);
    let variables = user.env.iter().map(|(name, value)| (name.as_str(), value.as_str()));

    let is_declared = |name: &str| user.secret_names.iter().any(|it| it == name);
    let mut secrets: Vec<_> = variables
        .clone()
        .filter(|(name, value)| is_declared(name) || may_be_a_key(value))
        .collect();
    // A key in PEM form begins with more dashes.
    let is_a_flag = |value: &str| value.starts_with("--") && !value.starts_with("---");
    for (name, value) in arguments.chain(variables).filter(|(_, value)| !is_a_flag(value)) {
        secrets.extend((names_a_secret(name) || is_token(value)).then_some((name, value)));
        secrets.extend(inside(value).map(|secret| (name, secret)));
    }
    secrets.retain(|(_, secret)| is_telling(secret));
    secrets.into_iter().map(|(name, secret)| (name.to_owned(), secret.to_owned())).collect()
}

/// The secrets within a URL, a header, a connection string or JSON.
pub fn inside(text: &str) -> impl Iterator<Item = &str> {
    let marked =
        pattern!(r#"://[^/:@ ]*:([^/@ ]+(?:@[^/@ "',;?&]+)*)@|(?i-u:bearer )([^\s"',;]+)"#);
    let marked = marked.captures_iter(text).filter_map(|found| found.get(1).or(found.get(2)));
    let named = pattern!(
        r#"([A-Za-z][A-Za-z0-9_-]*)(?:=|: |["']: ?)"#,
        r#"(?:"([^"]+)"|'([^']+)'|(?i-u:(?:bearer|basic|token) )?([^\s"'&;,?{}\[\]]+))"#,
    );
    let named = named.captures_iter(text).filter(|found| names_a_secret(&found[1]));
    let named = named.filter_map(|found| found.iter().skip(2).flatten().next());
    marked.chain(named).map(|secret| secret.as_str())
}

/// False for a switch and for a place in the workspace, whatever their names.
fn is_telling(value: &str) -> bool {
    !value.is_empty()
        && !value.contains("{workspace}")
        && !listed("true false none null yes no on off 0 1", value)
}

fn is_token(value: &str) -> bool {
    pattern!(r"^[A-Za-z0-9_+.-]{24,}=*$").is_match(value)
        && value.chars().filter(char::is_ascii_digit).count() > 3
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
