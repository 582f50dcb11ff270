//! What differs between a report and its replay, ids and times aside.

use serde_json::Value;
use verdict_judge::model::Callable;
use verdict_judge::obstacle_at_start;
use verdict_judge::reply::text_of;
use verdict_provision::install::Installed;
use verdict_record::Kind;
use verdict_report::{Call, Evaluation, Obstacle, Reply, Report};
use verdict_text::{excerpt, pattern};

use super::Difference;

pub(super) fn installs(report: &Report, installed: &Installed) -> Vec<String> {
    let mut warnings = Vec::new();
    if report.subject.digest != installed.subject.digest {
        warnings.push(
            "The package's digest differs from the recorded one, so this is not the same archive."
                .to_owned(),
        );
    }
    let unmet =
        report.setup.dependencies.iter().filter(|pin| !installed.dependencies.contains(pin));
    let unmet = unmet.cloned().collect::<Vec<_>>().join(", ");
    if !unmet.is_empty() {
        warnings.push(format!("These recorded versions were not installed: {}.", excerpt(&unmet)));
    }
    for (name, now) in &installed.runtimes {
        if let Some(then) = report.setup.runtimes.get(name).filter(|then| *then != now) {
            warnings.push(format!("It ran on {name} {}, and now on {now}.", excerpt(then)));
        }
    }
    warnings
}

pub(super) fn starts(recorded: &Evaluation, stopped: Option<&Obstacle>) -> Option<Difference> {
    let then = obstacle_at_start(recorded);
    let tell = |obstacle: Option<&Obstacle>| {
        obstacle.map_or("It started.".to_owned(), |obstacle| obstacle.message.clone())
    };
    // A check weighs several launches, so another kind of failure here is no other outcome.
    (then.map(|obstacle| obstacle.kind) != stopped.map(|obstacle| obstacle.kind)).then(|| {
        Difference {
            outcome: then.is_some() != stopped.is_some(),
            name: None,
            call: None,
            recorded: tell(then),
            now: tell(stopped),
        }
    })
}

pub(super) fn catalogues(recorded: &Evaluation, callables: &[Callable]) -> Vec<Difference> {
    let difference = |outcome, name: &str, then: String, now: String| Difference {
        outcome,
        name: Some(name.to_owned()),
        call: None,
        recorded: then,
        now,
    };
    let tools = callables.iter().filter(|tool| tool.kind == Kind::Tool);
    let mut now: std::collections::BTreeMap<&str, &Value> =
        tools.map(|tool| (&*tool.name, &tool.definition)).collect();
    let mut differences = Vec::new();
    for tool in &recorded.tools {
        match now.remove(&*tool.name).map(Value::to_string) {
            None => {
                differences.push(difference(true, &tool.name, "listed".into(), "not listed".into()))
            }
            Some(new) if !is_alike(&new, &tool.definition.to_string()) => {
                differences.push(difference(false, &tool.name, tool.definition.to_string(), new));
            }
            Some(_) => {}
        }
    }
    let added = now.into_keys().filter(|_| recorded.server.is_some());
    differences
        .extend(added.map(|name| difference(true, name, "not listed".into(), "listed".into())));
    differences
}

pub(super) fn replies(call: &Call, then: &Reply, now: &Reply) -> Option<Difference> {
    let is_cut = |reply: &Reply| matches!(reply, Reply::Result { cut_from_bytes: Some(_), .. });
    let ((old_kind, old_text), (new_kind, new_text)) = (described(then), described(now));
    let outcome = old_kind != new_kind;
    let tell = |kind: &str, text: &str| {
        if text.is_empty() { kind.to_owned() } else { format!("{kind}: {text}") }
    };
    (outcome || !(is_cut(then) || is_cut(now) || is_alike(&old_text, &new_text))).then(|| {
        Difference {
            outcome,
            name: call.name().map(str::to_owned),
            call: Some(call.id),
            recorded: tell(old_kind, &old_text),
            now: tell(new_kind, &new_text),
        }
    })
}

fn described(reply: &Reply) -> (&'static str, String) {
    match reply {
        Reply::Result { result, .. } if result["isError"] == true => ("an error", text_of(result)),
        Reply::Result { result, .. } => ("a result", text_of(result)),
        Reply::Error { message, .. } => ("an error", message.clone()),
        Reply::Invalid { problem } => ("an invalid reply", problem.clone()),
        Reply::Closed { exit, .. } => ("a crash", exit.clone()),
        Reply::OverLimit { limit } => ("a reply over a limit", limit.clone()),
        Reply::TimedOut | Reply::NotAwaited | Reply::Same { .. } => ("no reply", String::new()),
    }
}

pub(super) fn is_alike(a: &str, b: &str) -> bool {
    a == b || masked(a) == masked(b)
}

fn masked(text: &str) -> String {
    let times = pattern!(
        r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:[T _][0-9:.-]{5,}(?:Z|\+[0-9:]+)?)?|[0-9]{1,2}:[0-9]{2}(?::[0-9.]+)?(?: ?[AP]M)?|[0-9]{1,4}/[0-9]{1,2}/[0-9]{1,4}",
        r"|(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,?(?: [0-9]{0,2} ?[A-Z][a-z]{2} [0-9]+(?: [0-9]{4})?)?(?-u:\b)|[0-9.]+ ?(?:ms|s|seconds?)(?-u:\b)",
        r#"|(?i-u:(?:(?:\b|_)p?id|time|duration|elapsed|timestamp|_ms|_at)"?[:=] ?"?[A-Za-z0-9._-]+)"#,
    );
    let text = times.replace_all(text, "#");
    let word = pattern!(r"[A-Za-z0-9_-]{7,}");
    let is_id = |word: &str| {
        let digits = word.bytes().filter(u8::is_ascii_digit).count();
        // A number is an answer, unless it is as long as a clock's.
        if digits == word.len() {
            digits >= 10
        } else {
            digits > 0 || word.bytes().all(|byte| byte.is_ascii_hexdigit())
        }
    };
    word.replace_all(
        &text,
        |found: &regex::Captures| {
            if is_id(&found[0]) { "#".to_owned() } else { found[0].to_owned() }
        },
    )
    .into_owned()
}

/// Keeps a long pair of texts to the place where they part.
pub(super) fn shorten(difference: &mut Difference) {
    const BEFORE: usize = 40;
    let Difference { recorded, now, .. } = difference;
    if !difference.outcome && recorded.len().max(now.len()) > 4 * BEFORE {
        (*recorded, *now) = (masked(recorded), masked(now));
    }
    let shared = recorded.bytes().zip(now.bytes()).take_while(|(a, b)| a == b).count();
    for text in [recorded, now] {
        *text = match text.floor_char_boundary(shared.saturating_sub(BEFORE)) {
            0 => excerpt(text),
            start => format!("…{}", excerpt(&text[start..])),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::is_alike;

    #[test]
    fn ids_and_times_are_ignored_and_answers_are_not() {
        assert!(is_alike(
            r#"{"id": 4, "at": "2025-01-02T03:04:05Z"} in 3ms"#,
            r#"{"id": 17, "at": "2026-11-12T13:14:15.5Z"} in 41 ms"#
        ));
        assert!(is_alike(
            "made 0b9c1a52-7c1e-4e0a-9d11-2f6c3b1a9e77",
            "made 6f1d2c3b-1111-4e0a-9d11-aaaaaaaaaaaa"
        ));
        assert!(!is_alike("The sum is 12345678", "The sum is 12345679"));
        assert!(!is_alike(r#"{"valid": true}"#, r#"{"valid": false}"#));
    }
}
