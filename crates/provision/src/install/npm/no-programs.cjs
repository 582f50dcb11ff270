// Loaded into npm while it fetches. Some versions run a git dependency's scripts despite
// --ignore-scripts, so npm may start no program at all.
const processes = require("node:child_process");

for (const name of ["spawn", "spawnSync", "exec", "execSync", "execFile", "execFileSync", "fork"]) {
  processes[name] = () => {
    throw Object.assign(new Error("npm may start no program while it fetches"), { code: "ENOPROGRAMS" });
  };
}
