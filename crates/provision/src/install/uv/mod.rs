//! The first phase for PyPI: the user's uv fetches wheels, and builds nothing.
//!
//! uv is only ever given a base Python. An environment's own would run its `.pth` files.

pub mod failure;

use std::path::{Path, PathBuf};
use std::process::Command;

use jiff::civil::Date;
use toml::{Table, Value};
use verdict_text::{pattern, start_of};

use self::failure::{Unresolved, outcome, passed_over};
use crate::install::runtime::Runtime;
use crate::install::time::{Deadline, date_of, end_of_day};
use crate::install::{InstallError, host, settings};

pub struct Uv {
    program: PathBuf,
    pub work: PathBuf,
    as_of: Option<Date>,
    pub deadline: Deadline,
}

/// One version of a package, with the files that suit a Python.
pub struct Release {
    pub version: String,
    pub wheels: Vec<Archive>,
    pub source: Option<Archive>,
    /// The reason, which may be empty, if it was yanked.
    pub yank: Option<String>,
}

pub struct Archive {
    /// A URL, or an absolute path.
    pub location: String,
    pub sha256: Option<Vec<u8>>,
    pub published: Option<Date>,
}

pub struct Attempt {
    pub unresolved: Option<Unresolved>,
    /// Each name and range whose best version uv passed over, as it does one that has no wheel.
    pub passed_over: Vec<(String, String)>,
}

impl Uv {
    pub fn find(
        work: &Path,
        as_of: Option<Date>,
        deadline: Deadline,
    ) -> Result<Self, InstallError> {
        let program =
            host::find("uv", Path::new("/")).or_else(host::uv_off_path).ok_or_else(|| {
                InstallError::machine("uv is not installed")
                    .with_hint("install it with `pipx install uv` or `pip install uv`")
            })?;
        Ok(Self { program, work: work.to_owned(), as_of, deadline })
    }

    pub fn version(&self) -> Option<String> {
        host::ask(host::command(&self.program, &self.work).arg("--version"))?
            .split(' ')
            .nth(1)
            .map(str::to_owned)
    }

    fn command(
        &self,
        verb: &str,
        python: &Runtime,
        config: &Table,
    ) -> Result<Command, InstallError> {
        host::write(&self.work.join("settings.toml"), config.to_string())?;
        let mut command = host::command(&self.program, &self.work);
        for (name, _) in
            std::env::vars_os().filter(|(name, _)| !settings::uv_may_see(&name.to_string_lossy()))
        {
            command.env_remove(name);
        }
        command
            .envs(settings::certificate_file().map(|file| ("SSL_CERT_FILE", file)))
            .env("UV_NO_WRAP", "1")
            .env_remove("RUST_LOG");
        let own_cache = host::xdg("XDG_CACHE_HOME", ".cache").map(|folder| folder.join("uv"));
        let own_cache =
            config.get("cache-dir").and_then(Value::as_str).map(PathBuf::from).or(own_cache);
        host::keep_files_in(&mut command, &self.work, "UV_CACHE_DIR", own_cache);
        command.args([
            "pip",
            verb,
            "--config-file=settings.toml",
            "--color=never",
            "--no-progress",
            "--no-python-downloads",
        ]);
        command.arg("--python").arg(&python.executable);
        command.args(self.as_of.map(|date| format!("--exclude-newer={}", end_of_day(date))));
        Ok(command)
    }

    /// The best version of `name` within `range` for a Python, or for any Python however new.
    pub fn look_up(
        &self,
        name: &str,
        range: &str,
        python: &Runtime,
        any_python: bool,
    ) -> Result<Result<Release, Unresolved>, InstallError> {
        // With its metadata given and no dependencies wanted, uv has no cause to build a source archive.
        let mut config = settings::uv_config();
        let metadata = Table::from_iter([("name".to_owned(), Value::from(name))]);
        config.insert("dependency-metadata".into(), vec![metadata].into());
        host::write(&self.work.join("wanted.txt"), format!("{name}{range}"))?;
        let mut command = self.command("compile", python, &config)?;
        command
            .args(["wanted.txt", "--no-deps", "--format=pylock.toml"])
            .args(any_python.then_some("--python-version=3.99"));
        let ran = host::run(&mut command, "uv", self.deadline)?;
        if let Some(unresolved) = outcome(&ran)? {
            return Ok(Err(unresolved));
        }
        let release = ran.stdout.parse().ok().and_then(|lock| self.release(&lock));
        let yank = pattern!(r#"` is yanked(?: \(reason: "(.*)"\))?"#).captures(&ran.stderr);
        let yank =
            yank.map(|found| found.get(1).map_or("", |it| start_of(it.as_str(), 1000)).to_owned());
        let release = release.map(|release| Release { yank, ..release });
        release.map(Ok).ok_or_else(|| {
            InstallError::machine("uv's answer cannot be read").with_hint("upgrade uv")
        })
    }

    fn release(&self, lock: &Table) -> Option<Release> {
        let package = lock.get("packages")?.get(0)?;
        let archive = |file: &Value| {
            let path = || Some(host::text(self.work.join(file.get("path")?.as_str()?)));
            Some(Archive {
                location: file
                    .get("url")
                    .and_then(Value::as_str)
                    .map(str::to_owned)
                    .or_else(path)?,
                sha256: file
                    .get("hashes")
                    .and_then(|hashes| hex::decode(hashes.get("sha256")?.as_str()?).ok()),
                published: file
                    .get("upload-time")
                    .and_then(|time| date_of(&time.as_datetime()?.to_string())),
            })
        };
        Some(Release {
            version: package.get("version")?.as_str()?.to_owned(),
            wheels: package
                .get("wheels")
                .and_then(Value::as_array)
                .into_iter()
                .flatten()
                .filter_map(archive)
                .collect(),
            source: package.get("sdist").and_then(archive),
            yank: None,
        })
    }

    /// Wheels that we have built, offered beside the index's.
    pub fn built_wheels(&self) -> PathBuf {
        self.work.join("wheels")
    }

    pub fn install(
        &self,
        requirements: &[String],
        constraints: &[String],
        python: &Runtime,
        prefix: &Path,
    ) -> Result<Attempt, InstallError> {
        host::write(&self.work.join("wanted.txt"), requirements.join("\n"))?;
        host::write(&self.work.join("bounds.txt"), constraints.join("\n"))?;
        let mut config = settings::uv_config();
        if self.built_wheels().is_dir() {
            let links = config.entry("find-links").or_insert_with(|| Value::Array(Vec::new()));
            links
                .as_array_mut()
                .into_iter()
                .for_each(|links| links.push(host::text(self.built_wheels()).into()));
        }
        let mut command = self.command("install", python, &config)?;
        // Copies, since a hard link would let the sandbox write into uv's own cache.
        command.args([
            "--no-build",
            "--no-compile-bytecode",
            "--link-mode=copy",
            "-r",
            "wanted.txt",
        ]);
        command
            .args((!constraints.is_empty()).then_some(["-c", "bounds.txt"]).into_iter().flatten());
        command.arg("--prefix").arg(prefix).env("RUST_LOG", "uv_resolver=debug");
        let ran = host::run(&mut command, "uv", self.deadline)?;
        Ok(Attempt { unresolved: outcome(&ran)?, passed_over: passed_over(&ran.stderr) })
    }
}
