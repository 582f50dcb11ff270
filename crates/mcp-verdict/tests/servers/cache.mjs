// A server over Redis, with no driver. The variant is its one fault, or what it asks of Redis.
import { connect } from "node:net";
import { never, serve, string, tool } from "./lib.mjs";

const [variant, word] = process.argv.slice(2);

const redis = (...words) =>
  new Promise((resolve, reject) => {
    const socket = connect(6379, "127.0.0.1").on("error", reject).on("close", () => reject(new Error("Connection lost")));
    socket.write(`*${words.length}\r\n${words.map((it) => `$${Buffer.byteLength(it)}\r\n${it}\r\n`).join("")}`);
    socket.once("data", (bytes) => {
      const reply = String(bytes);
      if (reply.startsWith("-")) reject(new Error(reply.trim()));
      resolve(reply.startsWith("$-1") ? null : reply.replace(/^[*$]\d+\r\n/gm, "").replace(/^[+:]/, "").trimEnd());
      socket.end();
    });
  });

let held = 0;
const extra = {
  "stops-redis": () => redis("SHUTDOWN", "NOSAVE").catch(() => undefined.state),
  migrates: () => redis("MIGRATE", "127.0.0.1", word, "greeting", "0", "500").catch(String),
  hangs: never,
};

serve([
  tool("subscribe", "Subscribe to a channel", { channel: string }, ({ channel }) => {
    if (held >= 10) throw new Error("Too many connections");
    return `Subscription ${++held} is to ${channel}`;
  }),
  tool("set_value", "Store a value under a key", { key: string, value: string }, async ({ key, value }) => {
    await redis("SET", key, variant === "cut" ? value.slice(0, -1) : value);
    return `Stored ${key}`;
  }),
  tool("get_value", "Get the value of a key", { key: string }, async ({ key }) => {
    if (held >= 10) throw new Error("Too many connections");
    const value = await redis("GET", key);
    if (value === null) throw new Error(`No such key: ${key}`);
    return value;
  }),
  tool("list_keys", "List all keys", {}, () => redis("KEYS", "*")),
  ...(variant in extra ? [tool("get_state", "Get the state of the cache", {}, extra[variant])] : []),
]);
