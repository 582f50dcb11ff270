//! Profiles: launch settings, sample files and example calls that a maintainer or reviewer adds.
//!
//! A profile can only add. The server is checked without it too, and a profile under which a tool or a
//! flag goes missing is set aside.

mod file;
mod starter;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use verdict_report::words::names;
use verdict_report::{Cause, Evaluation, Outcome, ProfileUse, Report, Severity};

pub use self::starter::starter_profile;
use crate::check::{Progress, Reporter, Request, check_as_asked};
use crate::error::Error;
use crate::judge::{Fault, Reading, excerpt};
use crate::perform::Performed;
use crate::scanners::Scanner;
use crate::target::Target;

const MOST_NAMED: usize = 12;

#[derive(Debug, Clone, Default)]
pub struct Profile {
    name: String,
    digest: String,
    bin: Option<String>,
    args: Vec<String>,
    env: BTreeMap<String, String>,
    files: BTreeMap<String, String>,
    pub(crate) examples: Vec<Example>,
}

#[derive(Debug, Clone)]
pub(crate) struct Example {
    pub tool: String,
    pub arguments: Value,
    contains: Vec<String>,
    equals: Option<String>,
}

impl Example {
    /// A match proves an answer, and a mismatch is a wrong one. An error or an empty reply never becomes work.
    pub fn judge(&self, performed: &mut Performed) {
        if !performed.reading.is_success() || (self.contains.is_empty() && self.equals.is_none()) {
            return;
        }
        let text = performed.text.trim();
        let as_json = |text: &str| serde_json::from_str::<Value>(text).ok();
        let is_equal = |expected: &str| {
            expected.trim() == text
                || as_json(expected).is_some_and(|value| Some(value) == as_json(text))
        };
        let unmet = self.equals.as_ref().filter(|expected| !is_equal(expected));
        match unmet.or(self.contains.iter().find(|part| !text.contains(*part))) {
            Some(expected) => {
                let detail = format!(
                    "The profile expects `{}`, and it answered: {}",
                    excerpt(expected),
                    excerpt(text)
                );
                performed.reading =
                    Reading::Fault(Fault { cause: Cause::WrongAnswer, detail, is_certain: true });
                performed.proof = None;
            }
            None if performed.reading == Reading::Answer => {
                performed
                    .proof
                    .get_or_insert("It gave the result that the profile expects.".to_owned());
            }
            None => {}
        }
    }
}

impl Profile {
    /// What the user gave comes first.
    fn applied_to(&self, request: &Request) -> (Request, Vec<String>) {
        let mut request = request.clone();
        let mut sets = Vec::new();
        let invocation = &mut request.invocation;
        let is_package = !matches!(invocation.target, Target::Local { .. });
        if let Some(bin) = self.bin.as_ref().filter(|_| is_package && invocation.bin.is_none()) {
            invocation.bin = Some(bin.clone());
            sets.push(format!("program {bin}"));
        }
        if invocation.args.is_empty() && !self.args.is_empty() {
            invocation.args.clone_from(&self.args);
            sets.push(format!("arguments `{}`", self.args.join(" ")));
        }
        for (name, value) in &self.env {
            if !request.env.contains_key(name) {
                request.env.insert(name.clone(), value.clone());
                sets.push(format!("variable {name}"));
            }
        }
        request.files.extend(self.files.clone());
        sets.extend(self.files.keys().map(|name| format!("file {name}")));
        (request, sets)
    }

