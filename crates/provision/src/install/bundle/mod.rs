//! Installs an MCP bundle: a zip with a manifest, a server and its dependencies.

mod archive;
mod lock;
mod manifest;
#[cfg(test)]
mod tests;

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::Value;
use verdict_report::{ObstacleKind, Subject, decode_text, parse_json};
use verdict_text::pattern;

use self::archive::Archive;
use self::manifest::{FOLDER, Manifest, Start};
use super::cache::{self, Built, Site};
use super::error::one_line;
use super::job::Job;
use super::runtime::Kind;
use super::{
    InstallError, Installed, Program, SERVER_FOLDER, contents, fetched_runtime, host, npm, pypi,
};
use crate::target::{Invocation, Target, program_name};

const LARGEST_MANIFEST: u64 = 4 << 20;

pub fn install(job: &Job, file: &str, folder: &Path) -> Result<Installed, InstallError> {
    let path = folder.join(file);
    let mut archive = Archive::open(&path, file, job.options.sandbox_limits.scratch_bytes)?;
    let manifest = read_manifest(&mut archive, file)?;
    let start = manifest.start().ok_or_else(|| {
        InstallError::input(format!("the manifest of {file} names no command and no entry point"))
    })?;
    let digest = contents::sha256_of_file(&path)
        .ok_or_else(|| InstallError::input(format!("cannot read {file} to its end")))?;
    let digest = contents::integrity(&digest);
    let subject = Subject {
        target: file.to_owned(),
        name: manifest.name.clone(),
        version: manifest.version.clone(),
        description: manifest.description.clone(),
        digest: Some(digest.clone()),
        ..Subject::default()
    };
    let bundle = Bundle { job, manifest: &manifest, start: &start, subject: &subject };
    bundle.check_it_can_run_here()?;
    let pinned = Target::Bundle { file: digest, folder: PathBuf::new() };
    let mut installed = cache::get_or_build(job, &pinned, &subject, |site| {
        (job.progress)("Unpacking the bundle");
        let files = archive.unpack(&site.root.join("bundle"))?;
        bundle.build(site, &files).map(Some)
    })?;
    installed.env.extend(start.env);
    Ok(Installed { subject, declared: Some(start.declared), ..installed })
}

fn read_manifest(archive: &mut Archive, file: &str) -> Result<Manifest, InstallError> {
    let name = format!("manifest.json in {file}");
    let bytes = archive.head("manifest.json", LARGEST_MANIFEST + 1)?.ok_or_else(|| {
        InstallError::input(format!("{file} has no manifest.json at its top"))
            .with_hint("zip the folder's contents, not the folder")
    })?;
    decode_text(&name, bytes, LARGEST_MANIFEST)
        .and_then(|text| parse_json(&name, &text))
        .map_err(|error| InstallError::input(error.to_string()))
}

struct Bundle<'a> {
    job: &'a Job<'a>,
    manifest: &'a Manifest,
    start: &'a Start,
    subject: &'a Subject,
}

