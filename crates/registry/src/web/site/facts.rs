//! What the evidence tells of a server besides its score.

use std::collections::BTreeSet;

use verdict_report::words::{count, names, rounded, time};
use verdict_report::{Evaluation, Report, TokenCost};

#[derive(Default)]
pub struct Facts {
    /// The summary of each note.
    pub notes: BTreeSet<String>,
    /// Each time that the latest run measured, with its name.
    pub times: Vec<(&'static str, String)>,
    /// How many tools had their answer or effect checked.
    pub verified: usize,
    /// The runtime and the size of the install.
    pub needs: Vec<String>,
    /// The clients that refuse nothing. `None` when its tools were not held to their rules.
    pub works_in: Option<String>,
    /// Each estimate, with what it is of.
    pub tokens: Vec<(&'static str, String)>,
    /// `None` when it was not watched.
    pub reach: Option<Reach>,
}

pub struct Reach {
    pub hosts: BTreeSet<String>,
    pub programs: BTreeSet<String>,
}

impl Facts {
    pub fn of(report: &Report) -> Self {
        let (runs, setup) = (&report.evaluations, &report.setup);
        let latest = runs.iter().rfind(|run| run.server.is_some() || run.latency_ms.is_some());
        let watched = Vec::from_iter(runs.iter().filter_map(|run| run.touched.as_ref()));
        let items = report.items();
        let runtimes =
            setup.runtimes.iter().filter(|(name, _)| !["npm", "uv"].contains(&name.as_str()));
        let packages = Some(setup.dependencies.len()).filter(|packages| *packages > 0);
        Self {
            notes: runs
                .iter()
                .flat_map(|run| &run.notes)
                .map(|note| note.summary.clone())
                .collect(),
            works_in: report
                .client_fit()
                .map(|_| names(report.works_in().iter().map(ToString::to_string), usize::MAX)),
            tokens: report.token_cost().map(tokens).unwrap_or_default(),
            times: latest.map(times).unwrap_or_default(),
            verified: report.coverage.verified.unwrap_or_default(),
            needs: runtimes
                .map(|(name, version)| format!("{name} {version}"))
                .chain(packages.map(|packages| count(packages, "package")))
                .collect(),
            reach: (!watched.is_empty() && !items.is_empty()).then(|| Reach {
                hosts: watched.iter().flat_map(|seen| seen.hosts.clone()).collect(),
                programs: watched.iter().flat_map(|seen| seen.programs.clone()).collect(),
            }),
        }
    }
}

fn times(run: &Evaluation) -> Vec<(&'static str, String)> {
    let all = [
        ("a typical call", run.latency_ms),
        ("a slow call", run.timing.p95_ms),
        ("to start", run.timing.startup_ms),
    ];
    all.into_iter().filter_map(|(name, ms)| Some((name, time(ms?)))).collect()
}

fn tokens(cost: &TokenCost) -> Vec<(&'static str, String)> {
    let reply = cost.largest_reply().map(|(tokens, _)| ("its largest reply", rounded(tokens)));
    [("its tool list", rounded(cost.definition_tokens))].into_iter().chain(reply).collect()
}
