//! A record: it is refused, or else it can be judged. `crates/judge/tests/it/records` holds seeds.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(record) = verdict_record::Record::parse("", text) {
        verdict_judge::report(&record);
    }
});
