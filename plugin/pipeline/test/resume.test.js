// A run that is killed outright.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { answer, bash, silence } from "./model.js";
import { NEGATIVE, WEAK, coding, commit, feature, finding, goTest, reproducer } from "./stories.js";
import { world } from "./world.js";

async function until(holds, what) {
  for (let tries = 0; !holds(); tries++, await sleep(50)) assert.ok(tries < 1200, what);
}

test("killed in each phase, it resumes and leaves nothing behind", async (t) => {
  const database = `[database]\ncreate = 'mkdir -p "$SCRATCH/db/$TOUCHSTONE_DATABASE"'\ndrop = 'rm -r "$SCRATCH/db/$TOUCHSTONE_DATABASE"'`;
  const check = 'if [ -e fee.go ] && mkdir "$SCRATCH/checked"; then sleep 987; fi';
  const setting = feature(
    {
      implement: coding(commit(WEAK)),
      correctness: (count) => [
        answer({ findings: count === 0 ? [finding({ reproducer: reproducer("Fee(-1) != 0") })] : [] }),
      ],
      fix: coding(commit(NEGATIVE)),
      mutation: coding(commit({ "edge_test.go": goTest("TestEdge", "Fee(50) != 0 || Fee(49) != 5") })),
      describe: [answer({ markdown: "Filled." })],
    },
    {
      "touchstone.toml": database,
      "AGENTS.md": `## Checks\n\`\`\`\n${check}\n\`\`\``,
      "pull_request_template.md": "Why?",
    },
  );
  const stalling = ["triage", "plan", "implement", "qa", "fix", "mutation", "describe"];
  for (const role of stalling) {
    const turns = setting.script[role];
    setting.script[role] = (count) =>
      count > 0 ? turns : [["plan", "describe", "triage"].includes(role) ? silence : bash("sleep 987")];
  }
  const it = await world(t, setting);
  const processes = () =>
    execFileSync("ps", ["axeww", "-o", "args"], { encoding: "utf8" })
      .split("\n")
      .filter((line) => line.includes(`SCRATCH=${it.scratch}`));
  const isSleeping = () => processes().some((line) => line.startsWith("sleep 987"));
  const stalls = (role) => () =>
    it.roles().includes(role) && (["plan", "describe", "triage"].includes(role) || isSleeping());
  const hasBeenReviewed = () => it.record().phases.some((step) => step.startsWith("correctness"));
  const moments = stalling.map((role) => (role === "qa" ? () => stalls(role)() && hasBeenReviewed() : stalls(role)));
  moments.splice(3, 0, () => fs.existsSync(`${it.scratch}/checked`));

  for (const [index, hasCome] of moments.entries()) {
    const running = it.deliver();
    await until(hasCome, `moment ${index} never came`);
    if (index === 0) assert.match((await it.deliver()).stderr, /halted \(already_running\)/);
    running.child.kill("SIGKILL");
    await until(() => processes().length === 0, `processes are left after moment ${index}`);
    assert.deepEqual(fs.existsSync(`${it.scratch}/db`) ? fs.readdirSync(`${it.scratch}/db`) : [], []);
  }
  const { code, stderr } = await it.deliver();
  assert.equal(code, 0, stderr);
  assert.deepEqual(it.roles().sort(), [...stalling, ...stalling, "correctness", "correctness", "correctness"].sort());
  assert.deepEqual(
    [it.github.pulls.map((pull) => pull.isDraft), it.git("worktree", "list").split("\n").length],
    [[false], 2],
  );
});

test("two tickets run at once", async (t) => {
  const it = await world(t, feature());
  const ends = await Promise.all(["7", "8"].map((ticket) => it.deliver("--ticket", ticket)));
  assert.deepEqual(
    [ends.map(({ code }) => code), it.github.pulls.map((pull) => pull.isDraft)],
    [
      [0, 0],
      [false, false],
    ],
    ends.map(({ stderr }) => stderr).join(),
  );
});
