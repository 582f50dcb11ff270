//! A stateless-revision server made with the official Rust SDK.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rmcp::model::*;
use rmcp::service::{RequestContext, RoleServer};
use rmcp::task_manager::{TaskExit, TaskManager, TaskOptions};
use rmcp::{ErrorData, ServerHandler, ServiceExt};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

type Context = RequestContext<RoleServer>;

struct Server {
    tasks: TaskManager,
    cancelled: Arc<AtomicBool>,
}

fn typed<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).expect("the SDK should accept it")
}

fn text(value: &str) -> CallToolResult {
    CallToolResult::success(vec![ContentBlock::text(value)])
}

/// What a tool asks, and where in the answer its result is.
fn question(tool: &str) -> Option<(Value, &'static str)> {
    let message = json!({"role": "user", "content": {"type": "text", "text": "Say something"}});
    let colour = json!({"type": "string", "enum": ["green", "red"]});
    let form = json!({"type": "object", "properties": {"colour": colour}});
    let (method, params, pointer) = match tool {
        "roots" => ("roots/list", json!({}), "/roots/0/uri"),
        "sample" => (
            "sampling/createMessage",
            json!({"messages": [message], "maxTokens": 20}),
            "/content/text",
        ),
        "elicit" => (
            "elicitation/create",
            json!({"mode": "form", "message": "Choose", "requestedSchema": form}),
            "/content/colour",
        ),
        _ => return None,
    };
    Some((json!({"method": method, "params": params}), pointer))
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().enable_tasks().build())
            .with_server_info(Implementation::new("sdk-server", "1.2.3"))
    }

    async fn list_tools(
        &self,
        params: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        let first = params.and_then(|params| params.cursor).is_none();
        let names = ["echo", "roots", "sample", "elicit", "task", "hang", "cancelled", "change"];
        let names = if first { &names[..1] } else { &names[1..] };
        let tools = names
            .iter()
            .map(|name| typed(json!({"name": name, "inputSchema": {"type": "object"}})));
        let mut page = ListToolsResult::with_all_items(tools.collect());
        page.next_cursor = first.then(|| "rest".into());
        Ok(page)
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let read = |pointer: &str| json!(call).pointer(pointer)?.as_str().map(text);
        if let Some((request, pointer)) = question(&call.name) {
            let ask = InputRequiredResult::from_input_requests(typed(json!({"question": request})));
            return Ok(match read(&format!("/inputResponses/question{pointer}")) {
                Some(result) => result.into(),
                None => ask.into(),
            });
        }
        match &*call.name {
            "task" => {
                let task = self.tasks.spawn(TaskOptions::new().with_poll_interval_ms(10), |task| {
                    Box::pin(async move {
                        let (request, _) = question("elicit").ok_or(TaskExit::Cancelled)?;
                        task.request_input("question", typed(request)).await?;
                        Ok(text("done"))
                    })
                });
                Ok(CallToolResponse::Task(CreateTaskResult::new(task)))
            }
            "hang" => {
                let cancelled = self.cancelled.clone();
                tokio::spawn(async move {
                    context.ct.cancelled().await;
                    cancelled.store(true, Ordering::SeqCst);
                });
                std::future::pending().await
            }
            "cancelled" => Ok(text(&self.cancelled.load(Ordering::SeqCst).to_string()).into()),
            _ => read("/arguments/text")
                .map(Into::into)
                .ok_or(ErrorData::invalid_params("no text", None)),
        }
    }

    async fn get_task(
        &self,
        params: GetTaskParams,
        _: Context,
    ) -> Result<GetTaskResult, ErrorData> {
        Ok(GetTaskResult::new(self.tasks.get_task(&params.task_id)?))
    }

    async fn update_task(&self, params: UpdateTaskParams, _: Context) -> Result<(), ErrorData> {
        self.tasks.update_task(&params.task_id, params.input_responses)
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let server = Server { tasks: TaskManager::new(), cancelled: Arc::default() };
    server.serve(rmcp::transport::stdio()).await?.waiting().await?;
    Ok(())
}
