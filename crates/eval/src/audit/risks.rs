//! The risks of an entry as it is written. No message quotes one of its values.

use std::path::Path;

use serde_json::Value;
use verdict_provision::install::CONTAINER_RUNNERS;
use verdict_provision::secrets;
use verdict_provision::settings::values::is_for_a_route;
use verdict_provision::target::{Invocation, Target, program_name};
use verdict_report::overview::{Risk, RiskKind};
use verdict_text::{Words, leaves, listed, names_a_secret, pattern};

use super::Surroundings;
use super::line;
use super::stand_in::{is_flag, is_path, split_setting};
use crate::config::{Command, Entry, Server};

/// A value, and what it is given as.
struct Setting {
    /// Of the flag, variable or header. Empty for a bare argument.
    name: String,
    value: String,
    /// As a message calls it.
    place: String,
}

pub(super) fn of(entry: &Entry, surroundings: &Surroundings) -> Vec<Risk> {
    let mut risks = Vec::new();
    let (settings, address) = match &entry.server {
        Ok(Server::Remote { url, headers }) => {
            let address = Setting::new("", url, "Its address".to_owned());
            (named(headers, "header").chain([address]).collect(), Some(url.clone()))
        }
        Ok(Server::Command(written)) => {
            let folder = &surroundings.folder;
            let command = line::unwrap(written.clone(), folder).unwrap_or_else(|_| written.clone());
            let target = Invocation::parse(None, &command.words, folder).ok().map(|it| it.target);
            risks.extend(unpinned(target.as_ref(), &command.words));
            let address = if let Some(Target::Remote { url }) = target { Some(url) } else { None };
            (settings_of(&command), address)
        }
        Err(_) => (Vec::new(), None),
    };
    risks.extend(address.filter(|url| is_unencrypted(url)).map(|_| {
        Risk::new(RiskKind::Unencrypted, "Calls and keys cross the network as plain HTTP.")
    }));
    for setting @ Setting { place, .. } in &settings {
        if let Some(what) = setting.broad_folder(surroundings.home.as_deref()) {
            risks.push(Risk::new(RiskKind::BroadFolder, format!("{place} gives it {what}.")));
        }
        if setting.names_a_superuser() {
            let message = format!("{place} signs in to a database as its superuser.");
            risks.push(Risk::new(RiskKind::DatabaseSuperuser, message));
        }
        if setting.holds_a_secret() {
            let message = format!("{place} holds a secret in plain text.");
            risks.push(Risk::new(RiskKind::PlaintextSecret, message));
        }
    }
    risks
}

fn named<'a>(pairs: &'a [(String, String)], kind: &'a str) -> impl Iterator<Item = Setting> + 'a {
    pairs.iter().map(move |(name, value)| Setting::new(name, value, format!("The {kind} {name}")))
}

fn settings_of(command: &Command) -> Vec<Setting> {
    let mut settings: Vec<_> = named(&command.env, "variable").collect();
    let is_runtime = command.words.first().is_some_and(|word| line::is_runtime(word));
    let code = if is_runtime { line::code_length(&command.words) } else { 1 };
    let mut flag = "";
    for word in command.words.iter().skip(code) {
        let before = std::mem::replace(&mut flag, if is_flag(word) { word } else { "" });
        let (name, value) = split_setting(word).unwrap_or((before, word));
        let place = match name {
            "" => "An argument".to_owned(),
            name => format!("The argument {name}"),
        };
        settings.extend((!is_flag(word)).then(|| Setting::new(name, value, place)));
    }
    settings
}

fn unpinned(target: Option<&Target>, words: &[String]) -> Option<Risk> {
    let is_container = words.first().is_some_and(|it| listed(CONTAINER_RUNNERS, &program_name(it)));
    let is_pinned = match target {
        _ if is_container => pattern!(r"@sha256:|:v?[0-9][^/:]*$").is_match(line::image(words)?),
        Some(Target::Npm { version, .. }) => {
            pattern!(r"^[=v]?[0-9]+\.[0-9]+\.[0-9]+(?:[-+][0-9A-Za-z.+-]+)?$")
                .is_match(version.as_deref().unwrap_or_default())
        }
        Some(Target::Pypi { version, .. }) => {
            pattern!(r"^=*v?[0-9][^*,]*$").is_match(version.as_deref().unwrap_or_default())
        }
        _ => return None,
    };
    let message = "It names no exact version, so a new release can run unseen.";
    (!is_pinned).then(|| Risk::new(RiskKind::Unpinned, message))
}

