//! Remarks on the examples of a profile that tested nothing, so that none is dropped unseen.

use std::collections::BTreeSet;

use verdict_judge::model::Callable;
use verdict_record::Kind;
use verdict_report::words::names;
use verdict_report::{Call, Evaluation, Outcome};

use crate::profile::{Example, Profile};

pub(super) const MOST_NAMED: usize = 12;

pub(super) fn unused_examples(profile: &Profile, evaluation: &Evaluation) -> Vec<String> {
    if evaluation.tools.is_empty() {
        return Vec::new();
    }
    let (mut stray, mut unmade, mut invalid) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for name in profile.examples.iter().map(|example| &example.tool).collect::<BTreeSet<_>>() {
        let Some(item) = evaluation.tools.iter().find(|item| item.name == *name) else {
            stray.insert(name);
            continue;
        };
        let examples: Vec<_> = profile.examples.iter().filter(|one| one.tool == *name).collect();
        let is_its = |call: &&Call| call.is_example && call.name() == Some(name);
        let calls: Vec<_> = evaluation.calls.iter().filter(is_its).collect();
        let tool = Callable::new(Kind::Tool, item.definition.clone());
        let is_invalid = |(example, call): (&&Example, &&Call)| {
            let given = tool.as_ref().zip(call.arguments());
            !example.expectation.is_error && given.is_some_and(|(tool, given)| !tool.accepts(given))
        };
        if calls.len() < examples.len() {
            unmade.extend((item.outcome != Outcome::Broken).then_some(name));
        } else if examples.iter().zip(&calls).any(is_invalid) {
            invalid.insert(name);
        }
    }
    let lists = [
        (stray, "the server does not list"),
        (unmade, "were not called, for want of a saved value, of time or of --allow-writes"),
        (invalid, "break the input schema, and so cannot fail"),
    ];
    let filled = lists.into_iter().filter(|(tools, _)| !tools.is_empty());
    let remark = |(tools, what)| {
        format!("The profile has examples for {}, which {what}.", names(tools, MOST_NAMED))
    };
    filled.map(remark).collect()
}
