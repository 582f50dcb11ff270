//! The first phase for npm: the user's npm fetches, and can start nothing.

use std::path::{Path, PathBuf};

use jiff::civil::Date;
use nodejs_semver::Version;
use serde_json::Value;

use super::range::satisfies;
use crate::install::error::says_disk_is_full;
use crate::install::runtime::{Kind, Runtime};
use crate::install::time::{Deadline, date_of, end_of_day};
use crate::install::{InstallError, contents, host};

pub struct Npm {
    pub node: Runtime,
    /// The folder of npm's own package.
    pub folder: PathBuf,
    work: PathBuf,
    deadline: Deadline,
}

pub struct Failure {
    pub code: String,
    pub summary: String,
    pub detail: String,
}

pub fn missing(what: &str) -> InstallError {
    InstallError::machine(format!("{what} is not installed"))
        .with_hint("install Node.js 20 or newer, with npm")
}

impl Npm {
    pub fn find(work: &Path, deadline: Deadline) -> Result<Self, InstallError> {
        let node = Kind::Node
            .default_runtime()
            .or_else(|| Kind::Node.all().into_iter().next())
            .ok_or_else(|| missing("Node.js"))?;
        let on_path = host::find("npm", Path::new("/"))
            .and_then(|npm| Some(npm.canonicalize().ok()?.parent()?.parent()?.to_owned()));
        let mut folders = on_path.into_iter().chain([node.prefix().join("lib/node_modules/npm")]);
        let folder = folders
            .find(|folder| folder.join("bin/npm-cli.js").is_file())
            .ok_or_else(|| missing("npm"))?;
        host::write(&work.join("no-programs.cjs"), include_str!("no-programs.cjs"))?;
        Ok(Self { node, folder, work: work.to_owned(), deadline })
    }

    pub fn version(&self) -> Option<String> {
        let manifest: Value =
            serde_json::from_str(&contents::read(&self.folder, "package.json")?).ok()?;
        manifest["version"].as_str().map(str::to_owned)
    }

    fn run(&self, prefix: &Path, args: &[&str]) -> Result<Result<Value, Failure>, InstallError> {
        let mut command = host::command(&self.node.executable, prefix);
        command
            .arg("--require")
            .arg(self.work.join("no-programs.cjs"))
            .arg(self.folder.join("bin/npm-cli.js"));
        command.args(args).arg("--prefix").arg(prefix);
        // `--prefix` would move the global settings file too.
        if std::env::vars_os()
            .all(|(name, _)| !name.eq_ignore_ascii_case("npm_config_globalconfig"))
        {
            let global = self.node.prefix().join("etc/npmrc");
            command.envs(global.is_file().then_some(("npm_config_globalconfig", global)));
        }
        command.args([
            "--json",
            "--ignore-scripts",
            "--global=false",
            "--no-update-notifier",
            "--loglevel=error",
        ]);
        command.args([
            "--fetch-retry-mintimeout=300",
            "--fetch-retry-maxtimeout=2000",
            "--logs-max=0",
        ]);
        command.env("npm_config_allow_file", "none");
        let ran = host::run(&mut command, "npm", self.deadline)?;
        let reply: Value = serde_json::from_str(&ran.stdout).unwrap_or_default();
        if says_disk_is_full(&ran.stderr) {
            return Err(InstallError::full_disk());
        }
        if ran.ok {
            return Ok(Ok(reply));
        }
        let field = |name: &str| {
            reply["error"][name].as_str().filter(|text| !text.is_empty()).map(str::to_owned)
        };
        let summary = field("summary").unwrap_or_else(|| ran.stderr.trim().to_owned());
        Ok(Err(Failure {
            code: field("code").unwrap_or_default(),
            summary,
            detail: field("detail").unwrap_or_default(),
        }))
    }

    /// Installs what the `package.json` in `root` asks for.
    pub fn fetch(
        &self,
        root: &Path,
        as_of: Option<Date>,
    ) -> Result<Result<(), Failure>, InstallError> {
        let before = as_of.map(|date| format!("--before={}", end_of_day(date)));
        let mut args = vec![
            "install",
            "--no-audit",
            "--no-fund",
            "--package-lock",
            "--lockfile-version=3",
            "--save",
        ];
        args.extend([
            "--dry-run=false",
            "--package-lock-only=false",
            "--bin-links",
            "--engine-strict=false",
        ]);
        args.extend([
            "--include=optional",
            "--include=peer",
            "--install-strategy=hoisted",
            "--install-links=false",
        ]);
        args.extend(before.as_deref());
        Ok(self.run(root, &args)?.map(drop))
    }

