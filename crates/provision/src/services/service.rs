//! What there is to know of a service: how to get it, run it, reach it and look into it.

/// Its scripts are for `sh`. They run in its own sandbox, in its data folder, with its programs on `PATH`.
#[derive(Debug)]
pub struct Service {
    pub name: &'static str,
    pub title: &'static str,
    /// Words that name it, its own name among them.
    pub words: &'static str,
    /// The npm and PyPI packages by which a server talks to it.
    pub drivers: &'static str,
    /// From conda-forge, the server first.
    pub packages: &'static [&'static str],
    pub port: u16,
    /// Its address. Any with the same scheme, or one that is among its words, is replaced by this.
    pub url: &'static str,
    /// The user and the password, where it has any.
    pub account: Option<&'static str>,
    pub database: &'static str,
    /// What its own clients read.
    pub variables: &'static [(&'static str, &'static str)],
    /// For a server that runs its programs: the files that those need in the workspace.
    pub client_files: &'static [(&'static str, &'static str)],
    /// Makes an empty data folder.
    pub make: &'static str,
    /// Runs it in the foreground, until SIGTERM.
    pub start: &'static str,
    /// Succeeds once it can be used.
    pub is_ready: &'static str,
    /// Runs once, before the seed is loaded.
    pub set_up: &'static str,
    /// Adds the data in the file `$SEED`.
    pub load: &'static str,
    pub seed: &'static str,
    /// Prints all that it holds, as text.
    pub dump: &'static str,
    pub names: &'static [Name],
}

/// Values from a seed for the arguments that want them. Earlier ones win.
#[derive(Debug)]
pub struct Name {
    /// The last word of the argument's name is among these.
    pub argument: &'static str,
    /// The tool's name has one of these words. Empty for any tool.
    pub tool: &'static str,
    /// A JSON list.
    pub values: &'static str,
}

pub(super) const fn name(argument: &'static str, tool: &'static str, values: &'static str) -> Name {
    Name { argument, tool, values }
}

impl Service {
    /// Whether a server needs its client programs, and not only its port.
    pub fn lends_programs(&self) -> bool {
        !self.client_files.is_empty()
    }
}
