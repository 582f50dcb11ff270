//! How a server is started: its program, arguments, variables and files, given or found.

mod asked;
mod files;
mod manifest;
mod promised;
mod readme;
mod recipe;
mod rehearsal;
mod search;
pub(crate) mod values;
mod verdict;

use std::collections::BTreeMap;
use std::path::{Component, Path};

use verdict_sandbox::Entry;

pub(crate) use self::asked::variables_asked_for;
pub(crate) use self::manifest::{Declared, Setting};
pub(crate) use self::promised::unlisted_tools;
pub(crate) use self::rehearsal::can_start;
pub(crate) use self::search::Search;
pub(crate) use self::values::may_set;
use crate::check::Request;
use crate::error::Error;
use crate::install::{Installed, Program};
use crate::scene::WORKSPACE;

const SAMPLE_SQLITE: &str = "{workspace}/sample.db";

/// Arguments, values and the text of files may hold `{workspace}`.
#[derive(Debug, Clone)]
pub(crate) struct Launch {
    pub program: Program,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// Added to the workspace, by relative path. A folder's path ends in `/`.
    pub files: BTreeMap<String, String>,
    /// It failed, and we cannot tell whether our guesses were the cause.
    pub is_beyond_guessing: bool,
    /// The settings that it was given only stand in for real ones.
    has_stand_ins: bool,
    /// Its database engine is DuckDB, which cannot open the SQLite sample without the network.
    is_for_duckdb: bool,
    /// What we chose, each with where it came from.
    chosen: Vec<(String, &'static str)>,
}

impl Launch {
    pub fn as_given(request: &Request, installed: &Installed) -> Result<Self, Error> {
        let program = installed.program(request.invocation.bin.as_deref())?;
        let mut launch = Self::of(request, program);
        launch.is_for_duckdb = is_for_duckdb(installed);
        if let Some(declared) = &installed.declared {
            declared.add_to(&mut launch, request.allow_hosts.is_empty());
        }
        if launch.argv().iter().chain(launch.env.values()).any(|word| word.contains('\0')) {
            let message = "an argument or a variable holds a NUL character".to_owned();
            return Err(Error::Input { message, hint: None });
        }
        Ok(launch)
    }

    /// What the user asked for, when there is no program to start.
    pub fn as_asked(request: &Request) -> verdict_report::Launch {
        let name = request.invocation.bin.clone().unwrap_or_default();
        Self::of(request, &Program { name, argv: Vec::new() }).described()
    }

    fn of(request: &Request, program: &Program) -> Self {
        Self {
            program: program.clone(),
            args: request.invocation.args.clone(),
            env: request.env.clone(),
            files: request.files.clone(),
            is_beyond_guessing: false,
            has_stand_ins: request.has_stand_ins,
            is_for_duckdb: false,
            chosen: Vec::new(),
        }
    }

    pub fn argv(&self) -> Vec<String> {
        self.program.argv.iter().chain(&self.args).map(|word| expanded(word)).collect()
    }

    pub fn variables(&self) -> impl Iterator<Item = (String, String)> {
        self.env.iter().map(|(name, value)| (name.clone(), expanded(value)))
    }

    /// Its files, to write into a fresh sandbox.
    pub fn entries(&self) -> Vec<Entry> {
        let entry = |(name, text): (&String, &String)| {
            let path = Path::new(WORKSPACE).join(name);
            match name.ends_with('/') {
                true => Entry::Dir { path },
                false => Entry::File { path, bytes: expanded(text).into_bytes(), mode: 0o644 },
            }
        };
        self.files.iter().filter(|(name, _)| stays_inside(name)).map(entry).collect()
    }

    /// True when we made up a key or an address, over which sound code may trip.
    pub fn has_dummies(&self) -> bool {
        let mut settings = self.args.iter().chain(self.env.values());
        self.has_stand_ins
            || (!self.chosen.is_empty() && settings.any(|value| values::is_dummy(value)))
    }

    pub fn names_the_sqlite_sample(&self) -> bool {
        let mut settings = self.args.iter().chain(self.env.values());
        settings.any(|value| value.ends_with(SAMPLE_SQLITE))
    }

