//! Timeouts, bursts, the server's own requests, input rounds and tasks.

use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Value, json};
use verdict_client::{AnomalyKind, Client, Limit, Reply, Request};

use crate::fake::*;

#[test]
fn a_timeout_cancels_and_a_late_reply_is_in_order() {
    let mut fake = Fake::new(|peer| {
        let slow = peer.expect("tools/call");
        assert_eq!(peer.expect("notifications/cancelled")["params"]["requestId"], slow["id"]);
        let next = peer.expect("tools/call");
        peer.reply(&slow, json!({"late": true}));
        peer.reply(&next, json!({}));
    });
    assert_eq!(fake.send(&tool(), SHORT).reply, Reply::TimedOut);
    assert!(!fake.is_closed());
    assert_eq!(fake.call(), Reply::Result(json!({})));
    assert_eq!(fake.final_anomalies(), []);
    assert!(fake.is_closed());
}

#[test]
fn a_server_that_never_reads_cannot_block_us() {
    let ((_unread, stdin), (stdout, _silent)) =
        (std::io::pipe().unwrap(), std::io::pipe().unwrap());
    let mut client = Client::over_stdio(stdin, stdout, options());
    let large = Request::tool("t", json!({"text": "x".repeat(1 << 20)}));
    assert_eq!(client.send(&large, SHORT).reply, Reply::TimedOut);
}

#[test]
fn a_server_that_closes_only_its_stdin_is_closed() {
    let ((_, stdin), (stdout, _silent)) = (std::io::pipe().unwrap(), std::io::pipe().unwrap());
    let large = Request::tool("t", json!({"text": "x".repeat(1 << 20)}));
    assert_eq!(
        Client::over_stdio(stdin, stdout, options()).send(&large, LONG).reply,
        Reply::Closed
    );
}

#[test]
fn a_burst_is_all_in_flight_and_keeps_its_order() {
    let mut fake = Fake::new(|peer| {
        let requests = [(); 3].map(|()| peer.expect("tools/call"));
        peer.reply(&requests[2], json!({"n": 2}));
        peer.reply(&requests[0], json!({"n": 0}));
    });
    let replies: Vec<_> =
        fake.burst(&[tool(), tool(), tool()], LONG).into_iter().map(|e| e.reply).collect();
    assert_eq!(
        replies,
        [Reply::Result(json!({"n": 0})), Reply::Closed, Reply::Result(json!({"n": 2}))]
    );
}

#[test]
fn requests_are_answered_between_calls() {
    let (done, finished) = mpsc::channel();
    let mut fake = Fake::new(move |peer| {
        assert_eq!(peer.ask("ping", json!({}))["result"], json!({}));
        assert_eq!(peer.ask("roots/list", json!({}))["result"], json!({"roots": [{"uri": ROOT}]}));
        assert_eq!(peer.ask("coffee/make", json!({}))["error"]["code"], -32601);
        done.send(()).unwrap();
    });
    finished.recv().unwrap();
    assert_eq!(fake.final_anomalies(), [(AnomalyKind::UnofferedRequest, 1)]);
}

#[test]
fn forms_are_filled_from_their_schema_and_urls_declined() {
    let mut fake = Fake::new(|peer| {
        let call = peer.expect("tools/call");
        let fields = json!({
            "name": {"type": "string", "minLength": 8},
            "code": {"type": "string", "maxLength": 2},
            "day": {"type": "string", "format": "date"},
            "size": {"type": "string", "default": "m", "enum": ["s", "m"]},
            "pet": {"type": "string", "oneOf": [{"const": "cat", "title": "Cat"}]},
            "tags": {"type": "array", "minItems": 2, "items": {"enum": ["a", "b", "c"]}},
            "age": {"type": "integer", "minimum": 17.5},
            "share": {"type": "number", "maximum": 0.5},
            "sure": {"type": "boolean"},
        });
        let filled =
            peer.ask("elicitation/create", json!({"requestedSchema": {"properties": fields}}));
        let content = json!({
            "name": "samplesa", "code": "sa", "day": "2024-01-15", "size": "m", "pet": "cat",
            "tags": ["a", "b"], "age": 18, "share": 0.5, "sure": true,
        });
        assert_eq!(filled["result"], json!({"action": "accept", "content": content}));
        let visit =
            peer.ask("elicitation/create", json!({"mode": "url", "url": "https://example.com"}));
        assert_eq!(visit["result"], json!({"action": "decline"}));
        peer.reply(&call, json!({}));
        peer.answer("tools/call", json!({}));
    });
    assert_eq!(fake.send(&tool(), LONG).asked, ["elicitation/create"]);
    assert!(fake.send(&tool(), LONG).asked.is_empty());
}

