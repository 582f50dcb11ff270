// A catalogue and a chart. Its argument names one ordinary bug, or one sound habit that looks like a bug.
import { failure, integer, serve, string, tool } from "./lib.mjs";

const is = (name) => process.argv[2] === name;
const styles = [
  { id: "bar", about: "Upright columns" },
  { id: "line", about: "Joined points" },
  { id: "pie", about: "Slices of a circle" },
];

function get({ id }) {
  const style = styles.find((style) => style.id === id);
  if (!style) return failure("No such style");
  return is("shared-page") ? { styles } : is("always-first") ? styles[0] : style;
}

function draw({ data, format }) {
  const bars = data.map(({ category, value }) => `<rect height="${value}"/>${is("blank") ? "" : `<text>${category}</text>`}`);
  return format === "svg" ? `<svg>${bars.join("")}</svg>` : data.map(({ value }) => "#".repeat(value)).join("\n");
}

const point = { type: "object", properties: { category: string, value: integer }, required: ["category", "value"] };
serve([
  tool("list_styles", "List the styles", {}, () => ({ styles })),
  tool("get_style", "Get a style", { id: string }, get),
  tool("draw_chart", "Draw a chart", { data: { type: "array", items: point }, "format?": { enum: ["text", "svg"] } }, draw),
]);
