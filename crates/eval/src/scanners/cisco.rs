//! The JSON of Cisco's MCP Scanner: `--raw`, for one server or for client settings, and `--format raw`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use verdict_report::{ReadError, Severity, parse_json};

use super::results::{Results, Scanned, finding};

pub(super) const NAME: &str = "cisco";

/// These rate style, and object to nearly every tool.
const NOT_ABOUT_THREATS: [&str; 2] = ["readiness_analyzer", "prompt_defense_analyzer"];

#[derive(Deserialize)]
struct Wrapped {
    scan_results: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    status: String,
    findings: BTreeMap<String, Analysis>,
    tool_name: Option<String>,
    tool_description: Option<String>,
    server_name: Option<String>,
}

#[derive(Deserialize)]
struct Analysis {
    severity: String,
    #[serde(default)]
    threat_names: Vec<String>,
    threat_summary: Option<String>,
    status: Option<String>,
}

/// `None` when it is some other format.
pub(super) fn read(file: &str, text: &str, json: &Value) -> Option<Result<Results, ReadError>> {
    let is_list = |list: &Value| list[0].get("is_safe").is_some();
    let lists = if is_list(json) {
        parse_json(file, text).map(|entries| vec![entries])
    } else if is_list(&json["scan_results"]) {
        parse_json::<Wrapped>(file, text).map(|wrapped| vec![wrapped.scan_results])
    } else if json.as_object()?.values().any(is_list) {
        parse_json::<BTreeMap<String, _>>(file, text).map(|files| files.into_values().collect())
    } else {
        return None;
    };
    Some(lists.map(|lists| Results {
        scanner: NAME.to_owned(),
        servers: lists.into_iter().flat_map(servers).collect(),
        lists_tools: true,
        ..Results::default()
    }))
}

fn servers(entries: Vec<Entry>) -> impl Iterator<Item = Scanned> {
    let mut servers: BTreeMap<Option<String>, Scanned> = BTreeMap::new();
    for entry in entries {
        add(servers.entry(entry.server_name.clone()).or_default(), entry);
    }
    servers.into_iter().map(|(name, server)| Scanned { name, ..server })
}

fn add(server: &mut Scanned, mut entry: Entry) {
    let Some(tool) = entry.tool_name else { return };
    entry.findings.retain(|analyzer, _| !NOT_ABOUT_THREATS.contains(&analyzer.as_str()));
    if entry.status != "completed" {
        server.problems.push(format!("{tool} has the status {}", entry.status));
    } else if entry.findings.is_empty() {
        server.problems.push("no threat analyzer ran".to_owned());
    }
    for (analyzer, analysis) in entry.findings {
        if analysis.status.is_some_and(|status| status == "partial" || status == "error") {
            server.problems.push(format!("{analyzer} did not finish"));
        }
        let severity = match analysis.severity.as_str() {
            "CRITICAL" | "HIGH" | "MEDIUM" => Some(Severity::Medium),
            "LOW" => Some(Severity::Low),
            "INFO" => Some(Severity::Info),
            "SAFE" => None,
            _ => {
                server.problems.push(format!("{analyzer} did not finish"));
                continue;
            }
        };
        server.was_analysed |= matches!(entry.status.as_str(), "completed" | "partial");
        let rule = analysis.threat_names.join(", ");
        let rule = if rule.is_empty() { analyzer } else { rule };
        let message = analysis.threat_summary.unwrap_or_default();
        server.findings.extend(severity.map(|s| finding(&rule, s, vec![tool.clone()], &message)));
    }
    server.tools.insert(tool, entry.tool_description);
}
