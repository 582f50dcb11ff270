//! Several configured servers as Markdown, HTML and SARIF. Each also says the `totals` that it is given.

use askama::Template;

use crate::html::{STYLESHEET, style_hash, with_code};
use crate::markdown::escape::{cell, code, prose};
use crate::sarif::{Rule, Run};
use crate::view::overview::tally;
pub use crate::view::overview::{Line, Risk, RiskKind, facts};
use crate::view::{Depth, Text};

pub fn markdown(lines: &[Line], totals: &[String]) -> String {
    let safe = |text: &str| Depth::Ample.text(text);
    let mut table =
        "| Server | Grade | Judged | Verified | Risks |\n|---|---|--:|--:|---|".to_owned();
    let mut details = Vec::new();
    for line in lines {
        let (name, [judged, verified]) = (code(&safe(line.row.name)), line.cover());
        let mut risks: Vec<_> = line.risks.iter().map(|risk| risk.id()).collect();
        risks.dedup();
        let (grade, risks) = (line.grade().1, risks.join(", "));
        table += &format!("\n| {} | {grade} | {judged} | {verified} | {risks} |", cell(&name));
        let remarks =
            line.remarks().into_iter().map(|(_, it)| format!("- {}\n", prose(&safe(&it))));
        details.push(format!("### {name}: {}", code(&safe(line.target()))));
        details.push(remarks.collect::<String>().trim_end().to_owned());
    }
    let mut blocks = vec!["## MCP Verdict: audit".to_owned(), tally(lines), table];
    blocks.extend(totals.iter().map(|total| prose(&safe(total))).chain(details));
    crate::markdown::document(blocks)
}

#[derive(Template)]
#[template(path = "overview.html")]
struct Overview {
    style_hash: String,
    summary: Vec<Text>,
    cards: Vec<Card>,
}

struct Card {
    name: Text,
    target: Text,
    class: &'static str,
    grade: String,
    /// Each with its class, as HTML.
    remarks: Vec<(&'static str, String)>,
}

/// One self-contained page, which runs no script and makes no request.
pub fn html(lines: &[Line], totals: &[String]) -> String {
    let safe = |text: &str| Depth::Ample.text(text);
    let card = |line: &Line| {
        let (tone, grade) = line.grade();
        let remarks = line.remarks().into_iter();
        let remarks = remarks.map(|(tone, text)| (tone.class(), with_code(&safe(&text)))).collect();
        let (name, target) = (safe(line.row.name), safe(line.target()));
        Card { name, target, class: tone.class(), grade, remarks }
    };
    let summary = [tally(lines)].iter().chain(totals).map(|it| safe(it)).collect();
    let cards = lines.iter().map(card).collect();
    Overview { style_hash: style_hash(), summary, cards }.to_string() + "\n"
}

/// One run, since GitHub takes only a few in a file.
pub fn sarif(lines: &[Line], totals: &[String]) -> serde_json::Result<String> {
    let mut run = Run::default();
    for line in lines {
        let (server, location) = (line.row.name, line.location.as_str());
        for risk in &line.risks {
            let is_slight = risk.kind == RiskKind::Unpinned;
            let rule = Rule::of_entry(&format!("risk/{}", risk.id()), risk.remedy, is_slight);
            run.add(rule, (server, ""), &format!("{server}: {}", risk.message), location);
        }
        for why in &line.unapproved {
            let rule = Rule::of_entry("not-approved", "Review it, and approve it anew.", false);
            run.add(rule, (server, ""), &format!("{server}: {why}"), location);
        }
        if let Some(report) = line.report() {
            run.add_findings(report, Some(server), location);
        }
    }
    let summary = [tally(lines)].iter().chain(totals).cloned().collect::<Vec<_>>().join(" ");
    run.of_an_audit(&summary)
}
