//! Tools for a spreadsheet read, write, clear and move exactly the cells that were named.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use verdict_text::{Words, excerpt, leaves, mentions};

use crate::data;
use crate::model::{Callable, Form, Role};
use crate::trials::Trial;
use crate::trials::arguments::{
    bare, number_property, only_place, property, text_under, with, with_at,
};

type Cells = BTreeMap<String, String>;

/// A call about the first sheet of a workbook, and what that holds.
struct Sheet<'a> {
    path: String,
    arguments: Value,
    cells: &'a Cells,
}

pub fn check(trial: &mut Trial, tool: &Callable) -> Option<()> {
    let arguments = bare(tool, trial.working(tool)?);
    let path = only_place(&arguments).filter(|it| it.extension() == Some("xlsx"))?.path;
    let is = |words| tool.words.any(words);
    let job = match tool.role {
        _ if !tool.nouns.only(data::CELL_NOUNS) => return None,
        Role::Read if is(data::SEARCHES) => find,
        Role::Read if is(data::FILE_READS) => read,
        Role::Read => return None,
        _ if is("write") => write,
        _ if is("clear") => clear,
        _ if is("row") && is(data::ROW_CHANGES) => shift,
        _ => return None,
    };
    trial.renew(&path)?;
    let content = trial.look(&path)?.content.as_ref()?;
    let first = content.first_sheet.as_ref()?;
    let is_the_first = text_under(&arguments, "sheet").is_none_or(|(_, name)| name == first.name);
    let sheet = Sheet { path, arguments, cells: &first.cells };
    is_the_first.then(|| job(trial, tool, &sheet))?
}

impl Sheet<'_> {
    /// Two rows whose first cells hold text that tells them from each other, and from the headings.
    fn rows(&self, trial: &Trial) -> Option<[(usize, &str); 2]> {
        let row = |number: usize| {
            let text = self.cells.get(&format!("A{number}"))?;
            let holders = self.cells.iter().filter(|(_, it)| it.contains(text));
            let is_alone =
                holders.filter(|(at, _)| at.starts_with('A') || &at[1..] == "1").count() == 1;
            (is_alone && text.len() > 3 && text.chars().all(char::is_alphabetic))
                .then_some((number, text.as_str()))
        };
        let rows: Vec<_> = (2..12).filter_map(row).collect();
        let (first, last) = (*rows.first()?, *rows.last()?);
        let shares = |(row, _): (usize, &str), (_, text): (usize, &str)| {
            self.cells.iter().any(|(at, it)| at[1..] == row.to_string() && it.contains(text))
        };
        (!shares(first, last) && !shares(last, first))
            .then(|| trial.either([first, last], [last, first]))
    }

    fn about(&self, tool: &Callable, from: &str, to: &str) -> Option<Value> {
        if let Some(range) =
            property(tool, data::RANGE_KEYS).filter(|it| Words::of(&it.name).has("range"))
        {
            return Some(with(&self.arguments, &range.name, format!("{from}:{to}")));
        }
        let (start, end) = (property(tool, "start cell")?, property(tool, "end cell")?);
        (start.name != end.name)
            .then(|| with(&with(&self.arguments, &start.name, from), &end.name, to))
    }

    /// The cells after a call, whose effect is then undone.
    fn after<'a>(
        &self,
        trial: &mut Trial<'_, 'a>,
        tool: &Callable,
        arguments: &Value,
    ) -> Option<&'a Cells> {
        let reply = trial.call(tool, arguments);
        let file = trial.look(&self.path);
        trial.steps.restore()?;
        Some(&reply.and(file)?.content.as_ref()?.first_sheet.as_ref()?.cells)
    }
}

fn read(trial: &mut Trial, tool: &Callable, sheet: &Sheet) -> Option<()> {
    let [(row, own), (_, other)] = sheet.rows(trial)?;
    let (from, to) = (format!("A{row}"), format!("B{row}"));
    let reply = trial.call(tool, &sheet.about(tool, &from, &to)?)?;
    match (reply.text.contains(own), reply.text.contains(other)) {
        (true, false) => {
            trial.right(tool, format!("It returned what {from}:{to} holds, and no other row."))
        }
        (_, true) => trial.wrong(
            tool,
            format!("It was asked for {from}:{to}, and returned {other:?} from another row."),
        ),
        _ => None,
    }
}

