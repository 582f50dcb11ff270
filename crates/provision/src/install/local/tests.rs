use std::fs;
use std::time::Duration;

use verdict_sandbox::{Access, Limits};

use super::*;
use crate::install::{Options, install};
use crate::target::Invocation;

fn tree(files: &[(&str, &str)]) -> tempfile::TempDir {
    let root = tempfile::tempdir().unwrap();
    for (path, text) in files {
        fs::create_dir_all(root.path().join(path).parent().unwrap()).unwrap();
        fs::write(root.path().join(path), text).unwrap();
    }
    root
}

fn prepared(line: &str, folder: &Path) -> Result<Installed, InstallError> {
    let options = Options {
        cache: "/nowhere".into(),
        cache_bytes: 0,
        as_of: None,
        constraints: Vec::new(),
        sandbox_limits: Limits { memory_bytes: 1, processes: 1, scratch_bytes: 1 },
        timeout: Duration::ZERO,
        scripts: Default::default(),
    };
    install(&Invocation::parse(None, &[line.to_owned()], folder).unwrap(), &options, &|_| ())
}

fn shows(installed: &Installed, path: &Path) -> bool {
    installed.mounts.iter().any(|mount| path.starts_with(&mount.target))
        && !installed.masked.iter().any(|masked| path.starts_with(masked))
}

#[test]
fn the_folder_is_thrown_away_and_its_credentials_are_masked() {
    let hidden = [
        (".env", ""),
        ("a/.env.local", ""),
        ("a/.aws/credentials", ""),
        ("tls.pem", "-----BEGIN PRIVATE KEY"),
        (".git/config", "url = https://me:key@a.test/b"),
    ];
    let shown = [
        ("server.js", ""),
        (".env.example", ""),
        ("ca.pem", "CERTIFICATE"),
        ("credentials/index.js", ""),
        (".git/HEAD", ""),
    ];
    let root = tree(&[hidden, shown].concat());
    let installed = prepared("cat server.js", root.path()).unwrap();
    assert_eq!(installed.cwd.as_deref(), Some(root.path()));
    assert!(
        installed
            .mounts
            .iter()
            .any(|mount| mount.target == root.path() && mount.access == Access::Throwaway)
    );
    hidden
        .iter()
        .for_each(|(path, _)| assert!(!shows(&installed, &root.path().join(path)), "{path}"));
    shown
        .iter()
        .for_each(|(path, _)| assert!(shows(&installed, &root.path().join(path)), "{path}"));
}

#[test]
fn from_the_root_only_named_files_and_their_needs_are_shown() {
    let root = tree(&[
        ("app/package.json", "{}"),
        ("app/dist/a.js", ""),
        ("app/.env", ""),
        ("node_modules/b/b.js", ""),
        ("lone/c.py", ""),
        ("lone/d.py", ""),
        ("lone/diary.txt", ""),
    ]);
    let base = root.path().display();
    let installed = prepared(
        &format!("cat {base}/app/dist/a.js --also={base}/lone/c.py /tmp /home /"),
        Path::new("/"),
    )
    .unwrap();
    for (path, visible) in [
        ("app/package.json", true),
        ("node_modules/b", true),
        ("lone/d.py", true),
        ("app/.env", false),
        ("lone/diary.txt", false),
        ("", false),
    ] {
        assert_eq!(shows(&installed, &root.path().join(path)), visible, "{path}");
    }
}

#[test]
fn home_is_never_shown_whole() {
    let home = std::env::home_dir().unwrap();
    let installed = prepared(&format!("cat . {}", home.display()), &home).unwrap();
    assert!(!shows(&installed, &home));
}

#[test]
fn an_environment_brings_its_python_but_not_that_pythons_settings() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let root = tree(&[
        ("base/bin/python3.12", ""),
        ("base/lib/os.py", ""),
        ("base/pip.conf", ""),
        ("env/pyvenv.cfg", ""),
        ("env/bin/activate", ""),
        ("app/a.py", ""),
    ]);
    let at = |path: &str| root.path().join(path);
    fs::set_permissions(at("base/bin/python3.12"), fs::Permissions::from_mode(0o755)).unwrap();
    symlink(at("base/bin/python3.12"), at("env/bin/python")).unwrap();
    let installed = prepared("../env/bin/python a.py", &at("app")).unwrap();
    assert_eq!(installed.programs[0].argv, [host::text(at("env/bin/python")), "a.py".into()]);
    assert!(shows(&installed, &at("env/pyvenv.cfg")) && shows(&installed, &at("base/lib/os.py")));
    assert!(!shows(&installed, &at("base/pip.conf")));
    let error = prepared("../env/bin/python b.py", &at("app")).unwrap_err();
    assert!(
        matches!(error, InstallError::Input { message, .. } if message == "the script `b.py` was not found")
    );
}

#[test]
fn a_missing_program_is_bad_input() {
    let root = tree(&[("server.js", "")]);
    for line in ["./server.js a", "server.js a", "no-such-program a"] {
        assert!(matches!(prepared(line, root.path()), Err(InstallError::Input { .. })), "{line}");
    }
}

#[test]
fn a_program_that_is_only_named_like_a_runtime_needs_no_script() {
    use std::os::unix::fs::PermissionsExt;
    let root = tree(&[("node-notes", "")]);
    fs::set_permissions(root.path().join("node-notes"), fs::Permissions::from_mode(0o755)).unwrap();
    assert_eq!(prepared("./node-notes stdio", root.path()).unwrap().programs[0].argv[1], "stdio");
}

#[test]
fn an_editable_install_is_shown_whatever_letters_its_path_has() {
    let root = tree(&[
        ("mi café/pyproject.toml", ""),
        ("app/.venv/pyvenv.cfg", ""),
        ("app/.venv/bin/python", ""),
    ]);
    let info = root.path().join("app/.venv/lib/python3.12/site-packages/a-1.dist-info");
    let url = format!("file://{}/mi%20caf%C3%A9", root.path().display());
    let origin = serde_json::json!({"url": url, "dir_info": {"editable": true}});
    fs::create_dir_all(&info).unwrap();
    fs::write(info.join("direct_url.json"), origin.to_string()).unwrap();
    let installed = prepared("cat a", &root.path().join("app")).unwrap();
    assert!(shows(&installed, &root.path().join("mi café")));
}
