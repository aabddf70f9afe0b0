// Reads the ticket, and cuts its worktree and branch from the base as the remote has it now.

/** @import { Options } from "../options.js" */
/** @import { Responses } from "../../../bindings/node/responses.js" */

import { appendFile, mkdir } from "node:fs/promises";
import path from "node:path";

import * as decide from "../../../bindings/node/pipeline.js";
import { say } from "../messages.js";
import { attempt, git, output } from "../programs.js";

/**
 * @typedef {Responses["start"] & {
 *   baseCommit: string, branch: string, description: string,
 *   assignment: Responses["assignment"], policy: Responses["base_policy"],
 * }} Run
 */

/**
 * @param {Options} options
 * @returns {Promise<Run>}
 */
export async function cutWorktree({ ticket, base, type }) {
  const start = await decide.start({ repo: process.cwd(), ticket, base, change_type: type });
  const baseCommit = await fetchBase(start);
  const issue = await readIssue(start);
  const labels = issue.labels.map((label) => label.name);
  const assignment = { ticket: start.ticket, title: issue.title, labels, change_type: type };
  const branch = await decide.branchName(assignment);
  await hideWorktrees(start);
  await output("git", ["worktree", "add", "--no-track", "-b", branch, start.worktree, baseCommit], {
    cwd: start.root,
    code: "worktree_failed",
    remedy: `If an earlier run left them, remove ${start.worktree} (git worktree remove) and ${branch} (git branch -D).`,
  });
  const policy = await decide.basePolicy(start.worktree);
  say(`Working on ${start.ticket.mention} from ${start.remote}/${start.base}. Gates: ${policy.gates.join(", ")}.`);
  if (policy.not_opted_in.length > 0) say(`Not opted in: ${policy.not_opted_in.join(", ")}. See \`touchstone init\`.`);
  return { ...start, baseCommit, branch, assignment, policy, description: `${issue.title}\n\n${issue.body}` };
}

/** @param {Responses["start"]} start */
async function fetchBase({ root, remote, base }) {
  const tracking = `refs/remotes/${remote}/${base}`;
  await output("git", ["fetch", "--quiet", "--", remote, `+refs/heads/${base}:${tracking}`], {
    cwd: root,
    code: "base_unresolved",
    remedy: `Check that ${remote} answers and has the branch ${base}, or name another with --base.`,
  });
  return git(root, "rev-parse", "--verify", tracking);
}

/**
 * @param {Responses["start"]} start
 * @returns {Promise<{title: string, body: string, labels: {name: string}[]}>}
 */
async function readIssue({ root, ticket }) {
  const remedy = "Check the ticket's number, and `gh auth status`.";
  const args = ["issue", "view", ticket.locator, "--json", "title,body,labels"];
  return JSON.parse(await output("gh", args, { cwd: root, code: "ticket_unread", remedy }));
}

/**
 * Keeps the worktrees out of the user's `git status` without changing a tracked file.
 * @param {Responses["start"]} start
 */
async function hideWorktrees({ root, worktree }) {
  if ((await attempt("git", ["check-ignore", "--quiet", worktree], { cwd: root })).ok) return;
  const exclude = await git(root, "rev-parse", "--path-format=absolute", "--git-path", "info/exclude");
  await mkdir(path.dirname(exclude), { recursive: true });
  await appendFile(exclude, `\n/${path.relative(root, path.dirname(worktree))}/\n`);
}
