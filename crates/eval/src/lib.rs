//! Installs, exercises and judges an MCP server.
