use std::fs;
use std::path::Path;
use std::process::Command;

use super::*;

fn write_all(root: &Path, files: &[File]) {
    for file in files {
        let path = root.join(&file.path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, &file.bytes).unwrap();
    }
}

/// What real git prints on both streams, away from the user's own settings.
fn git(root: &Path, arguments: &str) -> String {
    let output = Command::new("git")
        .args(arguments.split(' '))
        .current_dir(root)
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .output()
        .unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success(), "git {arguments}: {text}");
    text
}

fn written_workspace() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    write_all(folder.path(), &workspace(folder.path().to_str().unwrap()));
    folder
}

#[test]
fn git_accepts_the_workspace() {
    let folder = written_workspace();
    let git = |arguments| git(folder.path(), arguments);
    assert_eq!(git("fsck --strict --full"), "");
    assert_eq!(
        git("status --porcelain --branch"),
        "## main...origin/main [ahead 1]\n M README.md\nA  staged.txt\n?? untracked.txt\n"
    );
    assert_eq!(
        git("log --format=%s"),
        "Add the Juniper notes\nAdd the sample files\nStart the sample project\n"
    );
    assert_eq!(git("diff --name-only feature main"), "notes/ideas.md\n");
    assert!(git("describe").starts_with("v1.0.0-1-"));
    assert_eq!(git("reflog").lines().count(), 3);
}

#[test]
fn the_workspace_can_switch_commit_pull_and_push() {
    let folder = written_workspace();
    let git = |arguments| git(folder.path(), arguments);
    for step in ["checkout feature", "checkout main", "pull", "commit -m More", "push"] {
        git(step);
    }
    assert_eq!(git("--git-dir=.git/origin.git log -1 --format=%s"), "More\n");
}

#[test]
fn the_remote_survives_an_awkward_root() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join(r#"a "b" #c\d"#);
    write_all(&root, &workspace(root.to_str().unwrap()));
    assert!(git(&root, "ls-remote origin").contains("refs/heads/main"));
}

#[test]
fn every_sample_is_of_its_type_and_every_text_holds_the_search_word() {
    for file in workspace("/work").iter().filter(|file| !file.path.starts_with(".git/")) {
        let (_, extension) = file.path.rsplit_once('.').unwrap();
        if BINARY.iter().any(|(path, _)| *path == file.path) {
            assert_eq!(is_of_type(extension, &file.bytes), Some(true), "{}", file.path);
            continue;
        }
        let text = str::from_utf8(&file.bytes).unwrap();
        assert!(text.contains("Juniper"), "{}", file.path);
        match extension {
            "json" | "ipynb" => drop(serde_json::from_str::<serde_json::Value>(text).unwrap()),
            "toml" => drop(text.parse::<toml::Table>().unwrap()),
            _ => {}
        }
    }
}

#[test]
fn a_signature_refutes_only_types_that_must_have_one() {
    assert_eq!(is_of_type(".PNG", b"Hello"), Some(false));
    assert_eq!(is_of_type("pdf", b""), Some(false));
    assert_eq!(is_of_type("wav", b"RIFF"), Some(false));
    assert_eq!(is_of_type("db", b"another kind of database"), None);
    assert_eq!(is_of_type("txt", b"Hello"), None);
}
