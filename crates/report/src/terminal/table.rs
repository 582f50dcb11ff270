//! Several servers in one table.

use textwrap::core::display_width;

use super::Options;
use super::page::{PLAIN, Page, STRONG, style};
use crate::view::overview::{Line, tally};
pub use crate::view::overview::{Row, Standing};
use crate::visible;

const NAME_CHARS: usize = 32;

/// The rows in the order given, and a count of them.
pub fn render(rows: &[Row], options: Options) -> String {
    let lines = rows.iter().map(|row| Line::new(Row { sources: row.sources.clone(), ..*row }));
    text(&lines.collect::<Vec<_>>(), &[], options)
}

/// As [`render`], with what is known of each row's entries, and some closing sentences.
pub fn text(lines: &[Line], totals: &[String], options: Options) -> String {
    let has_grades = lines.iter().any(|line| line.report().is_some());
    let names: Vec<_> = lines.iter().map(|line| visible(line.row.name, NAME_CHARS)).collect();
    let width = names.iter().map(|name| display_width(name)).fold("Server".len(), usize::max);
    let padded = |name: &str| format!("{name}{}  ", " ".repeat(width - display_width(name)));
    let columns = |grade: &str, [judged, verified]: [&str; 2]| match has_grades {
        true => (format!("{grade:<10}"), format!("{judged:<7} {verified:<9} ")),
        false => Default::default(),
    };
    let indent = " ".repeat(if has_grades { 28 } else { 2 });

    let mut page = Page::new(options);
    let (first, second) = columns("Grade", ["Judged", "Verified"]);
    page.line(&[(STRONG, &format!("{first}{second}{}Target", padded("Server")))]);
    for (line, name) in lines.iter().zip(&names) {
        let ((tone, grade), [judged, verified]) = (line.grade(), line.cover());
        let (grade, cover) = columns(&grade, [&judged, &verified]);
        let name = padded(name);
        let spans =
            [(style(tone), &*grade), (PLAIN, &cover), (STRONG, &name), (PLAIN, line.target())];
        page.hanging("", &indent, &spans);
        for (tone, text) in line.remarks() {
            page.hanging(&indent, &indent, &[(style(tone), &text)]);
        }
        page.gap();
    }
    page.line(&[(PLAIN, &tally(lines))]);
    totals.iter().for_each(|total| page.line(&[(PLAIN, total)]));
    page.finish()
}
