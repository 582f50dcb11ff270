#![cfg(test)]

mod diff;
mod evidence;
mod examples;
mod files;
mod formats;
mod inert;
mod schema;
mod server_json;
mod signing;
mod suite;
mod terminal;
mod text;
mod verdict;
