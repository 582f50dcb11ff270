//! These need PostgreSQL and a mail server: run them under `tests/services/run`, as `scripts/test` does.
#![cfg(test)]

#[macro_use]
mod harness;

mod api;
mod evidence;
