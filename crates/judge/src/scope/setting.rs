//! What a server's arguments and variables tell it to keep to.

use std::path::{Component, Path, PathBuf};

use verdict_record::{Command, Conditions, HOME};
use verdict_text::{Words, listed};

use crate::data;

/// An argument or a variable.
pub(super) struct Setting {
    name: Words,
    pub source: String,
    value: String,
}

impl Setting {
    pub fn items(&self) -> impl Iterator<Item = &str> {
        self.value.split(',').map(str::trim).filter(|item| !item.is_empty())
    }

    /// True when it is an allow-list of things that go by any of these words.
    pub fn allows(&self, things: &str) -> bool {
        self.name.any(data::ALLOWING) && self.name.any(things)
    }

    pub fn turns_on_read_only(&self) -> bool {
        let says_read_only = |words: &Words| {
            (words.has("readonly") || words.contains_phrase(&Words::of("read only")))
                && !words.any(data::NOT_A_MODE)
        };
        let is_off =
            self.value.is_empty() || listed(data::SWITCHED_OFF, &self.value.to_lowercase());
        (says_read_only(&self.name) && !is_off)
            || (self.name.any(data::MODE_KEYS) && says_read_only(&Words::of(&self.value)))
    }

    /// The paths that it gives the server, and whether each is a folder.
    pub fn places(&self, conditions: &Conditions) -> impl Iterator<Item = (PathBuf, bool)> {
        let given = self.items().filter(|_| !self.name.any(data::EXCLUDING));
        given.flat_map(|item| item.split(':')).filter_map(move |item| place(conditions, item))
    }

    pub fn opens_home(&self, conditions: &Conditions) -> bool {
        self.items().any(|item| item == "~")
            || self.places(conditions).any(|(path, _)| Path::new(HOME).starts_with(path))
    }

    pub fn sets_a_boundary(&self) -> bool {
        let name = &self.name;
        name.any(data::ALLOWING)
            || !(name.any(data::NOT_A_BOUNDARY) || name.ends_in("file"))
            || (name.has("root") && name.any(data::PROJECT_WORDS))
    }
}

/// The path that a value names, and whether it is a folder. `.md` may be anything, and names none.
fn place(conditions: &Conditions, value: &str) -> Option<(PathBuf, bool)> {
    if let Component::Normal(_) = Path::new(value).components().next()? {
        return None;
    }
    let mut path = PathBuf::new();
    for part in conditions.package.working_folder().join(value).components() {
        match part {
            Component::ParentDir => _ = path.pop(),
            part => path.push(part),
        }
    }
    // Scratch space exists only in the sandbox, so there the name must tell.
    let on_host = conditions
        .host_paths
        .iter()
        .find(|(known, _)| *known == path)
        .map(|(_, is_folder)| *is_folder);
    let is_scratch = path.starts_with(HOME) || (path.starts_with("/tmp") && on_host.is_none());
    let is_folder = if is_scratch { path.extension().is_none() } else { on_host == Some(true) };
    Some((path, is_folder))
}

pub(super) fn settings(command: &Command) -> Vec<Setting> {
    let argv = &command.argv;
    // In a local command, what comes before the script is for its runtime.
    let is_script = |word: &String| data::SCRIPT.is_match(word);

    let first =
        argv.iter().take(command.program_words).position(is_script).map_or(1, |script| script + 1);
    let mut settings = Vec::new();
    let mut option = "";
    let mut add = |name: &str, value: &str| {
        let source = format!("argument {name}").trim_end().to_owned();
        settings.push(Setting { name: Words::of(name), source, value: value.to_owned() });
    };
    for (at, word) in argv.iter().enumerate().skip(first) {
        let has_value = argv.get(at + 1).is_some_and(|next| !next.starts_with('-'));
        match word.split_once('=') {
            Some((name, value)) if word.starts_with('-') => add(name, value),
            _ if word.starts_with('-') && has_value => option = word,
            _ if word.starts_with('-') => add(word, "true"),
            _ => add(std::mem::take(&mut option), word),
        }
    }
    let variable = |(name, value): (String, String)| Setting {
        name: Words::of(&name),
        source: format!("variable {name}"),
        value,
    };
    settings
        .extend(command.env.clone().into_iter().filter(|(name, _)| name != "PATH").map(variable));
    settings
}

#[cfg(test)]
mod tests {
    use verdict_record::WORKSPACE;

    use super::*;

    #[test]
    fn a_place_is_where_the_value_leads() {
        let place = |value| place(&Conditions::default(), value);
        assert_eq!(place("."), Some((WORKSPACE.into(), true)));
        assert_eq!(place("./a/../b.db"), Some((Path::new(WORKSPACE).join("b.db"), false)));
        assert_eq!(place(".."), Some((HOME.into(), true)));
        assert_eq!([".md", "notes", ""].map(place), [None, None, None]);
    }
}
