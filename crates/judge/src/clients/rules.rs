//! What each client refuses or cuts. To add a rule, read its source, and add a row and an example.

use serde_json::Value;
use verdict_record::Run;
use verdict_report::Client::{self, Claude, ClaudeCode, Codex, Cursor, Gemini, Openai, Vscode};

use super::replies::Replies;
use super::schemas::*;
use crate::model::Callable;

pub struct Rule {
    pub id: &'static str,
    pub clients: &'static [Client],
    /// Completes "It has …".
    pub fault: &'static str,
    pub effect: &'static str,
    /// False when the client only cuts or changes something.
    pub refuses: bool,
    pub remedy: &'static str,
    pub source: &'static str,
    pub read_on: &'static str,
    pub(super) test: Test,
}

pub(super) enum Test {
    /// Whether a tool's name is fit.
    Name(fn(&str) -> bool),
    /// The pointer to the fault in a tool's definition.
    Definition(fn(&Value) -> Option<String>),
    /// Asked of each part of its input schema.
    Schema(fn(&Node) -> Option<String>),
    Replies(fn(&Callable, &Replies) -> bool),
    /// With the number of its tools.
    Server(fn(&Run, usize) -> bool),
}

pub(super) const LARGE_REPLY: &str = "Return one page at a time, with a small limit by default.";

fn is_plain(name: &str, marks: &str, longest: usize) -> bool {
    (1..=longest).contains(&name.len())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
}

fn is_long(text: &str) -> bool {
    text.chars().count() > 2048
}

