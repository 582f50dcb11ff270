//! An estimate of a text's tokens. A real tokenizer's tables would double the memory of a check.

#[derive(PartialEq)]
enum Class {
    Letter,
    Digit,
    Space,
    Mark,
    Other,
}

fn class(byte: u8) -> Class {
    match byte {
        _ if byte.is_ascii_alphabetic() => Class::Letter,
        _ if byte.is_ascii_digit() => Class::Digit,
        _ if byte.is_ascii_whitespace() => Class::Space,
        _ if byte.is_ascii() => Class::Mark,
        _ => Class::Other,
    }
}

/// Counts runs of like characters, as tokenizers split them. `docs/clients.md` says how near it comes.
pub(super) fn estimate(text: &str) -> u64 {
    let is_joined = |a: &u8, b: &u8| {
        class(*a) == class(*b) && !(a.is_ascii_lowercase() && b.is_ascii_uppercase())
    };
    let mut runs = text.as_bytes().chunk_by(is_joined).peekable();
    let mut tenths = 0;
    while let Some(run) = runs.next() {
        let opens_a_word = runs.peek().is_some_and(|next| next[0].is_ascii_alphabetic());
        tenths += match class(run[0]) {
            Class::Letter => 10 * run.len().div_ceil(10),
            Class::Digit | Class::Other => 10 * run.len().div_ceil(3),
            Class::Space => 10 * usize::from(run != b" "),
            Class::Mark if run.len() == 1 && opens_a_word => 3,
            Class::Mark => 10 * run.len().div_ceil(4),
        };
    }
    tenths.div_ceil(10) as u64
}

#[cfg(test)]
mod tests {
    use super::estimate;

    #[test]
    fn words_numbers_and_marks_count_as_a_tokenizer_has_them() {
        assert_eq!(estimate("The quick brown fox jumps over the lazy dog."), 10);
        assert_eq!((estimate("readFile"), estimate("1234567"), estimate("")), (2, 3, 0));
        assert_eq!(estimate(r#"{"type":"string"}"#), 5);
    }
}
