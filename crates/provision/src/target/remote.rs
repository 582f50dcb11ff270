//! A remote server's URL, the credentials in it, and the `mcp-remote` lines that stand for one.

use verdict_text::pattern;

use super::{Invocation, Target, TargetError};

pub(super) fn is_url(text: &str) -> bool {
    pattern!(r"^(?i-u:https?)://").is_match(text)
}

/// A URL can hold a key, so no error repeats it.
pub fn url(text: &str) -> Result<Target, TargetError> {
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
