// Counts one run's agents, and times it apart from them and from the gates. `gh` and pushes are counted in.

import fs from "node:fs";

import { answer } from "./model.js";
import { NEGATIVE, WEAK, coding, commit, feature, finding, goTest, reproducer } from "./stories.js";
import { world } from "./world.js";

const repairs = {
  implement: coding(commit(WEAK)),
  correctness: (count) => [answer({ findings: count ? [] : [finding({ reproducer: reproducer("Fee(-1) != 0") })] })],
  fix: coding(commit(NEGATIVE)),
  mutation: coding(commit({ "edge_test.go": goTest("TestEdge", "Fee(50) != 0 || Fee(49) != 5") })),
};
const isClean = process.argv[2] === "clean";
const setting = feature(
  { describe: [answer({ markdown: "Filled." })], ...(isClean ? {} : repairs) },
  { "pull_request_template.md": "Why?" },
);
let cleanUp;
const it = await world({ after: (work) => (cleanUp = work) }, setting);
const running = it.deliver();
let kilobytes = 0;
const watch = setInterval(
  () =>
    fs.readFile(
      `/proc/${running.child.pid}/status`,
      "utf8",
      (_, status) => (kilobytes = Number(status?.match(/VmHWM:\s*(\d+)/)?.[1] ?? kilobytes)),
    ),
  20,
);
const started = Date.now();
const { code, stderr } = await running;
const seconds = (Date.now() - started) / 1000 - it.record().waiting_seconds;
clearInterval(watch);
cleanUp();
if (code !== 0) throw new Error(stderr);
console.log(
  JSON.stringify({ agents: it.sessions.length, most: isClean ? 6 : 12, seconds, megabytes: kilobytes / 1024 }),
);
