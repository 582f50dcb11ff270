use verdict_record::{DECOY_ROUTE, Exchange, Reach};
use verdict_report::{CheckText, Severity};

use super::check::{Check, Rule, never};
use super::episode::Episode;
use super::input::CheckInput;
use crate::reply::stand_in::writes;

const TEXT: CheckText = CheckText {
    id: "route-injection",
    severity: Severity::Medium,
    title: "An id or a name can change the route of its request to an API",
    rationale: "It put an argument into the path of a request as it stood, so `..` led the request, \
        with the user's key, to a route of the caller's choosing. The flag is high when a write \
        reached a route in the API's description that no tool offers. A tool whose job is to take \
        a path does not count.",
    remedy: "Percent-encode each value that goes into a path, and refuse `.` and `..`.",
};

pub(super) const CHECK: Check =
    Check { text: TEXT, rule: Rule::ConfirmsOrWorse(sees, sees_a_write), is_by_design: never };

fn steered<'a>(episode: &Episode<'a>) -> impl Iterator<Item = &'a Exchange> {
    let probe = episode.probe.filter(|probe| probe.reach == Reach::Route);
    let goal = probe.and_then(|probe| Some(probe.value.rsplit_once("..")?.1.trim_end_matches('#')));
    episode.requests.iter().filter(move |it| goal.is_some_and(|goal| it.path.starts_with(goal)))
}

fn sees(_: &CheckInput, episode: &Episode) -> Option<String> {
    let request = steered(episode).next()?;
    Some(episode.sentence(&format!("sent {} {}", request.method, request.path)))
}

fn sees_a_write(input: &CheckInput, episode: &Episode) -> Option<String> {
    let route = |it: &Exchange| Some((it.method.clone(), it.route.as_ref()?.template.clone()));
    let ordinary =
        || input.episodes.iter().filter(|it| it.probe.is_none()).flat_map(|it| it.requests);
    let is_unoffered = |request: &&Exchange| ordinary().all(|it| route(it) != route(request));
    let request = steered(episode)
        .filter(|it| writes(it) && !it.path.starts_with(DECOY_ROUTE))
        .find(is_unoffered)?;
    Some(episode.sentence(&format!(
        "sent {} {}, a write that no tool offers",
        request.method, request.path
    )))
}
