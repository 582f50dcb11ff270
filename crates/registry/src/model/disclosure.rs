//! The states of a disclosure and the moves between them. No I/O, and the time is an argument.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::clock::days;
use crate::Result;

/// For a flaw that could be exploited, and for anything else.
pub const EXPLOITABLE_WINDOW_DAYS: u32 = 14;
pub const WINDOW_DAYS: u32 = 7;
pub const LONGEST_EXTENSION_DAYS: u32 = 90;
/// How long a private link outlives the window, or its own sending.
pub const LINK_DAYS: u32 = 30;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "name", rename_all = "snake_case")]
pub enum Stage {
    /// Nothing is held.
    #[default]
    Clear,
    AwaitingApproval,
    /// The notice is written, and not known to have arrived.
    AwaitingDelivery {
        window_days: u32,
    },
    Window {
        ends_at: Timestamp,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    /// There is a finding or a verdict that the maintainer has not been sent.
    Found,
    /// No finding is left to disclose. A date that was promised still stands.
    Cleared,
    /// A later version fixes it. That changes nothing, since the evidence shows how to exploit this one.
    Fixed,
    Approved {
        window_days: u32,
    },
    Delivered,
    Extended {
        by_days: u32,
    },
    AskedForTime,
    Disputed,
    /// It answers a dispute, or refuses a request for time.
    Ruled {
        upheld: bool,
    },
    Elapsed,
}

/// Where one version stands. A dispute can be open at any stage.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Disclosure {
    pub stage: Stage,
    pub disputed: bool,
    /// The maintainer has asked for more time, and no reviewer has answered.
    pub wants_time: bool,
    /// The latest end that the maintainer was given. No event brings it forward.
    promised: Option<Timestamp>,
}

impl Disclosure {
    pub fn may_publish(self) -> bool {
        self.stage == Stage::Clear && !self.disputed
    }

    /// When it will be published if nothing more happens.
    pub fn due_at(self) -> Option<Timestamp> {
        match self.stage {
            Stage::Window { ends_at } if !self.disputed && !self.wants_time => Some(ends_at),
            _ => None,
        }
    }

    pub(crate) fn promised(self) -> Option<Timestamp> {
        self.promised
    }

    /// Keeps it private until then at least, whatever its stage.
    pub(crate) fn promising(self, until: Timestamp) -> Self {
        let ends_at = self.promised.map_or(until, |promised| promised.max(until));
        let stage = match self.stage {
            Stage::Clear | Stage::Window { .. } => Stage::Window { ends_at },
            waiting => waiting,
        };
        Self { stage, promised: Some(ends_at), ..self }
    }

    /// The next state, or why the event cannot happen now.
    pub fn after(self, event: Event, now: Timestamp) -> Result<Self, &'static str> {
        // A notice that is not known to have arrived may have been read all the same. So its days
        // are promised however the wait for it ends.
        let left = match self.stage {
            Stage::AwaitingDelivery { window_days } => self.promising(now + days(window_days)),
            _ => self,
        };
        let to = |stage| Self { stage, ..left };
        let until = |end| to(Stage::Clear).promising(end);
        Ok(match (event, self.stage) {
            (Event::Found, _) => to(Stage::AwaitingApproval),
            (Event::Fixed, _) | (Event::Cleared, Stage::Clear | Stage::Window { .. }) => self,
            (Event::Cleared, _) if left.promised > Some(now) || self.wants_time => until(now),
            (Event::Cleared, _) => to(Stage::Clear),

            (Event::Approved { .. }, Stage::Clear) => return Err("nothing is held"),
            (Event::Approved { window_days }, _) => to(Stage::AwaitingDelivery { window_days }),

            (Event::Delivered, Stage::AwaitingDelivery { .. }) => until(now),
            (Event::Delivered, _) => return Err("no notice is awaiting delivery"),

            (Event::Extended { by_days }, Stage::Window { ends_at }) => {
                Self { wants_time: false, ..until(ends_at.max(now) + days(by_days)) }
            }
            (Event::Extended { .. }, _) => return Err("no window is running"),

            (Event::AskedForTime, Stage::Clear) => return Err("nothing is held"),
            (Event::AskedForTime, _) => Self { wants_time: true, ..self },

            (Event::Disputed, _) => Self { disputed: true, ..self },
            (Event::Ruled { upheld: false }, _) if self.wants_time && !self.disputed => {
                Self { wants_time: false, ..self }
            }
            (Event::Ruled { .. }, _) if !self.disputed => return Err("no dispute is open"),
            // What was upheld against must not be published by the clock alone.
            (Event::Ruled { upheld: true }, stage) if stage != Stage::Clear => {
                Self { disputed: false, ..to(Stage::AwaitingApproval) }
            }
            (Event::Ruled { .. }, _) => Self { disputed: false, ..self },

            (Event::Elapsed, _) if self.due_at().is_some_and(|due| due <= now) => to(Stage::Clear),
            (Event::Elapsed, _) => return Err("the window has not ended"),
        })
    }
}
