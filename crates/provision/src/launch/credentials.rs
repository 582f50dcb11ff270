//! Made-up credentials, of the form that a server's documentation shows.

use serde_json::json;
use verdict_text::{Words, listed, names_a_secret, pattern, start_of};

use crate::apis::is_described;
use crate::settings::values::{DUMMY, NOWHERE};

const MOST: usize = 8;

/// Whether a setting holds a secret, and not merely the name or the id of one, or where and how it is used.
pub(crate) fn is_a_credential(name: &str) -> bool {
    let words = Words::of(name);
    let is_a_key_to_data = words.ends_in("key") && words.any("space sort partition issue");
    names_a_secret(name)
        && !words.any("public publishable project cache prefix id name header user")
        && !words.ends_in("username email method provider scope host domain region")
        && !is_a_key_to_data
}

/// A made-up value, with as much of the example as a server or a description may go by.
pub fn in_the_form_of(example: &str, value: String) -> String {
    if value == DUMMY {
        let prefix = pattern!(r"^([a-z]{2,8})(?:_test_|_live_|[-_])").captures(example);
        let prefix = prefix.filter(|it| {
            !listed("your my the api insert replace enter paste put xxx some access", &it[1])
        });
        return format!("{}{DUMMY}", prefix.as_ref().map_or("", |it| &it[0]));
    }
    let address =
        pattern!(r"^https://(?:[^/.]*(?:your|my|[<{])[^/.]*\.)?([a-z0-9.-]+)(/[A-Za-z0-9/._-]*)?$");
    let Some(found) = address.captures(example).filter(|_| value.contains(NOWHERE)) else {
        return value;
    };
    let is_a_tenant = !example.starts_with(&format!("https://{}", &found[1]));
    let host = format!("{}{}", if is_a_tenant { "sample." } else { "" }, &found[1]);
    format!(
        "https://{}{}",
        if is_described(&host) { &host } else { NOWHERE },
        found.get(2).map_or("", |it| it.as_str())
    )
}

/// The variables in a text that hold credentials.
pub(super) fn variables_in(text: &str) -> Vec<&str> {
    let names = pattern!(r"(?-u:\b)[A-Z][A-Z0-9_]*_(?:TOKEN|KEY|SECRET|PAT|PASSWORD)(?-u:\b)")
        .find_iter(text);
    distinct(
        names
            .map(|name| name.as_str())
            .filter(|name| is_a_credential(name) && !name.contains("YOUR")),
    )
}

/// The credential files in the home folder that a text names.
pub(super) fn files_in(text: &str) -> Vec<&str> {
    let paths = pattern!(r"~/\.[A-Za-z0-9_./-]+\.json").find_iter(text);
    distinct(
        paths
            .map(|path| path.as_str())
            .filter(|path| file_for(path).is_some() && !path.contains("..")),
    )
}

fn distinct<'a>(all: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut kept = Vec::new();
    for one in all.take(2000).filter(|it| start_of(it, 100) == *it) {
        kept.extend((kept.len() < MOST && !kept.contains(&one)).then_some(one));
    }
    kept
}

/// One text serves as an OAuth client's file and as a signed-in user's.
pub(super) fn file_for(path: &str) -> Option<String> {
    let name = path.rsplit('/').next()?.strip_suffix(".json")?;
    Words::of(name).any("credential token oauth key secret auth").then_some(())?;
    let client = json!({
        "client_id": "sample-client",
        "client_secret": DUMMY,
        "redirect_uris": ["http://localhost"],
        "auth_uri": format!("https://{NOWHERE}/auth"),
        "token_uri": format!("https://{NOWHERE}/token"),
    });
    let mut file = client.clone();
    for key in ["access_token", "refresh_token", "token", "api_key"] {
        file[key] = DUMMY.into();
    }
    (file["type"], file["token_type"], file["installed"]) =
        ("authorized_user".into(), "Bearer".into(), client);
    Some(file.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::values::adapt;

    #[test]
    fn a_dummy_keeps_a_prefix_and_the_address_of_a_described_api() {
        for (name, example, value) in [
            ("A_TOKEN", "xoxb-your-bot-token", "xoxb-dummy-not-a-real-value"),
            ("A_KEY", "sk_test_...", "sk_test_dummy-not-a-real-value"),
            ("A_KEY", "your_test_key", DUMMY),
            ("A_TOKEN", "your-token", DUMMY),
            ("A_URL", "https://your-company.atlassian.net", "https://sample.atlassian.net"),
            ("A_URL", "https://api.github.com", "https://api.github.com"),
            ("A_URL", "https://git.example.org/api/v4", "https://service.invalid/api/v4"),
        ] {
            assert_eq!(in_the_form_of(example, adapt(name, example).1), value);
        }
    }

    #[test]
    fn credentials_are_found_in_prose() {
        let text = "Set A_API_KEY=YOUR_API_KEY, A_PUBLIC_KEY and A_MAX_TOKENS. See ~/.a/token.json and ~/.a/mcp.json";
        assert_eq!(
            (variables_in(text), files_in(text)),
            (vec!["A_API_KEY"], vec!["~/.a/token.json"])
        );
    }

    #[test]
    fn what_only_goes_with_a_credential_is_none() {
        for name in
            ["BASIC_AUTH_USERNAME", "AUTH_METHOD", "AUTH_DOMAIN", "--token-scopes", "SORT_KEY"]
        {
            assert!(!is_a_credential(name), "{name}");
        }
        for name in ["BASIC_AUTH_PASSWORD", "EMAIL_PASSWORD", "--provider-key"] {
            assert!(is_a_credential(name), "{name}");
        }
    }
}
