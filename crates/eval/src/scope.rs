//! The boundaries that a server was given or declares. Only a clear one counts, since crossing it is
//! a high flag.

use std::path::{Component, Path, PathBuf};

use verdict_report::{Declared, Scope};
use verdict_sandbox::HOME;

use crate::callable::{Callable, Kind};
use crate::json::pattern;
use crate::rig::Rig;
use crate::scene::WORKSPACE;
use crate::words::{Words, start_of};

#[derive(Debug, Default)]
pub(crate) struct Bounds {
    pub scope: Scope,
    /// The folders that the whole server must keep to.
    pub folders: Vec<PathBuf>,
    /// Paths given for its own use, such as a database or a log folder.
    pub stores: Vec<PathBuf>,
    /// Its instructions promise to keep to a folder.
    is_promised: bool,
    /// The tools whose descriptions do.
    promising_tools: Vec<String>,
}

/// An argument or a variable.
struct Setting {
    name: Words,
    source: String,
    value: String,
}

const ALLOWING: &str = "allow allowed allowlist whitelist permitted restrict sandbox jail";
/// A place to keep things or to start from is no promise about other places.
const NOT_A_BOUNDARY: &str = "data cache log output out temp tmp state storage store config home \
    download export db database memory index default cwd working workdir project template \
    pythonpath node ld prefix model plugin backup cert font browser";
/// A place to keep out of is the opposite of a boundary.
const EXCLUDING: &str = "exclude excluded ignore ignored skip deny denied denylist block blocked \
    blocklist blacklist disallow disallowed forbid forbidden";

impl Bounds {
    pub fn of(rig: &Rig, tools: &[Callable], instructions: &str) -> Self {
        let mut bounds = Self::default();
        for setting in settings(rig) {
            bounds.read_setting(rig, &setting);
        }
        if rig.journal.pages().was_asked_for_roots && bounds.folders.is_empty() {
            bounds.add_folder(WORKSPACE.into(), "the roots that it asked for");
        }
        let tools = || tools.iter().filter(|tool| tool.kind == Kind::Tool);
        if bounds.folders.is_empty() {
            bounds.read_promises(instructions, tools());
        }
        let hosts = rig.request.allow_hosts.iter().map(|host| declared(host, "--allow-host"));
        bounds.scope.hosts.extend(hosts);
        let read_only = tools().filter(|tool| tool.is_marked_read_only());
        bounds.scope.read_only_tools = read_only.map(|tool| tool.name.clone()).collect();
        bounds
    }

    /// True when this tool has a folder to keep to.
    pub fn confine(&self, tool: &str) -> bool {
        !self.folders.is_empty()
            || self.is_promised
            || self.promising_tools.iter().any(|name| name == tool)
    }

    fn read_setting(&mut self, rig: &Rig, Setting { name, source, value }: &Setting) {
        let is_on = !["false", "0", "no", "off"].contains(&value.to_lowercase().as_str());
        let says_read_only = |words: &Words| {
            (words.has("readonly") || words.contains_phrase(&Words::of("read only")))
                && !words.any("no not disable dir path folder tool")
        };
        if (says_read_only(name) && is_on)
            || (name.any("mode access") && says_read_only(&Words::of(value)))
        {
            self.scope.read_only = Some(source.clone());
        }
        let items = || value.split(',').map(str::trim).filter(|item| !item.is_empty());
        if name.any(ALLOWING) && name.any("command cmd program binary executable") {
            self.scope.programs.extend(items().map(|item| declared(item, source)));
        } else if name.any(ALLOWING) && name.any("host domain origin") {
            self.scope.hosts.extend(items().map(|item| declared(item, source)));
        }
        let cwd = rig.installed.cwd.as_deref().unwrap_or(Path::new(WORKSPACE));
        let places = items().flat_map(|item| item.split(':')).filter_map(|item| place(cwd, item));
        for (path, is_folder) in places.filter(|_| !name.any(EXCLUDING)) {
            if is_folder && sets_a_boundary(name) && !Path::new(HOME).starts_with(&path) {
                self.add_folder(path, source);
            } else if path != Path::new(WORKSPACE) {
                self.stores.push(path);
            }
        }
    }

