//! The record as a file: versioned, and sealed with a digest so that a change shows.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};
use verdict_report::{ReadError, Setup, Subject, parse_json, visible};

use crate::call::Reply;
use crate::run::Run;
use crate::scenario::Aim;

pub const FORMAT: &str = "mcp-verdict.record.v1";
const FORMAT_FAMILY: &str = "mcp-verdict.record.";

/// All that one check found out.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Record {
    pub format: String,
    pub created_at: Timestamp,
    pub subject: Subject,
    pub setup: Setup,
    pub runs: Vec<Run>,
}

#[derive(Debug, thiserror::Error)]
pub enum RecordError {
    #[error(transparent)]
    Unreadable(#[from] ReadError),
    #[error("{} is not a record", visible(.name, 400))]
    NotARecord { name: String },
    #[error("{} has the format `{}`, and this version reads `{FORMAT}`", visible(.name, 400), visible(.format, 80))]
    LaterFormat { name: String, format: String },
    #[error("{} was changed after it was written: {}", visible(.name, 400), visible(.cause, 300))]
    Changed { name: String, cause: String },
}

impl Record {
    /// One line of JSON, whose last member is the digest of the rest.
    pub fn to_text(&self) -> String {
        let mut text = serde_json::to_string(self).expect("a record's paths are text");
        let digest = digest(&text);
        text.pop();
        text + &format!(",\"digest\":\"{digest}\"}}\n")
    }

    /// Errors call the text `name`. Its layout may have changed, and nothing else.
    pub fn parse(name: &str, text: &str) -> Result<Self, RecordError> {
        let mut document: Value = parse_json(name, text)?;
        let name = name.to_owned();
        match document["format"].as_str() {
            Some(FORMAT) => {}
            Some(later) if later.starts_with(FORMAT_FAMILY) => {
                return Err(RecordError::LaterFormat { name, format: later.to_owned() });
            }
            _ => return Err(RecordError::NotARecord { name }),
        }
        let changed = |cause: String| RecordError::Changed { name: name.clone(), cause };
        let stated = document.as_object_mut().and_then(|members| members.shift_remove("digest"));
        if stated != Some(digest(&document.to_string()).into()) {
            return Err(changed("its digest does not match".to_owned()));
        }
        let record = Self::deserialize(document).map_err(|error| changed(error.to_string()))?;
        match !record.runs.is_empty() && record.runs.iter().all(names_only_its_own_calls) {
            true => Ok(record),
            false => Err(changed("it refers to a part that it lacks".to_owned())),
        }
    }
}

fn digest(text: &str) -> String {
    format!("sha256:{}", hex::encode(Sha256::digest(text)))
}

/// Anyone can compute a digest, so it does not show that the parts fit together.
fn names_only_its_own_calls(run: &Run) -> bool {
    let is_a_result = |id: usize| matches!(run.calls[id].reply, Reply::Result { .. });
    let replies_fit = run.calls.iter().enumerate().all(|(id, call)| match call.reply {
        Reply::Same(first) => first < id && is_a_result(first),
        _ => true,
    });
    let mut named = run.scenarios.iter().flat_map(|scenario| {
        let earlier = match scenario.aim {
            Aim::ConfirmStop { call, .. } => Some(call),
            _ => None,
        };
        scenario.calls().map(|(id, _)| id).chain(earlier)
    });
    replies_fit && named.all(|id| id < run.calls.len())
}