#[test]
fn input_rounds_echo_only_the_latest_state() {
    let mut fake = Fake::modern(|peer| {
        peer.answer("tools/call", json!({"resultType": "input_required", "requestState": "s1"}));
        let ask = json!({"resultType": "input_required", "inputRequests": {"k": {"method": "roots/list"}}});
        assert_eq!(peer.answer("tools/call", ask)["params"]["requestState"], "s1");
        let params = &peer.answer("tools/call", json!({"done": true}))["params"];
        assert_eq!(params["inputResponses"]["k"]["roots"][0]["uri"], ROOT);
        assert_eq!((&params["name"], params.get("requestState")), (&json!("t"), None));
    });
    let exchange = fake.send(&tool(), LONG);
    assert_eq!(exchange.reply, Reply::Result(json!({"done": true})));
    assert_eq!(exchange.asked, ["roots/list"]);
}

#[test]
fn a_later_round_asks_for_progress_too() {
    let mut fake = Fake::modern(|peer| {
        peer.answer("tools/call", json!({"resultType": "input_required", "requestState": "s"}));
        let again = peer.answer("tools/call", json!({}));
        assert_eq!(again["params"]["_meta"]["progressToken"], again["id"]);
    });
    let request = Request { with_progress: true, ..tool() };
    assert_eq!(fake.send(&request, LONG).reply, Reply::Result(json!({})));
}

#[test]
fn endless_input_rounds_stop() {
    let mut fake = Fake::modern(|peer| {
        while let Some(request) = peer.next() {
            peer.reply(&request, json!({"resultType": "input_required", "requestState": "s"}));
        }
    });
    assert_eq!(fake.call(), Reply::OverLimit(Limit::InputRounds));
}

fn task_ending(last: Value) -> Reply {
    Fake::modern(|peer| {
        peer.answer("tools/call", json!({"resultType": "task", "taskId": "t1"}));
        peer.answer("tasks/get", json!({"status": "working", "pollIntervalMs": 3_600_000}));
        let waiting =
            json!({"status": "input_required", "inputRequests": {"k": {"method": "roots/list"}}});
        peer.answer("tasks/get", waiting.clone());
        assert!(
            peer.answer("tasks/update", json!({}))["params"]["inputResponses"]["k"].is_object()
        );
        peer.answer("tasks/get", waiting);
        assert_eq!(peer.answer("tasks/get", last)["params"]["taskId"], "t1");
    })
    .call()
}

#[test]
fn a_modern_task_is_followed_to_its_end() {
    let completed = task_ending(json!({"status": "completed", "result": {"n": 1}}));
    assert_eq!(completed, Reply::Result(json!({"n": 1})));
    let failed = task_ending(json!({"status": "failed", "error": {"code": 5, "message": "m"}}));
    assert!(matches!(failed, Reply::Error { code: 5, .. }));
    assert!(matches!(task_ending(json!({"status": "completed"})), Reply::Invalid(_)));
}

#[test]
fn a_task_that_never_ends_is_cancelled() {
    let mut fake = Fake::new(|peer| {
        let call =
            peer.answer("tools/call", json!({"task": {"taskId": "t1", "status": "working"}}));
        assert!(call["params"]["task"].is_object());
        peer.expect("tasks/result");
        assert_eq!(peer.expect("tasks/cancel")["params"]["taskId"], "t1");
    });
    let request = Request { as_task: true, ..tool() };
    assert_eq!(fake.send(&request, Duration::from_secs(2)).reply, Reply::TimedOut);
}

#[test]
fn malformed_parameters_go_out_unchanged() {
    let mut fake =
        Fake::modern(|peer| assert_eq!(peer.answer("tools/call", json!({}))["params"], json!([1])));
    assert_eq!(
        fake.send(&Request::new("tools/call", json!([1])), LONG).reply,
        Reply::Result(json!({}))
    );
}
