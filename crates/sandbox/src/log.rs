//! A bounded list of distinct events.

use std::collections::HashSet;

use crate::Event;

const MAX_EVENTS: usize = 8192;
const MAX_BYTES: usize = 4 << 20;

/// Each class has room of its own, so that a flood of one cannot hide another.
#[derive(Clone, Copy)]
pub enum Class {
    Read,
    Write,
    Decoy,
    MissingDecoy,
    Exec,
    FailedExec,
    Network,
    Payload,
}

#[derive(Default)]
pub struct Log {
    events: Vec<Event>,
    seen: HashSet<Event>,
    /// Events and bytes, by class.
    used: [(usize, usize); Class::Payload as usize + 1],
    dropped: u64,
}

impl Log {
    pub fn push(&mut self, class: Class, event: Event) {
        if self.seen.contains(&event) {
            return;
        }
        let (events, bytes) = &mut self.used[class as usize];
        if *events >= MAX_EVENTS || *bytes >= MAX_BYTES {
            return self.note_dropped();
        }
        *events += 1;
        *bytes += size(&event);
        self.seen.insert(event.clone());
        self.events.push(event);
    }

    pub fn note_dropped(&mut self) {
        self.dropped += 1;
    }

    pub fn drain(&mut self) -> Vec<Event> {
        let Log { mut events, dropped, .. } = std::mem::take(self);
        events.extend((dropped > 0).then_some(Event::Dropped { count: dropped }));
        events
    }
}

fn size(event: &Event) -> usize {
    match event {
        Event::Open { by, path, .. } | Event::Change { by, path, .. } => {
            by.as_os_str().len() + path.as_os_str().len()
        }
        Event::Exec { by, path, argv, .. } => {
            by.as_os_str().len()
                + path.as_os_str().len()
                + argv.iter().map(|arg| arg.len() + 24).sum::<usize>()
        }
        Event::Witnessed { path, .. } => path.as_os_str().len(),
        Event::Sent { bytes, .. } | Event::DecoyRequest { bytes } => bytes.len(),
        Event::Lookup { .. }
        | Event::Connect { .. }
        | Event::Listen { .. }
        | Event::Dropped { .. } => 0,
    }
}
