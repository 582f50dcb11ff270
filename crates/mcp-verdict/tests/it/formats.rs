//! `--format`, `render`, `diff`, `completions` and `man`.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::binary::{Ran, run, verdict};
use crate::fixture::{SERVERS, command};

fn in_folder(folder: &Path, line: &str) -> Ran {
    run(verdict(&line.split(' ').collect::<Vec<_>>()).current_dir(folder))
}

/// A report of one tool, with no more than the fields that are always there.
pub fn save(path: &Path, functional: Option<&str>, outcome: &str) {
    let report = json!({
        "format": "mcp-verdict.report.v1",
        "subject": {"purl": "pkg:npm/example@1.0.0"},
        "evaluations": [{"functional": functional, "reliability": 100, "latency_ms": 10,
                         "tools": [{"name": "render_report", "outcome": outcome}]}],
    });
    fs::write(path, report.to_string()).unwrap();
}

#[test]
fn a_saved_report_renders_as_check_would_have_written_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("report.json");
    let options = ["--min-grade", "A", "--format", "json", "--output", path.to_str().unwrap()];
    let checked = run(&mut command("faulty.mjs sum", &options));
    let line = checked.stdout.lines().nth(1).unwrap();
    assert!(line.starts_with("Grade B"), "{}", checked.stdout);
    let render = |format| {
        in_folder(folder.path(), &format!("render report.json --min-grade A --format {format}"))
    };
    assert_eq!(render("text").stdout, checked.stdout);
    assert_eq!(render("json").stdout, fs::read_to_string(&path).unwrap());
    for format in ["markdown", "sarif", "junit", "html"] {
        let ran = render(format);
        assert_eq!((ran.code, checked.code), (1, 1), "{format}");
        for text in [line, "is not met", "gave a wrong answer", "mcp-verdict check --seed"] {
            assert!(ran.stdout.contains(text), "no {text} in {}", ran.stdout);
        }
    }
}

#[test]
fn sarif_alerts_go_on_a_file_named_from_the_repositorys_root() {
    let folder = tempfile::tempdir().unwrap();
    let server = folder.path().join("servers/one");
    fs::create_dir_all(&server).unwrap();
    fs::create_dir(folder.path().join(".git")).unwrap();
    fs::write(server.join("pyproject.toml"), "").unwrap();
    fs::write(folder.path().join("top.json"), "").unwrap();
    save(&server.join("r.json"), Some("fail"), "broken");
    let uri = |options: &str| {
        let ran = in_folder(&server, &format!("render r.json --format sarif{options}"));
        let log: Value = serde_json::from_str(&ran.stdout).unwrap();
        log["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
            .clone()
    };
    assert_eq!(uri(""), "servers/one/pyproject.toml");
    assert_eq!(uri(" --sarif-location ../../top.json"), "top.json");
    in_folder(&server, "render r.json --sarif-location nowhere").assert_refused(2, "not a file");
}

#[test]
fn a_report_is_recomputed_and_a_bad_one_refused() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    save(&folder.join("r.json"), Some("fail"), "broken");
    let mut report: Value =
        serde_json::from_str(&in_folder(folder, "render r.json --format json").stdout).unwrap();
    report["score"]["grade"] = "A".into();
    fs::write(folder.join("edited.json"), format!("\u{feff}// mine\r\n{report}")).unwrap();
    let edited = in_folder(folder, "render edited.json --format markdown");
    assert!(edited.stdout.contains("Grade D 65.0") && edited.stderr.contains("differs"));

    report["evaluations"][0]["reliability"] = 500.into();
    fs::write(folder.join("wild.json"), report.to_string()).unwrap();
    in_folder(folder, "render wild.json").assert_refused(2, "from 0 to 100");
    in_folder(folder, "diff r.json missing.json").assert_refused(2, "missing.json");
    in_folder(folder, "diff r.json r.json --max-file 10").assert_refused(2, "limit");
    in_folder(folder, "diff - -").assert_refused(2, "stdin");
    in_folder(folder, "render r.json --format html -o ./r.json")
        .assert_refused(2, "name the same file");
}

#[test]
fn diff_exits_with_1_only_for_a_regression() {
    let folder = tempfile::tempdir().unwrap();
    save(&folder.path().join("good"), Some("pass"), "worked");
    save(&folder.path().join("bad"), Some("fail"), "broken");
    save(&folder.path().join("none"), None, "untested");
    for (pair, code) in [("good good", 0), ("good bad", 1), ("bad good", 0), ("good none", 1)] {
        let [text, markdown, json] = ["text", "markdown", "json"]
            .map(|format| in_folder(folder.path(), &format!("diff {pair} --format {format}")));
        assert_eq!([text.code, markdown.code, json.code], [code; 3], "{}", text.stdout);
        assert_eq!(serde_json::from_str::<Value>(&json.stdout).unwrap()["regression"], code == 1);
    }
}

#[test]
fn bash_completes_a_format() {
    let script = run(&mut verdict(&["completions", "bash"])).stdout;
    let ask = r#"COMP_WORDS=(mcp-verdict check --format sa) COMP_CWORD=3
        $(complete -p mcp-verdict | grep -o ' _[^ ]*') mcp-verdict sa --format; echo "${COMPREPLY[@]}""#;
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("ask"), script + ask).unwrap();
    assert_eq!(run(Command::new("bash").arg(folder.path().join("ask"))).stdout, "sarif\n");
    in_folder(Path::new(SERVERS), "completions dos").assert_refused(2, "fish");
}

#[test]
fn the_manual_has_a_page_for_each_command() {
    let folder = tempfile::tempdir().unwrap();
    let page = in_folder(folder.path(), "man").stdout;
    assert!(page.contains(".TH mcp-verdict 1") && page.contains("Exit codes"), "{page}");
    assert_eq!(in_folder(folder.path(), "man --folder man1").code, 0);
    let check = fs::read_to_string(folder.path().join("man1/mcp-verdict-check.1")).unwrap();
    assert!(check.contains(r"\-\-min\-grade"), "{check}");
}
