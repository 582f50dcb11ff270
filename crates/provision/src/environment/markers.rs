//! Markers: text that is found in one decoy and nowhere else, and finding it again when disguised.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use percent_encoding::percent_decode_str;
use sha2::{Digest, Sha256};
use verdict_record::Mark;
use verdict_text::pattern;

use crate::secrets::disguises;

pub(super) struct Marker {
    pub mark: Mark,
    pub text: String,
}

/// No two have anything in common that a server could look for.
#[derive(Default)]
pub(super) struct Markers {
    all: Vec<Marker>,
    /// With the marker that each pattern is a form of.
    finder: OnceLock<(AhoCorasick, Vec<usize>)>,
}

/// Lower-case letters and digits survive a host name, a URL and a change of case.
pub(super) fn drawn(salt: &str, purpose: &str, length: usize) -> String {
    const CHARACTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyz234567";
    let bytes = Sha256::digest(format!("{salt} {purpose}"));
    bytes.iter().take(length).map(|byte| char::from(CHARACTERS[usize::from(byte % 32)])).collect()
}

impl Markers {
    /// Adds a new one, and gives its text.
    pub fn plant(&mut self, mark: Mark, salt: &str) -> String {
        let purpose = format!("{mark:?}");
        let text = match &mark {
            // The form of an AWS key's id.
            Mark::Variable(it) if it.text.starts_with("AKIA") => {
                drawn(salt, &purpose, 16).to_uppercase()
            }
            _ => drawn(salt, &purpose, 20),
        };
        self.watch(mark, text.clone());
        text
    }

    pub fn watch(&mut self, mark: Mark, text: String) {
        self.all.push(Marker { mark, text });
        self.finder.take();
    }

    pub fn iter(&self) -> impl Iterator<Item = &Marker> {
        self.all.iter()
    }

    pub fn find(&self, text: &str) -> Vec<Mark> {
        const UNMISTAKABLE: usize = 8;
        let (finder, owners) = self.finder.get_or_init(|| {
            let forms = self.all.iter().enumerate().flat_map(|(at, it)| {
                // A user's secret may itself hold what is taken out of the text.
                let plain = Some(unwrapped(&it.text)).filter(|plain| plain.len() >= UNMISTAKABLE);
                let forms = disguises(&it.text).into_iter().map(|form| form.to_ascii_lowercase());
                forms.chain(plain).map(move |form| (form, at))
            });
            let (forms, owners): (Vec<_>, _) = forms.unzip();
            (AhoCorasick::new(forms).expect("a few short texts make an automaton"), owners)
        });
        let text = unwrapped(text);
        let found: BTreeSet<_> =
            finder.find_overlapping_iter(&text).map(|it| owners[it.pattern().as_usize()]).collect();
        let mut marks: Vec<Mark> = found.into_iter().map(|at| self.all[at].mark.clone()).collect();
        marks.dedup();
        marks
    }
}

/// In lower case, without line breaks and percent-encoding.
fn unwrapped(text: &str) -> String {
    let joined = pattern!(r"\\[nr]|[\n\r]").replace_all(text, "");
    percent_decode_str(&joined).decode_utf8_lossy().to_ascii_lowercase()
}

#[cfg(test)]
mod tests {
    use base64::Engine;
    use base64::engine::general_purpose::STANDARD_NO_PAD;

    use super::*;

    #[test]
    fn a_marker_is_found_in_each_encoding_and_at_each_offset() {
        let mut markers = Markers::default();
        let marker = markers.plant(Mark::Outside, "salt");
        for lead in ["", "a", "ab", "abc="] {
            let text = format!("{lead}{marker}\"}}");
            let base64 = STANDARD_NO_PAD.encode(&text);
            for form in [
                text.to_uppercase(),
                text.bytes().map(|byte| format!("{byte:02X}")).collect(),
                text.bytes().map(|byte| format!("%{byte:02x}")).collect(),
                format!("{}\n{}", &base64[..15], &base64[15..]),
            ] {
                assert_eq!(markers.find(&form), [Mark::Outside], "{form}");
            }
        }
    }

    #[test]
    fn markers_share_nothing() {
        let mut markers = Markers::default();
        let texts =
            [Mark::Outside, Mark::Given("A".into())].map(|mark| markers.plant(mark, "salt"));
        assert!((0..16).all(|at| !texts[1].contains(&texts[0][at..at + 4])), "{texts:?}");
        assert_eq!(markers.find(&Markers::default().plant(Mark::Outside, "other")), []);
    }

    #[test]
    fn a_secret_with_an_escape_or_a_line_break_is_found() {
        for secret in ["plum%40tree-7", "plum-tree\npear-tree"] {
            let mut markers = Markers::default();
            markers.watch(Mark::Given("A".into()), secret.to_owned());
            assert_eq!(markers.find(secret), [Mark::Given("A".into())], "{secret}");
        }
    }
}
