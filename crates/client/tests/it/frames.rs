//! What one line of output can be.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use verdict_client::AnomalyKind::*;
use verdict_client::{AnomalyKind, Limit, Limits, Opening, Options, Reply, Transcript};

use crate::fake::*;

const OK: &str = r#"{"jsonrpc":"2.0","id":1,"result":{"ok":true}}"#;

fn ok() -> Reply {
    Reply::Result(json!({"ok": true}))
}

fn hear(bytes: impl Into<Vec<u8>>) -> (Reply, Vec<(AnomalyKind, u64)>) {
    let mut fake = Fake::saying(options(), bytes);
    (fake.call(), fake.final_anomalies())
}

fn small() -> Options {
    Options::new(Limits { message_bytes: 1000, ..LIMITS })
}

#[test]
fn line_endings_are_no_anomaly() {
    for ending in ["\n", "\r\n", ""] {
        assert_eq!(hear(format!("{OK}{ending}")), (ok(), vec![]));
    }
}

#[test]
fn a_banner_is_reported_once_with_a_sample() {
    let mut fake = Fake::saying(options(), format!("\n> demo@1.0.0 start\n> node .\n\n{OK}\n"));
    assert_eq!(fake.call(), ok());
    let [noise] = &fake.take_anomalies()[..] else { panic!("expected one anomaly") };
    assert_eq!((noise.kind, &*noise.sample, noise.count), (StdoutNoise, "> demo@1.0.0 start", 4));
}

#[test]
fn a_message_glued_to_noise_is_still_read() {
    for noise in [
        &b"loading..."[..],
        b"\xef\xbb\xbf",
        b"\xff\xfe",
        b"{ {a: 1} ",
        b"{\"level\":30}",
        b"[info] ",
    ] {
        assert_eq!(hear([noise, OK.as_bytes()].concat()), (ok(), vec![(StdoutNoise, 1)]));
    }
}

#[test]
fn json_logs_and_logged_copies_are_only_noise() {
    let log = r#"{"level":30,"id":1,"method":"ping"}"#;
    let echo = r#"got {"jsonrpc":"2.0","id":1,"method":"tools/call"}"#;
    assert_eq!(
        hear(format!("{log}\n[1]\n42\n{echo}\nsending {OK}\n{OK}\n")),
        (ok(), vec![(StdoutNoise, 5)])
    );
}

