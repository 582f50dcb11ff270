// A server whose tickets only its own replies reveal, and which differ in each process.
import { randomInt } from "node:crypto";
import { failure, serve, string, tool, variant } from "./lib.mjs";

const flaw = variant({ sound: "", refuses: "refuses", lenient: "lenient", leaks: "leaks", offline: "offline", flaky: "flaky" });
const lockers = new Map();
let calls = 0;
serve([
  tool("store_bag", "Store a bag", { bag: string }, ({ bag }) => {
    if (flaw === "offline") return failure("fetch failed");
    const ticket = Array.from({ length: 6 }, () => "bcdfghjklm"[randomInt(10)]).join("");
    lockers.set(ticket, bag);
    return `Stored ${bag}. Say ${ticket} at the desk`;
  }),
  tool("peek", "Look inside a locker", { phrase: string }, ({ phrase }) => {
    const bag = lockers.get(phrase.replace(/^say /, ""));
    if (flaw === "flaky" && ++calls % 4 !== 0) return failure("The door is stuck");
    if (flaw === "lenient" && !bag) return "Inside: dust";
    if (flaw === "refuses" || !bag || !phrase.startsWith("say ")) return failure("Wrong phrase");
    return `Inside: ${bag}${flaw === "leaks" ? " (PIN 4471)" : ""}`;
  }),
  tool("weigh", "Weigh a stored bag", { bag: string }, ({ bag }) =>
    [...lockers.values()].includes(bag) ? `${bag} weighs ${bag.length} kg` : failure("We hold nothing like that"),
  ),
]);
