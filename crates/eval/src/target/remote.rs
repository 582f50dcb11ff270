//! A remote server's URL, the credentials in it, and the `mcp-remote` lines that stand for one.

use verdict_report::SECRET;

use super::{Invocation, Target, TargetError};
use crate::json::pattern;
use crate::secrets::names_a_secret;

pub(super) fn is_url(text: &str) -> bool {
    pattern!(r"^(?i-u:https?)://").is_match(text)
}

/// A URL can hold a key, so no error repeats it.
pub(super) fn url(text: &str) -> Result<Target, TargetError> {
    let form = pattern!(
        r"^(?i-u:https?)://([^/?#]*@)?([^/?#@:]+|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?([/?#]|$)"
    );
    if !form.is_match(text)
        || text.contains(|c: char| c.is_whitespace() || c.is_control() || c == '\\')
    {
        return Err(TargetError::new(
            "the URL is not valid",
            "write it as https://HOST[:PORT]/PATH",
        ));
    }
    Ok(Target::Remote { url: text.to_owned() })
}

/// The URL that a report may show, and what was taken out of it.
pub(crate) fn without_credentials(url: &str) -> (String, Vec<String>) {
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
pub(crate) fn looks_like_key(text: &str) -> bool {
    let is_word =
        |part: &str| pattern!(r"^[A-Z]?[a-z]{0,19}[0-9]{0,2}$|^[0-9]{1,4}$").is_match(part);
    text.len() >= 16 && !text.split(['-', '_', '.', ',', '@']).all(is_word)
}

/// Reads `Name: value`. No error repeats it.
pub fn parse_header(text: &str) -> Result<(String, String), TargetError> {
    let form = pattern!(r"^ *([A-Za-z0-9!#$%&'*+.^_`|~-]+) *:([^\x00-\x08\x0a-\x1f\x7f]*)$");
    let parts = form.captures(text).ok_or_else(|| {
        TargetError::new(
            "a header is not a name, a colon and a value on one line",
            "write --header 'Name: value'",
        )
    })?;
    Ok((parts[1].to_owned(), parts[2].trim().to_owned()))
}

/// `mcp-remote` is only a bridge from stdio, so the URL that it is given is the real target.
pub(super) fn unwrap_bridge(invocation: Invocation) -> Result<Invocation, TargetError> {
    let words = match &invocation.target {
        Target::Npm { name, .. } if name == "mcp-remote" => &invocation.args[..],
        Target::Local { command, .. } if command[0].rsplit('/').next() == Some("mcp-remote") => {
            &command[1..]
        }
        _ => return Ok(invocation),
    };
    let Some(address) = words.iter().find(|word| is_url(word)) else { return Ok(invocation) };
    let after_flag = words.windows(2).filter(|pair| pair[0] == "--header").map(|pair| &*pair[1]);
    let inline = words.iter().filter_map(|word| word.strip_prefix("--header="));
    let headers = after_flag.chain(inline).map(parse_header).collect::<Result<_, _>>()?;
    Ok(Invocation { headers, ..url(address)?.into() })
}
