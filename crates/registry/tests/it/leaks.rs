//! Walks every route against held results. A new route is covered by being declared.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use reqwest::Method;
use serde_json::json;
use verdict_registry::http::{self, Audience, Route, SIGN_IN_PATH};
use verdict_registry::operator::State;
use verdict_registry::wire::Decision;
use verdict_registry::{Launch, Uuid, ratings};

use crate::evidence::{self, dangerous, good};
use crate::harness::{App, Reply, days, send};

on_both_databases!(no_route_tells_a_held_result_from_a_running_evaluation);

/// A new entry, a new version of a published entry, and a rerun of a published version.
const HELD: [(&str, &str); 3] = [("fresh", "1.0.0"), ("upgraded", "2.0.0"), ("rerun", "1.0.0")];

async fn no_route_tells_a_held_result_from_a_running_evaluation(app: App) {
    let app = app
        .beside(|settings| {
            settings.limits.submissions_per_hour = u32::MAX;
            settings.ratings = Some(Default::default());
        })
        .await;
    let (registry, reviewer) = (&app.registry, app.reviewer().await);
    app.evaluated("npm:upgraded@1.0.0", good()).await;
    app.evaluated("npm:rerun@1.0.0", good()).await;
    let mut jobs = Vec::new();
    for (name, version) in HELD {
        app.add(&format!("npm:{name}@{version}")).await;
        jobs.push(registry.claim_next().await.unwrap().unwrap());
    }
    let held: Vec<_> =
        jobs.iter().zip(HELD).map(|(job, (_, v))| (job.launch.target.entry_id(), v)).collect();
    let probes = Probes {
        entries: held.iter().map(|(id, _)| *id).collect(),
        evaluations: jobs.iter().map(|job| job.id).collect(),
    };
    let while_running = probes.walk(&app).await;

    for job in &jobs {
        registry
            .complete(job.id, &job.lease, evidence::report(&job.launch.target, dangerous()))
            .await
            .unwrap();
    }
    assert_alike(&probes.walk(&app).await, &while_running);

    for &(entry, version) in &held {
        assert_eq!(app.state(entry).await, State::Held);
        registry
            .rule_on_flag(
                &reviewer,
                entry,
                version,
                "command-execution",
                Decision::Confirm,
                "Seen.",
            )
            .await
            .unwrap();
        let link = app.notify(&reviewer, entry, version).await;
        registry.reply(&link, "We are on it.").await.unwrap();
        registry.dispute(&link, "It is wrong.").await.unwrap();
        registry.rule_on_dispute(&reviewer, entry, version, false, "It is right.").await.unwrap();
        registry.extend_window(&reviewer, entry, version, 1, "A fix is near.").await.unwrap();
    }
    assert_alike(&probes.walk(&app).await, &while_running);

    // The walk would have seen it.
    app.pass(days(15)).await;
    let once_published = probes.walk(&app).await;
    let changed =
        once_published.iter().filter(|(request, reply)| while_running[*request] != **reply);
    assert!(changed.filter(|(_, reply)| reply.text.contains("command-execution")).count() > 20);
    for part in
        ["/lookup", "/export", "/feed", "/attestation", "/bundle", "/servers ", "/versions/"]
    {
        let mut asked = once_published.iter().filter(|(request, _)| request.contains(part));
        assert!(asked.any(|(request, reply)| while_running[request] != *reply), "{part}");
    }
}

fn assert_alike(now: &BTreeMap<String, Reply>, before: &BTreeMap<String, Reply>) {
    for (request, reply) in now {
        assert_eq!(reply, &before[request], "{request} leaks");
    }
}

struct Probes {
    entries: Vec<Uuid>,
    evaluations: Vec<Uuid>,
}

