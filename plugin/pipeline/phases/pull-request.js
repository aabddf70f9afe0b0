/** @import { Run } from "../run.js" */

import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { ask } from "../agent.js";
import { ciState, gh, push, replaceBody } from "../github.js";
import { call } from "../library.js";
import { Halt, haltOn, say } from "../messages.js";
import { output } from "../programs.js";

const POLL_MS = 10_000;
/** With no check by then, the repository has no CI for this branch. */
const FIRST_CHECK_MS = 120_000;

/** @param {Run} run */
export async function pullRequest(run) {
  const { record, options } = run;
  run.enter("pull request");
  if (!options["no-pr"]) await describe(run);
  record.signals = (await run.waitFor(call("signals", { repo: record.worktree, base: record.base_commit }))).signals;
  await run.save();
  const reports = [...run.measured.values()].map(({ report }) => report);
  const { verdict, text, body, halt } = await call("conclude", { run: record, reports });
  record.verdict = verdict;
  say(text);
  if (options["no-pr"]) return haltOn(halt);
  await push(run);
  await replaceBody(run, body);
  haltOn(halt);
  if (verdict !== "high") await awaitCi(run);
  await gh(run, ["pr", "ready", record.pull_request]);
  record.outcome = "ready";
  await run.save();
  await handOff(run);
}

/** @param {Run} run */
async function describe(run) {
  const { record } = run;
  const folders = ["", ".github", "docs"]
    .map((folder) => path.join(record.worktree, folder))
    .filter((folder) => fs.existsSync(folder));
  const files = folders.flatMap((folder) => fs.readdirSync(folder).map((name) => path.join(folder, name)));
  const template = files.find((file) => /\/pull_request_template\.(md|txt)$/i.test(file));
  if (!template || record.description) return;
  const values = { summary: record.summary, template: fs.readFileSync(template, "utf8") };
  const answer = await ask(run, {
    stage: "pull_request",
    role: "describer",
    prompt: "describe",
    answer: "description",
    values,
  });
  record.description = answer.markdown;
}

/** @param {Run} run */
async function awaitCi(run) {
  const [started, patience] = [Date.now(), (run.settings.ci_minutes ?? 20) * 60_000];
  say("Confidence is medium, so it stays a draft until CI is green.");
  for (let state; (state = await ciState(run)) !== "green"; await sleep(POLL_MS)) {
    if (state === "red")
      throw new Halt("ci_red", "CI fails on the final commit", "Fix that in the worktree, commit, and run this again.");
    if (Date.now() + POLL_MS - started > Math.min(patience, state === "none" ? FIRST_CHECK_MS : patience)) {
      throw new Halt(
        "ci_pending",
        "CI is not green yet, so the pull request is still a draft",
        "Run this again later, or review the draft by hand.",
      );
    }
  }
}

/** @param {Run} run */
async function handOff(run) {
  const { record, settings } = run;
  if (run.hasDone("hand-off")) return;
  const env = {
    ...process.env,
    TOUCHSTONE_TICKET: record.ticket.locator,
    TOUCHSTONE_PULL_REQUEST: record.pull_request,
  };
  const remedy = "The pull request is ready. Fix the hand-off, then run this again.";
  if (settings.handoff)
    await output("sh", ["-c", settings.handoff], { cwd: record.root, env, code: "handoff_failed", remedy });
  await run.finish("hand-off");
}