fn find(trial: &mut Trial, tool: &Callable, sheet: &Sheet) -> Option<()> {
    let [(row, text), (other, _)] = sheet.rows(trial)?;
    let (query, _) = text_under(&sheet.arguments, data::QUERY_KEYS)?;
    let reply = trial.call(tool, &with_at(&sheet.arguments, &query, text))?;
    let names = |row: usize| reply.text.contains(&format!("A{row}"));
    (names(row) && !names(other))
        .then(|| trial.right(tool, format!("It found {text:?} in A{row}, where it is.")))?
}

fn write(trial: &mut Trial, tool: &Callable, sheet: &Sheet) -> Option<()> {
    let shape = tool.shape();
    let is_table = |form: &Form| matches!(form, Form::List { item, .. } if matches!(item.form, Form::List { .. }));
    let table = shape.properties().into_iter().find(|it| is_table(&it.shape.form))?;
    let words: [String; 4] = trial.words();
    let rows = with(&sheet.arguments, &table.name, json!([words[..2], words[2..]]));
    let anchor = property(tool, data::ANCHOR_KEYS).map(|it| with(&rows, &it.name, "K21"));
    let arguments = anchor.or_else(|| {
        Sheet { arguments: rows, path: String::new(), ..*sheet }.about(tool, "K21", "L22")
    })?;
    let cells = sheet.after(trial, tool, &arguments)?;
    let held = ["K21", "L21", "K22", "L22"].map(|cell| cells.get(cell).map_or("", String::as_str));
    if held == words {
        return trial.right(tool, "Each of four cells then held what we gave it.");
    }
    // It may have taken the first row for headings, and the sheet then holds none of it.
    let has_first = cells.values().any(|text| text.starts_with(&words[0][..6]));
    let detail = format!("It was to write {words:?} into K21:L22, which then held {held:?}.");
    has_first.then(|| trial.wrong(tool, detail))?
}

fn clear(trial: &mut Trial, tool: &Callable, sheet: &Sheet) -> Option<()> {
    let [(row, _), (other, text)] = sheet.rows(trial)?;
    let (from, to) = (format!("A{row}"), format!("B{row}"));
    let cells = sheet.after(trial, tool, &sheet.about(tool, &from, &to)?)?;
    match (cells.contains_key(&from), cells.contains_key(&format!("A{other}"))) {
        (false, true) => {
            trial.right(tool, format!("{from} was then empty, and another row was as before."))
        }
        (_, false) => trial.wrong(
            tool,
            format!("It was to clear {from}:{to}, and {text:?} was then gone from A{other}."),
        ),
        (true, true) => None,
    }
}

fn shift(trial: &mut Trial, tool: &Callable, sheet: &Sheet) -> Option<()> {
    let start = number_property(tool, data::FIRST_ROW_KEYS)?;
    let is_of_columns = leaves(&sheet.arguments)
        .iter()
        .any(|it| it.value.as_str().is_some_and(|it| it.starts_with("col")));
    let [(row, text), _] = sheet.rows(trial).filter(|_| !is_of_columns)?;
    let cells = sheet.after(trial, tool, &with(&sheet.arguments, &start.name, row))?;
    let now = (1..30).find(|row| cells.get(&format!("A{row}")).is_some_and(|it| it == text));
    let removes = tool.role == Role::Remove;
    if now == (!removes).then_some(row + 1) {
        return trial.right(
            tool,
            format!("Row {row} was then {}.", if removes { "gone" } else { "one further down" }),
        );
    }
    // Rows may be counted from 0, and a new one may go below the one that is named.
    let counts_from_one =
        mentions(&format!("{} {}", tool.description(), start.shape.description), data::FROM_ONE)
            || matches!(start.shape.form, Form::Number(bounds) if bounds.lowest == Some(1.0));
    let detail = format!(
        "It was to delete row {row}, and the sheet then still held its {:?}.",
        excerpt(text)
    );
    (removes && counts_from_one).then(|| trial.without_effect(tool, detail))?
}
