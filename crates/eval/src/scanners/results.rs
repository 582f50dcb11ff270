//! A scanner's results in one shape, and the part of them that is about our server.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use verdict_report::{Evaluation, Scan, ScanFinding, ScanStatus, Severity};
use verdict_text::start_of;

/// A file can hold more findings than a report has room for.
const MOST_FINDINGS: usize = 1000;

#[derive(Debug, Default)]
pub(super) struct Results {
    pub scanner: String,
    pub version: Option<String>,
    pub origin: String,
    pub servers: Vec<Scanned>,
    /// False for a format that does not say what was scanned, so that we take the user's word.
    pub lists_tools: bool,
}

#[derive(Debug, Default)]
pub(super) struct Scanned {
    /// As the user's client settings call it.
    pub name: Option<String>,
    /// Each tool's description, where the format keeps it.
    pub tools: HashMap<String, Option<String>>,
    pub findings: Vec<ScanFinding>,
    /// What the scanner says went wrong.
    pub problems: Vec<String>,
    /// True when at least part of it was analysed.
    pub was_analysed: bool,
}

pub(super) fn finding(
    rule: &str,
    severity: Severity,
    tools: Vec<String>,
    message: &str,
) -> ScanFinding {
    ScanFinding {
        rule: start_of(rule, 200).to_owned(),
        severity: severity.min(Severity::Medium),
        tools,
        message: start_of(message, 1000).trim().to_owned(),
    }
}

/// Our server's tools and their descriptions.
type Ours<'a> = HashMap<&'a str, &'a str>;

impl Results {
    pub fn about(&self, evaluation: &Evaluation, package: &str) -> Scan {
        let ours: Ours = (evaluation.tools.iter())
            .map(|tool| (tool.name.as_str(), tool.definition["description"].as_str().unwrap_or("")))
            .collect();
        let own_name = evaluation.server.as_ref().and_then(|server| server.name.as_deref());
        let names = [Some(package), package.rsplit('/').next(), own_name];
        let (status, mut remarks, mut findings) = match self.choose(&ours, &names) {
            Ok(server) => self.judge(server, &ours),
            Err(why) => (ScanStatus::Skipped, vec![why.to_owned()], Vec::new()),
        };
        if findings.len() > MOST_FINDINGS {
            remarks.push(format!(
                "the gravest {MOST_FINDINGS} of {} findings are kept",
                findings.len()
            ));
            findings.sort_by_key(|finding| Reverse(finding.severity));
            findings.truncate(MOST_FINDINGS);
        }
        Scan {
            name: self.scanner.clone(),
            version: self.version.clone(),
            status,
            detail: [vec![self.origin.clone()], remarks].concat().join("; "),
            findings,
        }
    }

    /// A server is known by its tools, since its name in the user's settings can be anything.
    fn choose(&self, ours: &Ours, names: &[Option<&str>]) -> Result<&Scanned, &'static str> {
        let rank = |server: &Scanned| {
            let is_named = server.name.is_some() && names.contains(&server.name.as_deref());
            let shared = ours.keys().filter(|tool| server.covers(tool, ours)).count();
            let is_like = shared * 2 > server.tools.len()
                && (shared * 2 > ours.len() || self.servers.len() == 1);
            let is_ours = is_like || (is_named && (shared > 0 || server.tools.is_empty()));
            (is_ours || !self.lists_tools).then_some((shared, is_named))
        };
        let mut ranked: Vec<_> =
            self.servers.iter().filter_map(|server| Some((rank(server)?, server))).collect();
        ranked.sort_by_key(|(rank, _)| Reverse(*rank));
        let (best, server) = *ranked.first().ok_or("no server in it has this one's tools")?;
        if ranked.iter().any(|(rank, other)| *rank == best && other.findings != server.findings) {
            return Err("several servers in it have this one's tools, and their results differ");
        }
        Ok(server)
    }

    fn judge(&self, server: &Scanned, ours: &Ours) -> (ScanStatus, Vec<String>, Vec<ScanFinding>) {
        let is_ours = |tool: &String| match self.lists_tools {
            true => server.covers(tool, ours),
            false => ours.contains_key(tool.as_str()),
        };
        let findings: Vec<_> = (server.findings.iter())
            .filter_map(|finding| {
                let tools: Vec<_> = finding.tools.iter().filter(|t| is_ours(t)).cloned().collect();
                (!tools.is_empty() || finding.tools.is_empty() || !self.lists_tools)
                    .then(|| ScanFinding { tools, ..finding.clone() })
            })
            .collect();
        let problems: BTreeSet<_> = server.problems.iter().map(|p| start_of(p, 300)).collect();
        let mut gaps: Vec<_> = problems.into_iter().take(3).map(str::to_owned).collect();
        let missed = ours.keys().filter(|tool| !server.covers(tool, ours)).count();
        if self.lists_tools && server.was_analysed && missed > 0 {
            gaps.push(format!("it did not see {missed} of {} tools as they are now", ours.len()));
        }
        let status = match (findings.is_empty(), gaps.is_empty()) {
            (true, _) if !server.was_analysed => ScanStatus::Failed,
            (_, false) => ScanStatus::Partial,
            (true, true) => ScanStatus::Clean,
            (false, true) => ScanStatus::Flagged,
        };
        (status, gaps, findings)
    }
}

impl Scanned {
    /// A result for a tool that was described otherwise is about another version or server.
    fn covers(&self, tool: &str, ours: &Ours) -> bool {
        self.tools.get(tool).zip(ours.get(tool)).is_some_and(|(then, now)| {
            now.is_empty() || then.as_ref().is_none_or(|then| then.trim() == now.trim())
        })
    }
}
