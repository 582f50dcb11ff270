//! Pointing a launch at the services that we provide.

use verdict_text::{Words, pattern};

use crate::services::{ALL, Service};

#[derive(Debug, Clone, Default)]
pub(super) struct Addresses(pub Vec<&'static Service>);

impl Addresses {
    /// Ours, if the name or the value of a variable is that of an address.
    pub fn for_variable(&self, name: &str, value: &str) -> Option<String> {
        self.0.iter().find_map(|service| {
            service.in_place_of_address(value).or_else(|| service.value_of_variable(name, &ALL))
        })
    }

    pub fn in_arguments(&self, words: &[String]) -> Vec<String> {
        let is_a_flag = |word: &&String| word.starts_with("--");
        // With no account beside them, `--host` and `--port` may be where the server itself listens.
        let has_account = words
            .iter()
            .filter(is_a_flag)
            .any(|flag| Words::of(flag).any("user username password"));
        let ours = |flag: &str, value: &str| {
            let by_last_word = || {
                self.0
                    .iter()
                    .find_map(|service| service.value_of(&Words::of(flag)).filter(|_| has_account))
            };
            self.for_variable(flag, value).or_else(by_last_word)
        };
        let word = |(at, word): (usize, &String)| match word.split_once('=') {
            Some((flag, value)) if flag.starts_with("--") => {
                ours(flag, value).map(|value| format!("{flag}={value}"))
            }
            _ if word.starts_with('-') => None,
            _ => ours(
                words[..at]
                    .last()
                    .filter(|it| is_a_flag(it) && !it.contains('='))
                    .map_or("", |it| it),
                word,
            ),
        };
        words.iter().enumerate().map(|it| word(it).unwrap_or_else(|| it.1.clone())).collect()
    }

    /// The variables that a README names and that are parts of an address, with their values.
    pub fn named_in<'t>(&self, readme: &'t str) -> Vec<(&'t str, String)> {
        const MOST: usize = 16;
        let names =
            pattern!(r"(?-u:\b)(?:[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|DSN)(?-u:\b)").find_iter(readme);
        let mut found: Vec<(&str, String)> = Vec::new();
        for name in names.map(|name| name.as_str()).take(5000) {
            let value = self
                .for_variable(name, "")
                .filter(|_| found.len() < MOST && found.iter().all(|it| it.0 != name));
            found.extend(value.map(|value| (name, value)));
        }
        found
    }
}
