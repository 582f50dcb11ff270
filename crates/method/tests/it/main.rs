#![cfg(test)]

mod cases;
mod community;
mod properties;
