use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};

use super::npm::{DAY, publish};
use super::user::User;

crate::tests![
    concurrent_runs_share_one_install_that_none_can_alter,
    a_day_old_install_is_renewed_or_else_kept,
    a_killed_install_leaves_nothing_in_the_way,
    an_install_past_the_size_removes_the_one_used_longest_ago,
];

const TARGET: &str = "npm:server@1.0.0";

fn children(folder: PathBuf) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
}

fn entry(user: &User) -> Option<PathBuf> {
    children(user.path("cache/installs-v1")).pop()
}

fn make_old(user: &User) {
    let file = entry(user).unwrap().join("record.json");
    let mut record: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    record["resolved_at"] = "2024-06-01T00:00:00Z".into();
    fs::write(file, record.to_string()).unwrap();
}

fn concurrent_runs_share_one_install_that_none_can_alter() {
    let user = User::new();
    let code = "const fs = require('fs'), log = __dirname + '/log'; fs.appendFileSync(log, 'x'); console.log(fs.readFileSync(log, 'utf8'))";
    publish(&user, "server", json!({}), code);
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert_eq!(user.install(TARGET)["printed"], "x"));
        }
    });
    let requests = user.registry.requests();
    assert_eq!(requests.iter().filter(|path| path.ends_with(".tgz")).count(), 1);
    assert_eq!(user.install(TARGET)["printed"], "x");
    assert_eq!(user.registry.requests(), requests);
}

fn a_day_old_install_is_renewed_or_else_kept() {
    let user = User::new();
    user.registry.npm(json!({"name": "part", "version": "1.0.0"}), DAY, &[]);
    publish(
        &user,
        "server",
        json!({"dependencies": {"part": "*"}}),
        "console.log(require('part/package.json').version)",
    );
    let first = user.install(TARGET);
    make_old(&user);
    assert_eq!(
        user.install(TARGET)["mounts"],
        first["mounts"],
        "nothing drifted, so nothing is rebuilt"
    );
    user.registry.npm(json!({"name": "part", "version": "2.0.0"}), DAY, &[]);
    make_old(&user);
    assert_eq!(user.install(TARGET)["printed"], "2.0.0");
    user.registry.go_down();
    make_old(&user);
    let kept = user.install(TARGET);
    assert_eq!(kept["printed"], "2.0.0");
    assert!(
        kept["remarks"][0]
            .as_str()
            .unwrap()
            .starts_with("This is the install cached on 2024-06-01"),
        "{kept}"
    );
}

fn a_killed_install_leaves_nothing_in_the_way() {
    let user = User::new();
    publish(&user, "server", json!({}), "console.log('whole')");
    let is_partial =
        |path: &PathBuf| path.file_name().unwrap().to_string_lossy().starts_with("partial-");
    let mut child = user.command(TARGET).spawn().unwrap();
    while !entry(&user).is_some_and(|entry| children(entry).iter().any(is_partial)) {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(10));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(user.install(TARGET)["printed"], "whole");
    assert!(!children(entry(&user).unwrap()).iter().any(is_partial));
}

fn an_install_past_the_size_removes_the_one_used_longest_ago() {
    let user = User::new();
    for name in ["old", "new"] {
        publish(&user, name, json!({}), "console.log('whole')");
        let installed = user.install_with(&format!("npm:{name}@1.0.0"), &[("MAX_CACHE", "1")]);
        assert_eq!(installed["printed"], "whole");
    }
    let kept = children(user.path("cache/installs-v1"));
    assert!(matches!(&kept[..], [one] if one.to_string_lossy().contains("npm-new")), "{kept:?}");
}