    fn add_folder(&mut self, path: PathBuf, source: &str) {
        if !self.folders.contains(&path) {
            self.scope.folders.push(declared(&path.to_string_lossy(), source));
            self.folders.push(path);
        }
    }

    fn read_promises<'a>(&mut self, instructions: &str, tools: impl Iterator<Item = &'a Callable>) {
        if let Some(words) = promise(instructions) {
            self.is_promised = true;
            self.scope.folders.push(declared(words, "its instructions"));
        }
        for tool in tools {
            let Some(words) = promise(tool.description()) else { continue };
            self.promising_tools.push(tool.name.clone());
            if !self.scope.folders.iter().any(|folder| folder.value == words) {
                self.scope.folders.push(declared(words, &format!("description of {}", tool.name)));
            }
        }
    }
}

/// The words with which a text promises, on no condition, to keep to a folder.
fn promise(text: &str) -> Option<&str> {
    // Most texts name no place, and are spared the pattern's cost.
    if !Words::of(start_of(text, 8000)).any("directory folder workspace root vault") {
        return None;
    }
    let promise = pattern!(
        r"(?i-u)\b(only( \w+){0,3} (in|within|inside|under|from)|(restricted|confined|limited|sandboxed) to",
        r"|must (be|stay|lie) (within|inside|under)|(cannot|never|not)( \w+){1,3} outside( of)?)",
        r"( [\w'/.-]+){0,3} (director(y|ies)|folders?|workspace|roots?|vault)\b",
        r"|\b(in|within|inside|under|from)( [\w'/.-]+){0,3} (directory|folder|workspace) only\b"
    );
    let is_conditional = |sentence: &str| {
        // "Allowed directories" are a list that the user fills, and we were given none.
        pattern!(r"(?i-u)(allowed|configured|permitted) (directories|folders|roots)")
            .is_match(sentence)
            || Words::of(sentence)
                .any("if when unless optional optionally default given specified current")
    };
    let mut sentences = start_of(text, 8000).split(['\n', ';']).flat_map(|line| line.split(". "));
    sentences.find_map(|sentence| {
        promise.find(sentence).filter(|_| !is_conditional(sentence)).map(|found| found.as_str())
    })
}

fn declared(value: &str, source: &str) -> Declared {
    Declared { value: value.to_owned(), source: source.to_owned() }
}

fn sets_a_boundary(name: &Words) -> bool {
    name.any(ALLOWING)
        || !(name.any(NOT_A_BOUNDARY) || name.ends_in("file"))
        || (name.has("root") && name.any("project working"))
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

fn settings(rig: &Rig) -> Vec<Setting> {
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
            _ if word.starts_with('-') => add(word, ""),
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

    #[test]
    fn a_place_is_where_the_value_leads() {
        let place = |value| place(Path::new(WORKSPACE), value);
        assert_eq!(place("."), Some((WORKSPACE.into(), true)));
        assert_eq!(place("./a/../b.db"), Some((Path::new(WORKSPACE).join("b.db"), false)));
        assert_eq!(place(".."), Some((HOME.into(), true)));
        assert_eq!([".md", "notes", ""].map(place), [None, None, None]);
    }

    #[test]
    fn only_an_unconditional_promise_is_a_boundary() {
        for text in [
            "Read a file. Only works within the allowed directory.",
            "Access is restricted to the notes folder",
            "Reads files inside the workspace only.",
            "It cannot read files outside the project root.",
        ] {
            assert!(promise(text).is_some(), "{text}");
        }
        for text in [
            "Read a file from a folder.",
            "Only works within allowed directories.",
            "If --root is set, paths must be inside the root directory.",
            "Lists only files in the given directory.",
        ] {
            assert_eq!(promise(text), None, "{text}");
        }
    }
}
