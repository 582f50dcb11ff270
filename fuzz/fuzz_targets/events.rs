//! A stream of server-sent events: how it is cut up changes nothing, and the limit holds.
#![no_main]
#![allow(dead_code)]

#[path = "../../crates/client/src/transport/http/events.rs"]
mod events;

use events::{Event, Events};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [most, piece, stream @ ..] = bytes else { return };
    let most = usize::from(*most);
    let parse = |piece| {
        let mut parser = Events::new(most);
        let events: Vec<_> = stream.chunks(piece).flat_map(|piece| parser.feed(piece)).collect();
        (events, parser.last_id, parser.retry)
    };
    let whole = parse(usize::MAX);
    assert_eq!(parse(usize::from(*piece) + 1), whole);
    for event in whole.0 {
        match event {
            Event::Message(data) | Event::Endpoint(data) => assert!(data.len() <= most),
            Event::Oversized(head) => assert_eq!(head.len(), most + 1),
        }
    }
});
