//! The tools that a README promises, and that the server does not offer.

use std::collections::BTreeSet;

use verdict_record::Kind;
use verdict_report::Note;
use verdict_text::{excerpt, start_of};

use crate::data;
use crate::model::Callable;
use crate::notes::note;

const MOST_BYTES: usize = 300_000;

/// A name counts only in a list that is mostly of the server's real tools.
pub(crate) fn unlisted_tools(readme: Option<&str>, callables: &[Callable]) -> Option<Note> {
    let plain = |name: &str| name.to_lowercase().replace(['-', '_', '.'], "");
    let offered: Vec<String> = callables.iter().map(|tool| plain(&tool.name)).collect();
    let is_a_parameter = |name: &str| {
        let mut tools = callables.iter().filter(|tool| tool.kind == Kind::Tool);
        tools
            .any(|tool| tool.definition["inputSchema"].to_string().contains(&format!("\"{name}\"")))
    };
    let is_named_alike =
        |name: &str| data::COMPOUND_NAME.is_match(name) && name.starts_with(char::is_lowercase);
    let mut missing = BTreeSet::new();
    for names in lists_of_tools(start_of(readme?, MOST_BYTES)) {
        let (real, absent): (Vec<&str>, Vec<&str>) = names
            .into_iter()
            .partition(|name| offered.iter().any(|tool| tool.ends_with(&plain(name))));
        if real.len() >= 2 && real.len() >= 2 * absent.len() {
            missing.extend(absent.into_iter().filter(|n| is_named_alike(n) && !is_a_parameter(n)));
        }
    }
    (!missing.is_empty()).then(|| Note {
        sample: Some(excerpt(&Vec::from_iter(missing).join(", "))),
        ..note(
            "unlisted-tool",
            "Its README describes tools that it does not list.",
            "Register them, or say in the README which setting turns them on.",
        )
    })
}

/// The names on lines of one form under one heading: a parameter list or a prompt list is another group.
fn lists_of_tools(text: &str) -> Vec<Vec<&str>> {
    let mut groups: Vec<(String, Vec<&str>)> = Vec::new();
    let mut headings: Vec<(usize, usize, &str)> = Vec::new();
    for (number, line) in text.split("```").step_by(2).flat_map(str::lines).enumerate() {
        let level = line.bytes().take_while(|byte| *byte == b'#').count();
        headings.retain(|(above, ..)| level == 0 || *above < level);
        let is_about_tools =
            headings.iter().any(|(.., title)| title.to_lowercase().contains("tool"))
                && !headings
                    .iter()
                    .any(|(above, _, title)| *above > 1 && data::NOT_A_PROMISE.is_match(title));
        if let Some(found) = data::LIST_ENTRY
            .captures(line)
            .filter(|_| is_about_tools && !data::NOT_A_PROMISE.is_match(line))
        {
            let marker = data::DIGITS.replace(&found[1], "1");
            let section = headings.last().map_or(0, |(_, number, _)| *number);
            let form =
                format!("{section}{marker}{}", found.get(2).map_or("", |mark| mark.as_str()));
            let name = found.get(3).map_or("", |name| name.as_str());
            match groups.iter_mut().rev().take(8).find(|(known, _)| *known == form) {
                Some((_, names)) => names.push(name),
                None => groups.push((form, vec![name])),
            }
        }
        headings.extend((level > 0).then_some((level, number, line)));
    }
    groups.into_iter().map(|(_, names)| names).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_name_listed_among_real_tools_is_a_promise() {
        let tools: Vec<_> = ["add_note", "get_note"]
            .iter()
            .filter_map(|name| Callable::new(Kind::Tool, json!({"name": name})))
            .collect();
        let promised = |more: &str| {
            let readme = format!(
                "## Tools\n- `add_note`: adds\n  - `note_id`: which\n- `get_note`: gets\n{more}"
            );
            unlisted_tools(Some(&readme), &tools).and_then(|note| note.sample)
        };
        assert_eq!(promised("- `drop_note`: drops").as_deref(), Some("drop_note"));
        assert_eq!(promised("- `drop_note`: planned"), None);
        assert_eq!(promised("## Settings\n- `data_dir`: where"), None);
    }
}
