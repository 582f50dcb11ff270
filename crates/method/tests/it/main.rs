#![cfg(test)]

mod cases;
mod properties;