impl Bundle<'_> {
    fn lacks_runtime(&self, message: impl AsRef<str>) -> InstallError {
        InstallError::obstacle(self.subject, ObstacleKind::NeedsRuntime, message, "")
    }

    fn check_it_can_run_here(&self) -> Result<(), InstallError> {
        let platforms = &self.manifest.compatibility.platforms;
        if !platforms.is_empty() && !platforms.iter().any(|platform| platform == "linux") {
            return Err(self.lacks_runtime(format!("It runs only on {}.", platforms.join(", "))));
        }
        match Invocation::parse(None, &self.start.command, Path::new("/")) {
            Ok(Invocation { target: Target::Local { .. }, .. }) | Err(_) => Ok(()),
            Ok(Invocation { target, .. }) => {
                let message = "The bundle holds no server, and fetches one when it starts.";
                Err(InstallError::obstacle(self.subject, ObstacleKind::NeedsNetwork, message, "")
                    .with_hint(format!("Check `{target}` itself.")))
            }
        }
    }

    fn build(&self, site: &Site, files: &[PathBuf]) -> Result<Built, InstallError> {
        let folder = site.root.join("bundle");
        // A relative script may start from a folder that `uv --directory` names.
        let anchored = |word: &String| {
            let path = Path::new(word.trim_start_matches("./"));
            let scripts = files.iter().filter(|file| is_script(word) && file.ends_with(path));
            let file = files.iter().find(|file| *file == path);
            let file = file.or_else(|| scripts.min_by_key(|file| file.components().count()));
            file.map_or(word.clone(), |file| host::text(Path::new(FOLDER).join(file)))
        };
        let mut argv: Vec<_> = self.start.command.iter().map(anchored).collect();
        let mut installed = Installed {
            subject: self.subject.clone(),
            package_folder: Some("bundle".into()),
            readme: contents::readme(&folder),
            unmet_runtime: foreign_code(&folder, files),
            ..Installed::default()
        };
        let program = program_name(&argv[0]);
        let runtime = if pattern!(r"^(?:uv|py|python[0-9.]*)$").is_match(&program) {
            self.equip_python(site, files, &mut argv, &mut installed)?
        } else {
            self.equip_other(&folder, &mut argv, &mut installed)?
        };
        self.check_script_is_there(&folder, &argv)?;
        installed.programs = vec![Program { name: self.manifest.name.clone(), argv }];
        Ok(Built { installed, runtime, ran_scripts: false })
    }

    /// The runtime's own complaint could be taken for something that we withheld.
    fn check_script_is_there(&self, folder: &Path, argv: &[String]) -> Result<(), InstallError> {
        let Some(script) = argv.get(1).filter(|word| is_script(word)) else { return Ok(()) };
        let own = Path::new(script).strip_prefix(FOLDER).unwrap_or(Path::new(script));
        if own.is_absolute() || script.starts_with('{') || folder.join(own).exists() {
            return Ok(());
        }
        let message = format!("Its script `{}` is not in the bundle.", own.display());
        Err(InstallError::obstacle(self.subject, ObstacleKind::DoesNotInstall, message, "")
            .with_hint("Build before packing, and check the path in manifest.json."))
    }

    /// Node, or a program of the bundle's own, which may be a script for Node.
    fn equip_other(
        &self,
        folder: &Path,
        argv: &mut [String],
        installed: &mut Installed,
    ) -> Result<PathBuf, InstallError> {
        if let Some(own) = argv[0].strip_prefix(FOLDER).map(|own| own.trim_start_matches('/')) {
            let start = contents::read(folder, own).unwrap_or_default();
            if !start.starts_with("\x7fELF") && !start.starts_with("#!") {
                return Err(self.lacks_runtime(format!("It has no `{own}` that Linux can run.")));
            }
            // An archive made on Windows has no modes. `read` proved that the path lies inside.
            let path = folder.join(own);
            fs::set_permissions(&path, Permissions::from_mode(0o755))
                .map_err(InstallError::writing(&path))?;
        }
        let range = self.manifest.compatibility.runtimes.get("node").map_or("*", String::as_str);
        let suits =
            |version: &nodejs_semver::Version| npm::satisfies(version, range) != Some(false);
        let default = Kind::Node.default_runtime();
        let suitable = default.clone().filter(|node| suits(&node.version));
        let suitable =
            suitable.or_else(|| Kind::Node.all().into_iter().find(|node| suits(&node.version)));
        let is_node = program_name(&argv[0]) == "node";
        let suitable = suitable.or_else(|| {
            is_node.then(|| fetched_runtime::fetch(self.job, Kind::Node, suits)).flatten()
        });
        let Some(node) = suitable.or(default) else {
            return match is_node {
                true => Err(npm::missing("Node.js")),
                false => Ok("/bin/sh".into()),
            };
        };
        node.equip(installed, format!("{FOLDER}/node_modules/.bin"));
        if is_node {
            argv[0] = host::text(&node.executable);
            if !suits(&node.version) {
                let unmet = format!("needs Node {range}; this is {}", node.version);
                installed.unmet_runtime = Some(one_line(&unmet));
            }
        }
        Ok(node.executable)
    }

    /// A `uv` bundle declares its dependencies, and a `python` one carries them.
    fn equip_python(
        &self,
        site: &Site,
        files: &[PathBuf],
        argv: &mut Vec<String>,
        installed: &mut Installed,
    ) -> Result<PathBuf, InstallError> {
        let is_uv = program_name(&argv[0]) == "uv";
        let project = contents::read(&site.root.join("bundle"), "pyproject.toml").filter(|_| is_uv);
        let project: Value =
            project.and_then(|text| toml::from_str(&text).ok()).unwrap_or_default();
        let project = &project["project"];
        let compiled_for = files.iter().find_map(|file| {
            let tag = pattern!(r"\.cpython-3([0-9]+)-.*linux.*\.so$").captures(file.to_str()?)?;
            Some(format!("==3.{}.*", &tag[1]))
        });
        let stated = self.manifest.compatibility.runtimes.get("python").map(String::as_str);
        let range = compiled_for.as_deref().or(project["requires-python"].as_str()).or(stated);
        let requirements = project["dependencies"].as_array().into_iter().flatten();
        installed.requirements = requirements.map(verdict_text::as_text).collect();
        let locked = if is_uv { lock::bounds(&site.root.join("bundle")) } else { Vec::new() };
        let python = pypi::make_environment(
            self.job,
            site,
            (range.unwrap_or_default(), &locked),
            installed,
        )?;

        let has_packages = files.iter().any(|file| {
            file.iter().any(|part| ["lib", "site-packages", "vendor"].iter().any(|n| part == *n))
        });
        installed.lacks_packages = !has_packages && installed.requirements.is_empty();
        argv[0] = format!("{SERVER_FOLDER}/bin/python");
        if is_uv {
            installed.env.insert("PYTHONPATH".into(), format!("{FOLDER}:{FOLDER}/src"));
            self.unwrap_uv(&project["scripts"], argv)?;
        }
        Ok(python)
    }

    /// Replaces `run … SCRIPT` with the arguments that make Python run the same.
    fn unwrap_uv(&self, scripts: &Value, argv: &mut Vec<String>) -> Result<(), InstallError> {
        let run = |(at, word): (usize, &String)| {
            let words = match scripts[word].as_str().and_then(|script| script.split_once(':')) {
                Some((module, function)) => {
                    vec!["-c".into(), format!("import {module}; {module}.{function}()")]
                }
                None if word == "-m" || word.ends_with(".py") => vec![word.clone()],
                None => return None,
            };
            Some((at, words))
        };
        let entry = Some(&self.manifest.server.entry_point).filter(|entry| !entry.is_empty());
        let entry = entry.map(|entry| (argv.len() - 1, vec![format!("{FOLDER}/{entry}")]));
        let (at, words) = argv.iter().enumerate().find_map(run).or(entry).ok_or_else(|| {
            self.lacks_runtime("Its `uv` command names no script or module of its own.")
        })?;
        argv.splice(1..=at, words);
        Ok(())
    }
}

fn is_script(word: &str) -> bool {
    pattern!(r"^[^-].*\.(?:[cm]?js|py)$").is_match(word)
}

/// A bundle packed on macOS or Windows often holds native libraries for that system alone.
fn foreign_code(folder: &Path, files: &[PathBuf]) -> Option<String> {
    let is_native = |file: &&PathBuf| {
        file.extension().is_some_and(|e| ["so", "node", "pyd", "dylib"].iter().any(|n| e == *n))
    };
    let native: Vec<_> = files.iter().filter(is_native).collect();
    let is_linux =
        |file: &&PathBuf| contents::head(&folder.join(file), 4).as_deref() == Some("\x7fELF");
    (!native.is_empty() && !native.iter().any(is_linux))
        .then(|| "holds native code for another system, and none for Linux".to_owned())
}
