//! Real databases and a real browser, and what happens when we cannot provide them.

use std::collections::BTreeSet;
use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::binary::{run, verdict, wait_until};
use crate::fixture::{Checked, SERVERS, check, check_with, command};

const REDIS: [&str; 2] = ["--service", "redis"];

/// Each published server, the service that it needs, and a tool that is verified against it.
const PUBLISHED: [(&str, &str, &str); 3] = [
    ("npm:@modelcontextprotocol/server-postgres@0.6.2", "postgres", "query"),
    ("npm:@modelcontextprotocol/server-redis@2025.4.25", "redis", "get"),
    ("npm:@modelcontextprotocol/server-puppeteer@2025.5.12", "browser", "puppeteer_click"),
];

fn assert_published_servers_work(user: impl Fn() -> Command) {
    for (target, service, tool) in PUBLISHED {
        let ran = run(user().args(["check", target, "--format", "json", "--seed", "1"]));
        let checked = Checked::new(target, ran);
        assert!(checked.report["setup"]["services"][service].is_string(), "{checked}");
        assert_eq!(checked.tools("worked").len(), checked.list("tools").len(), "{checked}");
        assert_eq!(checked.tool(tool)["verified"], true, "{checked}");
    }
}

/// As whoever runs the tests, and then as an ordinary user if that is root.
#[test]
fn published_servers_are_graded_from_their_bare_names() {
    const ORDINARY: u32 = 64_124;
    assert_published_servers_work(|| verdict(&[]));
    if fs::metadata("/proc/self").unwrap().uid() != 0 {
        return;
    }
    // Root's own programs may be closed to other users.
    let home = tempfile::tempdir_in("/tmp").unwrap();
    fs::set_permissions(&home, fs::Permissions::from_mode(0o755)).unwrap();
    let uv = run(Command::new("sh").args(["-c", "command -v uv"])).stdout;
    for program in [env!("CARGO_BIN_EXE_mcp-verdict"), uv.trim()] {
        assert_eq!(run(Command::new("install").arg(program).arg(home.path())).code, 0);
    }
    chown(&home, Some(ORDINARY), Some(ORDINARY)).unwrap();
    assert_published_servers_work(|| {
        let mut command = Command::new(home.path().join("mcp-verdict"));
        command.env("PATH", format!("{}:/usr/local/bin:/usr/bin:/bin", home.path().display()));
        command.env("HOME", home.path()).env("MCP_VERDICT_CACHE", home.path().join("cache"));
        command.env_remove("XDG_CACHE_HOME").env("TMPDIR", "/tmp");
        command.uid(ORDINARY).gid(ORDINARY).current_dir(&home);
        command
    });
}

#[test]
fn a_port_that_it_tries_shows_the_need_and_replay_provides_it_again() {
    let checked = check("cache.mjs sound");
    checked.assert_faultless();
    assert!(checked.report["setup"]["services"]["redis"].is_string(), "{checked}");

    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, &checked.ran.stdout).unwrap();
    let ran = run(verdict(&["replay", "--local"]).arg(file.path()).current_dir(SERVERS));
    assert_eq!(ran.code, 0, "{}{}", ran.stdout, ran.stderr);

    check_with("cache.mjs sound", &["--service", "none"]).assert_ungraded("needs-network");
}

#[test]
fn a_wrong_write_is_found_in_the_service() {
    assert_eq!(check_with("cache.mjs cut", &REDIS).tools("broken"), ["set_value"]);
}

#[test]
fn a_profile_names_a_service_and_adds_to_its_seed() {
    let profile = tempfile::NamedTempFile::new().unwrap();
    let text = "[[service]]\nname = 'redis'\nseed = 'SET motto Onwards'\n\
                [[example]]\ntool = 'get_value'\narguments = { key = 'motto' }\nequals = 'Onwards'";
    fs::write(&profile, text).unwrap();
    let checked = check_with("cache.mjs sound", &["--profile", profile.path().to_str().unwrap()]);
    checked.assert_faultless();
    assert_eq!(checked.report["setup"]["profile"]["applied"], true);
}

#[test]
fn a_service_that_dies_blames_no_tool() {
    let checked = check_with("cache.mjs stops-redis", &REDIS);
    checked.assert_ungraded("needs-program");
    assert!(checked.tools("broken").is_empty(), "{checked}");
}

#[test]
fn a_service_is_no_way_to_the_host() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let port = listener.local_addr().unwrap().port();
    let checked = check_with(&format!("cache.mjs migrates {port}"), &REDIS);
    assert!(checked.ran.stdout.contains("IOERR"), "{checked}");
    assert!(listener.accept().is_err());
}

fn assert_lacks(command: &mut Command, words: &str) {
    let checked = Checked::new("cache.mjs", run(command));
    checked.assert_ungraded("needs-program");
    assert!(checked.evaluation()["obstacle"].to_string().contains(words), "{checked}");
}

#[test]
fn with_no_browser_the_report_says_how_to_get_one() {
    let mut command = command("cache.mjs", &["--service", "browser", "--format", "json"]);
    assert_lacks(command.env("MCP_VERDICT_BROWSER", "/missing"), " chromium`");
}

#[test]
fn an_unknown_service_is_refused() {
    run(&mut command("cache.mjs", &["--service", "oracle"])).assert_refused(2, "choose among");
}

#[test]
fn an_interrupted_download_is_not_trusted() {
    let cache = tempfile::tempdir().unwrap();
    let mut fetching = command("cache.mjs", &REDIS);
    fetching.env("MCP_VERDICT_CACHE", cache.path()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = fetching.spawn().unwrap();
    let found = || run(Command::new("find").arg(cache.path()).args(["-name", "programs"])).stdout;
    wait_until("the first files", || !found().is_empty());
    child.kill().unwrap();
    child.wait().unwrap();

    let mut offline = command("cache.mjs", &["--service=redis", "--no-download", "--format=json"]);
    assert_lacks(offline.env("MCP_VERDICT_CACHE", cache.path()), "--no-download forbids");
}

fn descendants(pid: &str) -> BTreeSet<String> {
    let tasks = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let lists = tasks.filter_map(|task| fs::read_to_string(task.path().join("children")).ok());
    let lists: Vec<String> = lists.collect();
    let children = lists.iter().flat_map(|list| list.split_whitespace());
    children.flat_map(|child| descendants(child).into_iter().chain([child.to_owned()])).collect()
}

#[test]
fn no_service_outlives_a_kill() {
    let mut child = command("cache.mjs hangs", &REDIS).stdout(Stdio::null()).spawn().unwrap();
    let file = |pid: &str, name| fs::read_to_string(Path::new("/proc").join(pid).join(name));
    let is_redis = |pid: &String| file(pid, "comm").is_ok_and(|it| it.starts_with("redis-server"));
    let pid = child.id().to_string();
    wait_until("the service", || descendants(&pid).iter().any(is_redis));
    let started = descendants(&pid);
    child.kill().unwrap();
    child.wait().unwrap();
    // One that is dead and not yet collected has no command line.
    let has_ended = |pid: &String| file(pid, "cmdline").unwrap_or_default().is_empty();
    wait_until("the end of every process", || started.iter().all(has_ended));
}

#[test]
fn a_runtime_that_suits_a_package_is_fetched() {
    let target = "npm:@bytebase/dbhub@1.4.0";
    let checked = Checked::new(target, run(&mut verdict(&["check", target, "--format", "json"])));
    let node = checked.report["setup"]["runtimes"]["node"].as_str().unwrap();
    assert!(node.split('.').next().unwrap().parse::<u32>().unwrap() >= 22, "{node}");
    checked.assert_faultless();
}
