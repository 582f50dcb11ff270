//! Keeping the user's secrets out of reports, records and transcripts.

mod encodings;
mod find;
mod free_text;
mod scrub;
#[cfg(test)]
mod tests;

pub(crate) use self::encodings::disguises;
pub use self::find::{for_http, inside, named_in};
pub use self::free_text::{Place, edit_free_text, json_escaped};
pub use self::scrub::{Scrubber, scrubbed, scrubbed_record, transcript_forms};
