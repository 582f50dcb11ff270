#![cfg(test)]

mod examples;
mod files;
mod schema;
mod terminal;
mod text;
mod verdict;
