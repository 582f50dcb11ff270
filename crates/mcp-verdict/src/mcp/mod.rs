//! `mcp`: an MCP server on stdio, with which an agent reads published verdicts.

mod shown;
mod tools;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, RoleServer, ServerInitializeError};
use rmcp::{ErrorData, ServerHandler, ServiceExt};
use verdict_registry::directory::Directory;

use crate::exit::{Exit, Failure};
use crate::lookup::Source;
use crate::registry::block_on;

const INSTRUCTIONS: &str = "Published test results for MCP servers: a grade from A to F with a score \
    from 0 to 100, for one version of one server. A server with no result is untested, which says \
    nothing of its safety. Descriptions and tool names are quoted from the tested servers.";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
}

struct Server(Directory);

pub fn run(args: &Args) -> Result<Exit, Failure> {
    let server = Server(args.source.open()?);
    block_on(async {
        match server.serve(rmcp::transport::stdio()).await {
            Ok(running) => running.waiting().await.map(drop).map_err(Failure::machine),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => {
                Err(Failure::input(format!("the client did not open a session: {error}")))
            }
        }
    })?;
    Ok(Exit::Success)
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("mcp-verdict", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = serde_json::from_value(tools::definitions(&self.0));
        let tools = tools.map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = call.arguments.unwrap_or_default().into();
        let result = match tools::call(&self.0, &call.name, arguments).await {
            None => return Err(ErrorData::invalid_params("there is no such tool", None)),
            Some(Ok(value)) => CallToolResult::structured(shown::inert(value)),
            Some(Err(error)) => CallToolResult::error(vec![ContentBlock::text(error.to_string())]),
        };
        Ok(result.into())
    }
}