fn is_unencrypted(url: &str) -> bool {
    let stays_here = pattern!(
        r"^http://(?:[^/@]*@)?(?:(?:[^/:]+\.)?localhost|127[.0-9]+|0\.0\.0\.0|\[::1\]|host\.docker\.internal)(?:[:/?]|$)"
    );
    url.starts_with("http://") && !stays_here.is_match(url) && !url.starts_with("http://$")
}

impl Setting {
    fn new(name: &str, value: &str, place: String) -> Self {
        Self { name: name.to_owned(), value: value.to_owned(), place }
    }

    fn broad_folder(&self, home: Option<&Path>) -> Option<&'static str> {
        let describes_the_machine =
            listed("HOME USERPROFILE HOMEDRIVE SYSTEMDRIVE PWD", &self.name)
                || Words::of(&self.name).any("prefix separator delimiter cwd workdir w");
        if describes_the_machine || is_for_a_route(&self.name) {
            return None;
        }
        let value = self.value.replace('\\', "/");
        // A container's mount begins with the user's side.
        let value = match listed("-v --volume", &self.name) {
            true => value.rsplit_once(":/").map_or(&*value, |(source, _)| source),
            false => &value,
        };
        let paths = value.split([',', ';', '"']);
        let mut paths =
            paths.map(|it| it.trim().trim_start_matches("src=").trim_start_matches("source="));
        let disk = pattern!(r"^(?:/|[A-Za-z]:|/mnt/[a-z])/*$");
        let homes = pattern!(
            r"^(?:~|\$HOME|\$\{(?:env:)?(?:HOME|USERPROFILE|userHome)\}|%USERPROFILE%|/root",
            r"|(?:/home|(?:[A-Za-z]:|/mnt/[a-z])?/Users)(?:/[^/]+)?)/*$",
        );
        paths.find_map(|path| match path {
            _ if disk.is_match(path) => Some("a whole disk"),
            _ if homes.is_match(path) || home == Some(Path::new(path)) => {
                Some("a whole home folder, with the keys in it")
            }
            _ => None,
        })
    }

    fn names_a_superuser(&self) -> bool {
        let in_address = pattern!(
            r"(?:postgres(?:ql)?|mysql|mariadb|mongodb|mssql|sqlserver|oracle)(?:\+[a-z0-9]+)?",
            r"://(?:postgres|root|sa|sys|system)[:@]|(?i-u:(?:^|[ ;])user(?: id)?=(?:postgres|sa)(?:[ ;]|$))",
        );
        let name = Words::of(&self.name);
        let is_of_a_database =
            name.any("pguser pg db database postgres mysql mariadb mongo mongodb mssql sql");
        in_address.is_match(&self.value)
            || (name.any("pguser user username")
                && (listed("postgres sa", &self.value)
                    || (is_of_a_database && self.value == "root")))
    }

    fn holds_a_secret(&self) -> bool {
        match serde_json::from_str(&self.value) {
            Ok(json @ (Value::Object(_) | Value::Array(_))) => {
                let leaves = leaves(&json);
                leaves
                    .iter()
                    .any(|it| it.value.as_str().is_some_and(|text| is_a_secret(it.key, text)))
            }
            _ => is_a_secret(&self.name, &self.value),
        }
    }
}

