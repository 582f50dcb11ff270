//! Installs, exercises and judges an MCP server.

mod samples;
