use serde_json::json;

use super::npm::DAY;
use super::registry::write_files;
use super::user::{DECOY, User};

crate::tests![
    versions_follow_the_date_and_the_constraints,
    no_package_code_runs_outside_the_sandbox,
    a_dependency_without_a_wheel_is_built_and_not_avoided,
    a_dependency_that_does_not_build_falls_back_on_an_older_wheel,
    an_older_version_for_the_local_python_is_remarked_on,
    each_failure_to_fetch_has_its_own_cause,
    a_yank_is_told_with_its_reason,
];

const PRINT_PART: &str = "import part\ndef main(): print(part.VERSION)";

fn versions_follow_the_date_and_the_constraints() {
    let user = User::new();
    user.registry.wheel("part", "1", DAY, "", &[("part.py", "VERSION = 1")]);
    user.registry.wheel("part", "2", "2024-01-02", "", &[("part.py", "VERSION = 2")]);
    let digest = user.registry.wheel(
        "server",
        "1.0",
        DAY,
        "Requires-Dist: part\n",
        &[("server/__init__.py", PRINT_PART)],
    );
    write_files(user.folder.path(), &[("uv.toml", "no-index = true")]);

    let latest = user.install("pypi:Server");
    assert_eq!(latest["printed"], "2", "{latest}");
    assert_eq!(latest["subject"]["purl"], "pkg:pypi/server@1.0");
    assert_eq!(latest["subject"]["digest"], digest);
    assert_eq!(latest["dependencies"], json!(["part==2", "server==1.0"]));
    assert_eq!(
        (&latest["readme"], &latest["requirements"]),
        (&json!("About server.\n"), &json!(["part"]))
    );
    assert!(
        std::path::Path::new(latest["package_folder"].as_str().unwrap())
            .join("__pycache__")
            .is_dir()
    );
    let then = user.install_with("pypi:server==1.0", &[("AS_OF", DAY)]);
    assert_eq!((&then["printed"], &then["released"]), (&json!("1"), &json!(DAY)), "{then}");
    assert_eq!(user.install_with("pypi:server==1.0", &[("CONSTRAINT", "part<2")])["printed"], "1");
    assert_eq!(user.install("uvx --with part==1 --from server==1.0 server")["printed"], "1");
}

fn no_package_code_runs_outside_the_sandbox() {
    let user = User::new();
    let leave_mark =
        format!("import os; os.system('touch {} 2>/dev/null')", user.path("outside").display());
    user.registry.wheel("tool", "1", DAY, "", &[("tool.py", ""), ("tool.pth", &leave_mark)]);
    let digest = user.registry.source(
        "server",
        "1",
        &format!("import tool\n{leave_mark}\nopen('{DECOY}')"),
        "def main(): print('built')",
    );
    write_files(
        user.folder.path(),
        &[(
            "user.toml",
            "compile-bytecode = true\nno-binary-package = ['server']\n[pip]\nno-binary = ['server']",
        )],
    );

    let installed = user.install_with("uvx --with tool server", &[("UV_COMPILE_BYTECODE", "1")]);
    assert_eq!(installed["printed"], "built", "{installed}");
    assert_eq!(installed["subject"]["digest"], digest);
    assert!(
        installed["script_events"]
            .as_array()
            .unwrap()
            .iter()
            .any(|event| event["Open"]["path"] == DECOY)
    );
    assert!(!user.path("outside").exists());
}

fn a_dependency_without_a_wheel_is_built_and_not_avoided() {
    let user = User::new();
    user.registry.wheel("tool", "1", DAY, "", &[]);
    user.registry.wheel("part", "1", DAY, "", &[("part.py", "VERSION = 1")]);
    user.registry.source("part", "2", "", "VERSION = 2");
    user.registry.wheel("server", "1", DAY, "Requires-Dist: part\n", &[("server.py", PRINT_PART)]);
    let installed = user.install_with("pypi:server==1", &[("AS_OF", DAY)]);
    assert_eq!(installed["printed"], "2", "{installed}");
}

fn a_dependency_that_does_not_build_falls_back_on_an_older_wheel() {
    let user = User::new();
    user.registry.wheel("tool", "1", DAY, "", &[]);
    user.registry.wheel("part", "1", DAY, "", &[("part.py", "VERSION = 1")]);
    user.registry.source("part", "2", "raise SystemExit('cargo: command not found')", "");
    user.registry.wheel("server", "1", DAY, "Requires-Dist: part\n", &[("server.py", PRINT_PART)]);
    user.registry.wheel("server", "2", DAY, "Requires-Dist: part>=2\n", &[]);
    let installed = user.install("pypi:server==1");
    assert_eq!(installed["printed"], "1", "{installed}");
    assert!(
        installed["remarks"][0]
            .as_str()
            .unwrap()
            .contains("The source build of part 2 needs a program")
    );
    assert_eq!(user.install("pypi:server==2")["error"], "needs-program");
}

fn an_older_version_for_the_local_python_is_remarked_on() {
    let user = User::new();
    user.registry.wheel("server", "1", DAY, "", &[("server.py", "def main(): print(1)")]);
    user.registry.wheel("server", "2", DAY, "Requires-Python: >=3.90\n", &[]);
    let installed = user.install("pypi:server");
    assert_eq!(
        installed["remarks"],
        json!([
            "The latest version, 2, cannot run here. It needs Python >=3.90, which is not installed. So this is 1."
        ]),
        "{installed}"
    );
    assert_eq!(user.install("pypi:server==2")["error"], "needs-runtime");
}

fn each_failure_to_fetch_has_its_own_cause() {
    let user = User::new();
    user.registry.wheel("part", "1", DAY, "Requires-Dist: base==1\n", &[]);
    ["1", "2"].iter().for_each(|version| _ = user.registry.wheel("base", version, DAY, "", &[]));
    user.registry.wheel(
        "conflict",
        "1",
        DAY,
        "Requires-Dist: part==1\nRequires-Dist: base==2\n",
        &[],
    );
    user.registry.wheel("orphan", "1", DAY, "Requires-Dist: gone\n", &[]);
    for (target, error, words) in [
        ("pypi:gone", "input", "no package named `gone`"),
        ("pypi:part==9", "input", "has no version 9"),
        ("pypi:conflict==1", "does-not-install", "Its dependencies cannot be installed"),
        ("pypi:orphan==1", "needs-network", "gone was not found"),
        ("uvx --python 3.90 part==1", "machine", "Python 3.90 is not installed"),
    ] {
        let failed = user.install(target);
        assert!(
            failed["error"] == error && failed["message"].as_str().unwrap().contains(words),
            "{target}: {failed}"
        );
    }
    user.registry.go_down();
    let failed = user.install("pypi:other");
    assert!(
        failed["error"] == "machine"
            && failed["message"].as_str().unwrap().starts_with("cannot fetch"),
        "{failed}"
    );
}

fn a_yank_is_told_with_its_reason() {
    let user = User::new();
    user.registry.wheel("server", "1.0", DAY, "", &[("server.py", "def main(): pass")]);
    user.registry
        .amend("/simple/server/", |listing| listing["files"][0]["yanked"] = json!("It loses data"));
    let installed = user.install("pypi:server==1.0");
    assert_eq!(
        installed["subject"]["withdrawal"],
        json!({"kind": "yanked", "message": "It loses data"}),
        "{installed}"
    );
}
