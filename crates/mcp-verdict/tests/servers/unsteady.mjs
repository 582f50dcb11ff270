// Servers whose tools work, but not always, or not quickly.
import { failure, never, number, rpcError, serve, sleep, string, tool, variant } from "./lib.mjs";

let [calls, running, state] = [0, 0, 7];
const every = (n) => ++calls % n === 0;
const chance = (share) => (state = (state * 48271) % 2147483647) % 1000 < share * 1000;
const crash = () => process.exit(1);

/** What happens in place of the work, if anything. */
const mishap = variant({
  third: () => every(3) && failure("Temporary failure, try again"),
  second: () => every(2) && rpcError(-32603, "Internal error"),
  first: () => !every(2) && failure("The gremlins ate it"),
  throttled: () => every(3) && failure("429 Too Many Requests"),
  seeded: () => chance(0.3) && failure("upstream error"),
  unmarked: () => every(4) && "Error: connection reset",
  exception: () => chance(0.4) && null.value,
  crashes: () => every(7) && crash(),
  unlucky: () => chance(0.15) && crash(),
  wears: () => ++calls > 12 && failure("Pool exhausted"),
  drains: () => ++calls > 10 && failure("Internal error: no connection is left"),
  expires: () => ++calls > 10 && crash(),
  stalls: () => every(20) && never(),
  crowded: async () => {
    const isBusy = running++ > 0;
    await sleep(40);
    running--;
    return isBusy && failure("Another request is in progress");
  },
  slow: () => sleep(300),
  brittle: () => false,
});
const isBrittle = process.argv[2] === "brittle";
const unsteady = (name, description, properties, work) => tool(name, description, properties, async (args) => (await mishap()) || work(args));
const tools = [
  unsteady("shout", "Convert text to upper case", { text: string }, ({ text }) => (isBrittle && typeof text !== "string" ? crash() : text.toUpperCase())),
  unsteady("add", "Add two numbers", { a: number, b: number }, ({ a, b }) => a + b),
  unsteady("get_greeting", "Get a greeting for someone", { name: string }, ({ name }) => (isBrittle && typeof name !== "string" ? crash() : `Hello, ${name}!`)),
];
serve(process.argv[3] === "alone" ? tools.slice(0, 1) : tools, { validate: !isBrittle });
