//! An MCP client over raw frames that hides and repairs nothing.
