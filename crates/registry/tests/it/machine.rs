//! The disclosure machine alone, under any order of events.

use jiff::{SignedDuration, Timestamp};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use verdict_registry::disclosure::{Disclosure, Event};

use crate::harness::days;

const EVENTS: [Event; 11] = [
    Event::Fixed,
    Event::Found,
    Event::Approved { window_days: 7 },
    Event::Approved { window_days: 14 },
    Event::Delivered,
    Event::Extended { by_days: 10 },
    Event::AskedForTime,
    Event::Disputed,
    Event::Ruled { upheld: true },
    Event::Ruled { upheld: false },
    Event::Elapsed,
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_finding_is_published_only_after_a_notice_and_its_whole_window(
        steps in prop::collection::vec((prop::sample::select(&EVENTS[..]), 0..24 * 6_i64), 0..40)
    ) {
        let mut now = Timestamp::UNIX_EPOCH;
        let mut state = Disclosure::default().after(Event::Found, now).unwrap();
        let (mut window, mut delivered, mut is_disputed, mut promised) = (None, None, false, now);
        for (event, hours) in steps {
            now += SignedDuration::from_hours(hours);
            let Ok(next) = state.after(event, now) else { continue };
            state = next;
            match event {
                Event::Found | Event::Ruled { upheld: true } => (window, delivered) = (None, None),
                Event::Approved { window_days } => (window, delivered) = (Some(days(window_days.into())), None),
                Event::Delivered => delivered = Some(now),
                _ => {}
            }
            is_disputed = event == Event::Disputed || (is_disputed && !matches!(event, Event::Ruled { .. }));
            promised = promised.max(state.due_at().unwrap_or(promised));
            if state.may_publish() {
                prop_assert!(!is_disputed && now >= promised && now >= delivered.unwrap() + window.unwrap());
                break;
            }
        }
    }
}
