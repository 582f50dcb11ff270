// Usage: node v1.js PACKAGE, where PACKAGE is one of the installed 1.x SDKs.
import { listen, transport } from "./listen.js";
import { form, page, sampling, text } from "./tools.js";

const sdk = process.argv[2];
const { Server } = await import(`${sdk}/server/index.js`);
const { StdioServerTransport } = await import(`${sdk}/server/stdio.js`);
const types = await import(`${sdk}/types.js`);

const options = { capabilities: { tools: { listChanged: true } } };
if (types.GetTaskRequestSchema) {
  const { InMemoryTaskStore } = await import(`${sdk}/experimental/tasks/stores/in-memory.js`);
  options.taskStore = new InMemoryTaskStore();
  options.capabilities.tasks = { cancel: {}, requests: { tools: { call: {} } } };
}
const server = new Server({ name: "sdk-server", version: "1.2.3" }, options);
let cancelled = false;

const tools = {
  echo: (args) => text(args.text),
  roots: async () => text((await server.listRoots()).roots[0].uri),
  sample: async () => text((await server.createMessage(sampling)).content.text),
  elicit: async () => text((await server.elicitInput(form)).content.colour),
  task: async (_, { taskStore }) => {
    const task = await taskStore.createTask({ pollInterval: 10 });
    setTimeout(() => taskStore.storeTaskResult(task.taskId, "completed", text("done")), 30);
    return { task };
  },
  hang: (_, { signal }) =>
    new Promise(() => signal.addEventListener("abort", () => (cancelled = true))),
  cancelled: () => text(cancelled),
  change: async () => text(await server.sendToolListChanged()),
};

server.setRequestHandler(types.ListToolsRequestSchema, ({ params }) => page(params?.cursor));
server.setRequestHandler(types.CallToolRequestSchema, ({ params }, extra) =>
  tools[params.name](params.arguments, extra),
);

if (transport === "sse") {
  const { SSEServerTransport } = await import(`${sdk}/server/sse.js`);
  listen((request, response) => {
    if (request.method === "GET") return server.connect(new SSEServerTransport("/messages", response));
    if (request.url.startsWith("/messages")) return server.transport.handlePostMessage(request, response);
    response.writeHead(404).end();
  });
} else if (transport) {
  const { StreamableHTTPServerTransport } = await import(`${sdk}/server/streamableHttp.js`);
  const settings = { sessionIdGenerator: () => "one", enableJsonResponse: transport === "json" };
  const http = new StreamableHTTPServerTransport(settings);
  await server.connect(http);
  listen((request, response) => http.handleRequest(request, response));
} else {
  await server.connect(new StdioServerTransport());
}
