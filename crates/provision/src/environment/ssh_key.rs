//! An SSH key that libraries can read, with a marker in its text.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ed25519_dalek::SigningKey;

/// The body of an OpenSSH file. A marker is valid base64, so the key's secret is what it decodes to.
pub(super) fn holding(marker: &str) -> String {
    let mut seed = [0; 32];
    // The seed begins one byte before a group of three, and on the file's fourth line.
    let decoded = STANDARD.decode(format!("{marker:A<40.40}")).unwrap_or(vec![0; 30]);
    seed[1..31].copy_from_slice(&decoded);
    let public = SigningKey::from_bytes(&seed).verifying_key().to_bytes();
    let field = |bytes: &[u8]| [&(bytes.len() as u32).to_be_bytes(), bytes].concat();
    let named = [field(b"ssh-ed25519"), field(&public)].concat();
    let (check, comment, padding) = (vec![7; 8], field(b""), vec![1, 2, 3, 4, 5]);
    let private =
        [check, named.clone(), field(&[seed, public].concat()), comment, padding].concat();
    let unencrypted = [field(b"none"), field(b"none"), field(b"")].concat();
    let one_key = [&b"openssh-key-v1\0"[..], &unencrypted, &1_u32.to_be_bytes()].concat();
    let text = STANDARD.encode([one_key, field(&named), field(&private)].concat());
    let lines = (0..text.len()).step_by(70).map(|at| &text[at..text.len().min(at + 70)]);
    lines.collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_marker_stands_on_one_line() {
        let marker = "k2mzq7r4x5tbn3w6hd2a";
        assert!(super::holding(marker).lines().any(|line| line.contains(marker)));
    }
}
