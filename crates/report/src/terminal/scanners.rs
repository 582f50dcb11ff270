//! One line for each outside scanner. What they found is shown with the flags.

use super::page::Page;
use crate::words::{NAME_CHARS, count, wire_name};
use crate::{Report, Scan, ScanStatus, visible};

pub fn write(page: &mut Page, report: &Report) {
    let mut shown = Vec::new();
    for scan in report.evaluations.iter().flat_map(|evaluation| &evaluation.scanners) {
        if !shown.contains(&scan) {
            page.field("scanner", &line(scan));
            shown.push(scan);
        }
    }
}

fn line(scan: &Scan) -> String {
    let name = visible(&scan.name, NAME_CHARS);
    let version = scan.version.as_ref().map(|version| format!(" {version}")).unwrap_or_default();
    let findings = count(scan.findings.len(), "finding");
    let status = match scan.status {
        ScanStatus::Flagged => findings,
        ScanStatus::Partial => format!("partial, {findings}"),
        other => wire_name(other),
    };
    format!("{name}{version}: {status} ({})", scan.detail)
}
