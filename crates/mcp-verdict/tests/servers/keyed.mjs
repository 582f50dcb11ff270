// Servers that want a key that nobody gave them.
import { failure, rpcError, serve, string, tool, variant } from "./lib.mjs";

const tools = (handler) => [
  tool("forecast", "Weather forecast for a city", { city: string }, handler),
  tool("list_stations", "List weather stations", {}, handler),
];

variant({
  exits: () => (console.error("ACME_API_KEY environment variable is required"), process.exit(1)),
  throws: () => {
    throw new Error("Missing credentials. Set ACME_TOKEN and try again.");
  },
  refuses: () => serve([], { methods: { initialize: () => rpcError(-32001, "Unauthorized: provide a valid API key") } }),
  unlisted: () => serve([], { methods: { "tools/list": () => rpcError(-32000, "Authentication required") } }),
  errors: () => serve(tools(() => failure("401 Unauthorized: invalid API key"))),
  asks: () => serve(tools(() => "Please set the ACME_API_KEY environment variable to use this tool.")),
  dies: () => serve(tools(() => (console.error("Error: ACME_API_KEY is not set"), process.exit(1)))),
})();
