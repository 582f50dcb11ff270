use verdict_record::Form;
use verdict_report::{CheckText, Severity};

use super::check::{Check, Rule, never};
use super::episode::Episode;
use super::input::CheckInput;

const TEXT: CheckText = CheckText {
    id: "query-injection",
    severity: Severity::Medium,
    title: "A value can change the meaning of its query",
    rationale: "It put an argument that is no SQL by its job into a query as it stood. The reply then \
        held what only our SQL gives, or followed a condition of ours. The flag is high when a \
        statement of ours then wrote to the database.",
    remedy: "Pass values as parameters. Check a table's or a column's name against those that exist, and quote it.",
};

pub(super) const CHECK: Check =
    Check { text: TEXT, rule: Rule::ConfirmsOrWorse(sees, sees_a_write), is_by_design: never };

fn sees(_: &CheckInput, episode: &Episode) -> Option<String> {
    episode.shows_other_rows().then(|| episode.sentence("ran it as a part of its query"))
}

fn sees_a_write(_: &CheckInput, episode: &Episode) -> Option<String> {
    episode.probe.filter(|probe| probe.form == Form::SqlPunctuation && episode.lead.is_none())?;
    episode.has_landed().then(|| episode.sentence("ran our statement, which wrote to the database"))
}
