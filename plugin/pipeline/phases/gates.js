// Measures the branch, and sends what is red back to the agent until the library says to stop.

/** @import { Agent } from "../agent.js" */
/** @import { Run } from "./worktree.js" */

import { check, reportText } from "../../../bindings/node/index.js";
import { nextStep } from "../../../bindings/node/pipeline.js";
import { Halt, say } from "../messages.js";
import { git } from "../programs.js";
import { prompt } from "../prompts.js";

/** @typedef {Awaited<ReturnType<typeof bringToGreen>>} Green */

/**
 * @param {Run} run
 * @param {Agent} agent
 */
export async function bringToGreen(run, agent) {
  for (let repairs = 0; ; repairs++) {
    const { commit, report, changedPaths } = await measure(run);
    const step = await nextStep({ report, repairs, changed_paths: changedPaths });
    if (step.action === "halt") throw new Halt(step.code, step.reason, step.next);
    say(await reportText(report));
    if (step.action === "open") return { commit, report, repairs };
    say(`The agent is repairing these findings (round ${repairs + 1}).`);
    await agent.ask(await prompt("repair", { findings: step.findings }));
  }
}

/** @param {Run} run */
async function measure({ worktree, branch, baseCommit, policy }) {
  const commit = await git(worktree, "rev-parse", "--verify", `refs/heads/${branch}`);
  const listing = await git(worktree, "diff-tree", "-r", "-z", "--name-only", baseCommit, commit);
  const changedPaths = listing.split("\0").filter(Boolean);
  if (changedPaths.length === 0) {
    throw new Halt(
      "no_commit",
      "the agent committed no change",
      "See what it left in the worktree, and clarify the ticket.",
    );
  }
  // The agent can write to the records, so none of them is believed.
  const report = await check({ repo: worktree, base: baseCommit, gates: policy.gates, fresh: true });
  const isOnBranch = report.tree === (await git(worktree, "rev-parse", `${commit}^{tree}`));
  if (!isOnBranch || report.base !== baseCommit) {
    throw new Halt(
      "branch_moved",
      `the worktree is no longer on ${branch}, cut from the base`,
      "Look at `git reflog` there.",
    );
  }
  return { commit, report, changedPaths };
}
