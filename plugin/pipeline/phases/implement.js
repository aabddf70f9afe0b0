/** @import { Run } from "../run.js" */
/** @import { PlanText } from "../types/pipeline-responses.js" */

import { ask } from "../agent.js";
import { call } from "../library.js";
import { Halt } from "../messages.js";
import { attempt, git } from "../programs.js";
import { discard, sideWorktree, together } from "../workspaces.js";
import { writePlan } from "./plan.js";

/** @param {Run} run */
export async function implement(run) {
  const { record } = run;
  const written = await call("plan", record);
  const slices = written?.slices ?? [];
  run.enter("implement", slices.length > 0 ? `${slices.length} coders` : "");
  if (slices.length > 0) await inSlices(run, slices);
  else record.summary = await code(run, record.worktree, written?.whole);
  await run.inspect();
  await run.finish("implement");
  await discard(run, "slice");
}

/**
 * @param {Run} run
 * @param {string} cwd
 * @param {PlanText | undefined} plan
 */
async function code(run, cwd, plan) {
  if (plan) writePlan(cwd, plan.text);
  const values = { probe: run.record.probe?.test ?? "" };
  const work = await ask(run, { stage: "implement", prompt: "implement", answer: "work", cwd, values });
  if (plan && work.plan_id?.trim() !== plan.id)
    throw new Halt("plan_unread", "the coder did not return the plan's id", "Run this again.");
  return work.summary;
}

/**
 * @param {Run} run
 * @param {PlanText[]} slices
 */
async function inSlices(run, slices) {
  const { record } = run;
  const folders = await Promise.all(slices.map((slice) => sideWorktree(run, `slice-${slice.id}`, record.base_commit)));
  const commitsOf = async (/** @type {string} */ folder) =>
    (await git(folder, "rev-list", "--reverse", "--no-merges", `${record.base_commit}..HEAD`))
      .split("\n")
      .filter(Boolean);
  const coders = slices.map(async (slice, index) => {
    if (run.hasDone(`slice ${slice.id}`)) return;
    const summary = await code(run, folders[index], slice);
    if ((await commitsOf(folders[index])).length === 0)
      throw new Halt("no_commit", `nothing is committed in ${folders[index]}`, "Run this again.");
    record.summary = `${record.summary}\n\n${summary}`.trim();
    await run.finish(`slice ${slice.id}`);
  });
  await together(coders);
  const commits = (await Promise.all(folders.map(commitsOf))).flat();
  // Joining starts over after an interruption; the slices hold all the work until it is done.
  await attempt("git", ["cherry-pick", "--quit"], { cwd: record.worktree });
  await git(record.worktree, "reset", "--quiet", "--hard", record.base_commit);
  const joined = await attempt("git", ["cherry-pick", "--allow-empty", ...commits], { cwd: record.worktree });
  if (joined.ok) return;
  throw new Halt(
    "slices_conflict",
    `the slices do not join: ${joined.stderr.trim()}`,
    "Finish the cherry-pick in the worktree, then run this with --existing.",
  );
}