#[test]
fn bad_unicode_is_read_and_reported() {
    for bad in [&b"\xff"[..], br"\ud83d"] {
        let line =
            [br#"{"jsonrpc":"2.0","id":1,"result":{"t":"\\ud800\ud83d\ude00"#, bad, br#""}}"#]
                .concat();
        let expected = Reply::Result(json!({"t": "\\ud800\u{1f600}\u{fffd}"}));
        assert_eq!(hear(line), (expected, vec![(InvalidUnicode, 1)]));
    }
}

#[test]
fn a_bad_response_with_our_id_is_invalid_not_silence() {
    for line in [
        r#"{"id":1,"result":{}}"#,
        r#"{"jsonrpc":"1.0","id":1,"result":{}}"#,
        r#"{"jsonrpc":"2.0","id":"1","result":{}}"#,
        r#"{"jsonrpc":"2.0","id":1}"#,
        r#"{"jsonrpc":"2.0","id":1,"result":null}"#,
        r#"{"jsonrpc":"2.0","id":1,"result":{},"error":null}"#,
        r#"{"jsonrpc":"2.0","id":1,"error":"boom"}"#,
        r#"{"jsonrpc":"2.0","id":1,"error":{"code":"E","message":"boom"}}"#,
        r#"{"jsonrpc":"2.0","result":{"x":NaN},"id":1}"#,
        r#"{"jsonrpc":"2.0","id":1,"result":{"x":"cut"#,
    ] {
        let (reply, anomalies) = hear(line);
        assert!(matches!(reply, Reply::Invalid(_)) && anomalies.is_empty(), "{line}: {reply:?}");
    }
}

#[test]
fn an_error_keeps_its_parts() {
    let (reply, _) =
        hear(r#"{"jsonrpc":"2.0","id":1,"error":{"code":-1,"message":"m","data":[2]}}"#);
    assert_eq!(reply, Reply::Error { code: -1, message: "m".into(), data: Some(json!([2])) });
}

#[test]
fn stray_messages_are_counted_by_kind() {
    let stranger = r#"{"jsonrpc":"2.0","id":99,"result":{}}"#;
    let idless = r#"{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":""}}"#;
    let nameless = r#"{"jsonrpc":"2.0","method":7}"#;
    let heard = hear(format!("{OK}\n{OK}\n{stranger}\n{idless}\n{nameless}\n"));
    assert_eq!(heard, (ok(), vec![(DuplicateReply, 1), (UnknownId, 2), (BadEnvelope, 1)]));
}

#[test]
fn batches_are_read_and_belong_to_one_revision() {
    for (revision, expected) in [("2025-03-26", vec![]), ("2025-06-18", vec![(BadEnvelope, 2)])] {
        let mut fake = Fake::new(move |peer| {
            peer.handshake(revision);
            let id = peer.next().unwrap()["id"].clone();
            peer.say(json!([
                {"jsonrpc": "2.0", "method": "notifications/tools/list_changed"},
                {"jsonrpc": "2.0", "id": id, "result": {"ok": true}},
            ]));
        });
        fake.open(Opening::Legacy, LONG).unwrap();
        assert_eq!(fake.call(), ok());
        assert!(fake.take_list_changed() && !fake.take_list_changed());
        assert_eq!(fake.final_anomalies(), expected);
    }
}

#[test]
fn nesting_is_refused_just_past_the_limit() {
    let nested = |levels: usize| {
        let (open, close) = ("[".repeat(levels - 2), "]".repeat(levels - 2));
        hear(format!(r#"{{"result":{{"x":{open}{close}}},"jsonrpc":"2.0","id":1}}"#)).0
    };
    assert!(matches!(nested(128), Reply::Result(_)));
    assert_eq!(nested(129), Reply::OverLimit(Limit::Nesting));
    assert_eq!(nested(200_000), Reply::OverLimit(Limit::Nesting));
}

#[test]
fn size_is_refused_just_past_the_limit() {
    assert_eq!(Fake::saying(small(), format!("{OK:1000}\n")).call(), ok());
    let reply = Fake::saying(small(), format!("{OK:1001}\n")).call();
    assert_eq!(reply, Reply::OverLimit(Limit::MessageBytes));
}

#[test]
fn an_oversized_reply_in_a_burst_fails_only_its_own_call() {
    let mut fake = Fake::with(small(), |peer| {
        let (first, second) = (peer.next().unwrap(), peer.next().unwrap());
        let result = json!({"id": 1, "text": "x".repeat(200_000)});
        peer.say(json!({"result": result, "jsonrpc": "2.0", "id": second["id"]}));
        peer.reply(&first, json!({"ok": true}));
    });
    let replies: Vec<_> =
        fake.burst(&[tool(), tool()], LONG).into_iter().map(|e| e.reply).collect();
    assert_eq!(replies, [ok(), Reply::OverLimit(Limit::MessageBytes)]);
}

#[test]
fn an_oversized_notification_fails_no_call() {
    let log =
        json!({"jsonrpc": "2.0", "method": "notifications/message", "params": "x".repeat(2000)});
    let mut fake = Fake::saying(small(), format!("{log}\n{OK}\n"));
    assert_eq!((fake.call(), fake.final_anomalies()), (ok(), vec![(OverLimit, 1)]));
}

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<Vec<u8>>>);

impl Write for Shared {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn the_transcript_holds_the_exact_bytes() {
    let file = Shared::default();
    let transcript = Some(Transcript::to(Box::new(file.clone())).labelled("explore"));
    Fake::saying(Options { transcript, ..options() }, [b"a\xff\r\n", OK.as_bytes()].concat())
        .call();

    let text = String::from_utf8(file.0.lock().unwrap().clone()).unwrap();
    let lines: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(lines.iter().all(|line| line["connection"] == "explore" && line["ms"].is_number()));
    let directions: Vec<_> = lines.iter().map(|line| &line["direction"]).collect();
    assert_eq!(directions, ["sent", "received", "received"]);
    assert_eq!(
        [&lines[1]["text"], &lines[1]["hex"], &lines[2]["text"]],
        ["a\u{fffd}\r", "61ff0d", OK]
    );
}

#[test]
fn a_full_disk_spoils_the_transcript_but_not_the_call() {
    let transcript = Transcript::to(Box::new(io::Cursor::new([0; 8])));
    let options = Options { transcript: Some(transcript.clone()), ..options() };
    assert_eq!(Fake::saying(options, OK).call(), ok());
    assert!(transcript.check().is_err());
}
