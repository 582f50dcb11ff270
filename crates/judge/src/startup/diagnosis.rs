//! The cause of one failed start.

use verdict_record::{Conditions, Exit, Question, Reply, Stop, Unanswered};
use verdict_report::{Obstacle, ObstacleKind};
use verdict_text::{end_of, excerpt};

use super::obstacles::{missing_program, obstacle};
use super::output::Output;
use super::{http, withheld};
use crate::events::ending;
use crate::reply::{Demand, text_of_error};

pub struct Diagnosis {
    pub obstacle: Obstacle,
    /// What it said, which may tell how to start it better.
    pub output: Output,
    /// It ran, but in some mode other than serving.
    pub did_not_serve: bool,
    is_unreadable: bool,
}

impl Diagnosis {
    pub fn of(conditions: &Conditions, stop: &Stop) -> Self {
        let obstacle = match stop {
            Stop::Unanswered(stop) => return Self::of_unanswered(conditions, stop),
            Stop::NotInstalled(obstacle) => obstacle.clone(),
            Stop::Unreadable { question, flaw } => {
                let (fault, request) = failure_at(*question);
                obstacle(
                    fault,
                    format!(
                        "The official TypeScript client refuses its answer to {request}: {flaw}."
                    ),
                    "Follow the schema of the revision that you negotiate. Leave out a member that has no value, and never send null for it.",
                )
            }
            Stop::MissingProgram(program) => missing_program(program),
            Stop::UnknownRevisions(offered) => {
                let message = format!(
                    "It speaks only MCP {}, which this version does not know.",
                    excerpt(&offered.join(", "))
                );
                obstacle(ObstacleKind::NeedsRuntime, message, "Update mcp-verdict.")
            }
        };
        let is_unreadable = matches!(stop, Stop::Unreadable { .. });
        Self { obstacle, output: Output::default(), did_not_serve: false, is_unreadable }
    }

    fn of_unanswered(conditions: &Conditions, stop: &Unanswered) -> Self {
        let (fault, request) = failure_at(stop.question);
        let refusal = text_of_error(&stop.reply);
        let printed = Output::read(&stop.stdout, &stop.stderr);
        let shown = end_of(&format!("{}\n{refusal}", printed.whole));
        // A server that lives and refuses has said why, and its log is beside the point.
        let is_refusal = !matches!(stop.reply, Reply::Closed { .. } | Reply::TimedOut);
        let output = if is_refusal { Output::read("", &refusal) } else { printed };
        let over_limit = stop.limit.as_ref().map(|limit| {
            obstacle(
                ObstacleKind::OverLimit,
                format!("It was stopped at the limit of {limit}."),
                "Raise the limit if the server really needs more.",
            )
        });
        let demand =
            || Demand::of(&stop.reply).map(|it| obstacle(it.obstacle, it.detail, it.remedy));
        let on_the_way =
            over_limit.or_else(demand).or_else(|| http::find(conditions, fault, &stop.reply));
        let (found, did_not_serve) = (on_the_way.map(|found| (found, false)))
            .or_else(|| withheld::find(conditions, stop, &output))
            .unwrap_or_else(|| {
                let (message, hint) =
                    own_fault(conditions, request, &stop.reply, stop.exit, &output);
                (obstacle(fault, message, hint), false)
            });
        let obstacle = Obstacle { output: Some(shown).filter(|text| !text.is_empty()), ..found };
        Self { obstacle, output, did_not_serve, is_unreadable: false }
    }

    pub fn is_servers_fault(&self) -> bool {
        self.obstacle.kind.is_servers_fault()
    }

    /// Its own code cannot be loaded, or its answers cannot be read, which no setting would change.
    pub fn is_unloadable(&self) -> bool {
        self.is_unreadable || (self.is_servers_fault() && self.output.is_unloadable())
    }
}

fn failure_at(question: Question) -> (ObstacleKind, &'static str) {
    match question {
        Question::Handshake => (ObstacleKind::DoesNotStart, "the handshake"),
        Question::ToolList => (ObstacleKind::DoesNotList, "`tools/list`"),
    }
}

/// The message and hint for a failure that nothing excuses.
fn own_fault(
    conditions: &Conditions,
    request: &str,
    reply: &Reply,
    exit: Option<Exit>,
    output: &Output,
) -> (String, &'static str) {
    let cause = output.cause().map(|line| format!(": {line}")).unwrap_or_default();
    let limit = conditions.start_timeout;
    match reply {
        Reply::Closed { .. } => (
            format!("It {} before answering {request}{cause}.", ending(exit)),
            "Run the same command in a clean environment to see it fail.",
        ),
        Reply::TimedOut => (
            format!("It did not answer {request} within {limit:.0?} (--start-timeout)."),
            "Read requests from stdin, and write each reply to stdout as one line.",
        ),
        other => (
            format!("It answered {request} with {}.", excerpt(&other.to_string())),
            "Answer it as the MCP specification says; no client can go on without that.",
        ),
    }
}
