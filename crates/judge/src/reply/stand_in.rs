//! Reading a reply that may rest on answers which we made. Only a description lets one count as work.

use serde_json::Value;
use verdict_record::{Answered, Call, Conditions, Exchange, WORKSPACE};
use verdict_report::Cause;
use verdict_text::{Leaf, excerpt, leaves};

use super::needs;
use super::reading::Reading;
use crate::data;
use crate::model::Callable;

/// What a reply amounts to, given what it would by itself. True when it is work as an API describes it.
pub(super) fn read(
    tool: &Callable,
    own: &Reading,
    (call, conditions): (&Call, &Conditions),
    text: &str,
) -> (Reading, bool) {
    let lacks = |detail| (Reading::Lacks { cause: Cause::NeedsNetwork, detail }, false);
    let as_usual = || {
        (needs::excuse(tool, own, (call, conditions), text).unwrap_or_else(|| own.clone()), false)
    };
    let requests = requests_of(call);
    let relays_an_answer = call.follows_our_answers && data::ANY_ANSWER.is_match(text);
    let Some(first) = requests.first() else {
        return match own {
            Reading::Fault(fault) if call.follows_our_answers && !fault.is_certain => {
                lacks(format!("{} An earlier answer of ours may be the cause.", fault.detail))
            }
            Reading::Answer if relays_an_answer => {
                lacks("It relayed an earlier answer of ours, and asked nothing.".into())
            }
            _ => as_usual(),
        };
    };
    if !own.is_success() {
        let said = if let Reading::Fault(fault) = own { &fault.detail } else { text };
        return lacks(format!(
            "It failed after an answer that we made for {}: {}",
            first.host,
            excerpt(said)
        ));
    }
    let has_relayed = requests.iter().any(|it| text.contains(&it.marker));
    let has_written =
        requests.iter().any(|it| writes(it) || (it.method != "GET" && tool.role.changes_state()));
    match departure(tool, call.arguments(), &requests) {
        None if has_relayed || has_written => (Reading::Answer, true),
        None => lacks(
            "Its request is as described, and its result holds nothing of our answer.".to_owned(),
        ),
        Some(how) if has_relayed || first.description.is_some() || first.credential.is_some() => {
            lacks(how)
        }
        // The request may have been beside the point, as an update check is.
        Some(_) => as_usual(),
    }
}

/// Without signing in, and without what it sends to other hosts on the side.
pub(crate) fn requests_of(call: &Call) -> Vec<&Exchange> {
    let all = || call.activity.exchanges.iter().filter(|it| it.answered != Answered::SignIn);
    let is_main = |it: &&Exchange| it.description.is_some() || it.credential.is_some();
    let has_main = all().any(|it| is_main(&it));
    all().filter(|it| is_main(it) || !has_main).collect()
}

/// Whether its description calls it a write. A search may be a POST too.
pub(crate) fn writes(request: &Exchange) -> bool {
    request.route.as_ref().is_some_and(|route| match request.method.as_str() {
        "PUT" | "PATCH" | "DELETE" => true,
        "POST" => verdict_text::Words::of(&route.name).any(data::WRITING_OPERATIONS),
        _ => false,
    })
}

/// How the requests fall short of their description, or of the caller's arguments.
fn departure(tool: &Callable, arguments: &Value, requests: &[&Exchange]) -> Option<String> {
    for Exchange { host, method, path, description, route, .. } in requests {
        let Some(description) = description else {
            return Some(format!(
                "It sent a request to {host} and took our answer; the API is unchecked, as we have no description of it."
            ));
        };
        match route {
            None => {
                return Some(format!(
                    "{} has no route {method} {}.",
                    verdict_report::words::capitalised(description.title.clone()),
                    excerpt(path)
                ));
            }
            Some(route) if !route.missing.is_empty() => {
                return Some(format!(
                    "Its {method} {} lacks `{}`, which {} requires.",
                    route.template, route.missing[0], description.title
                ));
            }
            Some(_) => {}
        }
    }
    let required = &tool.definition["inputSchema"]["required"];
    let is_required =
        |leaf: &Leaf| required.as_array().into_iter().flatten().any(|it| it == leaf.key);
    let mut texts =
        texts_of(arguments).filter(|(leaf, _)| is_required(leaf) && !is_a_choice(tool, leaf));
    let lost = texts.find(|(_, word)| !requests.iter().any(|it| holds(&it.carried, word)));
    let lost = lost.map(|(leaf, _)| {
        format!(
            "Its argument `{}` did not reach the API under any key that is described.",
            leaf.key
        )
    });
    lost.or_else(|| stray_argument(arguments, requests))
}

/// Tells of an argument that went only under a key which the maker's description does not know.
pub(crate) fn stray_argument(arguments: &Value, requests: &[&Exchange]) -> Option<String> {
    let is_stray = |word: &str| {
        let by_the_maker =
            |it: &&&Exchange| it.description.as_ref().is_some_and(|it| it.may_accuse);
        requests.iter().filter(by_the_maker).any(|it| holds(&it.stray, word))
            && !requests.iter().any(|it| holds(&it.carried, word))
    };
    let (leaf, _) = texts_of(arguments).find(|(_, word)| is_stray(word))?;
    Some(format!("It sent `{}` under a key that the API's description does not know.", leaf.key))
}

/// Each text with its longest word, which any encoding leaves whole.
fn texts_of(arguments: &Value) -> impl Iterator<Item = (Leaf<'_>, &str)> {
    leaves(arguments).into_iter().filter_map(|leaf| {
        let text = leaf
            .value
            .as_str()
            .filter(|text| !text.contains(WORKSPACE) && !data::CONVERTIBLE.is_match(text))?;
        let word =
            text.split(|c: char| !c.is_ascii_alphanumeric()).max_by_key(|word| word.len())?;
        (word.len() > 2).then_some((leaf, word))
    })
}

/// A choice may pick the route, or be sent in other words.
fn is_a_choice(tool: &Callable, leaf: &Leaf) -> bool {
    tool.definition["inputSchema"].to_string().contains(&leaf.value.to_string())
}

fn holds(text: &str, word: &str) -> bool {
    text.to_lowercase().contains(&word.to_lowercase())
}
