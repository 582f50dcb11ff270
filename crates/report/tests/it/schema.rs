use std::{env, fs};

use verdict_report::{Report, json_schema, parse_json, to_json};

use crate::examples::{healthy, report, troubled};

#[test]
fn the_published_schema_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/report.schema.json");
    let schema = to_json(&json_schema()).unwrap();
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, &schema).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == schema, "run this test with UPDATE_DOCS=1");
}

#[test]
fn a_report_reads_back_as_it_was_written() {
    let written = report(vec![healthy(), troubled()]);
    assert_eq!(parse_json::<Report>("report", &to_json(&written).unwrap()).unwrap(), written);
}
