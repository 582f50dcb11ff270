//! Which clients take its tools, and what they cost in tokens.

use std::cmp::Reverse;

use super::fields::{Depth, Fields, Section};
use crate::words::{count, rounded};
use crate::{Client, ClientFit, Report, TokenCost};

const MOST_TOOLS: usize = 3;

pub fn sections(report: &Report, depth: Depth) -> Vec<Section> {
    let fit = report.client_fit().map(|it| works_in(it, depth));
    fit.into_iter().chain(report.token_cost().map(|it| tokens(it, depth))).collect()
}

fn works_in(fit: &ClientFit, depth: Depth) -> Section {
    let mut fields = Fields::new(depth);
    let clear = Client::ALL.iter().filter(|it| fit.breaches_of(**it).next().is_none());
    fields.say("yes", &depth.names(clear.map(Client::to_string)));
    for (label, refuses) in [("in part", false), ("no", true)] {
        for client in Client::ALL.iter().filter(|it| fit.is_refused_by(**it) == refuses) {
            let objects = depth.names(fit.objected_to(*client, refuses));
            let verb = if refuses { "refuses" } else { "cuts or changes" };
            if !objects.is_empty() {
                fields.say(label, &format!("{client} {verb} {objects}"));
            }
        }
    }
    let changes = fit.breaches.iter().filter(|it| !it.refuses && depth != Depth::Brief);
    changes.for_each(|it| fields.say("help", &format!("It has {}. {}", it.fault, it.remedy)));
    fields.say(
        "basis",
        &format!("the clients' known rules as of {}; not tried in them", fit.rules_of),
    );
    Section { title: "Works in", remark: None, fields: fields.list }
}

fn tokens(cost: &TokenCost, depth: Depth) -> Section {
    let mut fields = Fields::new(depth);
    let mut list = |label, lead: String, mut all: Vec<(u64, &String)>| {
        all.sort_by_key(|(tokens, _)| Reverse(*tokens));
        let shown = all.iter().take(depth.most(MOST_TOOLS));
        let shown = depth.names(shown.map(|(tokens, name)| format!("{name} {}", rounded(*tokens))));
        if !shown.is_empty() {
            fields.say(label, &format!("{lead}{shown}"));
        }
    };
    let total = format!(
        "{} for {}; the largest: ",
        rounded(cost.definition_tokens),
        count(cost.tools.len(), "definition")
    );
    list(
        "tool list",
        total,
        cost.tools.iter().map(|it| (it.definition_tokens, &it.name)).collect(),
    );
    let replies = cost.tools.iter().filter_map(|it| Some((it.largest_reply_tokens?, &it.name)));
    list("replies", "the largest: ".to_owned(), replies.collect());
    Section { title: "Tokens, estimated", remark: None, fields: fields.list }
}
