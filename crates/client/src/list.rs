//! Follows the pages of a list to its end.

use std::collections::HashSet;
use std::time::Duration;

use serde_json::{Value, json};

use crate::message::take;
use crate::{AnomalyKind, Client, Limit, Reply, Request};

const MOST_ENVELOPES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListKind {
    Tools,
    Resources,
    ResourceTemplates,
    Prompts,
}

impl ListKind {
    pub fn method(self) -> &'static str {
        match self {
            Self::Tools => "tools/list",
            Self::Resources => "resources/list",
            Self::ResourceTemplates => "resources/templates/list",
            Self::Prompts => "prompts/list",
        }
    }

    fn member(self) -> &'static str {
        match self {
            Self::Tools => "tools",
            Self::Resources => "resources",
            Self::ResourceTemplates => "resourceTemplates",
            Self::Prompts => "prompts",
        }
    }
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ListError {
    /// Never a result, and never over a limit.
    #[error("{0}")]
    Reply(Reply),
    #[error("over the limit on {0}")]
    OverLimit(Limit),
    #[error("{0}")]
    Malformed(String),
}

impl Client {
    /// Every item of a list, as sent. `timeout` covers all its pages.
    ///
    /// A repeated cursor ends the list with an anomaly. Items on that last page that were already
    /// listed are left out, since they are the same fault over again.
    pub fn list(&mut self, kind: ListKind, timeout: Duration) -> Result<Vec<Value>, ListError> {
        let deadline = self.begin(timeout);
        let limits = self.inbox.limits;
        let mut request = Request::new(kind.method(), json!({}));
        let mut items = Vec::new();
        let mut cursors = HashSet::new();
        self.take_envelopes();
        for number in 0..limits.pages {
            let mut result = match self.exchange(&request, deadline).reply {
                Reply::Result(result) => result,
                Reply::OverLimit(limit) => return Err(ListError::OverLimit(limit)),
                other => return Err(ListError::Reply(other)),
            };
            let Some(Value::Array(mut page)) = take(&mut result, kind.member()) else {
                return Err(ListError::Malformed(format!(
                    "the result has no {:?} array",
                    kind.member()
                )));
            };
            if number < MOST_ENVELOPES {
                self.inbox.state().envelopes.push(result.clone());
            }
            let mut next = match take(&mut result, "nextCursor") {
                None | Some(Value::Null) => None,
                Some(Value::String(cursor)) => Some(cursor),
                Some(_) => return Err(ListError::Malformed("nextCursor is not a string".into())),
            };
            if let Some(cursor) = next.take_if(|cursor| !cursors.insert(cursor.clone())) {
                self.inbox.state().anomalies.record(AnomalyKind::RepeatedCursor, &cursor);
                let listed: HashSet<_> = items.iter().collect();
                page.retain(|item| !listed.contains(item));
            }
            if items.len() + page.len() > limits.items {
                return Err(ListError::OverLimit(Limit::Items));
            }
            items.append(&mut page);
            match next {
                Some(cursor) => request.params["cursor"] = cursor.into(),
                None => {
                    if kind == ListKind::Tools {
                        self.transport.learn_tools(&items);
                    }
                    return Ok(items);
                }
            }
        }
        Err(ListError::OverLimit(Limit::Pages))
    }
}
