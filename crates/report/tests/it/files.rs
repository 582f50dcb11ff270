use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use verdict_report::{MAX_FILE_BYTES, ReadError, parse_json, read_json, read_text};

fn read(bytes: &[u8]) -> Result<Value, ReadError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    read_json(file.path(), MAX_FILE_BYTES)
}

fn problem(bytes: &[u8]) -> String {
    read(bytes).unwrap_err().problem.to_string()
}

#[test]
fn utf8_and_marked_utf16_are_read() {
    let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| -> Vec<u8> {
        text.encode_utf16().flat_map(unit).collect()
    };
    let (plain, marked) = ("[\"é🌲\"]", "\u{feff}[\"é🌲\"]");
    for bytes in [
        plain.into(),
        marked.into(),
        utf16(marked, u16::to_le_bytes),
        utf16(marked, u16::to_be_bytes),
    ] {
        assert_eq!(read(&bytes).unwrap(), json!(["é🌲"]));
    }
    assert_eq!(problem(&utf16(plain, u16::to_le_bytes)), "line 1 is not valid UTF-8 text");
}

#[test]
fn comments_and_trailing_commas_are_allowed_and_strings_are_untouched() {
    let text = "// é\r\n{\"a\": [18446744073709551615, /* , */ ], \"b\": \"//x,]\", // end\n}";
    assert_eq!(read(text.as_bytes()).unwrap(), json!({"a": [u64::MAX], "b": "//x,]"}));
}

#[test]
fn text_pasted_from_a_page_is_read_or_its_fault_named() {
    let spaced = "{\n\u{a0}\u{a0}\"a\":\u{a0}\"\u{a0}\"}\u{a0}";
    assert_eq!(read(spaced.as_bytes()).unwrap(), json!({"a": "\u{a0}"}));
    assert!(problem(b"```json\n{}\n```").starts_with("line 1 is a Markdown fence"));
}

#[test]
fn errors_give_the_line_and_the_cause() {
    assert_eq!(
        problem(b"/* a\nb */ {\n\"a\": 1 \"b\": 2}"),
        "line 3, column 8: expected `,` or `}`"
    );
    assert_eq!(problem(b"[,]"), "line 1, column 2: expected value");
    assert_eq!(problem(b"{} {}"), "line 1, column 4: trailing characters");
    assert_eq!(problem(b"[\n1"), "line 2, column 1: it ends before the JSON is complete");
    assert_eq!(problem(b"[\n\"a"), "line 2, column 1: unterminated string literal");
    assert_eq!(problem(b"[\n\"\xe9\"]"), "line 2 is not valid UTF-8 text");
    assert_eq!(problem(b"\xff\xfe[\0]"), "line 1 is not valid UTF-16LE text");
    assert_eq!(problem(b" // nothing\n"), "it is empty");
}

#[test]
fn errors_name_the_file_safely() {
    let error = parse_json::<Value>("a\x1b.json", "").unwrap_err();
    assert_eq!(error.to_string(), r"cannot read a\u{1b}.json: it is empty");
}

#[test]
fn nesting_is_bounded_but_leaves_room_for_a_report() {
    let nested = |levels| "[".repeat(levels) + &"]".repeat(levels);
    assert!(read(nested(256).as_bytes()).is_ok());
    assert_eq!(
        problem(nested(100_000).as_bytes()),
        "line 1, column 257: it nests deeper than the limit of 256 levels"
    );
}

#[test]
fn a_file_or_stream_past_the_limit_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(MAX_FILE_BYTES + 1).unwrap();
    let refusal = |path, limit| read_text(path, limit).unwrap_err().problem.to_string();
    assert_eq!(refusal(file.path(), MAX_FILE_BYTES), "it is larger than the limit of 64 MiB");
    assert_eq!(refusal(Path::new("/dev/zero"), 1000), "it is larger than the limit of 1000 bytes");
    fs::write(&file, "1234").unwrap();
    assert_eq!(read_text(file.path(), 4).unwrap(), "1234");
}
