//! The report as GitHub's Markdown, for a job summary or a comment.

pub(crate) mod escape;

use crate::view::{Arithmetic, Depth, Problem, Section, Text, View};
use crate::{Gate, Report};
use escape::{block, cell, code, fields_block, prose};

const MOST_ROWS: usize = 50;

pub fn report(report: &Report, gate: Option<&Gate>, verbose: bool) -> String {
    let depth = Depth::of(verbose);
    let view = View::new(report, depth);
    let mut blocks = vec![format!("## MCP Verdict: {}", code(&view.headline.target))];
    blocks.push(format!("**{}**", view.headline.line()));
    blocks.push(prose(&view.headline.reason));
    let warning = view.headline.warning.as_ref();
    blocks.extend(warning.map(|warning| format!("> **Warning:** {}", prose(warning))));
    blocks.extend(gate.map(|gate| format!("**Gate:** {}.", prose(&Text::whole(&gate.sentence)))));
    blocks.extend(view.arithmetic.as_ref().map(arithmetic));
    blocks.extend((!view.problems.is_empty()).then(|| "### Findings".to_owned()));
    blocks.extend(view.problems.iter().flat_map(problem));
    blocks.extend(rows(&view, depth.most(MOST_ROWS)));
    blocks.extend(
        view.clients
            .iter()
            .chain([&view.touched])
            .chain(&view.scope)
            .chain([&view.run])
            .flat_map(section),
    );
    blocks.extend(["### To run it again".to_owned(), block("sh", &view.command)]);
    document(blocks)
}

pub(crate) fn document(mut blocks: Vec<String>) -> String {
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

fn arithmetic(sum: &Arithmetic) -> String {
    let mut table = "| Part | Points | Weight | Gives | From |\n|---|--:|--:|--:|---|\n".to_owned();
    for part in &sum.parts {
        let verdict_method::Term { name, points, weight_percent } = part.term;
        let (product, origin) = (part.product, &part.origin);
        table +=
            &format!("| {name} | {points:.1} | {weight_percent}% | {product:.3} | {origin} |\n");
    }
    table += &format!("| **composite** | | | {:.3} | {} |\n", sum.sum, sum.conclusion);
    table + &format!("| confidence | | | {:.2} | {} |", sum.confidence, cell(&prose(&sum.basis)))
}

fn problem(problem: &Problem) -> Vec<String> {
    let (help, evidence): (Vec<_>, Vec<_>) = problem.fields.iter().partition(|f| f.is_help());
    let title = format!("#### {} {}", code(&problem.kind), prose(&problem.title));
    let mut blocks = vec![title.trim_end().to_owned(), prose(&problem.detail)];
    blocks.extend(fields_block(evidence));
    let advice = help.iter().flat_map(|field| &field.lines);
    blocks.extend(advice.map(|line| format!("**What to do:** {}", prose(line))));
    blocks
}

fn rows(view: &View, most: usize) -> Vec<String> {
    let rows = view.rows_worst_first();
    if rows.is_empty() {
        return Vec::new();
    }
    let mut table = "| Name | Outcome | Good repeats | Median |\n|---|---|--:|--:|".to_owned();
    for row in rows.iter().take(most) {
        let remark = row.remark.map(|remark| format!(": {remark}")).unwrap_or_default();
        let [repeats, median] =
            [&row.repeats, &row.median].map(|f| f.as_deref().unwrap_or_default());
        let name = cell(&code(&row.name));
        table += &format!("\n| {name} | {}{remark} | {repeats} | {median} |", row.outcome);
    }
    let mut blocks = vec![format!("### Every {}", view.noun), table];
    if let left @ 1.. = rows.len().saturating_sub(most) {
        blocks.push(format!("And {left} more, which `--verbose` shows."));
    }
    blocks
}

fn section(section: &Section) -> Vec<String> {
    let title = (!section.is_empty()).then(|| format!("### {}", section.title));
    let blocks = [title, section.remark.map(str::to_owned), fields_block(&section.fields)];
    blocks.into_iter().flatten().collect()
}
