//! The parts of the host that a local command sees, each at its own path.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use percent_encoding::percent_decode_str;
use verdict_sandbox::{Access, Mount};

use super::secrets;
use crate::install::runtime::{self, is_broad, is_system, prefix_of};
use crate::install::{InstallError, Installed, contents, host};

pub const MANIFESTS: [&str; 4] =
    ["package.json", "pyproject.toml", "requirements.txt", "deno.json"];
const SOURCE_ENDINGS: [&str; 6] = ["js", "mjs", "cjs", "ts", "mts", "py"];
const MOST_LINKS: usize = 16;
const MOST_NEIGHBOURS: usize = 100;

pub struct View {
    folder: PathBuf,
    /// The user's own files: writable, thrown away, and searched for credentials.
    files: BTreeSet<PathBuf>,
    /// Runtimes and installed packages.
    code: BTreeSet<PathBuf>,
    /// Folders for `PATH`.
    bins: Vec<String>,
    pub env: BTreeMap<String, String>,
    runtimes: BTreeMap<String, String>,
}

/// Resolves `.` and `..` as text, so that links stay where the command names them.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            tidied.pop();
        } else {
            tidied.push(part);
        }
    }
    tidied
}

pub fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|ending| SOURCE_ENDINGS.iter().any(|known| ending == *known))
}

pub fn has_manifest(folder: &Path) -> bool {
    MANIFESTS.iter().any(|name| folder.join(name).is_file())
}

pub fn may_show(path: &Path) -> bool {
    let Ok(real) = path.canonicalize() else { return false };
    let in_use = path.starts_with("/run") || real.starts_with("/run");
    (real.is_file() || real.is_dir())
        && path.to_str().is_some()
        && !is_system(path)
        && !in_use
        && !is_broad(&real)
}

impl View {
    pub fn new(folder: &Path) -> Self {
        let (files, code, bins, env, runtimes) = Default::default();
        let mut view = Self { folder: folder.to_owned(), files, code, bins, env, runtimes };
        if may_show(folder) {
            view.add_project(folder);
        }
        view
    }

    fn add_project(&mut self, project: &Path) {
        self.files.insert(project.to_owned());
        self.add_packages_above(project);
        for name in [".venv", "venv"] {
            let python = project.join(name).join("bin/python");
            if python.exists() {
                self.add_program_files(&python);
            }
        }
    }

    /// Node looks for packages, and for the module type, in every folder above a script.
    fn add_packages_above(&mut self, path: &Path) {
        for folder in path.ancestors() {
            let modules = folder.join("node_modules");
            if modules.is_dir() {
                self.add_code(&modules);
                // Workspaces and `npm link` leave links to packages elsewhere.
                let scoped = |entry: PathBuf| {
                    if host::file_name(&entry).starts_with('@') {
                        host::children(&entry)
                    } else {
                        vec![entry]
                    }
                };
                let links = host::children(&modules)
                    .into_iter()
                    .flat_map(scoped)
                    .filter(|entry| entry.is_symlink());
                let packages = links
                    .filter_map(|link| link.canonicalize().ok())
                    .filter(|real| real.join("package.json").is_file());
                self.files.extend(packages.filter(|real| {
                    may_show(real) && !real.iter().any(|part| part == "node_modules")
                }));
            }
            if !is_broad(folder) {
                self.add_code(&folder.join("package.json"));
            }
        }
    }

    fn add_code(&mut self, path: &Path) {
        let real = path.canonicalize().ok();
        self.code.extend(
            [Some(path.to_owned()), real].into_iter().flatten().filter(|path| may_show(path)),
        );
    }

    /// Shows a file or folder that the command names, with what a script plainly needs.
    pub fn add_named(&mut self, path: &Path) {
        let Some(real) = path.canonicalize().ok().filter(|_| may_show(path)) else { return };
        if real
            .ancestors()
            .skip(1)
            .any(|folder| secrets::is_credential(folder) && !self.folder.starts_with(folder))
        {
            return;
        }
        self.files
            .extend([path.to_owned(), real.clone()].into_iter().filter(|path| may_show(path)));
        if real.is_dir() {
            if has_manifest(&real) {
                self.add_project(&real);
            }
            return;
        }
        if !is_source(&real) && contents::head(&real, 2).as_deref() != Some("#!") {
            return;
        }
        self.add_packages_above(&real);
        if real.starts_with(&self.folder) && !is_broad(&self.folder) {
            return;
        }
        let folders = || real.ancestors().skip(1).take_while(|folder| !is_broad(folder));
        match folders().find(|folder| has_manifest(folder)) {
            Some(project) => self.add_project(project),
            None => {
                let neighbours = folders().take(1).flat_map(host::children);
                self.files.extend(
                    neighbours
                        .filter(|path| is_source(path) && !path.is_symlink())
                        .take(MOST_NEIGHBOURS),
                );
            }
        }
    }

    /// Shows a program, and puts its folder on `PATH`.
    pub fn add_program(&mut self, program: &Path) {
        self.add_helper(program);
        if let Some((name, version)) = version_of(program) {
            self.runtimes.entry(name.to_owned()).or_insert(version);
        }
    }

