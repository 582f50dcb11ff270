import { createServer } from "node:http";

/** `streamable`, `json` or `sse`; unset for stdio. */
export const transport = process.env.TRANSPORT;

export const listen = (handler) =>
  createServer(handler).listen("/run/mcp/socket", () => console.log("ready"));
