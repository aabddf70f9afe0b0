// What an agent borrows: a worktree of its own, and a test database.

/** @import { Run } from "./run.js" */

import { randomBytes } from "node:crypto";
import fs from "node:fs";

import { attempt, git, onRelease, output } from "./programs.js";

/** Git locks its list of worktrees, so they are added and removed in turn. */
let queue = Promise.resolve("");
/** @type {(work: () => Promise<string>) => Promise<string>} */
const inTurn = (work) => (queue = queue.then(work, work));

/**
 * A detached worktree beside the ticket's. One that an interrupted run left is kept as it is.
 * @param {Run} run
 * @param {string} name
 * @param {string} commit
 */
export async function sideWorktree({ record }, name, commit) {
  const folder = `${record.worktree}.${name}`;
  if (!fs.existsSync(`${folder}/.git`))
    await inTurn(() => git(record.root, "worktree", "add", "--force", "--detach", folder, commit));
  return folder;
}

/**
 * Removes the side worktrees whose names start so.
 * @param {Run} run
 * @param {string} name
 */
export async function discard({ record }, name) {
  const lines = (await git(record.root, "worktree", "list", "--porcelain")).split("\n");
  for (const line of lines.filter((line) => line.startsWith(`worktree ${record.worktree}.${name}`))) {
    await attempt("git", ["worktree", "remove", "--force", "--force", line.slice("worktree ".length)], {
      cwd: record.root,
    });
  }
}

/**
 * @template T
 * @param {Run} run
 * @param {(database: string | undefined) => Promise<T>} work
 */
export async function withDatabase({ policy: { database }, record }, work) {
  if (!database) return work(undefined);
  const name = `touchstone_${randomBytes(6).toString("hex")}`;
  const setting = { cwd: record.root, env: { ...process.env, TOUCHSTONE_DATABASE: name } };
  // A server refuses to drop a database while a dying agent is still connected.
  const drop = onRelease('for _ in 1 2 3 4; do sh -c "$1" && exit; sleep 2; done', [database.drop], setting);
  try {
    await output("sh", ["-c", database.create], { ...setting, code: "database_failed" });
    return await work(name);
  } finally {
    await drop();
  }
}

/**
 * Waits for all of them, so that none is left running when one halts.
 * @param {Promise<unknown>[]} jobs
 */
export async function together(jobs) {
  for (const result of await Promise.allSettled(jobs)) if (result.status === "rejected") throw result.reason;
}
