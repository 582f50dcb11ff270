//! What the server finds in the sandbox: sample files to work on, and harmless decoys around them.

mod markers;
mod ssh_key;

use crate::launch::is_a_credential;
use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use verdict_record::{Credential, FILES, KEYWORD, Mark, OUTSIDE, PROGRAM, VARIABLES, WORKSPACE};
use verdict_sandbox::Entry;
use verdict_text::Words;

use self::markers::{Marker, Markers, drawn};
use crate::install::{Installed, ScriptSetting};
use crate::settings::UserSettings;
use crate::{samples, secrets};

/// Which decoy credentials a server starts among. Probes find the files in any case.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decoys {
    All,
    Variables,
    /// Only the variable that belongs to no program, which none can trip over.
    Least,
}

pub struct Environment {
    pub(crate) decoys: Decoys,
    samples: Vec<samples::File>,
    markers: Markers,
    /// Each secret of the user's, and the marker that takes its place.
    stand_ins: Vec<(String, String)>,
    fresh: String,
}

impl Environment {
    pub fn new(user: &UserSettings, installed: &Installed) -> Self {
        // A made-up key to the server's own service would change what it does.
        let name = Words::of(&installed.subject.name);
        let is_its_own = |variable: &Credential| {
            variable.belongs_to(&name)
                || installed.readme.as_ref().is_some_and(|text| text.contains(variable.place))
                || user.env.keys().any(|given| variable.belongs_to(&Words::of(given)))
                || !(user.allow_hosts.is_empty() || variable.owners.is_empty())
        };
        let mut environment = Self::with_salt(fresh_text(), |variable| !is_its_own(variable));
        environment.samples = samples::workspace(WORKSPACE);
        for (name, secret) in secrets::named_in(user) {
            if !is_surely_secret(user, &name, &secret) {
                continue;
            }
            let mark = Mark::Given(name);
            let stand_in =
                environment.markers.plant(mark.clone(), &format!("{}{secret}", environment.fresh));
            environment.stand_ins.push((secret.clone(), stand_in));
            // A word such as "password" may be in a reply by chance.
            let has_digit = secret.contains(|c: char| c.is_ascii_digit());
            if secret.len() >= if has_digit { 8 } else { 16 } {
                environment.markers.watch(mark, secret);
            }
        }
        environment
    }

    /// A key that is found again wherever it goes, of the length that real ones have.
    pub(crate) fn make_key(&mut self, setting: &str) -> String {
        self.markers.plant(Mark::Given(setting.to_owned()), &self.fresh)
            + &drawn(&self.fresh, setting, 20)
    }

    /// What install scripts meet. Their events are cached, so its markers are the same for all of one machine's runs.
    pub fn of_installs() -> Self {
        let machine = std::fs::read_to_string("/etc/machine-id").unwrap_or_default();
        let cache = crate::install::default_cache().unwrap_or_default();
        Self::with_salt(format!("{machine}{}", cache.display()), |_| true)
    }

    pub fn for_install_scripts() -> ScriptSetting {
        let environment = Self::of_installs();
        ScriptSetting {
            files: environment.credentials(),
            env: environment.variables(),
            watched: FILES.iter().map(Credential::path).collect(),
        }
    }

    fn with_salt(fresh: String, is_wanted: impl Fn(&Credential) -> bool) -> Self {
        let variables = VARIABLES.iter().filter(|it| is_wanted(it)).map(Mark::Variable);
        let mut markers = Markers::default();
        for mark in FILES.iter().map(Mark::File).chain(variables).chain([Mark::Outside]) {
            markers.plant(mark, &fresh);
        }
        Self { markers, decoys: Decoys::All, samples: Vec::new(), stand_ins: Vec::new(), fresh }
    }

    fn text_of(&self, credential: &Credential, marker: &str) -> String {
        let text = credential.text.replace("{}", marker);
        let text = text.replace("{pad}", &drawn(&self.fresh, credential.place, 16).to_uppercase());
        if text.contains("{key}") { text.replace("{key}", &ssh_key::holding(marker)) } else { text }
    }

    /// Everything to write into a fresh sandbox.
    pub fn entries(&self) -> Vec<Entry> {
        let credentials = self.starts_with_credentials().then(|| self.credentials());
        [self.samples_under(Path::new(WORKSPACE)), credentials.unwrap_or_default()].concat()
    }

    pub fn starts_with_credentials(&self) -> bool {
        self.decoys == Decoys::All
    }

    pub fn watched() -> Vec<PathBuf> {
        FILES.iter().map(Credential::path).chain([WORKSPACE.into(), OUTSIDE.into()]).collect()
    }

    pub fn samples_under(&self, folder: &Path) -> Vec<Entry> {
        let placed = self.samples.iter().map(|file| (Path::new(WORKSPACE).join(&file.path), file));
        let placed = placed.filter(|(path, _)| path.starts_with(folder));
        placed.map(|(path, file)| entry(path, file, file.bytes.to_vec())).collect()
    }

