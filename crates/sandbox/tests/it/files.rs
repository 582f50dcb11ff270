use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::Path;

use verdict_sandbox::{Access, Entry, Exit, Spec};

use crate::support::*;

crate::tests![
    what_is_written_can_be_read_and_listed,
    writing_replaces_whatever_a_command_left,
    a_throwaway_mount_is_writable_and_forgotten,
    a_writable_mount_leaves_files_that_are_the_users,
    mounts_nest_and_may_lie_in_scratch_space,
    masked_paths_are_empty,
    a_throwaway_source_keeps_what_is_mounted_within_it,
];

/// A folder that only its owner can enter, with a file that only its owner can read.
fn private_project() -> tempfile::TempDir {
    let folder = tempfile::Builder::new().prefix("odd, name: ").tempdir().unwrap();
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o700)).unwrap();
    fs::create_dir(folder.path().join("sub")).unwrap();
    fs::write(folder.path().join("sub/own"), "original\n").unwrap();
    fs::set_permissions(folder.path().join("sub/own"), fs::Permissions::from_mode(0o600)).unwrap();
    folder
}

fn what_is_written_can_be_read_and_listed() {
    let sandbox = start(&spec());
    let link = Entry::Symlink { path: "/tmp/w/link".into(), target: "/usr".into() };
    sandbox.write(&[file("/tmp/w/a/note", "hello"), link]).unwrap();
    stdout(&sandbox, &shell("mkfifo /tmp/w/pipe"));
    let read = |path: &str| sandbox.read(Path::new(path), 4).unwrap();
    assert_eq!(read("/tmp/w/a/note").unwrap(), b"hell");
    assert_eq!(["/tmp/w/pipe", "/tmp/w/a", "/tmp/w/none"].map(read), [None, None, None]);
    let listed = ["a", "a/note", "link", "pipe"].map(|name| Path::new("/tmp/w").join(name));
    assert_eq!(sandbox.tree("/tmp/w".as_ref()).unwrap(), listed);
    assert!(sandbox.tree("/tmp/w/link".as_ref()).unwrap().is_empty());
    assert_eq!(stdout(&sandbox, &shell("stat -c '%s %a' /tmp/w/a/note")), "5 600\n");
}

fn writing_replaces_whatever_a_command_left() {
    let sandbox = start(&spec());
    stdout(
        &sandbox,
        &shell(
            "cd /tmp; mkfifo pipe; mkdir -p locked/in; touch locked/in/x plain; chmod 0 locked/in locked",
        ),
    );
    let paths = ["/tmp/pipe", "/tmp/locked", "/tmp/plain/below"];
    sandbox.write(&paths.map(|path| file(path, "new"))).unwrap();
    assert_eq!(stdout(&sandbox, &shell(&format!("cat {}", paths.join(" ")))), "newnewnew");
    sandbox
        .write(&["/tmp/plain", "/tmp/never"].map(|path| Entry::Remove { path: path.into() }))
        .unwrap();
    assert_eq!(sandbox.tree("/tmp".as_ref()).unwrap().len(), 2);
    assert!(sandbox.write(&[file("/usr/new", "")]).unwrap_err().to_string().contains("/usr/new"));
}

fn a_throwaway_mount_is_writable_and_forgotten() {
    let project = private_project();
    let own = project.path().join("sub/own");
    let mounts = vec![
        mount(&project, "/srv/app", Access::Throwaway),
        mount(&own, "/srv/one", Access::Throwaway),
    ];
    let script = "cd /srv/app && echo more | tee -a sub/own >> ../one && touch new && cat sub/own ../one && rm -r sub";
    assert_eq!(
        stdout(&start(&Spec { mounts, ..spec() }), &shell(script)),
        "original\nmore\n".repeat(2)
    );
    assert_eq!(fs::read_to_string(own).unwrap(), "original\n");
    assert!(!project.path().join("new").exists());
}

fn a_writable_mount_leaves_files_that_are_the_users() {
    let project = private_project();
    let sandbox =
        start(&Spec { mounts: vec![mount(&project, "/app", Access::Writable)], ..spec() });
    stdout(
        &sandbox,
        &shell("cd /app && mkdir made && echo built > made/out && echo more >> sub/own"),
    );
    assert_ne!(run(&sandbox, &shell("chmod u+s /app/made/out")).exit, Some(Exit::Code(0)));
    drop(sandbox);
    let made = fs::metadata(project.path().join("made/out")).unwrap();
    assert_eq!(
        (made.uid(), made.mode() & 0o7777),
        (fs::metadata("/proc/self").unwrap().uid(), 0o644)
    );
    assert_eq!(fs::read_to_string(project.path().join("sub/own")).unwrap(), "original\nmore\n");
    project.close().unwrap();
}

fn mounts_nest_and_may_lie_in_scratch_space() {
    let project = private_project();
    let mounts = vec![
        mount(project.path().join("sub"), "/tmp/deep/app/inner", Access::ReadOnly),
        mount(&project, "/tmp/deep/app", Access::Throwaway),
        mount(project.path().join("sub/own"), "/home/sandbox/.config/tool/own", Access::ReadOnly),
    ];
    let script = "cat /tmp/deep/app/inner/own .config/tool/own && touch .config/beside /tmp/deep/beside \
                  && ! touch /tmp/deep/app/inner/new && ! touch .config/tool/own";
    assert_eq!(stdout(&start(&Spec { mounts, ..spec() }), &shell(script)), "original\n".repeat(2));
}

fn masked_paths_are_empty() {
    let project = private_project();
    fs::write(project.path().join(".env"), "secret").unwrap();
    fs::write(project.path().join("behind"), "secret").unwrap();
    symlink("behind", project.path().join(".link")).unwrap();
    for access in [Access::Throwaway, Access::ReadOnly] {
        let masked = ["/app/.env", "/app/.link", "/app/sub", "/app/sub/own", "/app/absent"]
            .map(Into::into)
            .into();
        let sandbox =
            start(&Spec { mounts: vec![mount(&project, "/app", access)], masked, ..spec() });
        assert_eq!(
            stdout(
                &sandbox,
                &shell("cd /app && cat .env .link behind && ls sub && ! grep -rI secret . /run")
            ),
            ""
        );
    }
}

/// Run in a mount namespace of the test's own, with a file system mounted at `PROJECT/sub`.
pub fn show_submount_if_requested() {
    if let [_, flag, project] = &std::env::args().collect::<Vec<_>>()[..]
        && flag == "--show-submount"
    {
        let sandbox =
            start(&Spec { mounts: vec![mount(project, "/app", Access::Throwaway)], ..spec() });
        print!(
            "{}",
            stdout(&sandbox, &shell("echo more >> /app/sub/mounted && cat /app/sub/mounted"))
        );
        std::process::exit(0);
    }
}

fn a_throwaway_source_keeps_what_is_mounted_within_it() {
    let (project, volume) = (private_project(), private_project());
    fs::write(volume.path().join("mounted"), "volume\n").unwrap();
    let mut command = std::process::Command::new("bwrap");
    command
        .args(["--dev-bind", "/", "/", "--bind"])
        .arg(volume.path())
        .arg(project.path().join("sub"));
    let output = command
        .arg(std::env::current_exe().unwrap())
        .arg("--show-submount")
        .arg(project.path())
        .output()
        .unwrap();
    assert_eq!(output.stdout, b"volume\nmore\n", "{output:?}");
}
