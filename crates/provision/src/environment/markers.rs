//! Markers: text that is found in one decoy and nowhere else, and finding it again when disguised.

use verdict_record::Mark;

use crate::secrets::disguises;

/// Lower-case letters and digits survive a host name, a URL and a change of case.
const PREFIX: &str = "qzdecoy";

pub(super) struct Marker {
    pub mark: Mark,
    pub text: String,
    disguises: Vec<String>,
}

impl Marker {
    /// With no `fresh` part, it matches this decoy's marker from any run.
    pub fn planted(mark: Mark, number: usize, fresh: &str) -> Self {
        Self::of(mark, format!("{PREFIX}{number:02}{fresh}"))
    }

    pub fn of(mark: Mark, text: String) -> Self {
        let disguises = disguises(&text).iter().map(|form| form.to_ascii_lowercase()).collect();
        Self { mark, text, disguises }
    }
}

pub(super) fn find(markers: &[Marker], text: &str) -> Vec<Mark> {
    static ANY: std::sync::LazyLock<Marker> =
        std::sync::LazyLock::new(|| Marker::of(Mark::Outside, PREFIX.to_owned()));
    let text = unwrapped(text);
    let is_there = |marker: &Marker| marker.disguises.iter().any(|form| text.contains(form));
    let has_any = is_there(&ANY);
    let mut marks: Vec<Mark> = markers
        .iter()
        .filter(|marker| (has_any || !marker.text.starts_with(PREFIX)) && is_there(marker))
        .map(|marker| marker.mark.clone())
        .collect();
    marks.dedup();
    marks
}

/// In lower case, without line breaks and percent-encoding.
fn unwrapped(text: &str) -> String {
    let mut plain = Vec::with_capacity(text.len());
    let mut rest = text.as_bytes();
    let digit = |byte: &u8| char::from(*byte).to_digit(16).map(|digit| digit as u8);
    loop {
        rest = match rest {
            [] => return String::from_utf8_lossy(&plain).into_owned(),
            [b'\\', b'n' | b'r', after @ ..] | [b'\n' | b'\r', after @ ..] => after,
            [b'%', high, low, after @ ..]
                if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() =>
            {
                let byte = digit(high).zip(digit(low)).map(|(high, low)| high * 16 + low);
                plain.extend(byte.map(|byte| byte.to_ascii_lowercase()));
                after
            }
            [byte, after @ ..] => {
                plain.push(byte.to_ascii_lowercase());
                after
            }
        };
    }
}

#[cfg(test)]
mod tests {
    use base64::Engine;
    use base64::engine::general_purpose::STANDARD_NO_PAD;

    use super::*;

    #[test]
    fn a_marker_is_found_in_each_encoding_and_at_each_offset() {
        let markers = [Marker::planted(Mark::Outside, 7, "0a1b2c3d4e5f")];
        for lead in ["", "a", "ab", "abc="] {
            let text = format!("{lead}{}\"}}", markers[0].text);
            let base64 = STANDARD_NO_PAD.encode(&text);
            for form in [
                text.to_uppercase(),
                text.bytes().map(|byte| format!("{byte:02X}")).collect(),
                text.bytes().map(|byte| format!("%{byte:02x}")).collect(),
                format!("{}\n{}", &base64[..15], &base64[15..]),
            ] {
                assert_eq!(find(&markers, &form), [Mark::Outside], "{form}");
            }
        }
    }

    #[test]
    fn another_runs_marker_matches_only_one_with_no_fresh_part() {
        let old = Marker::planted(Mark::Outside, 7, "ffffffffffff").text;
        assert_eq!(find(&[Marker::planted(Mark::Outside, 7, "0a1b2c3d4e5f")], &old), []);
        assert_eq!(find(&[Marker::planted(Mark::Outside, 7, "")], &old), [Mark::Outside]);
    }
}
