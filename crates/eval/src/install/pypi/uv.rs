//! The first phase for PyPI: the user's uv fetches wheels, and builds nothing.
//!
//! uv is only ever given a base Python. An environment's own would run its `.pth` files.

use std::path::{Path, PathBuf};
use std::process::Command;

use jiff::civil::Date;
use toml::{Table, Value};

use crate::install::error::says_disk_is_full;
use crate::install::host::{self, Ran};
use crate::install::runtime::Runtime;
use crate::install::{Deadline, InstallError, date_of, end_of_day, settings};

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
}

pub struct Archive {
    /// A URL, or an absolute path.
    pub location: String,
    pub sha256: Option<String>,
    pub published: Option<Date>,
}

/// uv's account of why no set of versions will do.
pub struct Unresolved {
    pub text: String,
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
                    .and_then(|hashes| hashes.get("sha256")?.as_str())
                    .map(str::to_owned),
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

fn outcome(ran: &Ran) -> Result<Option<Unresolved>, InstallError> {
    if ran.ok {
        return Ok(None);
    }
    let lines = ran.stderr.lines().filter(|line| {
        !["DEBUG", "INFO", "WARN", "Using ", "warning:"].iter().any(|start| line.starts_with(start))
    });
    let text = lines.map(str::trim).collect::<Vec<_>>().join("\n");
    if says_disk_is_full(&text) {
        Err(InstallError::full_disk())
    } else if ["401 Unauthorized", "403 Forbidden", "authentication credentials"]
        .iter()
        .any(|sign| text.contains(sign))
    {
        Err(InstallError::machine("the Python package index refused us")
            .with_hint("check the index and its key in your uv or pip settings"))
    } else if text.contains("No solution found") && !text.contains("network was disabled") {
        Ok(Some(Unresolved { text }))
    } else {
        let cause = text
            .lines()
            .rfind(|line| !line.is_empty() && !line.starts_with("hint:"))
            .unwrap_or("uv gave no reason");
        let cause = cause.trim_start_matches("cause: ").trim_start_matches("Caused by: ");
        Err(
            match [
                "Failed to fetch",
                "Failed to download",
                "Request failed",
                "network was disabled",
            ]
            .iter()
            .any(|s| text.contains(s))
            {
                true => InstallError::unreachable("the Python package index", cause),
                false => InstallError::machine(format!("uv failed: {text}")),
            },
        )
    }
}

/// Reads uv's log for searches that selected nothing. Without this a dependency that has no wheel would
/// silently push whatever needs it back to some old version.
fn passed_over(log: &str) -> Vec<(String, String)> {
    let (mut passed, mut searching) = (Vec::<(String, String)>::new(), None);
    for line in log.lines().chain(["compatible version of"]) {
        if line.contains("Selecting: ") {
            searching = None;
        } else if let Some((_, search)) = line.split_once("compatible version of") {
            passed.extend(
                searching.take().filter(|(name, _)| passed.iter().all(|(seen, _)| seen != name)),
            );
            searching = search.trim().rsplit_once(" (").map(|(package, range)| {
                let name = package.split(['[', '{', ' ']).next().unwrap_or(package);
                let highest = range
                    .trim_end_matches(')')
                    .rsplit('|')
                    .next()
                    .unwrap_or_default()
                    .replace(' ', "");
                (name.to_owned(), if highest == "*" { String::new() } else { highest })
            });
        }
    }
    passed
}

impl Unresolved {
    pub fn is_about_python(&self) -> bool {
        [
            "does not satisfy Python",
            "Python ABI tag",
            "Python version tag",
            "Python implementation tag",
            "requires Python",
        ]
        .iter()
        .any(|sign| self.text.contains(sign))
    }

    /// The Python versions that uv says are needed: `>=3.13`.
    pub fn python_needed(&self) -> Option<&str> {
        let (_, rest) = self.text.split_once("does not satisfy Python")?;
        rest.split(' ').next().map(|range| range.trim_end_matches([',', '.']))
    }

    pub fn lacks_package(&self) -> bool {
        ["not found in the package registry", "not found in the provided package locations"]
            .iter()
            .any(|s| self.text.contains(s))
    }

    pub fn lacks_version(&self) -> bool {
        self.lacks_package()
            || [
                "there is no version of",
                "there are no versions of",
                " is available",
                " are available",
            ]
            .iter()
            .any(|s| self.text.contains(s))
    }

    pub fn lacks_wheels(&self) -> bool {
        ["no usable wheels", "no wheels with a matching"]
            .iter()
            .any(|sign| self.text.contains(sign))
    }

    /// The first step of uv's reasoning.
    pub fn cause(&self) -> &str {
        let line = self
            .text
            .lines()
            .find_map(|line| Some(line.split_once("Because ")?.1))
            .unwrap_or(&self.text);
        line.split(", we can conclude").next().unwrap_or(line)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failed(stderr: &str) -> Result<Option<Unresolved>, InstallError> {
        outcome(&Ran { ok: false, stdout: String::new(), stderr: stderr.into() })
    }

    #[test]
    fn an_outage_a_refusal_and_a_full_disk_are_the_machines() {
        for (stderr, message) in [
            (
                "error: Failed to fetch: http://a.test/b/\n  cause: Connection refused",
                "cannot fetch from the Python package index: Connection refused",
            ),
            (
                "error: No solution found\nhint: An index URL could not be queried (401 Unauthorized)",
                "the Python package index refused us",
            ),
            (
                "error: Failed to download `a`\n  cause: No space left on device (os error 28)",
                "the disk is full, so the install stopped",
            ),
        ] {
            assert!(
                matches!(failed(stderr), Err(InstallError::Machine { message: got, .. }) if got == message),
                "{stderr}"
            );
        }
    }

    #[test]
    fn a_python_that_is_too_old_is_told_from_a_conflict() {
        let text = "error: No solution found when resolving dependencies\n  cause: Because the current Python version \
                    (3.11.2) does not satisfy Python>=3.13 and a==1 depends on Python>=3.13, we can conclude that";
        let unresolved = failed(text).unwrap().unwrap();
        assert!(unresolved.is_about_python());
        assert_eq!(unresolved.python_needed(), Some(">=3.13"));
    }

    #[test]
    fn a_search_that_selects_nothing_is_noticed() {
        let log = "DEBUG Searching for a compatible version of a (*)\nDEBUG Selecting: a==2 [compatible] (a-2.whl)\n\
                   DEBUG Searching for a compatible version of b[x] (>=1, <2)\nDEBUG Searching for a compatible version of b (<=1.4)\n\
                   DEBUG Searching for a compatible version of c (*)";
        assert_eq!(
            passed_over(log),
            [("b".to_owned(), ">=1,<2".to_owned()), ("c".to_owned(), String::new())]
        );
    }
}