    /// The version that `wanted` means on a day, and when it was published.
    pub fn resolve(
        &self,
        name: &str,
        wanted: Option<&str>,
        as_of: Option<Date>,
    ) -> Result<(String, Option<Date>), InstallError> {
        let view = self.run(&self.work, &["view", name])?.map_err(|failure| {
            match failure.code.as_str() {
                "E404" => {
                    InstallError::input(format!("the npm registry has no package named `{name}`"))
                        .with_hint(
                            "check its spelling and scope; a Python package is written pypi:NAME",
                        )
                }
                _ => failure.into_machine(),
            }
        })?;
        let view = view.as_array().and_then(|views| views.last()).unwrap_or(&view);
        let Some(version) = pick(view, wanted, as_of) else {
            let day = as_of.map(|date| format!(" as of {date}")).unwrap_or_default();
            let error = InstallError::input(format!(
                "`{name}` has no version {}{day}",
                wanted.unwrap_or("at all")
            ));
            return Err(match view["dist-tags"]["latest"].as_str() {
                Some(latest) => error.with_hint(format!("the latest is {latest}")),
                None => error,
            });
        };
        let published = view["time"][&version].as_str().and_then(date_of);
        Ok((version, published))
    }
}

impl Failure {
    pub fn into_machine(self) -> InstallError {
        match self.code.as_str() {
            "E401" | "E403" | "ENEEDAUTH" => {
                InstallError::machine(format!("the npm registry refused us: {}", self.summary))
                    .with_hint("check the registry and its key in your .npmrc")
            }
            "" | "EACCES" | "EPERM" | "EROFS" | "EMFILE" | "ENOMEM" | "ENOENT" => {
                InstallError::machine(format!("npm failed: {}", self.summary))
            }
            _ => InstallError::unreachable("the npm registry", &self.summary),
        }
    }
}

fn pick(view: &Value, wanted: Option<&str>, as_of: Option<Date>) -> Option<String> {
    let listed =
        view["versions"].as_array().map_or(std::slice::from_ref(&view["versions"]), Vec::as_slice);
    let existed = |version: &Version| {
        as_of.is_none_or(|day| {
            view["time"][version.to_string()].as_str().and_then(date_of).is_none_or(|on| on <= day)
        })
    };
    let versions = listed
        .iter()
        .filter_map(|version| version.as_str()?.parse::<Version>().ok())
        .filter(existed);
    let wanted = wanted.unwrap_or("latest");
    let chosen = match view["dist-tags"][wanted]
        .as_str()
        .and_then(|tagged| tagged.parse::<Version>().ok())
    {
        Some(tagged) => {
            versions.filter(|v| *v == tagged || (*v < tagged && !v.is_prerelease())).max()
        }
        None => versions.filter(|version| satisfies(version, wanted) == Some(true)).max(),
    };
    chosen.map(|version| version.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_ranges_and_days_pick_a_version() {
        let view = serde_json::json!({
            "versions": ["1.0.0", "1.1.0", "2.0.0", "3.0.0-rc.1"],
            "dist-tags": {"latest": "2.0.0", "next": "3.0.0-rc.1"},
            "time": {"1.0.0": "2024-01-01T23:00:00Z", "1.1.0": "2024-02-01T00:00:00Z", "2.0.0": "2025-01-01T00:00:00Z"},
        });
        for (wanted, as_of, version) in [
            (None, None, Some("2.0.0")),
            (Some("next"), None, Some("3.0.0-rc.1")),
            (Some("^1"), None, Some("1.1.0")),
            (None, Some("2024-01-01"), Some("1.0.0")),
            (Some("2.0.0"), Some("2024-06-01"), None),
            (Some("beta"), None, None),
        ] {
            assert_eq!(
                pick(&view, wanted, as_of.and_then(date_of)).as_deref(),
                version,
                "{wanted:?} {as_of:?}"
            );
        }
    }
}
