//! Evidence is readable, and says which run it is from.

use serde_json::{Value, json};
use verdict_report::words::without_install_folders;
use verdict_report::{Evaluation, html};

use crate::examples::{from, healthy, report, stopped, troubled};
use crate::formats::every_format;

/// A healthy run whose first tool gave this result.
fn answered(seed: u64, result: Value) -> Evaluation {
    let mut evaluation = Evaluation { seed, ..healthy() };
    evaluation.timing.startup_ms = Some(seed as f64);
    evaluation.tools[0].calls = vec![0];
    evaluation.calls = from(json!([{
        "id": 0, "phase": "explore", "process": 0, "method": "tools/call", "elapsed_ms": 1,
        "params": {"name": "read", "arguments": {}}, "reply": {"kind": "result", "result": result},
    }]));
    evaluation
}

fn text(text: &str) -> Value {
    json!({"content": [{"type": "text", "text": text}]})
}

fn tools(evaluations: Vec<Evaluation>) -> String {
    html::Parts::new(&report(evaluations)).tools().replace("&#34;", "\"")
}

#[test]
fn a_structured_reply_is_laid_out_and_shown_once() {
    let rows =
        Vec::from_iter((0..8).map(|n| json!({"id": n, "title": format!("note number {n}")})));
    let mut result = text(&json!({"notes": rows}).to_string());
    result["structuredContent"] = json!({"notes": rows});
    let shown = tools(vec![answered(1, result)]);
    assert_eq!(
        shown.matches("\n    {\"id\":7,\"title\":\"note number 7\"}\n").count(),
        1,
        "{shown}"
    );
    assert!(!shown.contains('\\'), "{shown}");

    let mut result = text("Two notes");
    result["structuredContent"] = json!({"count": 2});
    let shown = tools(vec![answered(1, result)]);
    assert!(shown.contains("<pre>Two notes</pre>") && shown.contains("<pre>{\"count\":2}</pre>"));

    let exact = r#"{"id": 12345678901234567890123, "id": 1.50}"#;
    assert!(tools(vec![answered(1, text(exact))]).contains(exact));
}

#[test]
fn the_latest_run_gives_the_evidence_and_each_piece_names_its_run() {
    let runs = || vec![answered(11, text("the first")), answered(22, text("the second"))];
    let page = html::page(&report(runs()), None);
    assert!(page.contains("the second") && !page.contains("the first"), "{page}");
    assert!(page.contains("<dd>2 of 2, with seed 22</dd>") && page.contains("start-up 22"));

    let page = html::page(&report([vec![troubled()], runs()].concat()), None);
    let flag = page.split("id=\"flag-command-execution\"").nth(1).unwrap();
    assert!(flag.split("</article>").next().unwrap().contains("<dd>1 of 3, with seed 0</dd>"));
    assert!(!html::page(&report(vec![troubled()]), None).contains("<dt>run</dt>"));
}

#[test]
fn a_server_that_never_started_keeps_its_number_and_is_not_called_secure() {
    let failure = || stopped("does-not-start", Some("fail"), "It lacks `main`.");
    for shown in every_format(&report(vec![failure()])) {
        assert!(shown.contains("Grade F 42.5 · security not tested"), "{shown}");
    }
    assert!(html::page(&report(vec![failure()]), None).contains("It lacks <code>main</code>."));
    assert!(!report(vec![failure(), healthy()]).security_untested());
}

#[test]
fn a_traceback_keeps_its_files_and_loses_the_machine_s_folders() {
    for (printed, shown) in [
        (
            r#"File "/home/a/uv/cpython/lib/python3.12/runpy.py", line 8"#,
            r#"File "…/lib/python3.12/runpy.py", line 8"#,
        ),
        ("/srv/w/venv/lib/python3.11/site-packages/x/y.py:3", "…/site-packages/x/y.py:3"),
        ("at f (file:///srv/w/node_modules/x/a.js:1:2)", "at f (…/node_modules/x/a.js:1:2)"),
        ("/usr/bin/env: no node", "/usr/bin/env: no node"),
        ("see https://example.org/bin/a", "see https://example.org/bin/a"),
    ] {
        assert_eq!(without_install_folders(printed), shown);
    }
}
