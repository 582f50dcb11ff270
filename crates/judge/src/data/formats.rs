//! The formats of JSON Schema. Each takes all that the official client takes, and some more.

lexicon! {
    /// `date`.
    pattern DATE_FORMAT = [r"^[0-9]{4}-[0-9]{2}-[0-9]{2}$"];
    yes ["2026-01-15"]
    no ["15/01/2026"]

    /// `date-time`, which needs an offset.
    pattern DATE_TIME_FORMAT = [r"^[0-9-]{10}.[0-9:.]{8,}(?:[Zz]|[+-][0-9:]{2,5})$"];
    yes ["2026-01-15T12:00:00Z", "2026-01-15 12:00:00.5+0100"]
    no ["2026-01-15T12:00:00"]

    /// `email`.
    pattern EMAIL_FORMAT = [r"^[!-~]+@[!-~]+\.[!-~]+$"];
    yes ["ann@sample.example"]
    no ["ann"]

    /// `uri`.
    pattern URI_FORMAT = [r"^[A-Za-z][A-Za-z0-9+.-]*:[!-~]*$"];
    yes ["notes:one"]
    no ["/notes/one"]

    /// `uuid`.
    pattern UUID_FORMAT = [r"^(?i-u:(?:urn:uuid:)?[0-9a-f-]{36})$"];
    yes ["3f2b8c1e-5a47-4d09-9b6e-7c1d2e8f4a10"]
    no ["3f2b8c1e"]
}
