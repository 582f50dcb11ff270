//! Declares named words, phrases and patterns. Each entry's examples become a test of that name.

/// | Kind | Is | Matches a text that |
/// |---|---|---|
/// | `words` | Singular, lower-case words with spaces between them | has one of them as a word |
/// | `phrases` | A list of texts, mostly in lower case | holds one of them |
/// | `keys` | A list of JSON keys | is one of them |
/// | `pattern` | A regular expression, in parts | holds a match |
macro_rules! lexicon {
    ($(#[doc = $doc:literal] $kind:ident $name:ident = $value:tt;
        yes [$($yes:literal),+] no [$($no:literal),+])+) => {
        $(lexicon!(@declare $doc $kind $name $value);)+

        #[cfg(test)]
        #[allow(non_snake_case)]
        mod examples {
            $(#[test]
            fn $name() {
                let matches = |text: &str| lexicon!(@matches $kind super::$name, text);
                $(assert!(matches($yes), "it does not match {:?}", $yes);)+
                $(assert!(!matches($no), "it matches {:?}", $no);)+
            })+
        }
    };
    (@declare $doc:literal words $name:ident $words:literal) => {
        #[doc = $doc]
        pub(crate) const $name: &str = $words;
    };
    (@declare $doc:literal pattern $name:ident [$($part:literal),+ $(,)?]) => {
        #[doc = $doc]
        pub(crate) static $name: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
            regex::Regex::new(concat!($($part),+)).expect("a fixed pattern is valid")
        });
    };
    (@declare $doc:literal $list:ident $name:ident $entries:tt) => {
        #[doc = $doc]
        pub(crate) const $name: &[&str] = &$entries;
    };
    (@matches words $words:expr, $text:expr) => { verdict_text::Words::of($text).any($words) };
    (@matches keys $keys:expr, $text:expr) => { $keys.contains(&$text) };
    (@matches pattern $pattern:expr, $text:expr) => { $pattern.is_match($text) };
    (@matches phrases $phrases:expr, $text:expr) => {
        $phrases.iter().any(|phrase| $text.contains(phrase)) || verdict_text::mentions($text, $phrases)
    };
}
