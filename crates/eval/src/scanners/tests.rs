use serde_json::{Value, json};
use verdict_report::ScanStatus::{Clean, Failed, Flagged, Partial, Skipped};
use verdict_report::{Flag, Scan, Severity};

use super::*;

fn scan(file: &Value) -> Scan {
    let tool =
        |name| json!({"name": name, "outcome": "worked", "definition": {"description": "Now"}});
    let evaluation = serde_json::from_value(json!({"tools": [tool("add"), tool("sub")]})).unwrap();
    import("dir/scan.json", &file.to_string()).unwrap()[0].about(&evaluation, "@acme/sums")
}

/// The flags that scans add to our own.
fn raised(scans: &[Scan], own: &[Flag]) -> Vec<Flag> {
    let mut evaluation = Evaluation { flags: own.to_vec(), ..Evaluation::default() };
    verdict_judge::add_scans(&mut evaluation, scans);
    evaluation.flags.split_off(own.len())
}

fn found(scan: &Scan) -> Vec<(&str, Severity, String)> {
    scan.findings.iter().map(|f| (f.rule.as_str(), f.severity, f.tools.join(" "))).collect()
}

fn cisco(tool: &str, severity: &str) -> Value {
    json!({"status": "completed", "is_safe": false, "tool_name": tool, "tool_description": "Now", "findings": {
        "yara_analyzer": {"severity": severity, "threat_names": ["POISON"], "threat_summary": "Found"},
        "readiness_analyzer": {"severity": "HIGH"},
    }})
}

#[test]
fn cisco_is_clean_only_when_it_covered_every_tool() {
    let status = |add, sub| scan(&json!([cisco("add", add), cisco("sub", sub)])).status;
    assert_eq!(status("SAFE", "SAFE"), Clean);
    assert_eq!(status("SAFE", "UNKNOWN"), Partial);
    assert_eq!(status("UNKNOWN", "UNKNOWN"), Failed);
    assert_eq!(scan(&json!([cisco("add", "SAFE")])).status, Partial);
    assert_eq!(scan(&json!([cisco("other", "HIGH")])).status, Skipped);
    let entries = json!([cisco("add", "HIGH"), cisco("sub", "SAFE")]);
    for file in [json!({"scan_results": entries}), json!({"mcp.json": entries}), entries] {
        assert_eq!(found(&scan(&file)), [("POISON", Severity::Medium, "add".to_owned())]);
    }
}

#[test]
fn a_finding_about_an_older_description_does_not_count() {
    let mut old = cisco("add", "HIGH");
    old["tool_description"] = json!("Then");
    assert_eq!(scan(&json!([old, cisco("sub", "SAFE")])).findings, []);
}

#[test]
fn risk_indexes_are_taken_from_this_server_alone() {
    let server = |name, tools: [&str; 2], score| {
        json!({"name": name,
        "entities": [{"name": "p", "type": "prompt"}, {"name": tools[0], "type": "tool"}, {"name": tools[1], "type": "tool"}],
        "risk_indexes": {"prompt_injection_tool_desc": {"score": score, "evidence": "e", "affected_tools": [2]}}})
    };
    let file = |servers| json!({"scan_path_responses": [{"path": "p", "server_risks": servers}]});
    let ours = server("b", ["add", "sub"], 100);
    let both = scan(&file(json!([server("a", ["add", "mail"], 1000), ours])));
    assert_eq!(found(&both), [("prompt_injection_tool_desc", Severity::Low, "sub".to_owned())]);
    assert_eq!((both.status, both.detail.as_str()), (Flagged, "imported from scan.json"));
    assert_eq!(scan(&file(json!([ours, server("c", ["add", "sub"], 900)]))).status, Skipped);
    assert_eq!(scan(&file(json!([{"name": "sums", "error": {"message": "m"}}]))).status, Failed);
}

