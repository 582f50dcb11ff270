//! A user with a cache and mirror settings of their own. Those are read from the environment, so each
//! install is made by this binary run again.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use verdict_eval::install::{
    InstallError, Options, ScriptSetting, default_cache, install, release_date,
};
use verdict_eval::target::Invocation;
use verdict_sandbox::{self as sandbox, Entry, Limits, Sandbox, Spec};

use super::registry::Registry;

const FLAG: &str = "--install";
pub const KEY: &str = "mirrorkey";
pub const DECOY: &str = "/home/sandbox/.decoy";

pub struct User {
    pub registry: Registry,
    pub folder: tempfile::TempDir,
}

impl User {
    pub fn new() -> Self {
        Self { registry: Registry::start(), folder: tempfile::tempdir().unwrap() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn command(&self, target: &str) -> Command {
        let mut command = Command::new(std::env::current_exe().unwrap());
        let is_setting = |name: &String| {
            ["UV_", "PIP_", "NPM_"].iter().any(|start| name.to_uppercase().starts_with(start))
        };
        std::env::vars()
            .map(|(name, _)| name)
            .filter(is_setting)
            .for_each(|name| _ = command.env_remove(name));
        let mirror = format!("http://me:{KEY}@{}", self.registry.address);
        command.args([FLAG, target]).current_dir(&self.folder).stdout(Stdio::piped());
        command.env("MCP_VERDICT_CACHE", self.path("cache")).env("no_proxy", "127.0.0.1");
        command
            .env("npm_config_registry", &mirror)
            .env("npm_config_userconfig", self.path("npmrc"));
        command.env("npm_config_cache", self.path("npm")).env("npm_config_fetch_retries", "0");
        command
            .env("PIP_INDEX_URL", format!("{mirror}/simple"))
            .env("PIP_CONFIG_FILE", "/dev/null");
        command
            .env("UV_CONFIG_FILE", self.path("user.toml"))
            .env("UV_CACHE_DIR", self.path("uv"))
            .env("UV_HTTP_RETRIES", "0");
        command
    }

    /// The `Installed` with what its program printed under `printed`, or `error` and `message`.
    pub fn install(&self, target: &str) -> Value {
        self.install_with(target, &[])
    }

    pub fn install_with(&self, target: &str, variables: &[(&str, &str)]) -> Value {
        let output = self.command(target).envs(variables.iter().copied()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let text = String::from_utf8(output.stdout).unwrap();
        assert!(!text.contains(KEY), "{text}");
        serde_json::from_str(&text).unwrap()
    }
}

pub fn play_if_requested() {
    let args: Vec<_> = std::env::args().collect();
    if args.get(1).is_some_and(|flag| flag == FLAG) {
        let outcome = install_and_run(&args[2]).unwrap_or_else(|error| {
            let kind = match &error {
                InstallError::Input { .. } => json!("input"),
                InstallError::Machine { .. } => json!("machine"),
                InstallError::Obstacle { obstacle, .. } => json!(obstacle.kind),
            };
            json!({"error": kind, "message": error.to_string(), "whole": format!("{error:?}")})
        });
        println!("{outcome}");
        std::process::exit(0);
    }
}

fn install_and_run(target: &str) -> Result<Value, InstallError> {
    let invocation = Invocation::parse(Some(target), &[], &std::env::current_dir().unwrap())?;
    if std::env::var_os("CHECK").is_some() {
        let report = verdict_eval::check(&verdict_eval::Request::new(invocation), &|_| ()).unwrap();
        return Ok(report.evaluations[0].flags.iter().map(|flag| flag.check.as_str()).collect());
    }
    let limits = Limits { memory_bytes: 2 << 30, processes: 256, scratch_bytes: 1 << 30 };
    let decoy = Entry::File { path: DECOY.into(), bytes: b"decoy".into(), mode: 0o600 };
    let options = Options {
        cache: default_cache()?,
        cache_bytes: std::env::var("MAX_CACHE").map_or(u64::MAX, |bytes| bytes.parse().unwrap()),
        as_of: std::env::var("AS_OF").ok().map(|day| day.parse().unwrap()),
        constraints: std::env::var("CONSTRAINT").into_iter().collect(),
        sandbox_limits: limits,
        timeout: Duration::from_secs(300),
        scripts: ScriptSetting {
            files: vec![decoy],
            watched: vec![DECOY.into()],
            ..Default::default()
        },
    };
    let installed = install(&invocation, &options, &|_| ())?;
    let mut command = sandbox::Command::new(&installed.program(invocation.bin.as_deref())?.argv);
    command.env.clone_from(&installed.env);
    command.cwd = installed.cwd.clone().unwrap_or(command.cwd);
    let spec = Spec {
        mounts: installed.mounts.clone(),
        masked: installed.masked.clone(),
        ..Spec::new(limits)
    };
    let output = Sandbox::start(&spec)?.run(&command, Duration::from_secs(60))?;
    let mut outcome = json!(installed);
    outcome["printed"] = (output.stdout + &output.stderr).trim().into();
    if options.as_of.is_some() {
        outcome["released"] = json!(release_date(&invocation.target)?);
    }
    Ok(outcome)
}