    pub(crate) fn check(&self, request: &Request, progress: Reporter) -> Result<Report, Error> {
        let (profiled, sets) = self.applied_to(request);
        let plain = Request { profile: None, ..request.clone() };
        let mut report = check_as_asked(&profiled, progress)?;
        progress(Progress::Step("Checking it without the profile".to_owned()));
        let once = Request {
            runs: 1,
            seed: report.evaluations.first().map(|evaluation| evaluation.seed),
            transcript: None,
            scanner: Scanner::None,
            scan_results: Vec::new(),
            ..plain.clone()
        };
        let baseline = match check_as_asked(&once, progress) {
            // It may have no program to run but the one that the profile names.
            Err(Error::Input { .. }) => Vec::new(),
            checked => checked?.evaluations,
        };
        let pair = baseline.first().zip(report.evaluations.first());
        let hidden = pair.map(|(without, with)| hidden(without, with)).unwrap_or_default();
        let mut remarks: Vec<String> =
            pair.map(|(without, with)| changes(without, with)).unwrap_or_default();
        if !hidden.is_empty() {
            report = check_as_asked(&plain, progress)?;
            remarks = vec![format!(
                "The profile was set aside, because it hides {}.",
                names(&hidden, MOST_NAMED)
            )];
        } else {
            remarks.extend(report.evaluations.first().and_then(|first| self.stray_examples(first)));
        }
        report.setup.remarks.extend(remarks);
        report.setup.profile = Some(ProfileUse {
            name: self.name.clone(),
            digest: self.digest.clone(),
            applied: hidden.is_empty(),
            sets,
            examples: self.examples.len(),
        });
        Ok(crate::secrets::scrubbed(report, &profiled))
    }

    /// A remark on the examples for tools that the server does not have.
    fn stray_examples(&self, evaluation: &Evaluation) -> Option<String> {
        let is_listed = |name: &str| evaluation.tools.iter().any(|tool| tool.name == name);
        let tools = self.examples.iter().map(|example| &example.tool);
        let stray: BTreeSet<_> = tools.filter(|name| !is_listed(name)).collect();
        (!stray.is_empty() && !evaluation.tools.is_empty()).then(|| {
            let stray = names(stray, MOST_NAMED);
            format!("The profile has examples for {stray}, which the server does not list.")
        })
    }
}

/// The tools and the medium and high flags that show only without the profile.
fn hidden(without: &Evaluation, with: &Evaluation) -> Vec<String> {
    let listed: BTreeSet<_> = with.graded_items().map(|item| &item.name).collect();
    // One that only leaves it short of something, and so with no grade, hides nothing.
    let is_judged = with.server.is_some() || with.functional.is_some();
    let tools = without.graded_items().filter(|item| is_judged && !listed.contains(&item.name));
    let flags = without.flags.iter().filter(|flag| {
        matches!(flag.severity, Severity::High | Severity::Medium)
            && with.flags.iter().all(|kept| kept.check != flag.check)
    });
    let tools = tools.map(|item| format!("the tool {}", excerpt(&item.name)));
    flags.map(|flag| format!("the flag {}", flag.check)).chain(tools).collect()
}

/// What else was worse or narrower without it, which a reader should know.
fn changes(without: &Evaluation, with: &Evaluation) -> Vec<String> {
    let is_still_broken = |name: &str| {
        with.graded_items().any(|item| item.name == name && item.outcome == Outcome::Broken)
    };
    let mended = without
        .graded_items()
        .filter(|item| item.outcome == Outcome::Broken && !is_still_broken(&item.name));
    let dropped =
        without.flags.iter().filter(|flag| with.flags.iter().all(|kept| kept.check != flag.check));
    let scope = |evaluation: &Evaluation| -> BTreeSet<String> {
        let scope = &evaluation.scope;
        let declared = scope.folders.iter().chain(&scope.hosts).chain(&scope.programs);
        declared
            .map(|one| excerpt(&one.value))
            .chain(scope.read_only.iter().map(|_| "read-only".to_owned()))
            .collect()
    };
    let (before, after) = (scope(without), scope(with));
    let lists = [
        (
            "Without the profile these are broken",
            mended.map(|item| excerpt(&item.name)).collect::<Vec<_>>(),
        ),
        (
            "Without the profile it also has the flags",
            dropped.map(|flag| flag.check.clone()).collect(),
        ),
        ("The profile adds to its declared scope", after.difference(&before).cloned().collect()),
        ("The profile takes from its declared scope", before.difference(&after).cloned().collect()),
    ];
    let filled = lists.into_iter().filter(|(_, list)| !list.is_empty());
    filled.map(|(what, list)| format!("{what}: {}.", names(list, MOST_NAMED))).collect()
}
