#![cfg(test)]

mod binary;
mod score;
