//! Putting a service's address where a server looks for it.

use verdict_text::{Words, listed, pattern};

use super::service::Service;

const HOST: &str = "127.0.0.1";
const ANY_DATABASE: &str = "db database sql dsn";
/// A setting with one of these is for some other connection, or switches a feature on.
const OTHER_PURPOSES: &str = "ssh ssl tl tls socket proxy admin test replica sentinel cluster atla api http \
                              allow allowed enable disable multi secret auth max default read source target";
/// All that may stand between a service's name and the part of its address, as in `MDB_MCP_CONNECTION_STRING`.
const JOINING_WORDS: &str = "mcp server connection conn";

impl Service {
    /// Whether a text is, or ends in, an address of its kind.
    pub fn is_address(&self, text: &str) -> bool {
        self.in_place_of_address(text).is_some()
    }

    /// How often a text shows an address of its kind.
    pub fn addresses_in(&self, text: &str) -> usize {
        pattern!(r"[a-z0-9+]+://")
            .find_iter(text)
            .filter(|found| self.is_address(found.as_str()))
            .count()
    }

    /// The word with our address in it, as in `--dsn=postgres://…`.
    pub fn in_place_of_address(&self, word: &str) -> Option<String> {
        let found = pattern!(r"^(-[^=]*=)?(([a-z]+)(?:\+[a-z0-9]+)?)://").captures(word)?;
        let (_, rest) = self.url.split_once("://")?;
        let scheme = found[3].strip_suffix("s").filter(|it| *it == self.name).unwrap_or(&found[3]);
        // A driver that is named in the scheme stays. Our service has neither TLS nor SRV records.
        let whole =
            if found[2].ends_with("+srv") || scheme != &found[3] { scheme } else { &found[2] };
        listed(self.words, scheme)
            .then(|| format!("{}{whole}://{rest}", found.get(1).map_or("", |it| it.as_str())))
    }

    /// The value for a variable whose name says that it is a part of this service's address.
    pub fn value_of_variable(&self, name: &str, all: &[&Self]) -> Option<String> {
        let words = Words::of(&name.to_lowercase());
        let is_its_own = words.iter().any(|word| Words::of(self.words).has(word))
            || words.any(ANY_DATABASE)
            || words.contains_phrase(&Words::of("connection string"));
        let is_anothers = all
            .iter()
            .any(|it| it.name != self.name && Words::of(it.words).shared_with(&words) > 0);
        let is_a_name = |word: &str| listed(self.words, word) || listed(ANY_DATABASE, word);
        let mut between = words.qualifiers().iter().rev().take_while(|word| !is_a_name(word));
        let is_plain = is_a_name(words.head()) || between.all(|word| listed(JOINING_WORDS, word));
        (is_its_own && is_plain && !is_anothers && !words.has("sqlite"))
            .then(|| self.value_of(&words))?
    }

    /// The same by the last word alone, as for `--host`.
    pub fn value_of(&self, words: &Words) -> Option<String> {
        (!words.any(OTHER_PURPOSES) && !self.lends_programs()).then_some(())?;
        let is_of_the_database =
            words.qualifiers().last().is_some_and(|it| listed("db database", it));
        Some(match words.head() {
            "url" | "uri" | "dsn" | "string" => self.url.to_owned(),
            "host" | "hostname" => HOST.to_owned(),
            "port" => self.port.to_string(),
            "user" | "username" | "password" | "pass" | "passwd" | "pwd" => {
                self.account?.to_owned()
            }
            "db" | "database" | "dbname" => self.database.to_owned(),
            "name" if is_of_the_database => self.database.to_owned(),
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::services::{ALL, named};

    #[test]
    fn an_address_of_its_kind_is_replaced_and_no_other() {
        for (service, word, ours) in [
            (
                "postgres",
                "--dsn=postgres://me@db.example/app",
                Some("--dsn=postgres://dummy:dummy@127.0.0.1:5432/sample?sslmode=disable"),
            ),
            (
                "mysql",
                "mysql+pymysql://db.example",
                Some("mysql+pymysql://dummy:dummy@127.0.0.1:3306/sample"),
            ),
            ("redis", "rediss://db.example", Some("redis://127.0.0.1:6379/0")),
            ("mongodb", "mongodb+srv://db.example", Some("mongodb://127.0.0.1:27017/sample")),
            ("postgres", "mysql://db.example", None),
            ("postgres", "https://postgres.example", None),
        ] {
            assert_eq!(
                named(service).unwrap().in_place_of_address(word).as_deref(),
                ours,
                "{word}"
            );
        }
    }

    #[test]
    fn a_variable_is_known_by_its_name() {
        let value = |name| named("mysql").unwrap().value_of_variable(name, &ALL);
        for (name, ours) in [
            ("MYSQL_PASS", "dummy"),
            ("DB_NAME", "sample"),
            ("MYSQL_PORT", "3306"),
            ("DB_HOST", "127.0.0.1"),
        ] {
            assert_eq!(value(name).as_deref(), Some(ours), "{name}");
        }
        for other in [
            "PORT",
            "MYSQL_LOCAL_PORT",
            "MYSQL_MCP_HEALTH_HOST",
            "MYSQL_SSH_HOST",
            "POSTGRES_HOST",
            "MYSQL_POOL_SIZE",
            "API_URL",
        ] {
            assert_eq!(value(other), None, "{other}");
        }
    }
}
