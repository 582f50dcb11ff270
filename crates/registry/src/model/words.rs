//! Splits names and prose into lower-case words.

const WORD_CHARS: usize = 32;

/// Each run of letters and digits.
pub fn words(text: &str) -> impl Iterator<Item = String> {
    let runs = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    runs.map(|word| word.to_lowercase().chars().take(WORD_CHARS).collect())
}

/// The same, with `readFile` as two.
pub fn parts(text: &str) -> impl Iterator<Item = String> + use<> {
    let (mut spaced, mut follows_lower) = (String::new(), false);
    for character in text.chars() {
        spaced.extend((follows_lower && character.is_uppercase()).then_some(' '));
        spaced.push(character);
        follows_lower = character.is_lowercase();
    }
    Vec::from_iter(words(&spaced)).into_iter()
}
