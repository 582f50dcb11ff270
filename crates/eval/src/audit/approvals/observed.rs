//! What an audit saw of a server, in the terms of an approval.

use std::collections::{BTreeMap, BTreeSet};

use verdict_provision::install::sha256_hex;
use verdict_provision::target::Target;
use verdict_report::{Item, Outcome, Report, Severity};

use super::file::{Approval, Reach, Tool, reviewable};
use crate::audit::hide::shown;
use crate::audit::plan::Job;
use crate::audit::servers::{Server, State};

/// With nothing accepted.
pub(super) fn approval(server: &Server) -> Approval {
    let mut target = server.job.as_ref().map(|job| job.invocation.target.clone());
    let mut pin = None;
    let target = match &mut target {
        Some(Target::Npm { version, .. } | Target::Pypi { version, .. }) => {
            pin = version.take();
            target.map(|target| target.to_string())
        }
        _ => server.target.clone(),
    };
    let report = server.report();
    let evaluations = || report.into_iter().flat_map(|report| &report.evaluations);
    let instructions = evaluations().find_map(|it| it.server.as_ref()?.instructions.as_deref());
    let tools = evaluations().rfind(|it| !it.tools.is_empty()).into_iter().flat_map(|it| &it.tools);
    Approval {
        name: reviewable(&server.entries[0].name),
        target: target.unwrap_or_default(),
        version: report.map_or(pin, |it| it.subject.version.clone()),
        digest: report.and_then(|it| it.subject.digest.clone()),
        settings: server.job.as_ref().and_then(settings),
        not_run: match &server.state {
            State::NotRun(reason) => Some(reviewable(reason)),
            _ => None,
        },
        instructions: reviewable(instructions.unwrap_or_default()),
        accept: Vec::new(),
        reach: report.map(reach).unwrap_or_default(),
        tools: tools.map(tool).collect(),
    }
}

/// Each finding with the tools that it affects.
pub(super) fn findings(server: &Server) -> BTreeMap<String, BTreeSet<String>> {
    let mut findings: BTreeMap<_, BTreeSet<_>> =
        server.risks(None).iter().map(|risk| (risk.id(), BTreeSet::new())).collect();
    for evaluation in server.report().into_iter().flat_map(|report| &report.evaluations) {
        for flag in
            evaluation.flags.iter().filter(|it| !it.resolved && it.severity > Severity::Info)
        {
            let tools = flag.tools.iter().map(|name| reviewable(name));
            findings.entry(flag.check.clone()).or_default().extend(tools);
        }
        for tool in evaluation.tools.iter().filter(|it| it.outcome == Outcome::Broken) {
            findings.entry("broken".to_owned()).or_default().insert(reviewable(&tool.name));
        }
        if evaluation.obstacle.as_ref().is_some_and(|it| it.kind.is_servers_fault()) {
            findings.entry("does-not-run".to_owned()).or_default();
        }
    }
    findings
}

/// Folders, addresses and secrets have been replaced by now, so it is the same for a whole team.
fn settings(job: &Job) -> Option<String> {
    let variables = job.env.iter().map(|(name, value)| format!("{name}={value}"));
    let given = job.invocation.bin.iter().chain(&job.invocation.with).chain(&job.invocation.args);
    let words: Vec<_> = variables.chain(given.cloned()).collect();
    let line = words.iter().map(|word| shown(word)).collect::<Vec<_>>().join(" ");
    let digest = sha256_hex(words.join("\0").as_bytes());
    (!words.is_empty()).then(|| format!("{line} #{}", &digest[..6]))
}

fn tool(item: &Item) -> Tool {
    let mut definition = item.definition.as_object().cloned().unwrap_or_default();
    definition.retain(|key, value| key != "name" && !(key == "description" && value.is_string()));
    let description = reviewable(item.definition["description"].as_str().unwrap_or_default());
    Tool { name: reviewable(&item.name), description, definition }
}

fn reach(report: &Report) -> Reach {
    let mut reach = Reach::default();
    for touched in report.evaluations.iter().filter_map(|it| it.touched.as_ref()) {
        for (all, more) in [
            (&mut reach.hosts, &touched.hosts),
            (&mut reach.programs, &touched.programs),
            (&mut reach.folders_read, &touched.folders_read),
            (&mut reach.folders_written, &touched.folders_written),
        ] {
            all.extend(more.iter().map(|name| reviewable(name)));
        }
    }
    reach
}