/// Stricter than the test for what to hide, since this one accuses.
fn is_a_secret(name: &str, value: &str) -> bool {
    let stands_for_one = pattern!(
        r"\$\{|\{env:|\$[A-Z(]|^\$?$|%[A-Z_]{3,}%|^<.*>$|^(?:op|vault|keychain)://|\.\.\.",
        r"|(?i-u:your[-_ ]|[-_]here$|xxxx|changeme|placeholder|^(?:true|false|none|null|bearer|basic)$)",
    );
    let is_real = |text: &str| !stands_for_one.is_match(text) && !is_path(text);
    let has_a_known_form = pattern!(
        r"(?:^|[ =])(?:gh[pousr]_|github_pat_|glpat-|xox[abpc]-|sk-|sk_live_|ntn_|AKIA|AIza)[A-Za-z0-9_-]{12,}"
    );
    let words = Words::of(name);
    let is_named_so = names_a_secret(name)
        && !words.any("public publishable project")
        && !value.contains("://")
        && match words.ends_in("key") && !words.any("api secret access private") {
            true => value.len() >= 16,
            false => words.ends_in(
                "key apikey token secret password passwd pass pwd pat authorization cookie",
            ),
        };
    let is_a_password = words.ends_in("pgpassword");
    ((is_named_so || is_a_password || has_a_known_form.is_match(value)) && is_real(value))
        || secrets::inside(value).any(|secret| is_real(secret) && !secret.ends_with('$'))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[track_caller]
    fn assert_risks(cases: &[(Value, &str)]) {
        let home = Some("/srv/people/me".into());
        let surroundings = Surroundings { home, folder: "/tmp".into(), variables: [].into() };
        for (entry, expected) in cases {
            let config = json!({"mcpServers": {"a": entry}}).to_string();
            let risks = of(&crate::config::parse("a.json", &config).unwrap()[0], &surroundings);
            let kinds: Vec<_> = risks.iter().map(Risk::id).collect();
            assert_eq!(kinds.join(" "), *expected, "{entry}");
            assert!(risks.iter().all(|risk| !risk.message.contains("hunter")), "{risks:?}");
        }
    }

    fn line(command: &str) -> Value {
        json!({"command": command})
    }

    fn variable(name: &str, value: &str) -> Value {
        json!({"command": "server", "env": {name: value}})
    }

    #[test]
    fn only_an_exact_version_is_a_pin() {
        assert_risks(&[
            (line("npx -y a"), "unpinned"),
            (line("npx -y a@latest"), "unpinned"),
            (line("npx -y a@1.2"), "unpinned"),
            (line("uvx a@latest"), "unpinned"),
            (line("docker run -i a/b:latest"), "unpinned"),
            (line("npx -y a@1.2.3"), ""),
            (line("uvx a==1.2"), ""),
            (line("docker run -i a/b:1.2"), ""),
            (line("node server.js"), ""),
        ]);
    }

    #[test]
    fn a_disk_or_a_home_is_broad_and_a_folder_inside_is_not() {
        let given = |folder| json!({"command": "npx", "args": ["a@1.0.0", folder]});
        let broad = ["/", "~", "${HOME}", "/Users/me/", r"C:\", r"C:\Users\me", "/srv/people/me"];
        assert_risks(&broad.map(|folder| (given(folder), "broad-folder")));
        let narrow = ["~/work", "/Users/me/work", "${workspaceFolder}", ".", "--base-url=/"];
        assert_risks(&narrow.map(|folder| (given(folder), "")));
        assert_risks(&[
            (line("docker run -v /:/host a:1"), "broad-folder"),
            (line("docker run -v /srv/a:/root a:1"), ""),
            (variable("ALLOWED_DIRS", "/srv/a,/home/me"), "broad-folder"),
            (variable("HOME", "/home/me"), ""),
        ]);
    }

    #[test]
    fn a_secret_is_told_from_a_reference_to_one() {
        let remote = |value| json!({"url": "https://a.test", "headers": {"Authorization": value}});
        assert_risks(&[
            (variable("API_KEY", "hunter2"), "plaintext-secret"),
            (variable("PGPASSWORD", "hunter2"), "plaintext-secret"),
            (variable("HEADERS", r#"{"Authorization": "Bearer hunter2"}"#), "plaintext-secret"),
            (line("server --token hunter2"), "plaintext-secret"),
            (line("server postgres://app:hunter2@db/a"), "plaintext-secret"),
            (remote("Bearer hunter2"), "plaintext-secret"),
            (remote("Bearer ${input:token}"), ""),
            (variable("API_KEY", "${API_KEY}"), ""),
            (variable("API_KEY", "<your-key>"), ""),
            (variable("API_KEY", ""), ""),
            (variable("DB_URL", "postgres://app:${PASSWORD}@db/a"), ""),
            (variable("MAX_TOKENS", "4096"), ""),
            (variable("JIRA_PROJECT_KEY", "OPS"), ""),
            (variable("SSH_KEY", "~/.ssh/id_ed25519"), ""),
        ]);
    }

    #[test]
    fn a_superuser_and_a_plain_connection_are_named() {
        assert_risks(&[
            (line("server postgresql://postgres@db/a"), "database-superuser"),
            (variable("MYSQL_USER", "root"), "database-superuser"),
            (variable("SSH_USER", "root"), ""),
            (line("server postgresql://reader@db/postgres"), ""),
            (json!({"url": "http://mcp.test/mcp"}), "unencrypted"),
            (json!({"url": "http://localhost:3000/mcp"}), ""),
        ]);
    }
}
