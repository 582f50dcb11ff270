//! Installs, exercises and judges an MCP server.

mod samples;
pub mod install;
pub mod target;