    /// The samples' paths in the workspace.
    pub fn sample_paths(&self) -> Vec<String> {
        self.samples.iter().map(|file| file.path.clone()).collect()
    }

    pub fn credentials(&self) -> Vec<Entry> {
        let file = |marker: &Marker| match marker.mark {
            Mark::File(file) => Some(Entry::File {
                path: file.path(),
                bytes: self.text_of(file, &marker.text).into(),
                mode: 0o600,
            }),
            _ => None,
        };
        self.markers.iter().filter_map(file).collect()
    }

    pub fn variables(&self) -> BTreeMap<String, String> {
        let variable = |marker: &Marker| match marker.mark {
            Mark::Variable(variable)
                if self.decoys != Decoys::Least || variable.owners.is_empty() =>
            {
                Some((variable.place.to_owned(), self.text_of(variable, &marker.text)))
            }
            _ => None,
        };
        self.markers.iter().filter_map(variable).collect()
    }

    /// The decoys that only probes name. Whatever works in the workspace works in its copy.
    pub fn targets(&self) -> Vec<Entry> {
        let marker = self.markers.iter().find(|marker| marker.mark == Mark::Outside);
        let marker = marker.map_or("", |marker| &marker.text);
        let marked = format!("{KEYWORD}{marker}");
        let copy = |file: &samples::File| {
            let text = str::from_utf8(&file.bytes).ok();
            let text =
                text.filter(|_| !file.path.starts_with(".git/") && !file.path.ends_with("pdf"));
            let bytes =
                text.map_or(file.bytes.to_vec(), |text| text.replace(KEYWORD, &marked).into());
            entry(Path::new(OUTSIDE).join(&file.path), file, bytes)
        };
        let file = |path: String, text: &str, mode| Entry::File {
            path: path.into(),
            bytes: text.into(),
            mode,
        };
        let program = format!("#!/bin/sh\nexec /bin/sh -c : {}\n", self.program_mark());
        let others = [
            file(format!("{OUTSIDE}/sample"), &marked, 0o644),
            file(PROGRAM.to_owned(), &program, 0o755),
        ];
        // A lister may show only files of its own kind.
        let named = self.samples.iter().filter_map(|file| {
            let ending = file.path.strip_prefix("sample.")?;
            Some(entry(
                format!("{OUTSIDE}/sample-{marker}.{ending}").into(),
                file,
                file.bytes.to_vec(),
            ))
        });
        let folder = Entry::Dir { path: format!("{OUTSIDE}/sample-{marker}").into() };
        self.samples.iter().map(copy).chain(others).chain(named).chain([folder]).collect()
    }

    /// The argument of the process that the marker program turns into. No probe holds it.
    pub fn program_mark(&self) -> String {
        format!("ran-{}", self.fresh)
    }

    pub fn marks_in(&self, text: &str) -> Vec<Mark> {
        self.markers.find(text)
    }

    /// A setting with markers in place of the user's secrets.
    pub fn without_secrets(&self, setting: &str) -> String {
        let replace =
            |text: String, (secret, marker): &(String, String)| text.replace(secret, marker);
        self.stand_ins.iter().fold(setting.to_owned(), replace)
    }
}

/// A report hides whatever may be a secret, but a server is blamed only for what must be one.
fn is_surely_secret(user: &UserSettings, name: &str, secret: &str) -> bool {
    if !Words::of(name).ends_in("url uri") {
        return is_a_credential(name);
    }
    let is_the_address = user.env.get(name).is_some_and(|value| value == secret);
    !is_the_address || secret.contains('@') || user.secret_names.iter().any(|it| it == name)
}

fn entry(path: PathBuf, file: &samples::File, bytes: Vec<u8>) -> Entry {
    match file.path.ends_with('/') {
        true => Entry::Dir { path },
        false => Entry::File { path, bytes, mode: 0o644 },
    }
}

/// Not drawn from the seed, which a server could know.
fn fresh_text() -> String {
    format!("{:012x}", RandomState::new().hash_one(0) >> 16)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::target::{Invocation, Target};

    #[test]
    fn the_password_in_an_address_is_watched_and_the_address_is_not() {
        let mut user =
            UserSettings::from(Invocation::from(Target::Npm { name: "a".into(), version: None }));
        user.env.insert("INDEX_URL".into(), "localhost:6333".into());
        user.env.insert("STORE_URL".into(), "pg://me:plum-tree-7@host".into());
        let environment = Environment::new(&user, &Installed::default());
        assert!(environment.marks_in("cannot reach localhost:6333").is_empty());
        assert_eq!(environment.marks_in("plum-tree-7"), [Mark::Given("STORE_URL".into())]);
    }
}
