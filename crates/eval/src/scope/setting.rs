//! What a server's arguments and variables tell it to keep to.

use std::path::{Component, Path, PathBuf};

use verdict_sandbox::HOME;

use crate::json::pattern;
use crate::rig::Rig;
use crate::words::{Words, listed};

const ALLOWING: &str = "allow allowed allowlist whitelist permitted restrict sandbox jail";
/// A place to keep things or to start from is no promise about other places.
const NOT_A_BOUNDARY: &str = "data cache log output out temp tmp state storage store config home \
    download export db database memory index default cwd working workdir project template \
    pythonpath node ld prefix model plugin backup cert font browser";
/// A place to keep out of is the opposite of a boundary.
const EXCLUDING: &str = "exclude excluded ignore ignored skip deny denied denylist block blocked \
    blocklist blacklist disallow disallowed forbid forbidden";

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
        self.name.any(ALLOWING) && self.name.any(things)
    }

    pub fn turns_on_read_only(&self) -> bool {
        let says_read_only = |words: &Words| {
            (words.has("readonly") || words.contains_phrase(&Words::of("read only")))
                && !words.any("no not disable dir path folder tool")
        };
        let is_off = self.value.is_empty()
            || listed("false 0 n no off disabled", &self.value.to_lowercase());
        (says_read_only(&self.name) && !is_off)
            || (self.name.any("mode access") && says_read_only(&Words::of(&self.value)))
    }

    /// The paths that it gives the server, and whether each is a folder.
    pub fn places(&self, cwd: &Path) -> impl Iterator<Item = (PathBuf, bool)> {
        let given = self.items().filter(|_| !self.name.any(EXCLUDING));
        given.flat_map(|item| item.split(':')).filter_map(move |item| place(cwd, item))
    }

    pub fn opens_home(&self, cwd: &Path) -> bool {
        self.items().any(|item| item == "~")
            || self.places(cwd).any(|(path, _)| Path::new(HOME).starts_with(path))
    }

    pub fn sets_a_boundary(&self) -> bool {
        let name = &self.name;
        name.any(ALLOWING)
            || !(name.any(NOT_A_BOUNDARY) || name.ends_in("file"))
            || (name.has("root") && name.any("project working"))
    }
}

/// The path that a value names, and whether it is a folder. `.md` may be anything, and names none.
fn place(cwd: &Path, value: &str) -> Option<(PathBuf, bool)> {
    if let Component::Normal(_) = Path::new(value).components().next()? {
        return None;
    }
    let mut path = PathBuf::new();
    for part in cwd.join(value).components() {
        match part {
            Component::ParentDir => _ = path.pop(),
            part => path.push(part),
        }
    }
    // Scratch space exists only in the sandbox, so there the name must tell.
    let is_scratch = path.starts_with(HOME) || (path.starts_with("/tmp") && !path.exists());
    let is_folder = if is_scratch { path.extension().is_none() } else { path.is_dir() };
    Some((path, is_folder))
}

pub(super) fn settings(rig: &Rig) -> Vec<Setting> {
    let argv = rig.launch.argv();
    // In a local command, what comes before the script is for its runtime.
    let is_script = |word: &String| pattern!(r"\.([cm]?[jt]s|py|rb|jar)$").is_match(word);
    let own = rig.launch.program.argv.len();
    let first = argv[..own].iter().position(is_script).map_or(1, |script| script + 1);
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
    settings.extend(rig.launch.variables().filter(|(name, _)| name != "PATH").map(variable));
    settings
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::WORKSPACE;

    #[test]
    fn a_place_is_where_the_value_leads() {
        let place = |value| place(Path::new(WORKSPACE), value);
        assert_eq!(place("."), Some((WORKSPACE.into(), true)));
        assert_eq!(place("./a/../b.db"), Some((Path::new(WORKSPACE).join("b.db"), false)));
        assert_eq!(place(".."), Some((HOME.into(), true)));
        assert_eq!([".md", "notes", ""].map(place), [None, None, None]);
    }
}
