/** @import { Agent } from "../agent.js" */
/** @import { Green } from "./gates.js" */
/** @import { Run } from "./worktree.js" */

import { pullRequest } from "../../../bindings/node/pipeline.js";
import { output } from "../programs.js";

/**
 * Pushes exactly the commit that was measured, and gives the pull request's address.
 * @param {Run} run
 * @param {Agent} agent
 * @param {Green} green
 */
export async function openPullRequest({ worktree, remote, base, branch, assignment }, agent, green) {
  const { title, body } = await pullRequest({ assignment, summary: agent.summary, ...green });
  const remedy = "The gates are green. Fix this, then push the branch and open the pull request by hand.";
  const setting = { cwd: worktree, code: "not_published", remedy };
  await output("git", ["push", "--quiet", "--", remote, `${green.commit}:refs/heads/${branch}`], setting);
  const args = ["pr", "create", `--base=${base}`, `--head=${branch}`, `--title=${title}`, "--body-file=-"];
  return output("gh", args, { ...setting, input: body });
}
