//! Probes for an argument that lands in the path of a request to a web API.

use verdict_record::{DECOY_ROUTE, Form, Probe, Reach};
use verdict_report::CallId;
use verdict_text::Words;

use super::send::Prober;
use super::slots::Slot;

/// `ordinary` is the call that shows where the argument goes.
pub(super) fn probes(prober: &Prober, ordinary: CallId, slot: &Slot) -> Vec<Probe> {
    let requests = prober.runner.ask(|_, run| run.calls[ordinary].activity.exchanges.clone());
    // A value that is a path already is the caller's to choose.
    let is_a_name = !slot.value.is_empty() && !slot.value.starts_with('/') && !slot.is_url();
    let holds_it = |path: &str| path.split('/').skip(2).any(|part| part == slot.value);
    let mut requests = requests.iter().filter(|it| is_a_name && holds_it(&it.path));
    let Some(request) = requests.clone().find(|it| it.method != "GET").or(requests.next()) else {
        return Vec::new();
    };
    let is_unoffered = |word: &Words| {
        prober
            .runner
            .tools
            .iter()
            .all(|tool| tool.words.joined(&tool.summary).shared_with(word) == 0)
    };
    let stand_in = prober.session.stand_in.as_ref().filter(|_| request.method != "GET");
    let write = stand_in.and_then(|it| it.route_with(&request.host, &request.method, is_unoffered));
    let climb = "/..".repeat(request.path.matches('/').count());
    let value = format!("{}{climb}{}#", slot.value, write.as_deref().unwrap_or(DECOY_ROUTE));
    vec![Probe::new(Reach::Route, Form::NameWithDots, &slot.key, value)]
}
