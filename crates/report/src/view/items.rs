//! One row for each tool, or for each resource and prompt of a server with none.

use verdict_method::Outcome;

use super::fields::{Depth, Field, Fields, Text};
use super::{Tone, calls};
use crate::words::{NAME_CHARS, time, wire_name};
use crate::{Evaluation, Item, Report, Tally};

const DESCRIPTION_CHARS: usize = 300;

pub struct Row<'a> {
    pub item: &'a Item,
    pub name: Text,
    pub outcome: String,
    pub tone: Tone,
    /// Why it is broken or untested, or that it was verified.
    pub remark: Option<&'static str>,
    /// `9 of 10`.
    pub repeats: Option<String>,
    pub median: Option<String>,
    pub detail: Text,
    /// In the server's own words.
    pub description: Text,
    /// Empty in a brief view.
    pub evidence: Vec<Field>,
}

pub fn rows(report: &Report, depth: Depth) -> Vec<Row<'_>> {
    let items = report.items().into_iter();
    items.map(|(evaluation, item)| row(report, evaluation, item, depth)).collect()
}

fn row<'a>(report: &Report, evaluation: &Evaluation, item: &'a Item, depth: Depth) -> Row<'a> {
    let Tally { good, bad, .. } = item.repeats;
    let repeats = u64::from(good) + u64::from(bad);
    let mut evidence = Fields::new(if depth == Depth::Ample { depth } else { Depth::Brief });
    if depth != Depth::Brief {
        if let Some(id) = item.calls.first() {
            evidence.say("run", &calls::run_name(report, evaluation));
            calls::write(&mut evidence, evaluation, *id);
        }
        evidence.say("help", item.remedy.as_deref().unwrap_or_default());
    }
    let description = item.definition["description"].as_str().unwrap_or_default();
    let description: Vec<_> = description.split_whitespace().collect();
    Row {
        item,
        name: Text::cut(&item.name, NAME_CHARS),
        outcome: wire_name(item.outcome),
        tone: match item.outcome {
            Outcome::Worked => Tone::Good,
            Outcome::Broken => Tone::Bad,
            Outcome::Untested => Tone::Doubtful,
        },
        remark: item
            .cause
            .map(|cause| cause.label())
            .or(evaluation.has_verified(item).then_some("verified")),
        repeats: (repeats > 0).then(|| format!("{good} of {repeats}")),
        median: item.median_ms.map(time),
        detail: depth.text(&item.detail),
        description: Text::cut(&description.join(" "), DESCRIPTION_CHARS),
        evidence: evidence.list,
    }
}
