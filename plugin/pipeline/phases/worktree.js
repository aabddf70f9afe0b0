// Reads the ticket once, and makes its worktree from the base as the remote has it now.

/** @import { Run } from "../run.js" */

import fs from "node:fs";
import path from "node:path";

import { call } from "../library.js";
import { Halt, say } from "../messages.js";
import { attempt, git, output } from "../programs.js";
import { fromText, readTicket } from "../trackers.js";

const OWN_FOLDERS = ["/.claude/worktrees/", "/.claude/touchstone-runs/", "/.touchstone/"];

/** @param {Run} run */
export async function worktree(run) {
  const { record, options } = run;
  run.enter("worktree", `${record.ticket.mention}, for ${record.remote}/${record.base}`);
  takeInstructions(run);
  // Until there is a branch, nothing is lost by starting from a newer base.
  if (!record.branch && !record.probe) record.base_commit = await fetchBase(run);
  if (!record.title) Object.assign(record, await ticketOrInstructions(run));
  const theirs = record.branch || (await branchOfTicket(run));
  if (options.existing) await takeOver(run, theirs);
  else if (theirs && !record.branch)
    throw new Halt("branch_exists", `${theirs} has this ticket's id`, "Take it over with --existing, or remove it.", 2);
  else await checkOut(run);
  if (record.halt?.code === "waivers_proposed") record.trusted = await git(record.worktree, "rev-parse", "HEAD");
  record.halt = null;
  run.policy = await call("read_base_policy", record);
  run.policy.notices.forEach(say);
  if (run.hasDone("worktree")) return;
  const baseline = await call("check", { repo: record.worktree, base: record.base_commit, gates: ["checks"] });
  const text = await call("render", { result: baseline, format: "text" });
  if (baseline.verdict === "unmeasured")
    throw new Halt("checks_unrunnable", text, "Install what the checks need, then run this again.", 2);
  if (baseline.gates[0].findings.length > 0) say(text);
  await run.finish("worktree");
}

/**
 * New words reopen what was decided without them: a refusal by triage or the probe, and a plan that is not yet carried out.
 * @param {Run} run
 */
function takeInstructions({ record, options }) {
  const asked = record.plan?.questions.map((question) => `Asked: ${question}\n`).join("") ?? "";
  const isNew = (/** @type {string | undefined} */ words) => words && !record.instructions.includes(words);
  const answer = options.answer && `Answered: ${options.answer}`;
  for (const words of [options.instructions, answer]
    .filter(isNew)
    .map((words) => (words === answer ? asked + words : words))) {
    record.instructions = `${record.instructions}\n\n${words}`.trim();
    if (!record.branch) record.triage = null;
    if (!record.phases.some((step) => step === "implement" || step.startsWith("slice"))) record.plan = null;
  }
  record.change_type = options.type ?? record.change_type;
}

/** @param {Run} run */
async function fetchBase({ record: { root, remote, base } }) {
  const tracking = `refs/remotes/${remote}/${base}`;
  const remedy = `Check that ${remote} answers and has the branch ${base}, or name another with --base.`;
  const fetch = () =>
    output("git", ["fetch", "--quiet", "--", remote, `+refs/heads/${base}:${tracking}`], {
      cwd: root,
      code: "base_unresolved",
      remedy,
    });
  // Another ticket's run may hold the ref's lock for a moment.
  await fetch().catch(fetch);
  return git(root, "rev-parse", "--verify", tracking);
}

/** @param {Run} run */
async function ticketOrInstructions(run) {
  try {
    return await readTicket(run);
  } catch (error) {
    const reason = `the tracker did not give the ticket: ${/** @type {Error} */ (error).message}`;
    if (!run.record.instructions)
      throw new Halt("ticket_unread", reason, "Fix that, or describe the work after the options.", 2);
    say(`Going on from your words, because ${reason}`);
    return { title: fromText(`# ${run.record.instructions}`).title, body: "" };
  }
}

/** @param {Run} run */
async function branchOfTicket({ record: { root, remote, ticket } }) {
  const listings = [
    git(root, "for-each-ref", "--format=%(refname)", "refs/heads"),
    git(root, "ls-remote", "--heads", "--", remote, `*${ticket.marker}*`),
  ];
  const names = (await Promise.all(listings)).join("\n").match(/(?<=refs\/heads\/).*/g) ?? [];
  return names.find((name) => new RegExp(`(^|/)${ticket.marker}(-|$)`).test(name)) ?? "";
}

/** @param {Run} run */
async function checkOut({ record: { root, worktree, branch, base_commit, probe } }) {
  const setting = {
    cwd: root,
    code: /** @type {const} */ ("worktree_failed"),
    remedy: `Free ${worktree} and the branch from other uses, then run this again.`,
  };
  if (!fs.existsSync(path.join(worktree, ".git"))) {
    await attempt("git", ["worktree", "remove", "--force", "--force", worktree], setting);
    await output(
      "git",
      ["worktree", "add", ...(branch ? [worktree, branch] : ["--detach", worktree, base_commit])],
      setting,
    );
  } else if (!branch && !probe) {
    await output("git", ["-C", worktree, "checkout", "--quiet", "--detach", base_commit], setting);
  }
}

/**
 * The person vouches for the branch as it stands, so what is left is to measure and review it.
 * @param {Run} run
 * @param {string} branch
 */
async function takeOver(run, branch) {
  const { record } = run;
  if (!branch)
    throw new Halt("no_branch", `no branch has the id ${record.ticket.marker}`, "Run this without --existing.", 2);
  await attempt(
    "git",
    ["fetch", "--quiet", "--no-tags", "--", record.remote, `refs/heads/${branch}:refs/heads/${branch}`],
    { cwd: record.root },
  );
  record.branch = branch;
  await checkOut(run);
  await output("git", ["switch", "--quiet", "--", branch], { cwd: record.worktree, code: "worktree_failed" });
  record.trusted = await git(record.worktree, "rev-parse", "HEAD");
  record.base_commit = await git(record.worktree, "merge-base", await fetchBase(run), "HEAD");
  if (record.trusted !== record.base_commit && !run.hasDone("implement")) await run.finish("implement");
}

/**
 * @param {Run} run
 * @param {string} name
 */
export async function cutBranch(run, name) {
  const { record } = run;
  if (record.branch) return;
  await git(record.worktree, "switch", "--quiet", "--no-track", "--create", name);
  Object.assign(record, { branch: name, trusted: record.base_commit });
  await run.save();
}

/**
 * Keeps worktrees, records and plans out of `git status` without changing a tracked file.
 * @param {string} root
 */
export async function hideOwnFiles(root) {
  const exclude = await git(root, "rev-parse", "--path-format=absolute", "--git-path", "info/exclude");
  [path.dirname(exclude), path.join(root, OWN_FOLDERS[1])].forEach((folder) =>
    fs.mkdirSync(folder, { recursive: true }),
  );
  const known = fs.readFileSync(exclude, { encoding: "utf8", flag: "a+" }).split(/\r?\n/);
  const missing = OWN_FOLDERS.filter((folder) => !known.includes(folder));
  if (missing.length > 0) fs.appendFileSync(exclude, `\n${missing.join("\n")}\n`);
}

/**
 * Undoes what an agent did to the ticket's worktree before it has a branch.
 * @param {Run} run
 */
export async function backToBase({ record }) {
  await git(record.worktree, "checkout", "--quiet", "--force", "--detach", record.base_commit);
  await git(record.worktree, "clean", "--quiet", "--force", "-d");
}
