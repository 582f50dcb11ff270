//! What is graded is what the user would run, whatever state our own folders are in.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::binary::{run, verdict};
use crate::fixture::Checked;
use crate::packages::Registry;

const ADDER: &str = "#!/usr/bin/env node
    import { number, serve, tool } from './lib.mjs';
    serve([tool('add', 'Add two numbers', { a: number, b: number }, ({ a, b }) => a + b)]);";

struct User {
    packages: Registry,
    folder: tempfile::TempDir,
}

impl User {
    fn new() -> Self {
        Self { packages: Registry::start(), folder: tempfile::tempdir().unwrap() }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn publish(&self, version: &str, main: &str) {
        let files = [("main.mjs", main), ("lib.mjs", include_str!("../servers/lib.mjs"))];
        self.packages.npm(
            json!({"name": "adder", "version": version, "bin": "main.mjs"}),
            "2024-01-01",
            &files,
        );
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = verdict(&["check", "--format", "json", "--seed", "1"]);
        let is_setting = |name: &String| {
            ["UV_", "PIP_", "NPM_"].iter().any(|it| name.to_uppercase().starts_with(it))
        };
        std::env::vars()
            .map(|(name, _)| name)
            .filter(is_setting)
            .for_each(|name| _ = command.env_remove(name));
        let mirror = format!("http://{}", self.packages.address);
        command
            .env("npm_config_registry", &mirror)
            .env("UV_DEFAULT_INDEX", format!("{mirror}/simple"));
        command.env("npm_config_cache", self.path("npm")).env("UV_CACHE_DIR", self.path("uv"));
        command.env("MCP_VERDICT_CACHE", self.path("cache")).env("no_proxy", "127.0.0.1");
        command.args(args).current_dir(&self.folder);
        command
    }

    fn check(&self, args: &[&str]) -> Checked {
        Checked::new(args[0], run(&mut self.command(args)))
    }

    fn entry(&self) -> PathBuf {
        fs::read_dir(self.path("cache/installs-v1"))
            .unwrap()
            .flatten()
            .map(|it| it.path())
            .find(|it| it.is_dir())
            .unwrap()
    }
}

#[test]
fn a_damaged_cache_is_replaced_and_what_a_killed_run_left_is_cleared() {
    let user = User::new();
    user.publish("1.0.0", ADDER);
    user.check(&["npm:adder@1.0.0"]).assert_faultless();
    let record: Value =
        serde_json::from_slice(&fs::read(user.entry().join("record.json")).unwrap()).unwrap();
    fs::write(
        user.entry().join(record["folder"].as_str().unwrap()).join("node_modules/adder/lib.mjs"),
        "",
    )
    .unwrap();
    user.check(&["npm:adder@1.0.0"]).assert_faultless();

    let left = [user.entry().join("partial-a"), user.path("tmp/mcp-verdict-scratch-a")];
    for folder in &left {
        fs::create_dir_all(folder).unwrap();
        fs::write(folder.join(".locked"), "").unwrap();
    }
    assert_eq!(run(user.command(&["npm:adder@1.0.0"]).env("TMPDIR", user.path("tmp"))).code, 0);
    assert!(left.iter().all(|folder| !folder.exists()));
}

#[test]
fn npm_picks_the_version_and_a_deprecation_is_shown() {
    let user = User::new();
    ["1.0.0", "1.1.0", "1.2.0"].iter().for_each(|version| user.publish(version, ADDER));
    let version = |command: &mut Command| {
        Checked::new("adder", run(command)).report["subject"]["version"].take()
    };
    user.packages.amend("/adder", |listing| {
        listing["dist-tags"] = json!({"latest": "1.1.0", "next": "1.2.0"})
    });
    assert_eq!(version(&mut user.command(&["npm:adder@1"])), "1.1.0");

    user.packages.amend("/adder", |listing| {
        listing["dist-tags"] = json!({"latest": "1.2.0"});
        listing["versions"]["1.2.0"]["deprecated"] = json!("It adds \u{1b}[31mbadly");
        listing["time"]["1.0.0"] = json!("2023-01-01T00:00:00Z");
    });
    assert_eq!(version(&mut user.command(&["npm:adder"])), "1.1.0");
    assert_eq!(
        version(user.command(&["npm:adder"]).env("npm_config_before", "2023-06-01")),
        "1.0.0"
    );

    let deprecated = user.check(&["npm:adder@1.2.0"]);
    assert_eq!(deprecated.report["score"]["composite"], 100.0, "{deprecated}");
    fs::write(user.path("report.json"), &deprecated.ran.stdout).unwrap();
    let shown = run(verdict(&["render", "report.json"]).current_dir(&user.folder)).stdout;
    assert!(
        shown.contains("100.0 · deprecated")
            && shown.contains("It adds")
            && !shown.contains('\u{1b}'),
        "{shown}"
    );
}

#[test]
fn a_server_json_gives_the_same_arguments_as_a_file_and_from_a_registry() {
    let user = User::new();
    user.publish("1.0.0", ADDER);
    let package = json!({"registryType": "npm", "identifier": "adder", "version": "1.0.0", "packageArguments": [
        {"type": "named", "name": "--read-only", "format": "boolean", "value": "true"},
        {"type": "named", "name": "--stdio", "isRequired": true},
        {"type": "positional", "valueHint": "target_dir", "default": "/Users/username/Desktop", "isRequired": true},
        {"type": "positional", "valueHint": "data_path", "format": "filepath", "isRequired": true},
        {"type": "positional", "value": "last"},
    ]});
    fs::write(user.path("server.json"), json!({"packages": [package]}).to_string()).unwrap();
    for args in [&["server.json"][..], &["npm:adder@1.0.0", "--declared", &package.to_string()]] {
        let expected =
            json!(["--read-only", "true", "--stdio", "{workspace}", "{workspace}/data", "last"]);
        assert_eq!(user.check(args).report["setup"]["launch"]["args"], expected);
    }
}

#[test]
fn the_last_obstacle_is_the_one_reported() {
    let user = User::new();
    let main = "#!/usr/bin/env node
        if (!process.env.ACME_API_KEY) (console.error('ACME_API_KEY is required'), process.exit(1));
        await fetch('https://api.acme.example/');";
    user.publish("1.0.0", main);
    user.check(&["npm:adder@1.0.0"]).assert_ungraded("needs-network");
}

#[test]
fn a_bundles_lock_file_holds() {
    use std::io::Write;

    let user = User::new();
    user.packages.wheel(
        "part",
        "1",
        "2024-01-01",
        "",
        &[("part.py", include_str!("../servers/lib.py"))],
    );
    user.packages.wheel("part", "2", "2024-01-02", "", &[("part.py", "")]);
    let manifest =
        json!({"name": "a", "version": "1.0.0", "server": {"type": "uv", "entry_point": "a.py"}});
    let mut zip = zip::ZipWriter::new(fs::File::create(user.path("a.mcpb")).unwrap());
    for (name, text) in [
        ("manifest.json", manifest.to_string().as_str()),
        ("pyproject.toml", "[project]\ndependencies = ['part']"),
        (
            "uv.lock",
            "[[package]]\nname = 'part'\nversion = '1'\nsource = { registry = 'https://index.example' }",
        ),
        (
            "a.py",
            "from part import *\ndef uppercase(text): return text.upper()\nserve(tool(uppercase, text={'type': 'string'}))",
        ),
    ] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap();
    let checked = user.check(&["a.mcpb"]);
    checked.assert_faultless();
    assert_eq!(checked.report["setup"]["dependencies"], json!(["part==1"]));
}

#[test]
fn a_path_that_is_not_utf_8_is_named() {
    let user = User::new();
    let odd = user.folder.path().join(OsStr::from_bytes(b"caf\xe9"));
    fs::create_dir(&odd).unwrap();
    fs::write(odd.join("a.mjs"), "").unwrap();
    run(user.command(&["npm:adder@1.0.0"]).env("MCP_VERDICT_CACHE", &odd))
        .assert_refused(2, "the cache");
    run(user.command(&["--", "node", "a.mjs"]).current_dir(&odd)).assert_refused(2, "is not UTF-8");
}

#[test]
fn a_read_only_home_is_no_obstacle_and_a_full_temporary_folder_is_named() {
    let user = User::new();
    user.publish("1.0.0", ADDER);
    let folder = user.path("mounted");
    fs::create_dir(&folder).unwrap();
    let with = |mount: &[&str], variable: &str| {
        let inner = user.command(&["npm:adder"]);
        let mut command = Command::new("bwrap");
        command
            .args(["--dev-bind", "/", "/"])
            .args(mount)
            .arg(&folder)
            .arg(inner.get_program())
            .args(inner.get_args());
        for (name, value) in inner.get_envs() {
            _ = match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        run(command.env(variable, &folder).env_remove("npm_config_cache"))
    };
    with(&["--size", "4096", "--tmpfs"], "TMPDIR").assert_refused(4, "set TMPDIR");
    let ran = with(&["--ro-bind", folder.to_str().unwrap()], "HOME");
    assert!(user.entry().join("record.json").exists(), "{}", ran.stderr);
}
