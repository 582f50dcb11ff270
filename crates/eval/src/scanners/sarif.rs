//! SARIF 2.1. It does not say which server was scanned, so all of it counts.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;
use verdict_report::{ReadError, ScanFinding, Severity, parse_json};
use verdict_text::start_of;

use super::results::{Results, Scanned, finding};

#[derive(Deserialize)]
struct Log {
    runs: Vec<Run>,
}

#[derive(Deserialize)]
struct Run {
    tool: Tool,
    /// Missing when the scan did not run.
    results: Option<Vec<Entry>>,
    #[serde(default)]
    invocations: Vec<Value>,
}

#[derive(Deserialize)]
struct Tool {
    driver: Driver,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Driver {
    name: String,
    version: Option<String>,
    semantic_version: Option<String>,
    #[serde(default)]
    rules: Vec<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    message: Value,
    rule_id: Option<String>,
    rule_index: Option<i64>,
    kind: Option<String>,
    level: Option<String>,
    baseline_state: Option<String>,
    suppressions: Option<Vec<Value>>,
    #[serde(default)]
    locations: Vec<Value>,
    #[serde(default)]
    properties: Value,
}

pub(super) fn read(file: &str, text: &str) -> Result<Vec<Results>, ReadError> {
    Ok(parse_json::<Log>(file, text)?.runs.into_iter().map(results).collect())
}

fn results(run: Run) -> Results {
    let driver = run.tool.driver;
    let rules: HashMap<_, _> =
        driver.rules.iter().filter_map(|rule| Some((rule["id"].as_str()?, rule))).collect();
    let mut scanned = Scanned::default();
    for entry in run.results.iter().flatten().filter(|entry| entry.stands()) {
        let by_id = entry.rule_id.as_deref().and_then(|id| rules.get(id).copied());
        let by_index = || driver.rules.get(usize::try_from(entry.rule_index?).ok()?);
        scanned.findings.push(entry.finding(by_id.or_else(by_index).unwrap_or(&Value::Null)));
    }
    let has_failed = run.invocations.iter().any(|run| run["executionSuccessful"] == false);
    scanned.was_analysed = run.results.is_some() && !has_failed;
    if !scanned.was_analysed {
        scanned.problems.push("the scan did not finish".to_owned());
    }
    let notices = run.invocations.iter().filter_map(|i| i["toolExecutionNotifications"].as_array());
    for notice in notices.flatten().filter(|notice| notice["level"] == "error") {
        let text = notice["message"]["text"].as_str();
        scanned.problems.push(text.unwrap_or("it had an error").to_owned());
    }
    Results {
        scanner: start_of(&driver.name, 60).to_owned(),
        version: driver.version.or(driver.semantic_version).map(|v| start_of(&v, 40).to_owned()),
        servers: vec![scanned],
        ..Results::default()
    }
}

impl Entry {
    /// Not a passed check, nor fixed, nor suppressed.
    fn stands(&self) -> bool {
        let is_accepted = |s: &Value| s["status"].is_null() || s["status"] == "accepted";
        self.kind.as_deref().is_none_or(|kind| kind == "fail")
            && self.baseline_state.as_deref() != Some("absent")
            && !self.suppressions.iter().flatten().any(is_accepted)
    }

    fn finding(&self, rule: &Value) -> ScanFinding {
        let severity =
            match self.level.as_deref().or(rule["defaultConfiguration"]["level"].as_str()) {
                Some("error") => Severity::Medium,
                Some("note" | "none") => Severity::Info,
                _ => Severity::Low,
            };
        let logical = self.locations.iter().filter_map(|at| at["logicalLocations"].as_array());
        let named = ["tool", "toolName", "tool_name"].map(|key| &self.properties[key]);
        let names = logical.flatten().map(|location| &location["name"]).chain(named);
        let tools = names.filter_map(Value::as_str).map(str::to_owned).collect();
        let id = self.rule_id.as_deref().or(rule["id"].as_str()).unwrap_or("finding");
        let message = self.message["text"].as_str().or(rule["shortDescription"]["text"].as_str());
        finding(id, severity, tools, message.unwrap_or_default())
    }
}
