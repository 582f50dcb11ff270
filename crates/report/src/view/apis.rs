//! What a server asked of the web APIs that we stood in for, and how it took their failures.

use std::collections::BTreeMap;

use super::fields::Fields;
use crate::words::count;
use crate::{Apis, Handling};

const MOST_TOOLS: usize = 6;

pub fn describe(fields: &mut Fields, apis: &Apis) {
    for (host, description) in &apis.descriptions {
        let answers =
            description.as_ref().map_or("generic answers, which prove nothing".to_owned(), |it| {
                format!("answers from {it}")
            });
        let key = apis.credentials.get(host).map(|place| format!("; its key goes in {place}"));
        fields.say("API", &format!("{host} got {answers}{}", key.unwrap_or_default()));
    }
    let routes = apis
        .tools
        .iter()
        .map(|it| format!("{}: {}\n", it.tool.replace('\n', " "), it.routes.join(", ")));
    fields.quote_start("routes", &routes.collect::<String>(), MOST_TOOLS);
    let mut ways: BTreeMap<&str, BTreeMap<Handling, usize>> = BTreeMap::new();
    for (failure, handling) in apis.tools.iter().flat_map(|it| &it.failures) {
        *ways.entry(failure).or_default().entry(*handling).or_default() += 1;
    }
    let lines = ways.iter().map(|(failure, ways)| {
        let ways =
            ways.iter().map(|(way, tools)| format!("{} ({})", way.label(), count(*tools, "tool")));
        format!("{failure}: {}\n", ways.collect::<Vec<_>>().join(", "))
    });
    fields.quote_start("on failure", &lines.collect::<String>(), 10);
}
