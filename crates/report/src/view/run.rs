//! How the server was run, and the command that does so again.

use super::fields::{Depth, Fields, Section};
use crate::words::{NAME_CHARS, count, shell_line, time, wire_name};
use crate::{Attempts, Evaluation, Report, SECRET, Scan, ScanStatus, Tally, visible};

/// One kind of attempt, summed over the evaluations.
pub struct Total {
    kind: &'static str,
    pub good: u64,
    pub bad: u64,
}

pub fn tallies(report: &Report) -> [Total; 3] {
    let total = |kind, tally: fn(&Attempts) -> Tally| {
        let each = || report.counted_evaluations().map(|evaluation| tally(&evaluation.attempts));
        Total {
            kind,
            good: each().map(|tally| u64::from(tally.good)).sum(),
            bad: each().map(|tally| u64::from(tally.bad)).sum(),
        }
    };
    [
        total("repeated", |a| a.repeats),
        total("at once", |a| a.burst),
        total("after bad input", |a| a.recovery),
    ]
}

pub fn section(report: &Report, depth: Depth) -> Section {
    let setup = &report.setup;
    let launch = &setup.launch;
    let mut fields = Fields::new(depth);
    if !launch.bin.is_empty() {
        let variables =
            launch.env.iter().map(|(name, value)| format!("{name}={} ", shell_line([value])));
        let command = match report.subject.target.strip_prefix("-- ") {
            Some(local) => format!("{local} {}", shell_line(&launch.args)).trim_end().to_owned(),
            None => shell_line([&launch.bin].into_iter().chain(&launch.args)),
        };
        fields.quote("command", &(variables.collect::<String>() + &command));
    }
    fields.say("settings", launch.source.as_deref().unwrap_or_default());
    if let Some(profile) = &setup.profile {
        let added = [&profile.sets[..], &[count(profile.examples, "example")]].concat().join(", ");
        let effect = if profile.applied { added.as_str() } else { "set aside" };
        fields.say("profile", &format!("{} ({}): {effect}", profile.name, profile.digest));
    }

    let mut parts: Vec<String> =
        setup.runtimes.iter().map(|(name, version)| format!("{name} {version}")).collect();
    if !setup.dependencies.is_empty() {
        let as_of = setup.as_of.as_ref().map(|date| format!(" as of {date}")).unwrap_or_default();
        parts.push(count(setup.dependencies.len(), "package") + &as_of);
    }
    if !setup.constraints.is_empty() {
        parts.push(format!("held to {}", shell_line(&setup.constraints)));
    }
    fields.say("with", &parts.join(", "));
    let services: Vec<_> =
        setup.services.iter().map(|(name, version)| format!("{name} {version}")).collect();
    fields.say("services", &services.join(", "));
    if let Some(server) = report.evaluations.iter().find_map(|e| e.server.as_ref()) {
        fields.say("protocol", &format!("MCP {} over {}", server.revision, server.transport));
    }
    fields.say(
        "network",
        &match &setup.allowed_hosts[..] {
            [] => String::new(),
            hosts => format!("allowed to reach {}", depth.names(hosts)),
        },
    );
    if report.suite < crate::SUITE && report.coverage.judged > 0 {
        fields.say("tests", &format!("suite {}, which checked less than today's", report.suite));
    }
    fields.say("good calls", &good_calls(report));
    if let Some(latest) = report.counted_evaluations().last() {
        fields.say(
            "timing",
            &match (timing(latest), super::calls::run_name(report, latest)) {
                (times, run) if times.is_empty() || run.is_empty() => times,
                (times, run) => format!("{times} (run {run})"),
            },
        );
    }
    if let Some(probes) = report.evaluations.iter().rev().find_map(|it| it.probes.as_ref()) {
        let none = (!probes.unanswered_tools.is_empty())
            .then(|| format!("; none by {}", depth.names(&probes.unanswered_tools)));
        fields.say(
            "probes",
            &format!("{} of {} answered{}", probes.answered, probes.sent, none.unwrap_or_default()),
        );
    }
    let openers = report.evaluations.iter().take(1).flat_map(|it| &it.opening_calls);
    let openers = depth.names(openers.filter_map(|call| call["name"].as_str()));
    fields.say(
        "more tools",
        &if openers.is_empty() {
            openers
        } else {
            format!("appear after {openers}, and were tested too")
        },
    );
    let delay_ms: f64 = report.evaluations.iter().filter_map(|it| it.timing.delay_ms).sum();
    if delay_ms > 0.0 {
        fields.say(
            "load",
            &format!(
                "a busy machine held it up for {}, which timeouts and latency leave out",
                time(delay_ms)
            ),
        );
    }
    if let Some(withdrawal) = &report.subject.withdrawal {
        let message = Some(withdrawal.message.as_str()).filter(|it| !it.is_empty());
        fields.say(withdrawal.label(), message.unwrap_or("its publisher gave no reason"));
    }
    skipped(&mut fields, report);
    for remark in &setup.remarks {
        fields.say("remark", remark);
    }
    scanners(&mut fields, report);
    Section { title: "How it ran", remark: None, fields: fields.list }
}