impl Probes {
    /// Asks every route in every way as a stranger, and checks that the private ones refuse.
    async fn walk(&self, app: &App) -> BTreeMap<String, Reply> {
        app.registry.tick().await.unwrap();
        let mut replies = BTreeMap::new();
        let table: Vec<Route> = http::routes().table().cloned().collect();
        for route in &table {
            for (n, (name, version)) in HELD.into_iter().enumerate() {
                let target =
                    Launch::parse(&format!("npm:{name}@{version}"), "").unwrap().target.to_string();
                for address in self.addresses(route, n, &target) {
                    let request = app.request(route.method.clone(), &address);
                    let request = match route.method {
                        Method::GET => request,
                        _ if address.starts_with("/api/") => {
                            request.json(&json!({"target": target, "purls": [target]}))
                        }
                        _ => request
                            .header("content-type", "application/x-www-form-urlencoded")
                            .body(format!("target={target}")),
                    };
                    let reply = without_traffic_counts(send(request).await);
                    assert_kept_to_audience(route, &reply);
                    replies.insert(format!("{} {address} of {name}", route.method), reply);
                }
            }
        }
        replies
    }

    fn addresses(&self, route: &Route, n: usize, target: &str) -> Vec<String> {
        let (name, version) = HELD[n];
        let paths = route.path.split('/').skip(1).fold(vec![String::new()], |paths, segment| {
            let values = match segment {
                "{id}" => vec![self.entries[n].to_string(), self.evaluations[n].to_string()],
                "{version}" => vec![version.to_owned()],
                "{name}" => vec![format!("mcp-verdict.npm%2F{name}")],
                "{token}" => vec!["guess".to_owned()],
                fixed if !fixed.contains('{') => vec![fixed.to_owned()],
                other => panic!("say here what {other} of {} can be for a held entry", route.path),
            };
            paths
                .iter()
                .flat_map(|path| values.iter().map(move |value| format!("{path}/{value}")))
                .collect()
        });
        let mut queries = vec![String::new()];
        if route.audience == Audience::Public && route.method == Method::GET {
            queries.push(format!("?version={version}&purl={target}&q={name}"));
            queries.push(format!(
                "?purl=npm:{name}&category=other&min_grade=A&id={}",
                self.entries[n]
            ));
        }
        paths
            .iter()
            .flat_map(|path| queries.iter().map(move |query| format!("{path}{query}")))
            .collect()
    }
}

fn assert_kept_to_audience(route: &Route, reply: &Reply) {
    let is_kept = match route.audience {
        Audience::Public => reply.status < 500,
        Audience::Reviewer => {
            reply.status == 303 && reply.header("location").starts_with(SIGN_IN_PATH)
        }
        Audience::Builder => {
            reply.status == 303 && reply.header("location").starts_with(ratings::SIGN_IN_PATH)
        }
        Audience::Maintainer => reply.status == 404,
        Audience::Operator | Audience::Worker => reply.status == 403,
    };
    assert!(is_kept, "{route:?} gave {reply:?}");
}

/// The walk itself moves these.
fn without_traffic_counts(mut reply: Reply) -> Reply {
    let lines =
        reply.text.lines().filter(|line| !line.starts_with("mcp_verdict_http_responses_total"));
    reply.text = lines.collect();
    reply.headers.remove("content-length");
    reply
}

/// `Routes` demands an audience, so the only way round it is to touch the router itself.
#[test]
fn no_route_is_declared_without_an_audience() {
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut pending = vec![sources.clone()];
    let mut found = Vec::new();
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|file| file.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let source = fs::read_to_string(&path).unwrap();
            let ways = [
                ".route(",
                ".route_service(",
                ".nest(",
                ".nest_service(",
                ".fallback(",
                ".fallback_service(",
                " Router::new(",
            ];
            let name = path.strip_prefix(&sources).unwrap().display();
            found.extend(
                ways.iter().flat_map(|way| source.matches(way)).map(|way| format!("{name}:{way}")),
            );
        }
    }
    found.retain(|way| {
        !["web/front/mod.rs: Router::new(", "web/routing/table.rs: Router::new("]
            .contains(&way.as_str())
    });
    found.sort();
    assert_eq!(found, ["web/front/mod.rs:.fallback_service(", "web/routing/table.rs:.route("]);
}
