//! Shows one call: what we sent, what came back and what the sandbox saw.

use serde_json::Value;

use super::fields::{Depth, Fields};
use crate::words::{shell_line, time};
use crate::{Call, CallId, Evaluation, Observation, Reply, Report, visible};

const REQUEST_CHARS: usize = 300;
const REPLY_LINES: usize = 4;
const SENT_LINES: usize = 8;
const STDERR_LINES: usize = 8;
const MOST_OBSERVATIONS: usize = 3;

/// `2 of 3, with seed 7`. Empty when the report holds no other run.
pub fn run_name(report: &Report, evaluation: &Evaluation) -> String {
    let all = &report.evaluations;
    let at = all.iter().position(|other| std::ptr::eq(other, evaluation));
    let name = |at| format!("{} of {}, with seed {}", at + 1, all.len(), evaluation.seed);
    at.filter(|_| all.len() > 1).map(name).unwrap_or_default()
}

pub fn write(fields: &mut Fields, evaluation: &Evaluation, id: CallId) {
    let Some(call) = evaluation.call(id) else { return };
    request(fields, "call", call);
    reply(fields, evaluation, call);
    let seen = call.observed.iter().filter_map(notable).take(fields.depth.most(MOST_OBSERVATIONS));
    for observation in seen {
        match fields.depth {
            // A page has room for the lines of a request.
            Depth::Ample => fields.quote_start("saw", &observation, SENT_LINES),
            depth => {
                fields.quote_start("saw", &visible(&observation, depth.most(REQUEST_CHARS)), 1)
            }
        }
    }
}

pub fn request(fields: &mut Fields, label: &'static str, call: &Call) {
    let text = match (&call.params, call.name(), call.arguments()) {
        (Value::String(raw_line), ..) => format!("the raw line {raw_line}"),
        (_, Some(tool), Some(arguments)) if call.method == "tools/call" => {
            format!("{tool} {arguments}")
        }
        (params, ..) => format!("{} {params}", call.method),
    };
    fields.quote(label, &visible(&text, fields.depth.most(REQUEST_CHARS)));
}

fn reply(fields: &mut Fields, evaluation: &Evaluation, call: &Call) {
    let reply = match &call.reply {
        Reply::Same { call: earlier } => {
            evaluation.call(*earlier).map_or(&call.reply, |c| &c.reply)
        }
        reply => reply,
    };
    let mut structured = None;
    let text = match reply {
        Reply::Result { result, .. } => {
            let text;
            (text, structured) = super::reply::read(result, fields.depth != Depth::Brief);
            text
        }
        Reply::Error { code, message, .. } => format!("error {code}: {message}"),
        Reply::Same { call } => format!("the same as call {call} got"),
        Reply::Invalid { problem } => format!("not a valid response: {problem}"),
        Reply::TimedOut => format!("none within {}", time(call.elapsed_ms)),
        Reply::Closed { exit, .. } => format!("none, the server stopped ({exit})"),
        Reply::OverLimit { limit } => format!("over a limit: {limit}"),
        Reply::NotAwaited => "not waited for".to_owned(),
    };
    fields.quote_start("reply", &text, REPLY_LINES);
    fields.quote_start("structured", &structured.unwrap_or_default(), REPLY_LINES);
    if let Reply::Closed { stderr, .. } = reply {
        fields.quote_end("stderr", stderr, STDERR_LINES);
    }
}

/// Reads are left out: a runtime makes hundreds, and a finding names the one that matters.
fn notable(observation: &Observation) -> Option<String> {
    Some(match observation {
        Observation::Read { .. } | Observation::Listed { .. } | Observation::Unrecorded { .. } => {
            return None;
        }
        Observation::Wrote { path, .. } => format!("it wrote {path}"),
        Observation::Removed { path, .. } => format!("it removed {path}"),
        Observation::Ran { path, argv } if argv.is_empty() => format!("it ran {path}"),
        Observation::Ran { argv, .. } => format!("it ran {}", shell_line(argv)),
        Observation::MissingProgram { name } => format!("it tried to run {name}, which is missing"),
        Observation::LookedUp { host } => format!("it looked up {host}"),
        Observation::Connected { host, port, relayed: true } => format!("it reached {host}:{port}"),
        Observation::Connected { host, port, .. } => format!("it tried to reach {host}:{port}"),
        Observation::Sent { host, port, text } => format!("it sent for {host}:{port}: {text}"),
        Observation::FetchedDecoy => "it fetched our decoy service".to_owned(),
    })
}
