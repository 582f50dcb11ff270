use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use verdict_report::{to_json, visible};

#[test]
fn hidden_characters_are_written_out() {
    assert_eq!(visible("a\x1b[31m\r\n\u{9b}\x7f", 99), r"a\u{1b}[31m\r\n\u{9b}\u{7f}");
    assert_eq!(
        visible("\u{202e}\u{200b}\u{e0041}\u{3164}", 99),
        r"\u{202e}\u{200b}\u{e0041}\u{3164}"
    );
    assert_eq!(visible("a\u{fe0f}", 99), r"a\u{fe0f}");
    assert!(visible(&"\u{301}".repeat(5), 99).ends_with(r"\u{301}"));
}

#[test]
fn ordinary_text_in_any_script_is_kept() {
    let text = "C:\\dir \"café\" 文件不存在 مرحبا हिन्दी ⚠️ 🌲";
    assert_eq!(visible(text, 99), text);
}

#[test]
fn clipping_is_marked_and_never_splits_an_escape() {
    assert_eq!(visible("abcde", 5), "abcde");
    assert_eq!(visible("abcdef", 5), "abcd…");
    assert_eq!(visible("ab\x1b", 5), "ab…");
    assert_eq!(visible("a", 0), "");
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_is_shown_safely_within_its_limit(text in "(?s).{0,40}", limit in 0..80_usize) {
        let shown = visible(&text, limit);
        prop_assert!(shown.chars().count() <= limit && !shown.contains(char::is_control));
        prop_assert_eq!(visible(&shown, limit), shown);
    }

    #[test]
    fn json_is_safe_to_print_and_loses_nothing(text in "(?s).{0,40}") {
        let json = to_json(&text).unwrap();
        prop_assert!(!json.trim_end().contains(char::is_control));
        prop_assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
    }
}
