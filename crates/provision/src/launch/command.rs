//! How a server is started: its program, arguments, variables and files, given or found.

use super::credentials;
use std::collections::BTreeMap;
use std::path::{Component, Path};

use verdict_record::{HOME, WORKSPACE};
use verdict_sandbox::Entry;
use verdict_text::may_set;

use super::addresses::Addresses;
use crate::install::{InstallError, Installed, Program};
use crate::provided::Provided;
use crate::settings::{Declared, UserSettings, expanded, values};

const SAMPLE_SQLITE: &str = "{workspace}/sample.db";

/// Arguments, values and the text of files may hold `{workspace}`.
#[derive(Debug, Clone)]
pub struct Launch {
    pub program: Program,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// Added to the workspace by relative path, or to the home folder after `~/`. A folder's path ends in `/`.
    pub files: BTreeMap<String, String>,
    /// The settings that it was given only stand in for real ones.
    pub has_stand_ins: bool,
    /// Its database engine is DuckDB, which cannot open the SQLite sample without the network.
    pub(super) is_for_duckdb: bool,
    pub(super) addresses: Addresses,
    /// What we chose, each with where it came from.
    pub chosen: Vec<(String, &'static str)>,
}

impl Launch {
    pub fn as_given(user: &UserSettings, installed: &Installed) -> Result<Self, InstallError> {
        let program = installed.program(user.invocation.bin.as_deref())?;
        let mut launch = Self::of(user, program);
        launch.is_for_duckdb = is_for_duckdb(installed);
        if let Some(declared) = &installed.declared {
            launch.add_declared(declared, user.allow_hosts.is_empty());
        }
        if launch.argv().iter().chain(launch.env.values()).any(|word| word.contains('\0')) {
            let message = "an argument or a variable holds a NUL character".to_owned();
            return Err(InstallError::Input { message, hint: None });
        }
        Ok(launch)
    }

    /// What the user asked for, when there is no program to start.
    pub fn as_asked(user: &UserSettings) -> verdict_report::Launch {
        let name = user.invocation.bin.clone().unwrap_or_default();
        Self::of(user, &Program { name, argv: Vec::new() }).described()
    }

    pub fn of(user: &UserSettings, program: &Program) -> Self {
        Self {
            program: program.clone(),
            args: user.invocation.args.clone(),
            env: user.env.clone(),
            files: user.files.clone(),
            has_stand_ins: user.has_stand_ins,
            is_for_duckdb: false,
            addresses: Addresses::default(),
            chosen: Vec::new(),
        }
    }

    /// Puts the services' addresses in place of any others, and in the variables that `readme` names for them.
    pub fn pointed_at(mut self, provided: &Provided, readme: &str) -> Self {
        self.addresses = Addresses(provided.back_ends.iter().map(|it| it.service).collect());
        self.args = self.addresses.in_arguments(&self.args);
        self.program.argv = self.addresses.in_arguments(&self.program.argv);
        for (name, value) in &mut self.env {
            *value = self.addresses.for_variable(name, value).unwrap_or(value.clone());
        }
        for service in self.addresses.0.clone() {
            self.files.extend(
                service
                    .client_files
                    .iter()
                    .map(|(path, text)| ((*path).to_owned(), (*text).to_owned())),
            );
            for (name, value) in service.variables {
                self.env.remove(*name);
                self.add_variable(name, (*value).to_owned(), service.title);
            }
        }
        self.add_addresses_named_in(readme, "its README");
        self
    }

    /// Sets the variables that a text names and that are parts of a service's address.
    pub fn add_addresses_named_in(&mut self, text: &str, source: &'static str) {
        for (name, value) in self.addresses.named_in(text) {
            self.add_variable(name, value, source);
        }
    }

    /// Whether these arguments hold the address of a service that we provide.
    pub fn leads_to_a_service(&self, args: &[String]) -> bool {
        self.addresses.in_arguments(args) != args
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
            let path = match name.strip_prefix("~/") {
                Some(inside) => Path::new(HOME).join(inside),
                None => Path::new(WORKSPACE).join(name),
            };
            match name.ends_with('/') {
                true => Entry::Dir { path },
                false => Entry::File { path, bytes: expanded(text).into_bytes(), mode: 0o644 },
            }
        };
        self.files.iter().filter(|(name, _)| stays_inside(name)).map(entry).collect()
    }

