//! The credentials in a URL.

use verdict_report::SECRET;
use verdict_text::{names_a_secret, pattern};

/// The URL that a report may show, and what was taken out of it.
pub fn without_credentials(url: &str) -> (String, Vec<String>) {
    let (url, fragment) = url.split_once('#').unwrap_or((url, ""));
    let (url, query) = url.split_once('?').unwrap_or((url, ""));
    let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
    let mut secrets = vec![user];
    if let Some((name, password)) = user.split_once(':') {
        secrets.extend(Some(name).filter(|name| looks_like_key(name)));
        secrets.push(password);
    }
    secrets.extend(Some(fragment).filter(|text| looks_like_key(text)));
    let mut shown = format!("{scheme}://{host}").to_ascii_lowercase();
    for segment in path.split('/').skip(1) {
        shown.push('/');
        if looks_like_key(segment) {
            secrets.push(segment);
            shown.push_str(SECRET);
        } else {
            shown.push_str(segment);
        }
    }
    let mut kept = Vec::new();
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        let (name, value) = pair.split_once('=').unwrap_or(("", pair));
        let is_signed = matches!(&*name.to_ascii_lowercase(), "sig" | "signature" | "code" | "jwt");
        match is_signed || names_a_secret(name) || looks_like_key(value) {
            true => secrets.push(value),
            false => kept.push(pair),
        }
    }
    if !kept.is_empty() {
        shown = format!("{shown}?{}", kept.join("&"));
    }
    (shown, secrets.into_iter().filter(|text| !text.is_empty()).map(str::to_owned).collect())
}

/// Long, and not made of words: a UUID or a token, but not `weather-server-v2`.
pub fn looks_like_key(text: &str) -> bool {
    let is_word =
        |part: &str| pattern!(r"^[A-Z]?[a-z]{0,19}[0-9]{0,2}$|^[0-9]{1,4}$").is_match(part);
    text.len() >= 16 && !text.split(['-', '_', '.', ',', '@']).all(is_word)
}
