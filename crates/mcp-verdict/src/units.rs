//! Times and sizes as people type them.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use jiff::SignedDuration;

/// `500ms`, `30s`, `10m`, `1h 30m`, or a bare number of seconds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Time(pub Duration);

impl FromStr for Time {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let unit = if text.parse::<f64>().is_ok() { "s" } else { "" };
        let time: SignedDuration = format!("{text}{unit}")
            .parse()
            .map_err(|_| "write a time such as 500ms, 30s or 10m")?;
        Duration::try_from(time)
            .ok()
            .filter(|time| (Duration::from_millis(1)..=Duration::from_hours(24)).contains(time))
            .map(Self)
            .ok_or("a time must be from 1ms to 24h")
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#}", SignedDuration::try_from(self.0).unwrap_or(SignedDuration::MAX))
    }
}

/// `64KiB`, `16MiB`, `1.5GiB`, `500MB`, or a bare number of bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Size(pub u64);

impl FromStr for Size {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str = "write a size such as 64KiB, 16MiB or 2GiB";
        let digits = text.trim_end_matches(char::is_alphabetic);
        let unit: u32 = match text[digits.len()..].to_ascii_lowercase().as_str() {
            "" | "b" => 1,
            "k" | "kib" => 1 << 10,
            "m" | "mib" => 1 << 20,
            "g" | "gib" => 1 << 30,
            "kb" => 1_000,
            "mb" => 1_000_000,
            "gb" => 1_000_000_000,
            _ => return Err(FORM),
        };
        let bytes = (digits.trim().parse::<f64>().map_err(|_| FORM)? * f64::from(unit)) as u64;
        (1..=1 << 40)
            .contains(&bytes)
            .then_some(Self(bytes))
            .ok_or("a size must be from 1B to 1024GiB")
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (shift, unit) = [(30, "GiB"), (20, "MiB"), (10, "KiB")]
            .into_iter()
            .find(|(shift, _)| self.0.trailing_zeros() >= *shift)
            .unwrap_or((0, "B"));
        write!(f, "{}{unit}", self.0 >> shift)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_read_back_as_they_are_shown() {
        for (text, ms) in [("500ms", 500), ("1.5", 1500), ("30s", 30_000), ("1h 30m", 5_400_000)] {
            let time = Time(Duration::from_millis(ms));
            assert_eq!((text.parse(), time.to_string().parse()), (Ok(time), Ok(time)));
        }
        for text in ["", "0s", "-5s", "25h", "soon", "NaN", "1e99", "5s ago"] {
            assert!(text.parse::<Time>().is_err(), "{text}");
        }
    }

    #[test]
    fn sizes_read_back_as_they_are_shown() {
        for (text, bytes) in [("77", 77), ("16MiB", 16 << 20), ("1.5 g", 3 << 29), ("2kB", 2000)] {
            let size = Size(bytes);
            assert_eq!((text.parse(), size.to_string().parse()), (Ok(size), Ok(size)));
        }
        for text in ["", "0", "-1MiB", "MiB", "1 parsec", "inf", "1e99", "1é"] {
            assert!(text.parse::<Size>().is_err(), "{text}");
        }
    }
}