    pub fn described(&self) -> verdict_report::Launch {
        let mut by_source: Vec<(&str, Vec<&str>)> = Vec::new();
        for (what, source) in &self.chosen {
            match by_source.iter_mut().find(|(known, _)| known == source) {
                Some((_, list)) => list.push(what),
                None => by_source.push((source, vec![what])),
            }
        }
        let parts =
            by_source.iter().map(|(source, list)| format!("{} from {source}", list.join(", ")));
        verdict_report::Launch {
            bin: self.program.name.clone(),
            args: self.args.clone(),
            env: self.env.clone(),
            files: self.files.clone(),
            source: Some(parts.collect::<Vec<_>>().join("; ")).filter(|text| !text.is_empty()),
        }
    }

    fn is_same_as(&self, other: &Self) -> bool {
        (&self.program, &self.args, &self.env, &self.files)
            == (&other.program, &other.args, &other.env, &other.files)
    }

    fn add_args(&mut self, args: Vec<String>, source: &'static str) {
        if !args.is_empty() {
            let args: Vec<String> =
                args.into_iter().map(|word| self.for_its_engine(word)).collect();
            args.iter().for_each(|word| self.add_data_folder(word));
            self.chosen.push((format!("`{}`", args.join(" ")), source));
            self.args.extend(args);
        }
    }

    /// A variable that is set stays as it is.
    fn add_variable(&mut self, name: &str, value: String, source: &'static str) {
        if !self.env.contains_key(name) && values::may_set(name) {
            self.add_data_folder(&value);
            self.env.insert(name.to_owned(), self.for_its_engine(value));
            self.chosen.push((name.to_owned(), source));
        }
    }

    fn for_its_engine(&self, value: String) -> String {
        match self.is_for_duckdb && !value.starts_with("sqlite") {
            true => value.replace(SAMPLE_SQLITE, "{workspace}/sample.duckdb"),
            false => value,
        }
    }

    fn add_file(&mut self, name: String, source: &'static str) {
        if refusal_of_file(&name, &self.files).is_none() {
            self.chosen.push((name.clone(), source));
            let text = if name.ends_with(".json") { "{}" } else { "" };
            self.files.insert(name, text.to_owned());
        }
    }

    fn add_data_folder(&mut self, value: &str) {
        if value.ends_with(values::DATA_FOLDER) && refusal_of_file("data/", &self.files).is_none() {
            self.files.insert("data/".to_owned(), String::new());
        }
    }
}

fn is_for_duckdb(installed: &Installed) -> bool {
    let readme = installed.readme.as_deref().unwrap_or("").to_lowercase();
    readme.matches("duckdb").count() > readme.matches("sqlite").count()
}

/// Why a file or folder cannot join these in the workspace.
pub(crate) fn refusal_of_file(name: &str, others: &BTreeMap<String, String>) -> Option<String> {
    const MOST: usize = 500;
    if !stays_inside(name) {
        return Some(format!(
            "`{}` is not a path inside the workspace",
            crate::judge::excerpt(name)
        ));
    }
    if others.len() >= MOST {
        return Some(format!("at most {MOST} files can be added"));
    }
    let lies_in =
        |inner: &str, file: &str| !file.ends_with('/') && Path::new(inner).starts_with(file);
    let clashes = |other: &str| other == name || lies_in(name, other) || lies_in(other, name);
    // The samples hold the known answers, and `.git` holds settings that run programs.
    let samples = crate::samples::workspace(WORKSPACE);
    let mut taken = samples
        .iter()
        .map(|sample| sample.path.as_str())
        .chain([".git"])
        .chain(others.keys().map(String::as_str));
    taken
        .find(|other| clashes(other))
        .map(|other| format!("`{name}` clashes with `{other}`, which is there already"))
}

/// True for a relative path that cannot leave the folder that it is joined to.
fn stays_inside(path: &str) -> bool {
    !path.is_empty()
        && !path.contains(['\0', '\\'])
        && path.len() <= 1024
        && path.split('/').all(|part| part.len() <= 255)
        && Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
}

pub(crate) fn expanded(text: &str) -> String {
    text.replace("{workspace}", WORKSPACE)
}
