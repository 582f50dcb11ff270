//! The first phase for npm: the user's npm fetches, and can start nothing.

use std::path::{Path, PathBuf};

use jiff::civil::Date;
use serde_json::{Value, json};

use crate::install::error::says_disk_is_full;
use crate::install::runtime::Runtime;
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
    pub fn on(
        node: Option<Runtime>,
        work: &Path,
        deadline: Deadline,
    ) -> Result<Self, InstallError> {
        let node = node.ok_or_else(|| missing("Node.js"))?;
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
        let own_cache = std::env::home_dir().map(|home| home.join(".npm"));
        host::keep_files_in(&mut command, &self.work, "npm_config_cache", own_cache);
        let ran = host::run(&mut command, "npm", self.deadline)?;
        let reply: Value = serde_json::from_str(&ran.stdout).unwrap_or_default();
        if says_disk_is_full(&ran.stderr) {
            return Err(InstallError::full_disk());
        }
        // `npm outdated` fails whenever it has something to say.
        if ran.ok
            || (args[0] == "outdated"
                && reply.is_object()
                && reply.get("error").is_none_or(|it| it.get("wanted").is_some()))
        {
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

    /// Downloads one package's archive into `folder`.
    pub fn pack(&self, spec: &str, folder: &Path) -> Result<(), InstallError> {
        let packed = self.run(folder, &["pack", spec])?;
        packed.map(drop).map_err(|failure| InstallError::machine(failure.summary))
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

    /// The version that npm itself would install, which also depends on deprecations and on its settings.
    fn pick(
        &self,
        name: &str,
        wanted: Option<&str>,
        as_of: Option<Date>,
    ) -> Result<Option<String>, InstallError> {
        let project = self.work.join("picking");
        host::make_folder(&project)?;
        host::write(
            &project.join("package.json"),
            json!({"dependencies": {name: wanted.unwrap_or("*")}}).to_string(),
        )?;
        let before = as_of.map(|date| format!("--before={}", end_of_day(date)));
        let args: Vec<&str> = ["outdated"].into_iter().chain(before.as_deref()).collect();
        Ok(self
            .run(&project, &args)?
            .ok()
            .and_then(|reply| Some(reply[name]["wanted"].as_str()?.to_owned())))
    }

    /// The version that `wanted` means on a day.
    pub fn version_of(
        &self,
        name: &str,
        wanted: Option<&str>,
        as_of: Option<Date>,
    ) -> Result<String, InstallError> {
        let picked = self.pick(name, wanted, as_of)?;
        picked.map_or_else(|| Ok(self.resolve(name, wanted, as_of)?.0), Ok)
    }

    /// The same, and when it was published. An error says why there is none.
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
        let Some(version) = self.pick(name, wanted, as_of)? else {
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
