//! One flag for each scanner, less what our own check has already counted.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use verdict_report::{Evaluation, Evidence, Flag, Scan, ScanFinding};

use crate::data;

const OUR_CHECK: &str = "hidden-instructions";
const MOST_EVIDENCE: usize = 20;

/// Adds what outside scanners said, and the flags that it raises.
pub fn add_scans(evaluation: &mut Evaluation, scans: &[Scan]) {
    evaluation.scanners = scans.to_vec();
    let flags = raise(&mut evaluation.scanners, &evaluation.flags);
    evaluation.flags.extend(flags);
}

fn raise(scans: &mut [Scan], own_flags: &[Flag]) -> Vec<Flag> {
    let own = own_flags.iter().find(|flag| flag.check == OUR_CHECK);
    let mut by_scanner: BTreeMap<String, Vec<ScanFinding>> = BTreeMap::new();
    for scan in scans {
        let fresh: Vec<_> = scan.findings.iter().filter_map(|f| uncounted(f, own)).collect();
        let repeated = scan.findings.len() - fresh.len();
        if repeated > 0 {
            scan.detail += &format!("; {repeated} already counted under {OUR_CHECK}");
        }
        by_scanner.entry(slug(&scan.name)).or_default().extend(fresh);
    }
    by_scanner.into_iter().filter_map(|(name, findings)| flag(&name, findings)).collect()
}

fn uncounted(finding: &ScanFinding, own: Option<&Flag>) -> Option<ScanFinding> {
    let mut finding = finding.clone();
    let Some(own) = own else { return Some(finding) };
    if finding.tools.is_empty() {
        let words = format!("{} {}", finding.rule, finding.message).to_lowercase();
        return (!data::STEERING_RULES.iter().any(|name| words.contains(name))).then_some(finding);
    }
    finding.tools.retain(|tool| !own.tools.contains(tool));
    (!finding.tools.is_empty()).then_some(finding)
}

fn flag(scanner: &str, mut findings: Vec<ScanFinding>) -> Option<Flag> {
    findings.sort_by_key(|finding| Reverse(finding.severity));
    let worst = findings.first()?;
    let tools: BTreeSet<_> = findings.iter().flat_map(|finding| &finding.tools).cloned().collect();
    let evidence = |finding: &ScanFinding| Evidence {
        tool: finding.tools.first().cloned(),
        detail: format!("{}: {}", finding.rule, finding.message),
        calls: Vec::new(),
    };
    let mut evidence: Vec<_> = findings.iter().take(MOST_EVIDENCE).map(evidence).collect();
    evidence.dedup();
    Some(Flag {
        check: format!("scanner-{scanner}"),
        severity: worst.severity,
        resolved: false,
        tools: tools.into_iter().collect(),
        by_design: false,
        summary: format!(
            "An outside scanner, {scanner}, reports {}, which we have not confirmed.",
            worst.rule
        ),
        remedy: "Read each finding, and fix those that hold.".to_owned(),
        evidence,
    })
}

fn slug(name: &str) -> String {
    let name = name.to_lowercase();
    let words: Vec<_> =
        name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "unnamed".to_owned() } else { words.join("-") }
}
