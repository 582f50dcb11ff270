//! Every way in which servers take the probe.

use std::time::Duration;

use serde_json::{Value, json};
use verdict_client::{OpenError, Opening, Reply};

use crate::fake::*;

/// The revision opened. The timeout makes `initialize` follow a silent probe after one second.
fn discover(script: impl FnOnce(&mut Peer) + Send + 'static) -> Result<String, OpenError> {
    Fake::new(script)
        .open(Opening::Discover, Duration::from_secs(4))
        .map(|session| session.revision)
}

fn refuse_probe(peer: &mut Peer, code: i64, data: Value) {
    let probe = peer.expect("server/discover");
    peer.refuse(&probe, code, data);
}

fn fall_back(peer: &mut Peer) {
    peer.handshake("2025-06-18");
    peer.answer("ping", json!({}));
}

#[test]
fn a_modern_session_carries_metadata_and_subscribes() {
    let mut fake = Fake::new(|peer| {
        let mut result = discovered();
        result["capabilities"]["tools"]["listChanged"] = json!(true);
        result["instructions"] = json!("Be kind");
        result["_meta"] =
            json!({"io.modelcontextprotocol/serverInfo": {"name": "n", "version": "1"}});
        peer.answer("server/discover", result);
        let listen = peer.expect("subscriptions/listen");
        assert_eq!(listen["params"]["notifications"], json!({"toolsListChanged": true}));
        let meta = &peer.answer("tools/call", json!({}))["params"]["_meta"];
        assert_eq!(meta["io.modelcontextprotocol/protocolVersion"], "2026-07-28");
        assert!(meta["io.modelcontextprotocol/clientCapabilities"].is_object());
        peer.reply(&listen, json!({}));
    });
    let session = fake.open(Opening::Discover, LONG).unwrap();
    assert_eq!(
        [session.name, session.version, session.instructions].map(Option::unwrap),
        ["n", "1", "Be kind"]
    );
    fake.call();
    assert_eq!(fake.final_anomalies(), []);
}

#[test]
fn a_refused_probe_falls_back_on_the_same_process() {
    for code in [-32601, -32602, -32000] {
        let opened = discover(move |peer| {
            refuse_probe(peer, code, Value::Null);
            fall_back(peer);
        });
        assert_eq!(opened.unwrap(), "2025-06-18");
    }
}

#[test]
fn an_error_with_no_id_is_in_order_after_the_probe() {
    let mut fake = Fake::new(|peer| {
        let probe = peer.expect("server/discover");
        peer.refuse(&json!({"id": null}), -32700, Value::Null);
        peer.refuse(&probe, -32601, Value::Null);
        fall_back(peer);
    });
    fake.open(Opening::Discover, LONG).unwrap();
    assert_eq!(fake.final_anomalies(), []);
}

#[test]
fn an_empty_result_is_not_a_modern_server() {
    let opened = discover(|peer| {
        peer.answer("server/discover", json!({}));
        fall_back(peer);
    });
    assert_eq!(opened.unwrap(), "2025-06-18");
}

#[test]
fn an_ignored_probe_is_followed_by_initialize() {
    let opened = discover(|peer| {
        peer.expect("server/discover");
        peer.expect("server/discover");
        fall_back(peer);
    });
    assert_eq!(opened.unwrap(), "2025-06-18");
}

#[test]
fn a_slow_modern_starter_is_modern_in_any_order_of_replies() {
    for order in [[0, 1, 2], [2, 1, 0]] {
        let opened = discover(move |peer| {
            let queued = ["server/discover", "server/discover", "initialize"]
                .map(|method| peer.expect(method));
            for index in order {
                match index {
                    2 => peer.refuse(&queued[2], -32022, json!({"supported": ["2026-07-28"]})),
                    _ => peer.reply(&queued[index], discovered()),
                }
            }
        });
        assert_eq!(opened.unwrap(), "2026-07-28");
    }
}

#[test]
fn a_server_that_the_probe_harms_is_restarted() {
    let scripts: [fn(&mut Peer); 6] = [
        |peer| drop(peer.next()),
        |peer| drop((peer.next(), peer.next())),
        |peer| refuse_probe(peer, -32601, Value::Null),
        |peer| {
            refuse_probe(peer, -32601, Value::Null);
            peer.idle();
        },
        |peer| {
            refuse_probe(peer, -32601, Value::Null);
            peer.handshake("2025-06-18");
        },
        |peer| {
            refuse_probe(peer, -32601, Value::Null);
            let initialize = peer.expect("initialize");
            peer.refuse(&initialize, -32600, Value::Null);
        },
    ];
    for script in scripts {
        assert_eq!(discover(script), Err(OpenError::RestartAsLegacy));
    }
}

#[test]
fn modern_refusals_are_final() {
    let opened = discover(|peer| refuse_probe(peer, -32022, json!({"supported": ["2099-01-01"]})));
    assert_eq!(opened, Err(OpenError::UnsupportedVersion(vec!["2099-01-01".into()])));
    let opened = discover(|peer| refuse_probe(peer, -32021, Value::Null));
    assert!(matches!(opened, Err(OpenError::Failed(Reply::Error { code: -32021, .. }))));
}

#[test]
fn legacy_opening_takes_an_offered_older_revision() {
    let mut fake = Fake::new(|peer| {
        let first = peer.expect("initialize");
        peer.refuse(&first, -32602, json!({"supported": ["2024-11-05"]}));
        let second = peer.answer("initialize", json!({"protocolVersion": "2024-11-05"}));
        assert_eq!(second["params"]["protocolVersion"], "2024-11-05");
    });
    assert_eq!(fake.open(Opening::Legacy, LONG).unwrap().revision, "2024-11-05");
}

#[test]
fn legacy_opening_says_why_it_failed() {
    let silent = Fake::new(Peer::idle).open(Opening::Legacy, SHORT);
    assert_eq!(silent, Err(OpenError::Failed(Reply::TimedOut)));
    let gone = Fake::new(|_| {}).open(Opening::Legacy, LONG);
    assert_eq!(gone, Err(OpenError::Failed(Reply::Closed)));
    let mut odd =
        Fake::new(|peer| drop(peer.answer("initialize", json!({"protocolVersion": "1.0"}))));
    assert_eq!(
        odd.open(Opening::Legacy, LONG),
        Err(OpenError::UnsupportedVersion(vec!["1.0".into()]))
    );
}
