//! What a release promises: its commands stay, and what users stored with it opens whole.
//!
//! The files in `tests/released` are never changed. Each release adds a folder.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::binary::{run, verdict};
use crate::fixture::check_with;
use crate::serve::{Serving, admin};

fn releases() -> Vec<PathBuf> {
    let folders = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released")).unwrap();
    let folders: Vec<_> =
        folders.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()).collect();
    assert!(!folders.is_empty());
    folders
}

fn read(path: &Path) -> Value {
    serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap()
}

/// Fields may be added, and nothing else may differ.
#[track_caller]
fn assert_kept(then: &Value, now: &Value, place: &str) {
    match (then, now) {
        (Value::Object(then), Value::Object(now)) => {
            for (key, value) in then {
                let place = format!("{place}.{key}");
                assert_kept(
                    value,
                    now.get(key).unwrap_or_else(|| panic!("{place} is gone")),
                    &place,
                );
            }
        }
        (Value::Array(then), Value::Array(now)) if then.len() == now.len() => {
            then.iter().zip(now).for_each(|(then, now)| assert_kept(then, now, place));
        }
        _ => assert_eq!(then, now, "{place}"),
    }
}

/// The help of a command, and of each command below it.
fn help(command: &[&str]) -> String {
    let own = run(verdict(command).env_clear().arg("--help")).stdout;
    let listed = own.lines().skip_while(|line| *line != "Commands:").skip(1);
    let below = listed
        .take_while(|line| !line.is_empty())
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name))
        .map(|name| help(&[command, &[name]].concat()));
    let heading = [&["$ mcp-verdict"], command, &["--help"]].concat().join(" ");
    format!("{heading}\n{own}\n{}", below.collect::<String>())
}

#[test]
fn commands_and_flags_change_only_on_purpose() {
    insta::assert_snapshot!("help", help(&[]));
}

#[test]
fn the_manual_names_every_flag() {
    let pages = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs")).unwrap();
    let manual: String = pages.flat_map(|page| fs::read_to_string(page.unwrap().path())).collect();
    let help = help(&[]);
    let options = help.lines().map(str::trim).filter(|line| line.starts_with('-'));
    let flags = options.filter_map(|line| line.split([' ', '.']).find(|w| w.starts_with("--")));
    let missing: Vec<_> = flags.filter(|flag| !manual.contains(flag)).collect();
    assert!(missing.is_empty(), "the manual lacks {missing:?}");
}

#[test]
fn a_released_report_opens_whole_and_keeps_its_score() {
    let reports = |release: PathBuf| ["report.json", "flagged.json"].map(|name| release.join(name));
    for path in releases().into_iter().flat_map(reports) {
        let print = |command| {
            let ran = run(verdict(&[command, "--format", "json"]).arg(&path));
            assert_eq!((ran.code, ran.stderr.as_str()), (0, ""));
            serde_json::from_str::<Value>(&ran.stdout).unwrap()
        };
        let stored = read(&path);
        assert_kept(&stored, &print("render"), "report");
        assert_kept(&stored["score"], &print("score"), "score");
    }
}

/// Records and approvals came with the second release.
fn released_files(name: &str) -> Vec<PathBuf> {
    let files = releases().into_iter().map(|release| release.join(name));
    let files: Vec<_> = files.filter(|file| file.exists()).collect();
    assert!(!files.is_empty());
    files
}

#[test]
fn a_released_record_is_judged_as_it_was() {
    for record in released_files("record.json") {
        let ran = run(verdict(&["judge", "--format", "json"]).arg(&record));
        let (then, now) =
            (read(&record.with_file_name("report.json")), ran.stdout.parse::<Value>());
        assert_kept(&then["evaluations"], &now.unwrap()["evaluations"], "evaluations");
    }
}

#[test]
fn released_approvals_still_approve() {
    for approvals in released_files("approvals.toml") {
        let mut audit = verdict(&["audit", "--stall-timeout", "1ms", "--approved"]);
        let ran = run(audit.arg(&approvals).arg(approvals.with_file_name("mcp.json")));
        assert_eq!(ran.code, 0, "{}{}", ran.stdout, ran.stderr);
    }
}

#[test]
fn a_released_profile_still_applies() {
    for release in releases() {
        let profile = release.join("profile.toml");
        let checked =
            check_with("honest.mjs calculator", &["--profile", profile.to_str().unwrap()]);
        let stored = read(&release.join("report.json"));
        assert_kept(&stored["setup"]["profile"], &checked.report["setup"]["profile"], "profile");
        checked.assert_faultless();
    }
}

#[test]
fn a_released_database_opens_in_place_and_as_a_backup() {
    for release in releases() {
        let (in_place, restored) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let database = in_place.path().join("registry.db");
        fs::copy(release.join("registry.db"), &database).unwrap();
        assert_eq!(admin(restored.path(), &["restore", database.to_str().unwrap()]).code, 0);
        let expected = read(&release.join("registry.json"));
        for data in [in_place.path(), restored.path()] {
            let listed = admin(data, &["list", "--format", "json"]).stdout;
            assert_kept(&expected["list"], &serde_json::from_str(&listed).unwrap(), "list");
            let serving = Serving::start(data, &["--workers", "0"]);
            for (path, reply) in expected["replies"].as_object().unwrap() {
                assert_kept(reply, &serving.get(path), path);
            }
        }
    }
}
