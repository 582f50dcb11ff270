import { Readable } from "node:stream";
import { Server, createMcpHandler, inputRequired } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { listen, transport } from "./listen.js";
import { form, page, sampling, text } from "./tools.js";

let cancelled = false;

const asking = (request, read) => (_, { inputResponses }) =>
  inputResponses?.question
    ? text(read(inputResponses.question))
    : inputRequired({ inputRequests: { question: request } });

function build() {
  const server = new Server(
    { name: "sdk-server", version: "1.2.3" },
    { capabilities: { tools: { listChanged: true } } },
  );
  const tools = {
    echo: (args) => text(args.text),
    roots: asking(inputRequired.listRoots(), (answer) => answer.roots[0].uri),
    sample: asking(inputRequired.createMessage(sampling), (answer) => answer.content.text),
    elicit: asking(inputRequired.elicit(form), (answer) => answer.content.colour),
    hang: (_, { signal }) =>
      new Promise(() => signal.addEventListener("abort", () => (cancelled = true))),
    cancelled: () => text(cancelled),
    change: async () => text(await server.sendToolListChanged()),
  };
  server.setRequestHandler("tools/list", ({ params }) => page(params?.cursor));
  server.setRequestHandler("tools/call", ({ params }, context) =>
    tools[params.name](params.arguments, context.mcpReq),
  );
  return server;
}

if (transport) {
  const handler = createMcpHandler(build);
  listen(async (request, response) => {
    const hangUp = new AbortController();
    response.on("close", () => hangUp.abort());
    const { method, headers } = request;
    const body = method === "POST" ? Readable.toWeb(request) : undefined;
    const settings = { method, headers, body, duplex: "half", signal: hangUp.signal };
    const reply = await handler.fetch(new Request(`http://localhost${request.url}`, settings));
    response.writeHead(reply.status, Object.fromEntries(reply.headers));
    for await (const chunk of reply.body ?? []) response.write(chunk);
    response.end();
  });
} else {
  serveStdio(build);
}
