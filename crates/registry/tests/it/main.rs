//! These need PostgreSQL and a mail server: run them under `tests/services/run`, as `scripts/test` does.
#![cfg(test)]

#[macro_use]
mod harness;

mod accounts;
mod api;
mod backup;
mod builders;
mod camps;
mod connections;
mod current;
mod disclosure;
mod evidence;
mod forms;
mod integrations;
mod leaks;
mod machine;
mod mail;
mod official;
mod promises;
mod queue;
mod ratings;
mod released;
mod review;
mod search;
mod setups;
mod signing;
mod simulation;
mod site;
mod submissions;
mod suites;
mod upstream;
mod visitors;
