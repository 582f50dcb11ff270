//! Session cookies.

use jiff::SignedDuration;

use crate::Settings;

pub fn cookie(
    settings: &Settings,
    name: &str,
    path: &str,
    kept: Option<(&str, SignedDuration)>,
) -> String {
    let (value, seconds) = kept.map_or(("", 0), |(value, time)| (value, time.as_secs()));
    let secure = if settings.public_url.starts_with("https:") { "; Secure" } else { "" };
    format!("{name}={value}; Max-Age={seconds}; Path={path}; HttpOnly; SameSite=Lax{secure}")
}

pub fn cookie_value<'a>(cookies: &'a str, wanted: &str) -> Option<&'a str> {
    let mut pairs = cookies.split(';').filter_map(|pair| pair.trim().split_once('='));
    pairs.find(|(name, _)| *name == wanted).map(|(_, value)| value)
}
