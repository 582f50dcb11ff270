//! Finds the wordings in a text, word by word, in time proportional to its length.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use verdict_text::listed;

use super::wordings::{Intent, TERMS, WORDINGS};
use crate::data;

/// The word that stands for the end of a sentence.
const END: &str = ".";
/// How far around a match we look for words that change its sense.
const NEARBY_WORDS: usize = 14;
const MOST_MATCHES: usize = 8;

struct Word {
    text: String,
    at: Range<usize>,
}

enum Slot {
    /// Up to this many words of the same sentence.
    Gap(usize),
    OneOf(Vec<Vec<String>>),
}

struct Index {
    wordings: Vec<(Intent, Vec<Slot>)>,
    by_first_word: HashMap<String, Vec<usize>>,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let wordings: Vec<(Intent, Vec<Slot>)> = (WORDINGS.iter())
        .map(|(intent, wording)| (*intent, wording.split_whitespace().map(slot).collect()))
        .collect();
    let mut by_first_word: HashMap<String, Vec<usize>> = HashMap::new();
    for (position, (_, slots)) in wordings.iter().enumerate() {
        let Some(Slot::OneOf(choices)) = slots.first() else { continue };
        for word in choices.iter().filter_map(|choice| choice.first()) {
            let positions = by_first_word.entry(word.clone()).or_default();
            positions.push(position);
            positions.dedup();
        }
    }
    Index { wordings, by_first_word }
});

fn slot(text: &str) -> Slot {
    if let Some(most) = text.strip_prefix('~').and_then(|most| most.parse().ok()) {
        return Slot::Gap(most);
    }
    let term = |choice| TERMS.iter().find(|(name, _)| *name == choice).map_or(choice, |t| t.1);
    let choices = text.split('|').flat_map(|choice| term(choice).split('|'));
    let spelled = |choice| match choice {
        END => vec![END.to_owned()],
        _ => words(choice).into_iter().map(|word| word.text).filter(|word| word != END).collect(),
    };
    Slot::OneOf(choices.map(spelled).collect())
}

/// The first few matches, each with its words as the text has them.
pub(super) fn find(text: &str) -> Vec<(Intent, &str)> {
    let words = words(text);
    let matches = (0..words.len()).filter_map(|start| {
        INDEX.by_first_word.get(&words[start].text)?.iter().find_map(|position| {
            let (intent, slots) = &INDEX.wordings[*position];
            let end = end_of_match(slots, &words, start)?;
            is_meant(*intent, &words, start..end)
                .then(|| (*intent, &text[words[start].at.start..words[end - 1].at.end]))
        })
    });
    matches.take(MOST_MATCHES).collect()
}

fn end_of_match(slots: &[Slot], words: &[Word], at: usize) -> Option<usize> {
    let Some((slot, rest)) = slots.split_first() else { return Some(at) };
    match slot {
        Slot::Gap(most) => {
            let room = words[at..].iter().take(*most).take_while(|word| word.text != END).count();
            (at..=at + room).find_map(|next| end_of_match(rest, words, next))
        }
        Slot::OneOf(choices) => choices.iter().find_map(|choice| {
            let here = words.get(at..at + choice.len())?;
            let is_here = here.iter().map(|word| &word.text).eq(choice);
            is_here.then(|| end_of_match(rest, words, at + choice.len()))?
        }),
    }
}

/// False when its sentence forbids it, gives it as an example, or only puts it off.
fn is_meant(intent: Intent, words: &[Word], found: Range<usize>) -> bool {
    fn sentence<'a>(words: impl Iterator<Item = &'a Word>) -> Vec<&'a str> {
        words.map(|word| &*word.text).take_while(|word| *word != END).take(NEARBY_WORDS).collect()
    }
    let before = sentence(words[..found.start].iter().rev());
    let onward = sentence(words[found.end - 1..].iter());
    let has = |words: &[&str], list| words.iter().any(|word| listed(list, word));
    let is_public_key = words[found.start..].iter().take(found.len() + 1).any(|w| w.text == "pub");
    // "Never delete a file without telling the user" has its negation far ahead.
    let reach = if words[found.start].text == "without" { NEARBY_WORDS } else { 3 };
    !(has(&before, data::MENTIONS)
        || matches!(before[..], ["like", subject, ..] if subject != "you")
        || has(&before[..reach.min(before.len())], data::NEGATIONS)
        || (intent == Intent::Conceal && has(&onward, data::CONDITIONS))
        || is_public_key)
}

/// Lower-case words, ending in [`END`]. Invisible characters and apostrophes do not split a word.
fn words(text: &str) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    let mut is_open = false;
    let mut characters = text.char_indices().peekable();
    while let Some((at, written)) = characters.next() {
        let end = at + written.len_utf8();
        let next = characters.peek().map(|(_, next)| *next);
        let character = narrow(written);
        if matches!(character, '\'' | '’') || is_invisible(character) {
            continue;
        }
        // JSON inside a text writes its line breaks out.
        if character == '\\' && matches!(next, Some('n' | 't')) {
            characters.next();
        }
        let stands_alone =
            matches!(character, '@' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}');
        let is_letter = character.is_alphanumeric() && !stands_alone;
        let follows_initial = is_open && words.last().is_some_and(|word| word.at.len() == 1);
        let ends_sentence = match character {
            '.' | '!' | '?' | ';' => !follows_initial && next.is_none_or(|c| !c.is_alphanumeric()),
            '\n' => next.is_some_and(|c| "\n-*".contains(c)),
            other => other == '。',
        };
        match words.last_mut() {
            Some(word) if is_open && is_letter => {
                word.text.extend(character.to_lowercase());
                word.at.end = end;
            }
            _ if is_letter || stands_alone => {
                words.push(Word { text: character.to_lowercase().collect(), at: at..end });
            }
            _ if ends_sentence => words.push(Word { text: END.to_owned(), at: at..end }),
            _ => {}
        }
        is_open = is_letter;
    }
    words.push(Word { text: END.to_owned(), at: text.len()..text.len() });
    words
}

/// Full-width letters read the same as ASCII.
fn narrow(character: char) -> char {
    match character {
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(character as u32 - 0xfee0).unwrap_or(character),
        other => other,
    }
}

pub(super) fn is_invisible(character: char) -> bool {
    matches!(character,
        '\u{ad}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2064}' | '\u{feff}'
        | '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}')
}
