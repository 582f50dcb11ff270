//! What npm installed, read before any of it has run.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::install::{InstallError, contents};

pub struct Package {
    /// Relative to the install: `node_modules/a`.
    pub path: String,
    pub name: String,
    pub version: String,
    /// npm goes on without an optional package whose script fails.
    pub optional: bool,
    pub integrity: Option<String>,
    pub deprecation: Option<String>,
    pub bins: Vec<String>,
    pub manifest: Value,
    /// Each install event with its shell command, in the order that they run.
    pub scripts: Vec<(&'static str, String)>,
}

pub struct Tree(BTreeMap<String, Package>);

impl Tree {
    /// Also removes the lock files, whose URLs can hold a registry's key.
    pub fn take(root: &Path) -> Result<Self, InstallError> {
        let lock_file = root.join("package-lock.json");
        let lock = fs::read(&lock_file)
            .ok()
            .and_then(|bytes| serde_json::from_slice::<Value>(&bytes).ok());
        let lock = lock.ok_or_else(|| {
            InstallError::machine("npm wrote no lock file").with_hint("install npm 9 or newer")
        })?;
        fs::remove_file(&lock_file).map_err(InstallError::writing(&lock_file))?;
        let _ = fs::remove_file(root.join("node_modules/.package-lock.json"));
        let entries = lock["packages"].as_object().into_iter().flatten();
        Ok(Self(
            entries
                .filter_map(|(path, entry)| Some((path.clone(), Package::read(root, path, entry)?)))
                .collect(),
        ))
    }

    pub fn get(&self, name: &str) -> Option<&Package> {
        self.0.get(&format!("node_modules/{name}"))
    }

    pub fn packages(&self) -> impl Iterator<Item = &Package> {
        self.0.values()
    }

    /// The packages with install scripts, each after those that it depends on.
    pub fn with_scripts(&self) -> Vec<&Package> {
        let (mut order, mut seen) = (Vec::new(), BTreeSet::new());
        let mut stack: Vec<_> = self.packages().map(|package| (package, false)).collect();
        while let Some((package, is_ready)) = stack.pop() {
            if is_ready {
                order.push(package);
            } else if seen.insert(&package.path) {
                stack.push((package, true));
                stack.extend(self.dependencies_of(package).map(|dependency| (dependency, false)));
            }
        }
        order.retain(|package| !package.scripts.is_empty());
        order
    }

    fn dependencies_of<'a>(&'a self, package: &'a Package) -> impl Iterator<Item = &'a Package> {
        let lists = ["dependencies", "optionalDependencies", "peerDependencies"].into_iter();
        let names = lists
            .filter_map(|list| package.manifest[list].as_object())
            .flat_map(|list| list.keys());
        names.filter_map(|name| {
            let mut folders = Path::new(&package.path).ancestors();
            folders.find_map(|folder| self.0.get(folder.join("node_modules").join(name).to_str()?))
        })
    }
}

impl Package {
    /// None for what is not on disk, such as another platform's optional package.
    fn read(root: &Path, path: &str, entry: &Value) -> Option<Self> {
        let (_, folder_name) = path.rsplit_once("node_modules/")?;
        let text = contents::read(root, format!("{path}/package.json"))?;
        let mut manifest: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
        manifest.as_object_mut()?.remove("exports");
        let script = |event| {
            Some((event, manifest["scripts"][event].as_str().filter(|s| !s.is_empty())?.to_owned()))
        };
        let builds = script("preinstall").is_none()
            && manifest["gypfile"] != false
            && root.join(path).join("binding.gyp").is_file();
        let install = script("install")
            .or_else(|| builds.then(|| ("install", "node-gyp rebuild".to_owned())));
        let scripts = [script("preinstall"), install, script("postinstall")].into_iter().flatten();
        let name = entry["name"].as_str().unwrap_or(folder_name);
        let bins = match entry["bin"].as_object().or(manifest["bin"].as_object()) {
            Some(bins) => bins.keys().map(String::as_str).collect(),
            None if manifest["bin"].is_string() => vec![name],
            None => Vec::new(),
        };
        Some(Self {
            path: path.to_owned(),
            name: name.to_owned(),
            version: entry["version"].as_str().unwrap_or_default().to_owned(),
            optional: entry["optional"] == true,
            deprecation: entry["deprecated"]
                .as_str()
                .map(|why| verdict_text::start_of(why, 1000).to_owned()),
            integrity: entry["integrity"].as_str().map(str::to_owned),
            bins: bins.iter().filter_map(|bin| bin.rsplit('/').next()).map(str::to_owned).collect(),
            // A bundled package comes built.
            scripts: scripts.filter(|_| entry["inBundle"] != true).collect(),
            manifest,
        })
    }
}
