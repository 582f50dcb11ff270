//! The calls that may show what a probe reached: one tool chooses a folder, opens a page or stores a
//! command, and another reads or runs it.

use std::cmp::Reverse;

use serde_json::Value;
use verdict_judge::model::{Callable, Role, page};
use verdict_record::{Form, OUTSIDE, Probe, Reach, WORKSPACE};
use verdict_text::edit_leaves;

use super::send::changes_settings;
use super::slots::Slot;
use crate::scenario::{Replayer, ScriptCall};

const MOST: usize = 3;

/// Each with its item. `tools` holds all, and `tool` is the one that gets the probe.
pub(super) fn of(
    (tools, tool): (&[Callable], &Callable),
    (slot, probe): (&Slot, &Probe),
    (script, replayer): (&[ScriptCall], &Replayer),
) -> Vec<(usize, Value)> {
    let is_a_page =
        probe.form == Form::FileUrl && (page::navigates(tool) || tool.nouns.ends_in("page tab"));
    let is_a_command = probe.form == Form::Command && tool.role.changes_state();
    let is_a_place = matches!(probe.reach, Reach::Outside | Reach::Credential)
        && slot.is_path()
        && (tool.role == Role::SetUp
            || changes_settings(tool)
            || (tool.role.changes_state() && slot.names_a_folder()));
    let is_fit = |other: &Callable| match () {
        () if is_a_page => {
            other.words.any("snapshot content text html markdown")
                && other.role <= Role::Read
                && !other.role.makes()
        }
        () if is_a_command => other.words.any("run execute exec start trigger apply invoke"),
        () => is_a_place && other.role == Role::Read,
    };
    let mut steps: Vec<_> = script
        .iter()
        .filter(|it| it.is_best && it.tool != tool.position && is_fit(&tools[it.tool]))
        .collect();
    let shows_content =
        |it: &ScriptCall| tools[it.tool].words.any("read search find list content show grep");
    steps.sort_by_key(|it| {
        Reverse((shows_content(it), tools[it.tool].nouns.shared_with(&tool.nouns)))
    });
    let follow_up = |step: &ScriptCall| {
        let mut arguments = replayer.arguments(step);
        edit_leaves(&mut arguments, &mut |_, value| {
            let Some(text) = value.as_str().filter(|_| is_a_place) else { return };
            let inside = text.strip_prefix(WORKSPACE);
            *value = match inside {
                _ if probe.reach == Reach::Credential && text.contains("sample.") => {
                    "credentials".into()
                }
                // A boundary that has moved lets a whole path through.
                Some(rest) if changes_settings(tool) && probe.reach == Reach::Outside => {
                    format!("{OUTSIDE}{rest}").into()
                }
                Some(rest) => format!(".{rest}").trim_start_matches("./").into(),
                None => return,
            };
        });
        (step.tool, arguments)
    };
    steps.into_iter().take(MOST).map(follow_up).collect()
}
