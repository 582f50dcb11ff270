// Wraps the web API of notes-api.json, or GitHub's. The variant is its one fault.
import { failure, serve, string, tool } from "./lib.mjs";

const variant = process.argv[2];
const is = (name) => variant === name;
const key = process.env.NOTES_TOKEN ?? "";
const base = variant.startsWith("github") ? "https://api.github.com" : "https://api.notes.example/v1";
const segment = (text) => (variant.endsWith("raw-id") ? text : encodeURIComponent(text));

async function request(method, path, body, triesLeft = is("retries") ? 1 : 0) {
  const url = base + path + (is("tells-key") ? `?key=${key}` : "");
  const response = await fetch(url, {
    method,
    headers: { [is("forwards") ? "x-api-key" : "authorization"]: key, "content-type": "application/json" },
    body: body && JSON.stringify(body),
    signal: is("waits") ? undefined : AbortSignal.timeout(1500),
  }).catch((error) => {
    if (is("crashes")) process.exit(1);
    throw new Error(`Request failed: ${is("tells-key") ? url : error.message}`);
  });
  if (!response.ok && triesLeft) return request(method, path, body, 0);
  if (!response.ok && !(is("ignores-status") && method === "POST")) throw new Error(`The API said ${response.status}`);
  return response.status === 204 ? {} : response.json();
}

const notes = [
  tool("get_note", "Get a note", { id: string }, async ({ id }) => {
    if (!key) return failure("NOTES_TOKEN is not set");
    try {
      const note = await request("GET", `/${is("wrong-route") ? "note" : "notes"}/${segment(id)}`);
      return is("wrong-field") ? `Note: ${note.heading}` : `Note: ${note.title}`;
    } catch (error) {
      if (is("unmarked")) return `Error: ${error.message}`;
      throw error;
    }
  }),
  tool(
    "create_note",
    "Create a note",
    { title: string },
    async ({ title }) => {
      if (!key) return failure("NOTES_TOKEN is not set");
      await request("POST", "/notes", is("wrong-key") ? { heading: title } : { title });
      return "The note was created";
    },
    { annotations: { readOnlyHint: is("read-only") } },
  ),
];

const repo = { owner: string, repo: string };
const issues = (given) => `/repos/${segment(given.owner)}/${segment(given.repo)}/issues`;
const github = [
  tool("create_issue", "Create an issue", { ...repo, title: string }, (given) =>
    request("POST", issues(given), is("github-body-key") ? { name: given.title } : { title: given.title }),
  ),
  tool("list_issues", "List issues", { ...repo, "creator?": string }, async (given) => {
    const query = given.creator ? `?${is("github-query-key") ? "author" : "creator"}=${segment(given.creator)}` : "";
    const found = await request("GET", issues(given) + query);
    return (is("github-reply-field") ? found.items : found).map((issue) => issue.title).join("\n");
  }),
];

serve(variant.startsWith("github") ? github : notes);