    /// True when we made up a key or an address, over which sound code may trip.
    pub fn has_dummies(&self) -> bool {
        let mut settings = self.args.iter().chain(self.env.values()).chain(self.files.values());
        self.has_stand_ins
            || (!self.chosen.is_empty() && settings.any(|value| values::is_dummy(value)))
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

    pub fn is_same_as(&self, other: &Self) -> bool {
        (&self.program, &self.args, &self.env, &self.files)
            == (&other.program, &other.args, &other.env, &other.files)
    }

    pub fn add_args(&mut self, args: Vec<String>, source: &'static str) {
        if !args.is_empty() {
            let args: Vec<String> = self
                .addresses
                .in_arguments(&args)
                .into_iter()
                .map(|word| self.for_its_engine(word))
                .collect();
            args.iter().for_each(|word| self.add_data_folder(word));
            self.chosen.push((format!("`{}`", args.join(" ")), source));
            self.args.extend(args);
        }
    }

    /// A variable that is set stays as it is.
    pub fn add_variable(&mut self, name: &str, value: String, source: &'static str) {
        if !self.env.contains_key(name) && may_set(name) {
            let value = self.addresses.for_variable(name, &value).unwrap_or(value);
            self.add_data_folder(&value);
            self.env.insert(name.to_owned(), self.for_its_engine(value));
            self.chosen.push((name.to_owned(), source));
        }
    }

    /// The user's arguments take the place of those that we chose, and their variables win.
    fn add_declared(&mut self, declared: &Declared, may_make_up: bool) {
        let users = std::mem::take(&mut self.args);
        let is_usable = |value: &String| may_make_up || !values::is_dummy(value);
        let args = declared.args.iter().filter(|arg| users.is_empty() || !arg.is_ours);
        let args = args.filter(|arg| arg.value.iter().all(is_usable));
        self.add_args(args.flat_map(|arg| arg.value.clone()).collect(), declared.source);
        for (name, value) in declared.env.iter().filter(|(_, value)| is_usable(value)) {
            self.add_variable(name, value.clone(), declared.source);
        }
        self.has_stand_ins |=
            self.args.iter().chain(self.env.values()).any(|value| values::is_stand_in(value));
        self.args.extend(users);
    }

    fn for_its_engine(&self, value: String) -> String {
        match self.is_for_duckdb && !value.starts_with("sqlite") {
            true => value.replace(SAMPLE_SQLITE, "{workspace}/sample.duckdb"),
            false => value,
        }
    }

    pub fn add_file(&mut self, name: String, source: &'static str) {
        if refusal_of_file(&name, &self.files).is_none() {
            self.chosen.push((name.clone(), source));
            let text = if name.ends_with(".json") { "{}" } else { "" };
            let text = credentials::file_for(&name).unwrap_or(text.to_owned());
            self.files.insert(name, text);
        }
    }

    fn add_data_folder(&mut self, value: &str) {
        if value.ends_with(values::DATA_FOLDER) && refusal_of_file("data/", &self.files).is_none() {
            self.files.insert("data/".to_owned(), String::new());
        }
    }
}

pub(super) fn is_for_duckdb(installed: &Installed) -> bool {
    let readme = installed.readme.as_deref().unwrap_or("").to_lowercase();
    readme.matches("duckdb").count() > readme.matches("sqlite").count()
}

/// Why a file or folder cannot join these in the workspace.
pub fn refusal_of_file(name: &str, others: &BTreeMap<String, String>) -> Option<String> {
    const MOST: usize = 500;
    if !stays_inside(name) {
        return Some(format!(
            "`{}` is not a path inside the workspace",
            verdict_text::excerpt(name)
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::target::{Invocation, Target};

    fn launch(users: &[&str], may_make_up: bool) -> Launch {
        let package = json!({
            "packageArguments": [
                {"type": "positional", "value": "serve"},
                {"type": "named", "name": "--root", "format": "filepath", "isRequired": true},
                {"type": "named", "name": "--colour", "default": "red"},
            ],
            "environmentVariables": [
                {"name": "ACME", "isSecret": true, "isRequired": true},
                {"name": "BASE", "value": "https://{zone}.example", "variables": {"zone": {"default": "eu"}}},
            ],
        });
        let mut user =
            UserSettings::from(Invocation::from(Target::Npm { name: "a".into(), version: None }));
        user.invocation.args = users.iter().map(|word| (*word).to_owned()).collect();
        let mut launch = Launch::of(&user, &Program { name: "a".into(), argv: Vec::new() });
        launch.add_declared(&Declared::of(&serde_json::from_value(package).unwrap()), may_make_up);
        launch
    }

    #[test]
    fn fixed_settings_are_kept_and_required_ones_filled_in() {
        let launch = launch(&[], true);
        assert_eq!(launch.args, ["serve", "--root", "{workspace}"]);
        assert_eq!(json!(launch.env), json!({"ACME": values::DUMMY, "BASE": "https://eu.example"}));
        assert!(launch.has_stand_ins);
    }

    #[test]
    fn the_users_arguments_replace_ours_and_no_made_up_key_meets_a_real_service() {
        let launch = launch(&["--root", "/a"], false);
        assert_eq!(launch.args, ["serve", "--root", "/a"]);
        assert!(!launch.env.contains_key("ACME"));
    }
}
