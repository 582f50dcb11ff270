//! The JSON of mcp-scan, later named snyk-agent-scan. It has had three forms: a verdict for each
//! tool, a list of issues, and risk indexes.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use verdict_report::{ReadError, Severity, parse_json};

use super::results::{Results, Scanned, finding};

/// Of 1,000.
const LIKELY_INJECTION: f64 = 500.0;

#[derive(Deserialize)]
struct Risks {
    scan_path_responses: Vec<RiskFile>,
}

#[derive(Deserialize)]
struct RiskFile {
    #[serde(default)]
    server_risks: Vec<RiskServer>,
    error: Option<Failure>,
}

#[derive(Deserialize)]
struct RiskServer {
    name: String,
    #[serde(default)]
    entities: Vec<Entity>,
    #[serde(default)]
    risk_indexes: BTreeMap<String, Option<Risk>>,
    error: Option<Failure>,
}

#[derive(Deserialize)]
struct Risk {
    score: f64,
    evidence: String,
    affected_tools: Option<Vec<usize>>,
}

#[derive(Deserialize)]
struct IssueFile {
    servers: Option<Vec<IssueServer>>,
    issues: Option<Vec<Issue>>,
    #[serde(default)]
    labels: Vec<Value>,
    error: Option<Failure>,
}

#[derive(Deserialize)]
struct IssueServer {
    name: Option<String>,
    signature: Option<Signature>,
    result: Option<Vec<Verdict>>,
    error: Option<Failure>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Signature {
    prompts: Vec<Entity>,
    resources: Vec<Entity>,
    resource_templates: Vec<Entity>,
    tools: Vec<Entity>,
}

#[derive(Deserialize)]
struct Entity {
    name: String,
    description: Option<String>,
    #[serde(rename = "type")]
    kind: Option<String>,
}

#[derive(Deserialize)]
struct Issue {
    code: String,
    message: String,
    /// The positions of a server and of one of its entities.
    reference: Option<(usize, Option<usize>)>,
}

#[derive(Deserialize)]
struct Verdict {
    verified: Option<bool>,
    whitelisted: Option<bool>,
    status: Option<String>,
}

#[derive(Deserialize)]
struct Failure {
    message: Option<String>,
}

/// `None` when it is some other format.
pub(super) fn read(file: &str, text: &str, json: &Value) -> Option<Result<Results, ReadError>> {
    let is_file = |file: &Value| file.get("path").is_some() && file.get("servers").is_some();
    let servers = if json.get("scan_path_responses").is_some() {
        parse_json::<Risks>(file, text)
            .map(|risks| risks.scan_path_responses.iter().flat_map(with_risks).collect())
    } else if json.as_object()?.values().any(is_file) {
        parse_json::<BTreeMap<String, IssueFile>>(file, text)
            .map(|files| files.values().flat_map(with_issues).collect())
    } else {
        return None;
    };
    Some(servers.map(|servers| Results {
        scanner: "mcp-scan".to_owned(),
        servers,
        lists_tools: true,
        ..Results::default()
    }))
}

fn scanned(name: Option<&String>, failures: [&Option<Failure>; 2]) -> Scanned {
    let text = |failure: &Failure| failure.message.clone().unwrap_or("it had an error".to_owned());
    let problems: Vec<_> = failures.into_iter().flatten().map(text).collect();
    Scanned {
        name: name.cloned(),
        was_analysed: problems.is_empty(),
        problems,
        ..Scanned::default()
    }
}

fn with_risks(file: &RiskFile) -> impl Iterator<Item = Scanned> {
    file.server_risks.iter().map(|server| {
        let mut scanned = scanned(Some(&server.name), [&file.error, &server.error]);
        let is_tool = |entity: &&Entity| entity.kind.as_deref() == Some("tool");
        scanned.tools =
            server.entities.iter().filter(is_tool).map(|tool| (tool.name.clone(), None)).collect();
        for (rule, risk) in &server.risk_indexes {
            let Some(risk) = risk.as_ref().filter(|risk| risk.score > 0.0) else { continue };
            // The other indexes say what a tool is for, such as reading private data.
            let severity = match rule.contains("injection") {
                true if risk.score >= LIKELY_INJECTION => Severity::Medium,
                true => Severity::Low,
                false => Severity::Info,
            };
            let affected = risk.affected_tools.iter().flatten();
            let tools = affected.filter_map(|at| server.entities.get(*at)).filter(is_tool);
            let tools = tools.map(|tool| tool.name.clone()).collect();
            scanned.findings.push(finding(rule, severity, tools, &risk.evidence));
        }
        scanned
    })
}

fn with_issues(file: &IssueFile) -> impl Iterator<Item = Scanned> {
    let mut by_server: BTreeMap<Option<usize>, Vec<&Issue>> = BTreeMap::new();
    for issue in file.issues.iter().flatten() {
        by_server.entry(issue.reference.map(|(server, _)| server)).or_default().push(issue);
    }
    file.servers.iter().flatten().enumerate().map(move |(position, server)| {
        let mut scanned = scanned(server.name.as_ref(), [&file.error, &server.error]);
        let none = Signature::default();
        let Signature { prompts, resources, resource_templates, tools } =
            server.signature.as_ref().unwrap_or(&none);
        scanned.tools = tools.iter().map(|t| (t.name.clone(), t.description.clone())).collect();
        // Entities are counted with the tools last.
        let first_tool = prompts.len() + resources.len() + resource_templates.len();
        let tool_at = |entity: Option<usize>| {
            let tool = entity.and_then(|at| tools.get(at.checked_sub(first_tool)?));
            tool.map(|tool| tool.name.clone()).into_iter().collect::<Vec<_>>()
        };
        let issues = by_server.get(&Some(position)).map_or(&[][..], Vec::as_slice);
        let verdicts = server.result.as_deref().unwrap_or_default();
        // `inspect` prints the same form with nothing analysed.
        if file.labels.is_empty() && by_server.is_empty() && verdicts.is_empty() {
            scanned.was_analysed = false;
            scanned.problems.push("it shows no sign of an analysis".to_owned());
        }
        for issue in issues {
            issue.add_to(&mut scanned, tool_at(issue.reference.and_then(|(_, entity)| entity)));
        }
        let general = by_server.get(&None).into_iter().flatten();
        let errors = general.filter(|issue| issue.code.starts_with('X'));
        scanned.problems.extend(errors.map(|issue| issue.message.clone()));
        for (at, verdict) in verdicts.iter().enumerate() {
            verdict.add_to(&mut scanned, tool_at(Some(at)));
        }
        scanned
    })
}

impl Issue {
    fn add_to(&self, scanned: &mut Scanned, tools: Vec<String>) {
        let severity = match self.code.as_str() {
            // The user's own allow-list and history, and labels that the scanner does not show.
            "X002" | "W003" | "W004" | "W005" | "W006" => return,
            code if code.starts_with('X') => return scanned.problems.push(self.message.clone()),
            code if code.starts_with('E') => Severity::Medium,
            _ => Severity::Info,
        };
        scanned.findings.push(finding(&self.code, severity, tools, &self.message));
    }
}

impl Verdict {
    fn add_to(&self, scanned: &mut Scanned, tools: Vec<String>) {
        let status = self.status.as_deref().unwrap_or("it gave no verdict");
        match self.verified {
            Some(false) if self.whitelisted != Some(true) => {
                scanned.findings.push(finding("not verified", Severity::Medium, tools, status));
            }
            None => scanned.problems.push(status.to_owned()),
            Some(_) => {}
        }
    }
}
