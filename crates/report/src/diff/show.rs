//! A diff as text and as Markdown.

use super::{Change, Diff, Effect, Kind, Side};
use crate::markdown;
use crate::markdown::escape::{cell, code, fields_block, prose};
use crate::terminal::Options;
use crate::terminal::page::{PLAIN, Page, STRONG, style};
use crate::view::{Depth, Field, Fields, Text, Tone};
use crate::words::{count, wire_name};

const MOST_CHANGES: usize = 40;
const MOST_EXCERPTS: usize = 8;
const SCHEMA_CHARS: usize = 160;

impl Diff {
    pub fn text(&self, options: Options) -> String {
        let depth = Depth::of(options.verbose);
        let mut page = Page::new(options);
        for (label, Side { headline, verdict, .. }) in self.sides() {
            page.hanging(&format!("{label}  "), "     ", &[(STRONG, &headline.target)]);
            page.hanging("     ", "     ", &[(style(headline.tone), verdict)]);
            if let Some(warning) = &headline.warning {
                page.hanging(
                    "     ",
                    "     ",
                    &[(style(Tone::Bad), "warning"), (PLAIN, ": "), (PLAIN, warning)],
                );
            }
        }
        page.gap();
        let tone = if self.regression { Tone::Bad } else { Tone::Good };
        page.line(&[(style(tone), &self.conclusion())]);
        self.remarks.iter().for_each(|remark| page.line(&[(PLAIN, remark)]));
        for change in self.changes.iter().take(depth.most(MOST_CHANGES)) {
            let (tone, word, _) = change.effect.words();
            page.problem(tone, &format!("{word}[{}]", wire_name(change.kind)), &change.summary);
            page.fields(&change.fields(depth));
        }
        if let Some(rest) = self.rest(depth) {
            page.gap();
            page.line(&[(PLAIN, &rest)]);
        }
        page.finish()
    }

    pub fn markdown(&self, verbose: bool) -> String {
        let depth = Depth::of(verbose);
        let mut table = "| | Server | Verdict |\n|---|---|---|".to_owned();
        for (label, Side { headline, verdict, .. }) in self.sides() {
            let warning =
                headline.warning.as_ref().map(|w| format!(" · **Warning:** {}", prose(w)));
            let [target, warning] =
                [code(&headline.target), warning.unwrap_or_default()].map(|m| cell(&m));
            table += &format!("\n| {label} | {target} | {verdict}{warning} |");
        }
        let title = "## MCP Verdict: what changed".to_owned();
        let mut blocks = vec![title, format!("**{}**", self.conclusion()), table];
        blocks.extend(self.remarks.iter().map(|remark| prose(&Text::whole(remark))));
        let shown = &self.changes[..self.changes.len().min(depth.most(MOST_CHANGES))];
        for alike in shown.chunk_by(|a, b| a.effect == b.effect) {
            blocks.push(format!("### {}", alike[0].effect.words().2));
            for change in alike {
                let summary = prose(&depth.text(&change.summary));
                blocks.push(format!("**{}:** {summary}", wire_name(change.kind)));
                blocks.extend(fields_block(&change.fields(depth)));
            }
        }
        blocks.extend(self.rest(depth).map(|rest| prose(&Text::whole(&rest))));
        markdown::document(blocks)
    }

    fn sides(&self) -> [(&'static str, &Side); 2] {
        [("old", &self.old), ("new", &self.new)]
    }

    fn conclusion(&self) -> String {
        let regressions = self.changes.iter().filter(|c| c.effect == Effect::Regression).count();
        match (regressions, self.changes.len() - regressions) {
            (0, 0) => "No change.".to_owned(),
            (0, others) => format!("No regression, and {}.", count(others, "change")),
            (_, 0) => format!("{}.", count(regressions, "regression")),
            (_, others) => {
                format!(
                    "{}, and {}.",
                    count(regressions, "regression"),
                    count(others, "other change")
                )
            }
        }
    }

    fn rest(&self, depth: Depth) -> Option<String> {
        let left = self.changes.len().saturating_sub(depth.most(MOST_CHANGES));
        (left > 0).then(|| format!("And {left} more, which --verbose shows."))
    }
}

impl Effect {
    fn words(self) -> (Tone, &'static str, &'static str) {
        match self {
            Self::Regression => (Tone::Bad, "regression", "Regressions"),
            Self::Neutral => (Tone::Aside, "change", "Changes"),
            Self::Improvement => (Tone::Good, "improvement", "Improvements"),
        }
    }
}

impl Change {
    fn fields(&self, depth: Depth) -> Vec<Field> {
        let mut fields = Fields::new(depth);
        let most = depth.most(MOST_EXCERPTS);
        let chars = if self.kind == Kind::Schema { depth.most(SCHEMA_CHARS) } else { usize::MAX };
        for (label, line) in self.excerpts.iter().take(most) {
            fields.quote(label, &Text::cut(line, chars));
        }
        if let left @ 1.. = self.excerpts.len().saturating_sub(most) {
            fields.say("", &format!("{left} more, which --verbose shows"));
        }
        fields.list
    }
}
