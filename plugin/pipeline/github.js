// The branch on the remote, and its pull request.

/** @import { Run } from "./run.js" */

import { call } from "./library.js";
import { say } from "./messages.js";
import { output } from "./programs.js";

/** @type {(run: Run, args: string[], input?: string) => Promise<string>} */
export const gh = ({ record }, args, input) =>
  output("gh", args, {
    cwd: record.worktree,
    input,
    code: "gh_failed",
    remedy: "Check `gh auth status`, then run this again.",
  });

/**
 * Pushes exactly the commit that was inspected.
 * @param {Run} run
 */
export async function push({ record, options }) {
  if (options["no-pr"]) return;
  const remedy = "Bring the remote's commits into the worktree, or fix what git reports. Then run this again.";
  const refspec = `${record.trusted}:refs/heads/${record.branch}`;
  await output("git", ["push", "--quiet", "--", record.remote, refspec], {
    cwd: record.worktree,
    code: "push_rejected",
    remedy,
  });
}

/**
 * Opens a draft, or adopts the branch's open pull request. It is a draft before anything unverified is pushed to it.
 * @param {Run} run
 */
export async function openDraft(run) {
  const { record } = run;
  const list = ["pr", "list", `--head=${record.branch}`, "--state=open", "--json=url,isDraft,isCrossRepository"];
  /** @type {{url: string, isDraft: boolean, isCrossRepository: boolean}[]} */
  const found = JSON.parse(await gh(run, list));
  const open = found.find((pull) => !pull.isCrossRepository);
  if (open && !open.isDraft) await gh(run, ["pr", "ready", "--undo", open.url]);
  await push(run);
  const { title, body } = await call("draft", record);
  const create = [
    "pr",
    "create",
    "--draft",
    `--base=${record.base}`,
    `--head=${record.branch}`,
    `--title=${title}`,
    "--body-file=-",
  ];
  Object.assign(record, { pull_request: open?.url ?? (await gh(run, create, body)), outcome: "draft" });
  await run.save();
}

/**
 * Before version 2.82.1, `gh pr edit` asks for a field that GitHub has withdrawn, and fails.
 * @param {Run} run
 * @param {string} body
 */
export async function replaceBody(run, body) {
  const { host, pathname } = new URL(run.record.pull_request);
  const endpoint = `repos${pathname.replace(/\/pull\/(\d+)$/, "/pulls/$1")}`;
  await gh(run, ["api", `--hostname=${host}`, "--method=PATCH", endpoint, "--input=-"], JSON.stringify({ body }));
}

/** @param {Run} run */
export async function reportHalt(run) {
  if (!run.record.pull_request || run.options["no-pr"]) return;
  const { halt } = await call("draft", run.record);
  await gh(run, ["pr", "comment", run.record.pull_request, "--body-file=-"], halt ?? "").catch((error) =>
    say(`The halt is not on the pull request: ${error.message}`),
  );
}

/**
 * `none` where no check has reported yet.
 * @param {Run} run
 * @returns {Promise<"green" | "red" | "pending" | "none">}
 */
export async function ciState(run) {
  const view = JSON.parse(
    await gh(run, ["pr", "view", run.record.pull_request, "--json=headRefOid,statusCheckRollup"]),
  );
  /** @type {string[]} */
  const states = (view.statusCheckRollup ?? []).map(
    (/** @type {Record<string, string>} */ check) => check.conclusion || check.state || "PENDING",
  );
  if (view.headRefOid !== run.record.trusted || states.length === 0) return "none";
  if (states.some((state) => !["SUCCESS", "NEUTRAL", "SKIPPED", "PENDING", "EXPECTED"].includes(state))) return "red";
  return states.includes("PENDING") || states.includes("EXPECTED") || !states.includes("SUCCESS") ? "pending" : "green";
}