    /// The same for a runtime that may not be used, so its version is not reported.
    pub fn add_helper(&mut self, program: &Path) {
        // The system's folders come last, or they would hide the user's choice of runtime.
        self.bins.extend(program.parent().filter(|bin| !is_system(bin)).map(host::text));
        self.add_program_files(program);
    }

    /// Shows every link on the way to a program, each with what it needs of its prefix.
    fn add_program_files(&mut self, program: &Path) {
        let follow = |link: &PathBuf| Some(tidy(&link.parent()?.join(fs::read_link(link).ok()?)));
        for hop in std::iter::successors(Some(program.to_owned()), follow)
            .take(MOST_LINKS)
            .chain(program.canonicalize())
        {
            self.code.extend(runtime::parts(&hop).into_iter().filter(|part| may_show(part)));
            if let Some(environment) =
                prefix_of(&hop).filter(|prefix| prefix.join("pyvenv.cfg").is_file())
            {
                self.add_environment(environment);
            }
        }
    }

    fn add_environment(&mut self, environment: &Path) {
        self.add_code(environment);
        // An environment of copies, not links, finds its standard library through `home`.
        let settings = contents::head(&environment.join("pyvenv.cfg"), 1 << 12).unwrap_or_default();
        let home = settings.lines().find_map(|line| line.strip_prefix("home = "));
        if let Some(base) = home
            .map(|home| tidy(&Path::new(home).join("python3")))
            .filter(|base| base.is_absolute() && base.exists())
        {
            self.code.extend(runtime::parts(&base).into_iter().filter(|part| may_show(part)));
        }
        for python in host::children(&environment.join("lib")) {
            self.add_editable_installs(&python.join("site-packages"));
        }
    }

    fn add_editable_installs(&mut self, site_packages: &Path) {
        for entry in host::children(site_packages) {
            let origin = contents::head(&entry.join("direct_url.json"), 1 << 12)
                .and_then(|text| serde_json::from_str::<serde_json::Value>(&text).ok());
            let url = origin
                .as_ref()
                .filter(|origin| origin["dir_info"]["editable"] == true)
                .and_then(|origin| origin["url"].as_str());
            let path = url.and_then(|url| url.strip_prefix("file://"));
            let path = path.and_then(|path| percent_decode_str(path).decode_utf8().ok());
            let project = path.map(|path| tidy(Path::new(&*path)));
            self.files.extend(project.filter(|project| project.is_absolute() && may_show(project)));
        }
    }

    /// Shows what `pip install --user` put under home.
    pub fn add_user_packages(&mut self) {
        let Some(base) = host::xdg("PYTHONUSERBASE", ".local") else { return };
        for python in host::children(&base.join("lib"))
            .into_iter()
            .filter(|path| host::file_name(path).starts_with("python3"))
        {
            self.add_code(&python);
            self.add_editable_installs(&python.join("site-packages"));
            self.env.insert("PYTHONUSERBASE".into(), host::text(&base));
        }
    }

    pub fn finish(self, installed: &mut Installed) -> Result<(), InstallError> {
        let all: BTreeSet<_> = self.files.union(&self.code).collect();
        for path in all
            .iter()
            .filter(|path| !path.ancestors().skip(1).any(|above| all.contains(&above.to_owned())))
        {
            // A server may write beside its own code, but has no cause to in a runtime.
            let is_runtime = !self.files.contains(*path)
                && !path.ends_with("node_modules")
                && !path.join("pyvenv.cfg").exists();
            let access = if is_runtime { Access::ReadOnly } else { Access::Throwaway };
            installed.mounts.push(Mount {
                source: (*path).clone(),
                target: (*path).clone(),
                access,
            });
        }
        for path in self
            .files
            .iter()
            .filter(|path| !path.ancestors().skip(1).any(|above| self.files.contains(above)))
        {
            match secrets::is_credential(path) {
                true => installed.masked.push(path.clone()),
                false => installed.masked.extend(secrets::find(path)?),
            }
        }
        installed.code_folders = self.code.into_iter().filter(|path| path.is_dir()).collect();
        installed.runtimes = self.runtimes;
        installed.env = self.env;
        installed.env.insert("PATH".into(), runtime::path_with(self.bins));
        Ok(())
    }
}

/// Read from the runtime's headers: running a program that a project names would run its code.
fn version_of(program: &Path) -> Option<(&'static str, String)> {
    let real = program.canonicalize().ok()?;
    let (name, include) = (host::file_name(&real), prefix_of(&real)?.join("include"));
    let defined = |header: &str, name: &str| {
        header.lines().find_map(|line| {
            Some(
                line.strip_prefix("#define ")?
                    .strip_prefix(name)?
                    .trim()
                    .trim_matches('"')
                    .to_owned(),
            )
        })
    };
    if name == "node" {
        let header = contents::head(&include.join("node/node_version.h"), 1 << 13)?;
        let numbers: Option<Vec<_>> = ["MAJOR", "MINOR", "PATCH"]
            .iter()
            .map(|part| defined(&header, &format!("NODE_{part}_VERSION ")))
            .collect();
        return Some(("node", numbers?.join(".")));
    }
    let short = name.strip_prefix("python")?;
    let header =
        contents::head(&include.join(name).join("patchlevel.h"), 1 << 13).unwrap_or_default();
    Some(("python", defined(&header, "PY_VERSION ").unwrap_or_else(|| short.to_owned())))
}
