//! Seeded properties of the frame parser, seen through the client.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use verdict_client::Reply;

use crate::fake::*;

fn any_json() -> impl Strategy<Value = Value> {
    let text = || prop_oneof![r#"[\[\]{}"\\:,ud8 \n]{0,8}"#, ".{0,8}", Just("id".to_owned())];
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<i64>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        text().prop_map(Value::from),
    ];
    leaf.prop_recursive(5, 40, 5, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
            prop::collection::vec((text(), inner), 0..5).prop_map(Value::from_iter),
        ]
    })
}

fn response(id: u64, value: &Value) -> Vec<u8> {
    json!({"result": {"value": value}, "jsonrpc": "2.0", "id": id}).to_string().into_bytes()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_result_arrives_unchanged(value in any_json()) {
        let mut fake = Fake::saying(options(), response(1, &value));
        prop_assert_eq!(fake.call(), Reply::Result(json!({"value": value})));
        prop_assert_eq!(fake.take_anomalies(), []);
    }

    #[test]
    fn no_noise_hides_a_reply(noise in prop::collection::vec(any::<u8>(), 0..200), value in any_json()) {
        let mut fake = Fake::saying(options(), [noise, response(1, &value)].concat());
        prop_assert_eq!(fake.call(), Reply::Result(json!({"value": value})));
    }

    #[test]
    fn a_damaged_line_spoils_only_itself(
        value in any_json(),
        edits in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(&b"{}[]\"\\:,u\n\xff\xc3"[..])), 1..6),
    ) {
        let mut damaged = response(9, &value);
        for (place, byte) in edits {
            *place.get_mut(&mut damaged) = byte;
        }
        let mut fake = Fake::saying(options(), [damaged, b"\n".to_vec(), response(1, &value)].concat());
        prop_assert_eq!(fake.call(), Reply::Result(json!({"value": value})));
    }
}
