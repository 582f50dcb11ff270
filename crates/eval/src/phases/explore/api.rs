//! What exploring takes from the description of a web API.

use serde_json::Value;
use verdict_judge::outcomes::Tried;
use verdict_report::CallId;
use verdict_text::edit_leaves;

use super::explorer::Explorer;
use crate::progress::Progress;

impl Explorer<'_> {
    /// Fetches those that the last call showed the need of. True if that call deserves another try.
    pub(super) fn has_fetched_a_description(&self) -> bool {
        let step = |step: &str| (self.runner.progress)(Progress::Step(step.to_owned()));
        self.runner.context.world.provided.apis.fetch_wanted(&step)
    }

    pub(super) fn has_a_description(&self, call: CallId) -> bool {
        self.runner.ask(|_, run| {
            run.calls[call].activity.exchanges.iter().any(|it| it.description.is_some())
        })
    }

    /// For a tool that takes the route itself, and was given one that does not fit its method.
    pub(super) fn on_a_described_route(&self, tried: &Tried, arguments: &Value) -> Option<Value> {
        let requests =
            self.runner.ask(|_, run| run.calls[tried.read.call].activity.exchanges.clone());
        let request =
            requests.iter().find(|it| it.route.as_ref().is_none_or(|it| !it.missing.is_empty()))?;
        let route =
            self.session.stand_in.as_ref()?.route_with(&request.host, &request.method, |_| true)?;
        let mut changed = arguments.clone();
        edit_leaves(&mut changed, &mut |_, value| {
            let path = value.as_str().filter(|it| it.starts_with('/'));
            let base = path.and_then(|it| request.path.strip_suffix(it));
            if let Some(rest) = base.and_then(|base| route.strip_prefix(base)) {
                *value = rest.into();
            }
        });
        (changed != *arguments).then_some(changed)
    }
}
