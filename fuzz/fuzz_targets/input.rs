//! A tool's definition, then a line that refuses its input: nothing panics, and the input stays small.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (definition, error) = text.split_once('\n').unwrap_or((text, ""));
    let Ok(definition) = serde_json::from_str(definition) else { return };
    for input in verdict_eval::first_inputs(definition, error) {
        assert!(input.is_object() && input.to_string().len() < 4 << 20);
    }
});
