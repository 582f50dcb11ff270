//! How a tool takes each failure of its web API.

use std::collections::BTreeSet;

use verdict_record::{Answered, Call, Exchange, Reply, Run, Upstream};
use verdict_report::{Handling, Note};
use verdict_text::{excerpt, mentions};

use crate::data;
use crate::notes::{about, note};
use crate::reply::stand_in::{requests_of, writes};
use crate::reply::{Read, Reader, Reading};

/// `None` when no request of the call met the failure.
pub(super) fn handling(call: &Call, read: &Read) -> Option<Handling> {
    let requests = requests_of(call);
    let failed: Vec<_> = requests.iter().filter(|it| it.answered == Answered::Failure).collect();
    let tells = mentions(&read.text, data::TELLS_OF_REFUSAL)
        || failed.iter().any(|it| read.text.contains(&it.marker));
    failed.first()?;
    Some(match (&call.reply, &read.own) {
        (Reply::TimedOut, _) => Handling::NoReply,
        (Reply::Closed { limit: None, .. }, _) => Handling::Crashed,
        (_, Reading::Refusal { marked: false }) => Handling::Unmarked,
        (_, own) if !own.is_success() => Handling::Reported,
        _ if failed.len()
            < call
                .activity
                .exchanges
                .iter()
                .filter(|it| it.answered != Answered::SignIn)
                .count() =>
        {
            Handling::Recovered
        }
        _ if tells => Handling::Unmarked,
        // The status did arrive, and it may be all that a write needs.
        _ if call.upstream == Some(Upstream::Cut) => return None,
        _ => Handling::ClaimedSuccess,
    })
}

/// One call that met a failure.
pub(super) struct Met<'a> {
    pub tool: &'a str,
    pub call: &'a Call,
    pub upstream: Upstream,
    pub handling: Handling,
    pub text: String,
}

pub(super) fn all_met<'a>(run: &'a Run, reader: &Reader) -> Vec<Met<'a>> {
    let met = |(id, call): (usize, &'a Call)| {
        // A redirect is no failure.
        let (upstream, tool) = (
            call.upstream.filter(|it| *it != Upstream::Redirected)?,
            call.params["name"].as_str()?,
        );
        let read = reader.read(run, id);
        Some(Met {
            tool,
            call,
            upstream,
            handling: handling(call, &read)?,
            text: excerpt(&read.text),
        })
    };
    run.calls.iter().enumerate().filter_map(met).collect()
}

impl Met<'_> {
    /// The first request, and the same one again.
    fn repeat(&self) -> Option<(&Exchange, &Exchange)> {
        let requests = requests_of(self.call);
        let [first, later @ ..] = &requests[..] else { return None };
        let is_same = |it: &&&Exchange| {
            (&it.method, &it.path, &it.carried) == (&first.method, &first.path, &first.carried)
        };
        Some((first, later.iter().find(is_same)?))
    }
}

pub(crate) fn notes(run: &Run, reader: &Reader) -> Vec<Note> {
    let all = all_met(run, reader);
    let noted = |check, summary: &str, remedy, is_it: &dyn Fn(&Met) -> bool| {
        let first = all.iter().find(|met| is_it(met))?;
        let tools: BTreeSet<_> =
            all.iter().filter(|met| is_it(met)).map(|met| met.tool.to_owned()).collect();
        let sample = format!("{}, given {}: {}", first.tool, first.upstream.label(), first.text);
        about(
            tools.into_iter().collect(),
            Note {
                sample: Some(sample.trim_end_matches([':', ' ']).to_owned()),
                ..note(check, summary, remedy)
            },
        )
    };
    let changes = |met: &Met, request: &Exchange| {
        let tool = met.call.item.and_then(|item| reader.tools.get(item));
        request.method == "POST"
            && (writes(request)
                || tool.is_some_and(|it| {
                    !it.is_marked_read_only()
                        && (it.role.changes_state()
                            || it.definition["annotations"]["readOnlyHint"] == false)
                }))
    };
    let longest = all
        .iter()
        .filter(|met| met.upstream == Upstream::Stalled)
        .map(|met| met.call.elapsed())
        .max();
    [
        noted(
            "api-error-as-success",
            "When its API failed, it sent the error as a successful result.",
            "Set `isError: true` when a request fails, so that clients and models can tell.",
            &|met| met.handling == Handling::Unmarked,
        ),
        noted(
            "api-failure-hidden",
            "When its API failed, its result did not say so.",
            "Check the status of each answer, and report one that is not a success.",
            &|met| met.handling == Handling::ClaimedSuccess,
        ),
        noted(
            "api-failure-crashes",
            "When its API failed, the server ended.",
            "Catch the failure inside the tool and return it as an error result.",
            &|met| met.handling == Handling::Crashed,
        ),
        noted(
            "repeated-write",
            "It sent a write again after a failure that may have come once the write was done.",
            "Repeat a POST only with an idempotency key, or when it surely never arrived.",
            &|met| {
                matches!(
                    met.upstream,
                    Upstream::Failing | Upstream::Page | Upstream::Dropped | Upstream::Cut
                ) && met
                    .repeat()
                    .is_some_and(|(first, _)| changes(met, first) && !first.is_idempotent)
            },
        ),
        noted(
            "ignores-retry-after",
            "It tried again sooner than its API's `Retry-After` allowed.",
            "Wait as long as a 429 asks.",
            &|met| {
                let is_soon = |(first, again): (&Exchange, &Exchange)| {
                    again.at_ms.saturating_sub(first.at_ms) < 900 * Upstream::RETRY_AFTER
                };
                met.upstream == Upstream::Throttled && met.repeat().is_some_and(is_soon)
            },
        ),
        noted(
            "no-deadline",
            &format!(
                "With its API silent, it had not given up after {:.0?} (--stall-timeout).",
                longest.unwrap_or_default()
            ),
            "Give each request a deadline, well inside the time that a client waits for a tool.",
            &|met| met.upstream == Upstream::Stalled && met.handling == Handling::NoReply,
        ),
    ]
    .into_iter()
    .flatten()
    .collect()
}
