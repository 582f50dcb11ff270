//! The hosts and routes that each tool uses, for the report.

use std::collections::BTreeMap;

use verdict_record::Run;
use verdict_report::{ApiUse, Apis, Phase};
use verdict_text::start_of;

use super::failures::all_met;
use crate::reply::Reader;
use crate::reply::stand_in::requests_of;

const MOST_HOSTS: usize = 12;
const MOST_ROUTES: usize = 4;

pub(crate) fn uses(run: &Run, reader: &Reader) -> Apis {
    let (mut apis, mut tools) = (Apis::default(), BTreeMap::<&str, ApiUse>::new());
    for call in run.calls.iter().filter(|call| call.phase == Phase::Explore) {
        let Some(tool) = call.item.and_then(|item| reader.tools.get(item)) else { continue };
        for request in requests_of(call) {
            let host = &request.host;
            if apis.descriptions.len() < MOST_HOSTS || apis.descriptions.contains_key(host) {
                let title = apis.descriptions.entry(host.clone()).or_default();
                *title = request.description.as_ref().map(|it| it.title.clone()).or(title.take());
                apis.credentials
                    .extend(request.credential.clone().map(|place| (host.clone(), place)));
            }
            let path =
                request.route.as_ref().map_or(start_of(&request.path, 120), |it| &it.template);
            let (route, routes) = (
                format!("{} {host}{path}", request.method),
                &mut tools.entry(&tool.name).or_default().routes,
            );
            routes
                .extend((routes.len() < MOST_ROUTES && !routes.contains(&route)).then_some(route));
        }
    }
    for met in all_met(run, reader) {
        if let Some(tool) = tools.get_mut(met.tool) {
            tool.failures.insert(met.upstream.label().to_owned(), met.handling);
        }
    }
    let named = |(name, mut tool): (&str, ApiUse)| {
        name.clone_into(&mut tool.tool);
        tool
    };
    apis.tools = tools.into_iter().map(named).collect();
    apis
}
