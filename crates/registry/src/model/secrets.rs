//! Finds what looks like a secret in a command line, since all of a launch is published.

use verdict_report::SECRET;
use verdict_report::words::shell_line;

const SECRET_NAMES: &str = "key apikey token secret password passwd pass pwd credential credentials auth authorization pat cookie dsn";
/// With one of these at its end, a name tells of a secret and holds none: `TOKEN_FILE`.
const HARMLESS_ENDINGS: &str = "file path dir url type mode limit count timeout";
const SWITCHES: &str = "true false none null yes no on off 0 1";
const SHORTEST_KEY: usize = 10;

/// The setting that holds the first secret, in words that do not repeat it.
pub fn first_in(words: &[String]) -> Option<String> {
    (0..words.len()).find(|at| secret_from(words, *at).is_some()).map(|at| {
        let (name, _) = setting(words, at);
        if name.is_empty() { "an argument".to_owned() } else { format!("`{name}`") }
    })
}

/// A shell line with `{secret}` in place of each.
pub fn masked(line: &str) -> String {
    let all = shlex::split(line).unwrap_or_default();
    let (public, words) = all.split_at(before_target(&all));
    if first_in(words).is_none() {
        return line.to_owned();
    }
    let shown = words.iter().enumerate().map(|(at, word)| match secret_from(words, at) {
        Some(from) => format!("{}{SECRET}", &word[..from]),
        None => word.clone(),
    });
    shell_line(public.iter().cloned().chain(shown))
}

/// How many words precede the target of our own command. A set-up's options stand there, and its
/// `--secret=NAME` holds only a name.
fn before_target(words: &[String]) -> usize {
    match words {
        [program, _, rest @ ..] if program == "mcp-verdict" => {
            2 + rest.iter().take_while(|word| word.starts_with("--")).count()
        }
        _ => 0,
    }
}

/// Where in a word its value begins, if that is a secret.
fn secret_from(words: &[String], at: usize) -> Option<usize> {
    let (name, value) = setting(words, at);
    // A package's name is public, however it looks.
    let is_package = value.starts_with("npm:") || value.starts_with("pypi:");
    let is_telling = !value.is_empty()
        && !value.starts_with("--")
        && !value.contains("{workspace}")
        && value != SECRET
        && !is_among(SWITCHES, value);
    (!is_package && is_telling && (names_a_secret(name) || holds_a_secret(value)))
        .then(|| words[at].len() - value.len())
}

/// A word's name and value: `--env=NAME=VALUE`, `NAME=VALUE`, or a value after its `--name`.
fn setting(words: &[String], at: usize) -> (&str, &str) {
    let word = words[at].strip_prefix("--env=").unwrap_or(&words[at]);
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    let flag = at.checked_sub(1).map(|before| words[before].as_str());
    let flag = flag.filter(|flag| flag.starts_with('-') && *flag != "--" && is_name(flag));
    match word.split_once('=').filter(|(name, _)| is_name(name)) {
        Some(pair) if word.starts_with('-') || !flag.is_some_and(names_a_secret) => pair,
        _ => (flag.unwrap_or_default(), word),
    }
}

fn names_a_secret(name: &str) -> bool {
    let words = Vec::from_iter(super::words::parts(name));
    words.iter().any(|word| is_among(SECRET_NAMES, word))
        && !words.last().is_some_and(|last| is_among(HARMLESS_ENDINGS, last))
        && !words.first().is_some_and(|first| is_among("no max min", first))
}

/// A URL's password, a bearer token, a named secret within it, or what can only be a key.
fn holds_a_secret(value: &str) -> bool {
    let has_password = value.split("://").skip(1).any(|rest| {
        let user = rest.split('/').next().and_then(|authority| authority.rsplit_once('@'));
        user.and_then(|(user, _)| user.split_once(':')).is_some_and(|(_, word)| !word.is_empty())
    });
    let has_named = value.split(['?', '&', ';', ',']).any(|pair| {
        let named = pair.split_once('=').or(pair.split_once("\":")).or(pair.split_once(": "));
        named.is_some_and(|(name, value)| {
            let name = name.rsplit([' ', '/']).next().unwrap_or(name);
            names_a_secret(name) && !is_among(SWITCHES, value.trim_matches(['"', ' ', '}', ']']))
        })
    });
    // A host's name is no key, however it looks.
    let past_host = value.split_once("://").map_or(value, |(_, rest)| {
        rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "-.".contains(c))
    });
    let has_user = past_host.starts_with('@');
    has_password
        || has_named
        || value.to_ascii_lowercase().contains("bearer ")
        || (if has_user { value } else { past_host })
            .split(|c: char| !c.is_ascii_alphanumeric())
            .any(is_random)
}

/// Long, with digits among its letters, as no word or `word2024` has.
fn is_random(run: &str) -> bool {
    let changes =
        run.as_bytes().windows(2).filter(|p| p[0].is_ascii_digit() != p[1].is_ascii_digit());
    run.len() >= SHORTEST_KEY && changes.count() >= 3
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_masked_wherever_it_stands() {
        for (line, shown) in [
            ("--env=SLACK_BOT_TOKEN=abc", "'--env=SLACK_BOT_TOKEN={secret}'"),
            ("--env=DB=postgres://me:pw@db/x", "'--env=DB={secret}'"),
            ("-- postgres://me:p@ss@db/x", "-- '{secret}'"),
            ("--apiKey abc --port 80", "--apiKey '{secret}' --port 80"),
            ("--token YWJj==", "--token '{secret}'"),
            ("--url=https://a.example/?x=1&api_key=abc", "'--url={secret}'"),
            ("--header 'X: Bearer abc'", "--header '{secret}'"),
            (r#"--config '{"password":"abc"}'"#, "--config '{secret}'"),
            ("https://a1b2c3d4e5f6@a.example/1", "'{secret}'"),
            ("--env=ID=sk-a1b2c3d4e5f6", "'--env=ID={secret}'"),
            (
                "mcp-verdict check --secret=NOTES_KEY npm:notes -- --secret=abc",
                "mcp-verdict check --secret=NOTES_KEY npm:notes -- '--secret={secret}'",
            ),
        ] {
            assert_eq!(masked(line), shown);
            assert_eq!(masked(shown), shown);
        }
    }

    #[test]
    fn an_ordinary_setting_is_no_secret() {
        for line in [
            "npm:a1b2c3d4e5f6@1.0.0 --seed 1234567890123",
            "pypi:api-key==1.0",
            "https://a1b2c3d4e5f6.example/mcp",
            "--env=ALLOW_COMMANDS=ls,cat,echo,pwd --env=MODEL=text-embedding-3-small",
            "--env=TOKEN_FILE=/etc/token --env=USE_AUTH=false --max-token 100",
            "--key {workspace}/key.pem --auth --verbose",
            r#"'--declared={"environmentVariables":[{"name":"API_KEY","isSecret":true}]}'"#,
            "postgres://me@db:5432/reports2024 https://auth.example/token",
        ] {
            assert_eq!(first_in(&shlex::split(line).unwrap()), None, "{line}");
        }
    }
}
