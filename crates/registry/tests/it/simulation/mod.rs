//! Long random sequences of every act on a case. The model knows only what a maintainer and a visitor
//! can see, the mail and the public record, and holds the second to what the first promised.
//!
//! `MCP_VERDICT_TEST_SEEDS=200` runs more of them.

mod acts;
mod letters;
mod model;
mod run;

use std::collections::BTreeSet;

use crate::harness::App;
use acts::Act;
use run::Simulation;

on_both_databases!(every_promise_is_kept_and_no_case_is_stuck);

const SEEDS: u64 = 3;
const STEPS: usize = 150;

async fn every_promise_is_kept_and_no_case_is_stuck(app: App) {
    let seeds =
        std::env::var("MCP_VERDICT_TEST_SEEDS").map_or(SEEDS, |count| count.parse().unwrap());
    // Each database has sequences of its own.
    let first = if app.registry.settings().database.is_some() { 1000 } else { 0 };
    let (by, mut done, mut disclosed) = (app.reviewer().await, BTreeSet::new(), 0);
    for seed in first..first + seeds {
        let mut simulation = Simulation::new(&app, &by, seed).await;
        for _ in 0..STEPS {
            done.extend(simulation.step().await);
        }
        disclosed += simulation.finish().await;
    }
    // The sequences must reach what they are meant to test.
    assert_eq!(done, BTreeSet::from(Act::ALL));
    assert!(disclosed >= 2 * seeds as usize, "only {disclosed} findings were published");
}
