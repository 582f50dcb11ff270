//! Names split into plain words, so `listFiles`, `list_files` and `list-file` all read alike.

use std::fmt;

use crate::shorten::start_of;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Words(Vec<String>);

impl Words {
    /// Lower-case, singular words.
    pub fn of(text: &str) -> Self {
        let characters: Vec<char> = text.chars().collect();
        let mut words = Vec::new();
        let mut word = String::new();
        for (at, &character) in characters.iter().enumerate() {
            if !character.is_alphanumeric()
                || (starts_word(&characters, at) && !goes_on(&word, &characters[at..]))
            {
                words.extend((!word.is_empty()).then(|| singular(std::mem::take(&mut word))));
            }
            if character.is_alphanumeric() {
                word.extend(character.to_lowercase());
            }
        }
        words.extend((!word.is_empty()).then(|| singular(word)));
        Self(words)
    }

    pub fn has(&self, word: &str) -> bool {
        self.0.iter().any(|own| own == word)
    }

    /// True when any word of the space-separated list is here.
    pub fn any(&self, list: &str) -> bool {
        self.iter().any(|word| listed(list, word))
    }

    /// True when every word is in the space-separated list.
    pub fn only(&self, list: &str) -> bool {
        self.iter().all(|word| listed(list, word))
    }

    /// The word that says what the name is: `id` in `parent_task_id`.
    pub fn head(&self) -> &str {
        self.0.last().map_or("", String::as_str)
    }

    pub fn ends_in(&self, list: &str) -> bool {
        listed(list, self.head())
    }

    /// The words before the head.
    pub fn qualifiers(&self) -> &[String] {
        self.0.split_last().map_or(&[], |(_, rest)| rest)
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn shared_with(&self, other: &Self) -> usize {
        self.iter().filter(|word| other.has(word)).count()
    }

    /// True when the other's words stand here side by side.
    pub fn contains_phrase(&self, phrase: &Self) -> bool {
        !phrase.is_empty() && self.0.windows(phrase.len()).any(|window| window == phrase.0)
    }

    pub fn without(&self, unwanted: impl Fn(&str) -> bool) -> Self {
        self.iter().filter(|word| !unwanted(word)).collect()
    }

    pub fn joined(&self, other: &Self) -> Self {
        self.iter().chain(other.iter()).collect()
    }
}

impl<'a> FromIterator<&'a str> for Words {
    fn from_iter<I: IntoIterator<Item = &'a str>>(words: I) -> Self {
        Self(words.into_iter().map(str::to_owned).collect())
    }
}

impl fmt::Display for Words {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join(" "))
    }
}

pub fn listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|entry| entry == word)
}

/// Whether the start of a text holds any of these lower-case phrases, beginning where a word does.
pub fn mentions(text: &str, phrases: &[&str]) -> bool {
    let text = start_of(text, 4000);
    let lower = text.to_lowercase();
    // A few letters change their length with their case.
    let bytes = if lower.len() == text.len() { text.as_bytes() } else { lower.as_bytes() };
    let begins_a_word = |at: usize| match bytes[..=at] {
        [.., b'\\', _, _] => true,
        [.., before, first] if before.is_ascii_alphabetic() && first.is_ascii_alphabetic() => {
            first.is_ascii_uppercase()
                && (before.is_ascii_lowercase()
                    || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase))
        }
        _ => true,
    };
    phrases.iter().any(|phrase| {
        lower.match_indices(phrase).any(|(at, _)| at < bytes.len() && begins_a_word(at))
    })
}

fn starts_word(characters: &[char], at: usize) -> bool {
    let Some(before) = at.checked_sub(1).map(|index| characters[index]) else { return false };
    let lower_at = |index: usize| characters.get(index).is_some_and(|c| c.is_lowercase());
    // `HTMLPage` splits before `Page`, but `IDs` stays whole.
    let ends_acronym = before.is_uppercase() && lower_at(at + 1) && lower_at(at + 2);
    characters[at].is_uppercase() && (!before.is_uppercase() || ends_acronym)
}

/// True inside a name that is spelt with an inner capital, and whose halves would mislead.
fn goes_on(word: &str, rest: &[char]) -> bool {
    let ending = match word {
        "java" | "type" => "script",
        "duck" => "db",
        "sq" => "lite",
        "power" => "point",
        "open" => "api",
        "num" | "sym" => "py",
        _ => return false,
    };
    rest.iter().map(char::to_ascii_lowercase).take(ending.len()).eq(ending.chars())
}

fn singular(mut word: String) -> String {
    const NOT_PLURAL: &str = "alias as aws axis basis canvas dns has ics is its js lhs ls ms os \
        pandas postgres redis rhs series this ts was xls";
    match word.as_str() {
        "indices" => return "index".to_owned(),
        "caches" => return "cache".to_owned(),
        _ => {}
    }
    if listed(NOT_PLURAL, &word) || ["ss", "us", "sis"].iter().any(|end| word.ends_with(end)) {
        return word;
    }
    if word.len() > 4 && word.ends_with("ies") {
        word.replace_range(word.len() - 3.., "y");
    } else if ["sses", "ches", "shes", "xes"].iter().any(|end| word.ends_with(end)) {
        word.truncate(word.len() - 2);
    } else if word.len() > 2 && word.ends_with('s') {
        word.pop();
    }
    word
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_naming_style_gives_the_same_words() {
        for name in ["listTaskIDs", "list_task_ids", "list-task-id", "List.Tasks.ID"] {
            assert_eq!(Words::of(name).to_string(), "list task id", "{name}");
        }
        assert_eq!(Words::of("HTMLPage entities status").to_string(), "html page entity status");
    }

    #[test]
    fn the_names_of_products_stay_whole() {
        for name in ["DuckDB", "SQLite", "JavaScript", "PowerPoint", "OpenAPI", "Postgres", "DNS"] {
            assert_eq!(Words::of(name).to_string(), name.to_lowercase());
        }
        assert_eq!(Words::of("openFile typeName").to_string(), "open file type name");
    }
}