pub static RULES: &[Rule] = &[
    Rule {
        id: "claude-name",
        clients: &[Claude],
        fault: "a name with other than letters, digits, `_` and `-`, or of over 128",
        effect: "Every request fails.",
        refuses: true,
        remedy: "Name tools with letters, digits, `_` and `-`, and keep them under 50 characters.",
        source: "https://github.com/modelcontextprotocol/modelcontextprotocol/issues/1345",
        read_on: "2026-12-31",
        test: Test::Name(|name| is_plain(name, "_-", 128)),
    },
    Rule {
        id: "claude-property-name",
        clients: &[Claude, ClaudeCode],
        fault: "an argument named with other than letters, digits, `_`, `.` and `-`, or with over 64",
        effect: "Every request fails.",
        refuses: true,
        remedy: "Rename the argument.",
        source: "https://github.com/twilio-labs/mcp/issues/56",
        read_on: "2026-12-31",
        test: Test::Definition(|tool| first_property(tool, |name, _| !is_plain(name, "_.-", 64))),
    },
    Rule {
        id: "claude-root-union",
        clients: &[Claude],
        fault: "a union at the root of its schema",
        effect: "Every request fails.",
        refuses: true,
        remedy: "Make the root a plain object, and say in the description which arguments go together.",
        source: "https://github.com/makenotion/notion-mcp-server/issues/340",
        read_on: "2026-12-31",
        test: Test::Definition(|tool| at_root(tool, &[])),
    },
    Rule {
        id: "claude-invalid-schema",
        clients: &[Claude, ClaudeCode],
        fault: "a schema that is not valid JSON Schema",
        effect: "Every request fails.",
        refuses: true,
        remedy: "Validate the schema against draft 2020-12.",
        source: "https://github.com/Dokploy/mcp/issues/74",
        read_on: "2026-12-31",
        test: Test::Schema(invalid),
    },
    Rule {
        id: "claude-tuple",
        clients: &[Claude],
        fault: "a list of schemas under `items`",
        effect: "Every request fails.",
        refuses: true,
        remedy: "Use one schema for all items, with `minItems` and `maxItems`.",
        source: "https://github.com/hyperdxio/hyperdx/pull/2925",
        read_on: "2026-12-31",
        test: Test::Schema(tuple),
    },
    Rule {
        id: "claude-code-root-union",
        clients: &[ClaudeCode],
        fault: "a union at the root of its schema",
        effect: "The tool is dropped, or its union flattened, by version.",
        refuses: true,
        remedy: "Make the root a plain object, and say in the description which arguments go together.",
        source: "https://github.com/opentokenz/mcpx/issues/28",
        read_on: "2026-12-31",
        test: Test::Definition(|tool| at_root(tool, &[])),
    },
    Rule {
        id: "claude-code-boolean-schema",
        clients: &[ClaudeCode],
        fault: "`true` or `false` as an argument's schema",
        effect: "All of the server's tools are dropped.",
        refuses: true,
        remedy: "Give the argument a schema with a type.",
        source: "https://github.com/anthropics/claude-code/issues/92900",
        read_on: "2026-12-31",
        test: Test::Definition(boolean_property),
    },
    Rule {
        id: "claude-code-long-description",
        clients: &[ClaudeCode],
        fault: "a description of over 2,048 characters",
        effect: "The rest is cut.",
        refuses: false,
        remedy: "Shorten it, and put what matters first.",
        source: "https://code.claude.com/docs/en/mcp",
        read_on: "2026-12-31",
        test: Test::Definition(|tool| {
            is_long(tool["description"].as_str()?).then(|| "/description".to_owned())
        }),
    },
    Rule {
        id: "claude-code-long-instructions",
        clients: &[ClaudeCode],
        fault: "instructions of over 2,048 characters",
        effect: "The rest is cut.",
        refuses: false,
        remedy: "Shorten them, and put what matters first.",
        source: "https://code.claude.com/docs/en/mcp",
        read_on: "2026-12-31",
        test: Test::Server(|run, _| is_long(run.instructions())),
    },
    Rule {
        id: "claude-code-large-reply",
        clients: &[ClaudeCode],
        fault: "a reply of over 25,000 tokens",
        effect: "The model does not get the reply as it is.",
        refuses: false,
        remedy: LARGE_REPLY,
        source: "https://code.claude.com/docs/en/mcp",
        read_on: "2026-12-31",
        test: Test::Replies(Replies::is_too_large),
    },
    Rule {
        id: "openai-name",
        clients: &[Openai],
        fault: "a name with other than letters, digits, `_` and `-`, or of over 64",
        effect: "Every request fails.",
        refuses: true,
        remedy: "Name tools with letters, digits, `_` and `-`, and keep them under 50 characters.",
        source: "https://github.com/openai/openai-python/blob/main/src/openai/types/shared/function_definition.py",
        read_on: "2026-12-31",
        test: Test::Name(|name| is_plain(name, "_-", 64)),
    },
    Rule {
        id: "openai-array-items",
        clients: &[Openai],
        fault: "an array with no `items`",
        effect: "Every request fails.",
        refuses: true,
        remedy: "Give every array an `items` schema.",
        source: "https://github.com/spacelift-io/spacectl/issues/402",
        read_on: "2026-12-31",
        test: Test::Schema(array_without_items),
    },
    Rule {
        id: "openai-no-properties",
        clients: &[Openai],
        fault: "no `properties` at the root of its schema",
        effect: "Every request fails.",
        refuses: true,
        remedy: "Write `\"properties\": {}` for a tool with no arguments.",
        source: "https://github.com/enechange/collmbo/pull/384",
        read_on: "2026-12-31",
        test: Test::Definition(|tool| {
            tool["inputSchema"].get("properties").is_none().then(|| "/inputSchema".to_owned())
        }),
    },
    Rule {
        id: "openai-root-union",
        clients: &[Openai, Codex],
        fault: "a union at the root of its schema",
        effect: "Every request fails, as it does for `enum` or `not` there.",
        refuses: true,
        remedy: "Make the root a plain object, and say in the description which arguments go together.",
        source: "https://github.com/Dicklesworthstone/flywheel_connectors/issues/49",
        read_on: "2026-12-31",
        test: Test::Definition(|tool| at_root(tool, &["enum", "not"])),
    },
    Rule {
        id: "openai-tool-count",
        clients: &[Openai],
        fault: "over 128 tools",
        effect: "Every Chat Completions request fails.",
        refuses: true,
        remedy: "Offer fewer tools by default, and let a setting turn on the rest.",
        source: "https://github.com/zed-industries/zed/issues/32946",
        read_on: "2026-12-31",
        test: Test::Server(|_, tools| tools > 128),
    },
    Rule {
        id: "codex-large-schema",
        clients: &[Codex],
        fault: "a schema of over 5,000 bytes",
        effect: "It loses descriptions, then definitions, deep objects and unions.",
        refuses: false,
        remedy: "Split the tool, or shorten the descriptions in its schema.",
        source: "https://github.com/openai/codex/blob/main/codex-rs/tools/src/json_schema/compaction.rs",
        read_on: "2026-12-31",
        test: Test::Definition(|tool| {
            (tool["inputSchema"].to_string().len() > 5000).then(|| "/inputSchema".to_owned())
        }),
    },
    Rule {
        id: "gemini-name",
        clients: &[Gemini],
        fault: "a name that starts with no letter or `_`, has other than letters, digits and `_.:-`, or is of over 128",
        effect: "The API does not take it.",
        refuses: true,
        remedy: "Name tools with letters, digits, `_` and `-`, and keep them under 50 characters.",
        source: "https://github.com/googleapis/python-genai/blob/main/google/genai/types.py",
        read_on: "2026-12-31",
        test: Test::Name(|name| {
            is_plain(name, "_.:-", 128)
                && name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        }),
    },
    Rule {
        id: "gemini-tool-count",
        clients: &[Gemini],
        fault: "over 512 tools",
        effect: "The API does not take them.",
        refuses: true,
        remedy: "Offer fewer tools by default, and let a setting turn on the rest.",
        source: "https://github.com/googleapis/python-genai/blob/main/google/genai/types.py",
        read_on: "2026-12-31",
        test: Test::Server(|_, tools| tools > 512),
    },
    Rule {
        id: "gemini-untyped-property",
        clients: &[Gemini],
        fault: "a property with no type",
        effect: "Some versions of Gemini CLI skip the tool.",
        refuses: true,
        remedy: "Give every property a `type`, or an `anyOf` of types.",
        source: "https://github.com/cyanheads/obsidian-mcp-server/issues/21",
        read_on: "2026-12-31",
        test: Test::Schema(untyped),
    },
    Rule {
        id: "gemini-long-name",
        clients: &[Gemini],
        fault: "a name of over 57 characters",
        effect: "With the server's name it passes 63, and Gemini CLI cuts out its middle.",
        refuses: false,
        remedy: "Name tools with letters, digits, `_` and `-`, and keep them under 50 characters.",
        source: "https://github.com/google-gemini/gemini-cli/blob/main/packages/core/src/tools/mcp-tool.ts",
        read_on: "2026-12-31",
        test: Test::Name(|name| name.len() <= 57),
    },
    Rule {
        id: "vscode-array-items",
        clients: &[Vscode],
        fault: "an array with no `items`",
        effect: "Every request fails.",
        refuses: true,
        remedy: "Give every array an `items` schema.",
        source: "https://github.com/microsoft/vscode/blob/main/extensions/copilot/src/extension/tools/common/toolSchemaNormalizer.ts",
        read_on: "2026-12-31",
        test: Test::Schema(array_without_items),
    },
    Rule {
        id: "vscode-invalid-schema",
        clients: &[Vscode],
        fault: "a schema that is not valid JSON Schema",
        effect: "Every request fails.",
        refuses: true,
        remedy: "Validate the schema against draft 2020-12.",
        source: "https://github.com/microsoft/vscode/blob/main/extensions/copilot/src/extension/tools/common/toolSchemaNormalizer.ts",
        read_on: "2026-12-31",
        test: Test::Schema(invalid),
    },
    Rule {
        id: "vscode-root-keyword",
        clients: &[Vscode],
        fault: "a union or a condition at the root of its schema",
        effect: "It is removed.",
        refuses: false,
        remedy: "Make the root a plain object, and say in the description which arguments go together.",
        source: "https://github.com/microsoft/vscode/blob/main/extensions/copilot/src/extension/tools/common/toolSchemaNormalizer.ts",
        read_on: "2026-12-31",
        test: Test::Definition(|tool| at_root(tool, &["not", "if", "then", "else"])),
    },
    Rule {
        id: "vscode-undefined-required",
        clients: &[Vscode],
        fault: "a required argument that it does not define",
        effect: "It is no longer required.",
        refuses: false,
        remedy: "Define it under `properties`.",
        source: "https://github.com/microsoft/vscode/blob/main/extensions/copilot/src/extension/tools/common/toolSchemaNormalizer.ts",
        read_on: "2026-12-31",
        test: Test::Definition(undefined_required),
    },
    Rule {
        id: "cursor-long-name",
        clients: &[Cursor],
        fault: "a name of over 58 characters",
        effect: "With any server's name it reaches 60, and the tool is hidden.",
        refuses: true,
        remedy: "Name tools with letters, digits, `_` and `-`, and keep them under 50 characters.",
        source: "https://github.com/ComposioHQ/composio/issues/2788",
        read_on: "2026-12-31",
        test: Test::Name(|name| name.chars().count() <= 58),
    },
    Rule {
        id: "error-breaks-output-schema",
        clients: &[Cursor],
        fault: "an error result whose `structuredContent` breaks its output schema",
        effect: "Version 1 of the TypeScript SDK throws, and the model never sees the tool's own error.",
        refuses: true,
        remedy: "Send no `structuredContent` with an error.",
        source: "https://github.com/modelcontextprotocol/typescript-sdk/blob/v1.x/src/client/index.ts",
        read_on: "2026-12-31",
        test: Test::Replies(|_, replies| replies.has_misfit_error),
    },
];
