//! The released Rust items that now live in another crate, used as a released program would.
//!
//! `cargo-semver-checks` holds all others, and cannot follow these. `scripts/release` excuses an item
//! only if it is imported here.

use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::civil::Date;
use verdict_eval::checks;
use verdict_eval::install::{
    InstallError, Installed, Options, Program, SERVER_FOLDER, ScriptSetting, default_cache,
    install, release_date, uv_off_path,
};
use verdict_eval::target::{Invocation, Manifest, Target, TargetError, parse_header};
use verdict_sandbox::{Change, Event, Exit, HOME, Limit};

#[test]
fn targets_and_installs_keep_their_paths_and_forms() {
    let parsed: Result<Invocation, TargetError> =
        Invocation::parse(Some("https://a.example/mcp"), &[], Path::new("/"));
    let Invocation { target, bin: _, args: _, with: _, python: _, headers: _, manifest } =
        parsed.unwrap();
    assert_eq!(manifest.map(|manifest: Box<Manifest>| manifest.file), None);
    let (Target::Npm { name: text, version: _ }
    | Target::Pypi { name: text, extras: _, version: _ }
    | Target::Bundle { file: text, folder: _ }
    | Target::Remote { url: text }) = &target
    else {
        panic!("a URL is no local command")
    };
    assert_eq!(*text, target.to_string());
    assert!(parse_header("no colon").unwrap_err().hint().is_some());

    let options = Options {
        cache: PathBuf::new(),
        cache_bytes: 1,
        as_of: None,
        constraints: Vec::new(),
        sandbox_limits: verdict_eval::Limits::default().sandbox(),
        timeout: Duration::from_secs(1),
        scripts: ScriptSetting { files: Vec::new(), env: Default::default(), watched: Vec::new() },
    };
    let released: Result<Option<Date>, InstallError> = release_date(&target);
    assert_eq!(released.unwrap(), None);
    let installed: Installed = install(&target.into(), &options, &|_| {}).unwrap();
    assert_eq!(installed.programs, [Program { name: String::new(), argv: Vec::new() }]);
    let error = installed.program(Some("none")).unwrap_err();
    assert!(matches!(error.into(), verdict_eval::Error::Input { .. }));
    let _: fn() -> Result<PathBuf, InstallError> = default_cache;
    let _: fn() -> Option<PathBuf> = uv_off_path;
    assert_eq!((SERVER_FOLDER, HOME), ("/opt/server", "/home/sandbox"));
    assert_eq!(checks()[0].id, "scope-escape");
}

#[test]
fn events_keep_their_paths_and_their_json() {
    let event =
        Event::Change { by: "/a".into(), path: "/b".into(), change: Change::Remove, ok: true };
    assert_eq!(
        serde_json::to_string(&(event, Exit::OverLimit(Limit::Memory))).unwrap(),
        r#"[{"Change":{"by":"/a","path":"/b","change":"Remove","ok":true}},{"OverLimit":"Memory"}]"#
    );
}