/// One line for each reason.
fn skipped(fields: &mut Fields, report: &Report) {
    let mut lines: Vec<String> = Vec::new();
    for evaluation in &report.evaluations {
        for alike in evaluation.skipped.chunk_by(|a, b| a.reason == b.reason) {
            let phases: Vec<&str> = alike.iter().map(|skipped| skipped.phase.as_str()).collect();
            let line = format!("{}, because {}", phases.join(", "), alike[0].reason);
            lines.extend((!lines.contains(&line)).then_some(line));
        }
    }
    lines.iter().for_each(|line| fields.say("skipped", line));
}

fn good_calls(report: &Report) -> String {
    let parts: Vec<String> = tallies(report)
        .iter()
        .filter(|total| total.good + total.bad > 0)
        .map(|Total { kind, good, bad }| format!("{good} of {} {kind}", good + bad))
        .collect();
    parts.join(", ")
}

fn timing(evaluation: &Evaluation) -> String {
    let timing = &evaluation.timing;
    let parts = [
        timing.startup_ms.map(|ms| format!("start-up {}", time(ms))),
        timing.p95_ms.map(|ms| format!("p95 {}", time(ms))),
        timing
            .slowest_tool
            .as_ref()
            .map(|tool| format!("slowest tool {}", visible(tool, NAME_CHARS))),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// One line for each outside scanner. What they found is shown with the flags.
fn scanners(fields: &mut Fields, report: &Report) {
    let mut shown: Vec<&Scan> = Vec::new();
    for scan in report.evaluations.iter().flat_map(|evaluation| &evaluation.scanners) {
        if shown.contains(&scan) {
            continue;
        }
        shown.push(scan);
        let name = visible(&scan.name, NAME_CHARS);
        let version = scan.version.as_ref().map(|number| format!(" {number}")).unwrap_or_default();
        let findings = count(scan.findings.len(), "finding");
        let status = match scan.status {
            ScanStatus::Flagged => findings,
            ScanStatus::Partial => format!("partial, {findings}"),
            other => wire_name(other),
        };
        fields.say("scanner", &format!("{name}{version}: {status} ({})", scan.detail));
    }
}

/// The command that the report records, or else as much of one as its set-up tells.
pub fn command(report: &Report) -> String {
    let setup = &report.setup;
    if let Some(command) = &setup.command {
        return command.clone();
    }
    let launch = &setup.launch;
    // What the user did not give will be found again in the same way.
    let is_given = launch.source.is_none();
    let mut flags = Vec::new();
    flags.extend(report.evaluations.first().map(|e| ("--seed", e.seed.to_string())));
    flags.extend(setup.as_of.clone().map(|date| ("--as-of", date)));
    flags.extend(setup.constraints.iter().map(|bound| ("--constraint", bound.clone())));
    flags.extend(setup.allowed_hosts.iter().map(|host| ("--allow-host", host.clone())));
    flags.extend(launch.env.iter().filter(|_| is_given).map(|(name, value)| {
        ("--env", if value.contains(SECRET) { name.clone() } else { format!("{name}={value}") })
    }));
    let options: String =
        flags.iter().map(|(flag, value)| format!(" {flag} {}", shell_line([value]))).collect();
    let target = &report.subject.target;
    if target.starts_with("-- ") {
        return format!("mcp-verdict check{options} {target}");
    }
    let args = (is_given && !launch.args.is_empty()).then(|| shell_line(&launch.args));
    let args = args.map(|args| format!(" -- {args}")).unwrap_or_default();
    format!("mcp-verdict check {}{options}{args}", shell_line([target]))
}