#[test]
fn issues_and_verdicts_count_prompts_before_tools() {
    let signature =
        json!({"prompts": [{"name": "p"}], "tools": [{"name": "add"}, {"name": "sub"}]});
    let issue = |code, reference| json!({"code": code, "message": "m", "reference": reference});
    let file = |issues| json!({"p": {"path": "p", "servers": [{"name": "x"}, {"signature": signature}], "issues": issues}});
    let issues =
        [issue("E001", json!([1, 1])), issue("E002", json!([0, 1])), issue("TF001", json!(null))];
    assert_eq!(found(&scan(&file(json!(issues)))), [("E001", Severity::Medium, "add".to_owned())]);
    assert_eq!(scan(&file(json!([issue("X001", json!([1, 2]))]))).status, Partial);
    assert_eq!(scan(&file(json!([]))).status, Failed);

    let result = [true, true, false].map(|verified| json!({"verified": verified}));
    let oldest =
        json!({"p": {"path": "p", "servers": [{"signature": signature, "result": result}]}});
    assert_eq!(found(&scan(&oldest)), [("not verified", Severity::Medium, "sub".to_owned())]);
}

fn sarif(results: Value) -> Value {
    let rules = json!([{"id": "R1", "defaultConfiguration": {"level": "error"}}]);
    json!({"runs": [{"tool": {"driver": {"name": "Some Lint", "rules": rules}}, "results": results}]})
}

#[test]
fn sarif_counts_only_results_that_stand() {
    let results = json!([
        {"ruleIndex": 0, "message": {}, "locations": [{"logicalLocations": [{"name": "add"}]}]},
        {"ruleId": "R2", "message": {}},
        {"ruleId": "R1", "message": {}, "kind": "pass"},
        {"ruleId": "R1", "message": {}, "suppressions": [{"kind": "inSource"}]},
    ]);
    assert_eq!(
        found(&scan(&sarif(results))),
        [("R1", Severity::Medium, "add".to_owned()), ("R2", Severity::Low, String::new())]
    );
    assert_eq!(scan(&sarif(json!([]))).status, Clean);
    assert_eq!(scan(&sarif(Value::Null)).status, Failed);
}

#[test]
fn of_too_many_findings_the_gravest_are_kept() {
    let mut results = vec![json!({"ruleId": "R2", "message": {}}); 1200];
    results.push(json!({"ruleId": "R1", "message": {}}));
    let scan = scan(&sarif(results.into()));
    assert_eq!((scan.findings.len(), scan.findings[0].severity), (1000, Severity::Medium));
    assert!(scan.detail.ends_with("the gravest 1000 of 1201 findings are kept"), "{}", scan.detail);
}

#[test]
fn a_scanner_raises_one_flag_and_does_not_repeat_ours() {
    let own = json!([{"check": "hidden-instructions", "severity": "medium", "resolved": false, "tools": ["add"]}]);
    let own: Vec<_> = serde_json::from_value(own).unwrap();
    let scanned = |sub| scan(&json!([cisco("add", "HIGH"), cisco("sub", sub)]));
    assert_eq!(raised(&[scanned("SAFE")], &own), []);
    let [flag] = &raised(&[scanned("LOW"), scanned("LOW")], &own)[..] else { panic!() };
    assert_eq!((flag.check.as_str(), flag.severity), ("scanner-cisco", Severity::Low));
    assert_eq!(flag.tools, ["sub"]);
}

#[test]
fn a_bad_file_is_refused_with_its_name_line_and_cause() {
    for (text, message) in [
        ("\n{\"mcpServers\": {}}", "line 2: it holds no scan results"),
        ("[]", "line 1: it holds no scan results"),
        ("{\"runs\": []}", "line 1: it holds no scan results"),
        ("{\"runs\": [\n{}]}", "line 2, column 2: missing field `tool`"),
    ] {
        let error = import("f.json", text).unwrap_err().to_string();
        assert!(error.starts_with(&format!("cannot read f.json: {message}")), "{error}");
    }
}
