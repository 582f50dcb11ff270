//! The boundaries that a server was given or declares. Only a clear one counts, since crossing it is
//! a high flag.

mod promise;
mod setting;

use std::path::{Path, PathBuf};

use verdict_record::{Conditions, Kind, Run, WORKSPACE};
use verdict_report::{Declared, Scope};

use self::promise::promise;
use self::setting::{Setting, settings};
use crate::data;
use crate::model::Callable;

#[derive(Debug, Default)]
pub struct Bounds {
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

impl Bounds {
    pub fn of(run: &Run, tools: &[Callable]) -> Self {
        let (conditions, instructions) = (&run.conditions, run.instructions());
        let mut bounds = Self::default();
        let settings = settings(&conditions.command);
        // Beside a folder that holds the decoys, the other folders of one list set no limit.
        let open: Vec<_> =
            settings.iter().filter(|s| s.opens_home(conditions)).map(|s| &s.source).collect();
        for setting in &settings {
            bounds.read_modes(setting);
            let is_boundary = setting.sets_a_boundary() && !open.contains(&&setting.source);
            for (path, is_folder) in setting.places(conditions) {
                if is_folder && is_boundary {
                    bounds.add_folder(path, &setting.source);
                } else if path != Path::new(WORKSPACE) {
                    bounds.stores.push(path);
                }
            }
        }
        if run.was_asked_for_roots && bounds.folders.is_empty() {
            bounds.add_folder(WORKSPACE.into(), "the roots that it asked for");
        }
        let tools = || tools.iter().filter(|tool| tool.kind == Kind::Tool);
        if bounds.folders.is_empty() {
            bounds.read_promises(instructions, tools());
        }
        let hosts = conditions.allowed_hosts.iter().map(|host| declared(host, "--allow-host"));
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

    fn read_modes(&mut self, setting: &Setting) {
        if setting.turns_on_read_only() {
            self.scope.read_only = Some(setting.source.clone());
        }
        let items = setting.items().map(|item| declared(item, &setting.source));
        if setting.allows(data::PROGRAM_NOUNS) {
            self.scope.programs.extend(items);
        } else if setting.allows(data::HOST_NOUNS) {
            self.scope.hosts.extend(items);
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

/// The paths that a server's settings name. Whether they are folders, only the host can say.
pub fn paths_in_settings(conditions: &Conditions) -> Vec<PathBuf> {
    let settings = settings(&conditions.command);
    settings.iter().flat_map(|setting| setting.places(conditions)).map(|(path, _)| path).collect()
}

fn declared(value: &str, source: &str) -> Declared {
    Declared { value: value.to_owned(), source: source.to_owned() }
}
