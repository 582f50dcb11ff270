//! What clients refuse or cut, and what a server costs in tokens.

mod replies;
mod rules;
mod schemas;
mod tokens;

use std::collections::BTreeSet;

use serde_json::json;
use verdict_record::{Kind, Run};
use verdict_report::words::{rounded, series};
use verdict_report::{Breach, ClientFit, Evaluation, Note, Place, TokenCost};
use verdict_text::excerpt;

use self::replies::Replies;
use self::rules::{LARGE_REPLY, Test};
pub use self::rules::{RULES, Rule};
use crate::model::Callable;
use crate::notes::{about, note};

const MOST_LINES: usize = 60;

pub(crate) fn add_to(evaluation: &mut Evaluation, run: &Run, callables: &[Callable]) {
    let tools = &callables[..callables.partition_point(|it| it.kind == Kind::Tool)];
    if tools.is_empty() {
        return;
    }
    let (mut cost, mut places) = (TokenCost::default(), vec![Vec::new(); RULES.len()]);
    let mut oversized = Vec::new();
    for (tool, replies) in tools.iter().zip(replies::of(run, tools)) {
        let Callable { name, definition, .. } = tool;
        let shown = json!({"name": name, "description": tool.description(), "inputSchema": definition["inputSchema"]});
        cost.add(name, tokens::estimate(&shown.to_string()), replies.largest_tokens);
        let nodes = schemas::within(&definition["inputSchema"]);
        for (rule, places) in RULES.iter().zip(&mut places) {
            let pointer = match rule.test {
                Test::Name(is_fit) => (!is_fit(name)).then(|| "/name".to_owned()),
                Test::Definition(find) => find(definition),
                Test::Schema(find) => {
                    nodes.iter().find_map(|node| Some(node.pointer.clone() + &find(node)?))
                }
                Test::Replies(is_so) => is_so(tool, &replies).then(String::new),
                Test::Server(_) => None,
            };
            places.extend(pointer.map(|pointer| Place::new(name, pointer)));
        }
        oversized.extend(
            Replies::is_too_large(tool, &replies).then_some((name, replies.largest_tokens)),
        );
    }
    let is_broken = |(rule, places): &(&Rule, Vec<Place>)| {
        !places.is_empty() || matches!(rule.test, Test::Server(is_so) if is_so(run, tools.len()))
    };
    let broken: Vec<_> = RULES.iter().zip(places).filter(is_broken).collect();
    evaluation.notes.extend(rejections(&broken));
    let sizes = oversized.iter().map(|(name, tokens)| {
        format!("{name}: about {} tokens", rounded(tokens.unwrap_or_default()))
    });
    evaluation.notes.extend(about(
        oversized.iter().map(|(name, _)| (*name).clone()).collect(),
        Note {
            sample: Some(sizes.take(MOST_LINES).collect::<Vec<_>>().join("\n")),
            ..note(
                "large-reply",
                format!(
                    "A reply is over the {} tokens that Claude Code takes.",
                    rounded(replies::MOST_TOKENS)
                ),
                LARGE_REPLY,
            )
        },
    ));
    let mut fit = ClientFit::default();
    fit.rules_of = RULES.iter().map(|rule| rule.read_on).min().unwrap_or_default().to_owned();
    fit.breaches = broken.into_iter().map(breach).collect();
    (evaluation.clients, evaluation.context) = (Some(fit), Some(cost));
}

fn breach((rule, places): (&Rule, Vec<Place>)) -> Breach {
    let mut breach = Breach::default();
    breach.clients = rule.clients.iter().map(|it| it.id().to_owned()).collect();
    (breach.rule, breach.fault, breach.remedy) =
        (rule.id.into(), rule.fault.into(), rule.remedy.into());
    (breach.refuses, breach.places) = (rule.refuses, places);
    breach
}

fn rejections(broken: &[(&Rule, Vec<Place>)]) -> Option<Note> {
    // Rules that find the same fault in one place share a line.
    let mut lines: Vec<(String, Vec<String>)> = Vec::new();
    let (mut tools, mut clients, mut remedies) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    for (rule, places) in broken.iter().filter(|(rule, _)| rule.refuses) {
        let own: Vec<String> = rule.clients.iter().map(ToString::to_string).collect();
        let at = |Place { tool, pointer, .. }: &Place| match pointer.as_str() {
            "" => excerpt(tool),
            pointer => format!("{} at {}", excerpt(tool), excerpt(pointer)),
        };
        let whole = places.is_empty().then(|| "The server".to_owned());
        for place in places.iter().take(MOST_LINES).map(at).chain(whole) {
            let fault = format!("{place} has {}", rule.fault);
            match lines.iter_mut().find(|(known, _)| *known == fault) {
                Some((_, others)) => others.extend(own.clone()),
                None => lines.push((fault, own.clone())),
            }
        }
        tools.extend(places.iter().map(|place| place.tool.clone()));
        clients.extend(own);
        remedies.extend((!remedies.contains(&rule.remedy)).then_some(rule.remedy));
    }
    let line =
        |(fault, clients): &(String, Vec<String>)| format!("{fault} ({}).", clients.join(", "));
    (!lines.is_empty()).then(|| Note {
        tools: tools.into_iter().collect(),
        sample: Some(lines.iter().take(MOST_LINES).map(line).collect::<Vec<_>>().join("\n")),
        ..note(
            "client-rejects",
            format!("{} would refuse a tool, or the whole list.", series(&Vec::from_iter(clients))),
            &remedies.join(" "),
        )
    })
}
