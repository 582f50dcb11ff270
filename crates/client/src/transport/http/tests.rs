//! Seeded properties of the event parser.

use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::events::{Event, Events};

fn parse(stream: &[u8], piece: usize, most: usize) -> Vec<Event> {
    let mut events = Events::new(most);
    stream.chunks(piece).flat_map(|piece| events.feed(piece)).collect()
}

fn any_stream() -> impl Strategy<Value = Vec<u8>> {
    let words =
        ["data:", "data", "event:", "endpoint", "id:", ":", " ", "\n", "\r", "\u{feff}", "x"];
    let word = prop::sample::select(words.to_vec()).prop_map(|word| word.as_bytes().to_vec());
    let piece = prop_oneof![9 => word, 1 => prop::collection::vec(any::<u8>(), 0..20)];
    prop::collection::vec(piece, 0..80).prop_map(|pieces| pieces.concat())
}

#[test]
fn comments_empty_data_and_other_events_are_skipped() {
    let mut events = Events::new(100);
    let stream = "\u{feff}data:a\n\n: hi\n\nid: 7\nretry: 20\ndata: \n\nevent: ping\ndata: b\n\n\
        event: endpoint\ndata: /c\n\nid: 8\ndata: unfinished\n";
    let expected = [Event::Message(b"a".to_vec()), Event::Endpoint(b"/c".to_vec())];
    assert_eq!(events.feed(stream.as_bytes()), expected);
    let mut events = events.resumed();
    assert_eq!(events.feed(b"\n"), []);
    assert_eq!(events.last_id.as_deref(), Some(&b"7"[..]));
    assert_eq!(events.retry, Some(Duration::from_millis(20)));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn data_arrives_unchanged_or_is_cut_at_the_limit(
        messages in prop::collection::vec("[ -~é\n]{0,40}[!-~]", 0..6),
        ending in prop::sample::select(&["\n", "\r", "\r\n"][..]),
        piece in 1..50_usize,
        most in 1..60_usize,
    ) {
        let lines = |text: &String| format!("data: {}\n: note\n\n", text.replace('\n', "\ndata: "));
        let stream = messages.iter().map(lines).collect::<String>().replace('\n', ending);
        let expected = messages.iter().map(|text| match text.as_bytes().get(..=most) {
            Some(head) => Event::Oversized(head.to_vec()),
            None => Event::Message(text.clone().into_bytes()),
        });
        prop_assert_eq!(parse(stream.as_bytes(), piece, most), expected.collect::<Vec<_>>());
    }

    #[test]
    fn how_a_stream_is_cut_up_changes_nothing(stream in any_stream(), piece in 1..9_usize) {
        prop_assert_eq!(parse(&stream, piece, 12), parse(&stream, usize::MAX, 12));
    }

    #[test]
    fn no_damage_outlasts_its_event(stream in any_stream()) {
        let events = parse(&[&stream[..], b"\n\n\ndata: next\n\n"].concat(), 7, 12);
        prop_assert_eq!(events.last(), Some(&Event::Message(b"next".to_vec())));
    }
}
