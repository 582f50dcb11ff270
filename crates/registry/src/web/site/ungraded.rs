//! Tells a visitor why an entry has no grade, and how to get one on their own machine.

use std::collections::BTreeSet;

use askama::Template;
use verdict_report::words::{count, names, shell_line};
use verdict_report::{
    Cause, Evaluation, Observation, Obstacle, ObstacleKind, Outcome, REACH_UNOBSERVED, Report,
    Severity,
};

use super::facts::Facts;
use super::show::Show;
use crate::model::address::address;
use crate::model::wire::Release;

const MOST_HOSTS: usize = 3;
const MOST_NAMES: usize = 8;

#[derive(Template)]
#[template(path = "entry/ungraded.html")]
pub struct Ungraded<'a> {
    report: &'a Report,
    release: &'a Release,
    facts: &'a Facts,
    /// The latest.
    run: &'a Evaluation,
    obstacle: &'a Obstacle,
}

impl<'a> Ungraded<'a> {
    /// `None` if there is a grade, or no evaluation.
    pub fn new(release: &'a Release, report: &'a Report, facts: &'a Facts) -> Option<Self> {
        let run = report.evaluations.last().filter(|_| report.score.is_none())?;
        Some(Self { report, release, facts, run, obstacle: run.obstacle.as_ref()? })
    }

    fn cause(&self) -> &'static str {
        match self.obstacle.kind {
            ObstacleKind::NeedsCredentials => "It needs a key or an account, and we have none.",
            ObstacleKind::NeedsNetwork => {
                "It works through an online service, and our sandbox has no network."
            }
            ObstacleKind::NeedsSettings => "It needs settings that we could not work out.",
            ObstacleKind::NeedsProgram => "It needs another program, which our sandbox lacks.",
            ObstacleKind::NeedsRuntime => "It needs a runtime or a system that our sandbox lacks.",
            ObstacleKind::OverLimit => "It needs more time, memory or disk than our tests allow.",
            _ if self.has(Cause::HeldBack) => {
                "Most of its tools could change real data, so we did not call them."
            }
            _ => "We could not put enough of its tools to real work.",
        }
    }

    fn learnt(&self) -> Vec<String> {
        let (mut learnt, tools) = (Vec::new(), &self.release.tools);
        if !self.report.setup.dependencies.is_empty() {
            learnt.push(format!("It installs, with {}.", self.facts.needs.join(" and ")));
        }
        if let Some(server) = &self.run.server {
            learnt.push(format!("It starts, and speaks MCP {}.", server.revision));
        }
        for (outcome, words) in [(Outcome::Worked, "worked"), (Outcome::Broken, "did not work")] {
            let some = Vec::from_iter(tools.iter().filter(|tool| tool.outcome == outcome));
            let which = names(some.iter().map(|tool| &tool.name), MOST_NAMES);
            learnt.extend((!some.is_empty()).then(|| format!("{} {words}: {which}.", some.len())));
        }
        if !self.run.tools.is_empty() {
            let offered = names(self.run.tools.iter().map(|tool| &tool.name), MOST_NAMES);
            learnt.push(format!("It offers {}: {offered}.", count(self.run.tools.len(), "tool")));
        }
        learnt.extend(self.run.apis.summary());
        if let Some(reach) = &self.facts.reach {
            if !reach.hosts.is_empty() {
                learnt.push(format!("It tried to reach {}.", names(&reach.hosts, MOST_NAMES)));
            }
            if self.release.flags.iter().all(|flag| flag.resolved) {
                learnt.push(
                    "What little ran raised no security flag, which does not show that it is safe."
                        .to_owned(),
                );
            }
        }
        learnt
    }

    /// Nobody should be told to give keys or a network to a server that we warn of.
    fn is_suspect(&self) -> bool {
        let open = self.release.flags.iter().filter(|flag| !flag.resolved);
        let mut raised = open.filter(|flag| flag.check != REACH_UNOBSERVED);
        self.release.warning.is_some() || raised.any(|flag| flag.severity >= Severity::Medium)
    }

    fn has(&self, cause: Cause) -> bool {
        self.run.graded_items().any(|item| item.cause == Some(cause))
    }

    fn needs_its_service(&self) -> bool {
        matches!(self.obstacle.kind, ObstacleKind::NeedsCredentials | ObstacleKind::NeedsNetwork)
    }

    /// Those that our tests had to make up a value for.
    fn variables(&self) -> Vec<&str> {
        let launch = &self.report.setup.launch;
        let found = launch.env.iter().filter(|(name, value)| {
            !value.contains("{workspace}")
                && launch.source.as_ref().is_some_and(|s| s.contains(*name))
        });
        found.map(|(name, _)| name.as_str()).collect()
    }

    /// Those that its untested tools tried to reach, or else all that it did.
    fn hosts(&self) -> BTreeSet<&str> {
        let untested = self.run.graded_items().filter(|item| item.outcome == Outcome::Untested);
        let calls = untested.flat_map(|item| &item.calls).filter_map(|id| self.run.call(*id));
        let of_tools = calls.flat_map(|call| &call.observed).filter_map(|seen| match seen {
            Observation::LookedUp { host } => Some(host.as_str()),
            _ => None,
        });
        let of_tools = BTreeSet::from_iter(of_tools);
        let all = self.run.touched.iter().flat_map(|seen| &seen.hosts).map(String::as_str);
        if of_tools.is_empty() { all.collect() } else { of_tools }
    }

    /// Too few of its tools are marked read-only for those alone to give a grade.
    fn needs_writes(&self) -> bool {
        let (tools, hint) = (&self.run.tools, "/annotations/readOnlyHint");
        let reading =
            tools.iter().filter(|tool| tool.definition.pointer(hint) == Some(&true.into()));
        2 * reading.count() < tools.len()
    }

    /// Our own command, with what it lacked.
    fn command(&self) -> String {
        let ours = self.release.counted().last().map_or("", |run| &run.command);
        let mut words = shlex::split(ours).unwrap_or_default();
        let mut options = Vec::new();
        let (variables, hosts) = (self.variables(), self.hosts());
        let wants_a_key = self.obstacle.kind == ObstacleKind::NeedsCredentials;
        if self.needs_its_service() && self.release.purl.is_none() {
            options.extend(wants_a_key.then_some(["--header", "Authorization: Bearer TOKEN"]));
        } else if self.needs_its_service() {
            options.extend(variables.iter().map(|name| ["--env", *name]));
            options
                .extend((wants_a_key && variables.is_empty()).then_some(["--env", "NAME=VALUE"]));
            options.extend(hosts.iter().take(MOST_HOSTS).map(|host| ["--allow-host", *host]));
            options.extend(hosts.is_empty().then_some(["--allow-host", "HOST"]));
        }
        let end = words.iter().position(|word| word == "--").unwrap_or(words.len());
        words.splice(end..end, options.into_iter().flatten().map(str::to_owned));
        shell_line(words)
    }

    fn offer_path(&self) -> String {
        let target = self.report.subject.target.as_str();
        address("/submit", [("target", target), ("note", "It can be tested this way: ")])
    }
}
