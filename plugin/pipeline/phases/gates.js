// Measures the branch, and sends what is red to an agent until the library says to stop.

/** @import { Run } from "../run.js" */
/** @import { Gate, Round } from "../types/pipeline-responses.js" */

import { ask } from "../agent.js";
import { push } from "../github.js";
import { call } from "../library.js";
import { haltOn, say } from "../messages.js";
import { attempt, git } from "../programs.js";

/**
 * Every gate but mutation, before any reviewer is paid for.
 * @param {Run} run
 */
export async function battery(run) {
  let hasFormatted = false;
  for (let round; (round = await measure(run, "battery", run.policy.battery));) {
    const reason = run.options["large-change"];
    if (round.oversize && reason) {
      await call("waive", { repo: run.record.worktree, id: round.oversize, reason });
      await commit(run, "Accept the size of this change", ["touchstone-waivers.toml"]);
    } else if (round.unformatted.length > 0 && !hasFormatted) {
      hasFormatted = true;
      await format(run, round.unformatted);
    } else {
      hasFormatted = false;
      await repair(run, "battery", "repair", round);
    }
  }
}

/**
 * Says whether an agent was called, whose commits then have to be checked and reviewed.
 * @param {Run} run
 */
export async function mutation(run) {
  const round = run.policy.mutates && (await measure(run, "mutation", ["mutation"]));
  if (round) await repair(run, "mutation", "mutation", round);
  return Boolean(round);
}

/**
 * Gives the round unless it is settled.
 * @param {Run} run
 * @param {string} phase
 * @param {Gate[]} gates
 */
async function measure(run, phase, gates) {
  const { record } = run;
  const head = await run.inspect();
  if (run.measured.get(phase)?.commit === head) return undefined;
  run.enter(phase);
  const round = await run.waitFor(call("round", { run: record, gates }));
  say(round.text);
  const results = round.report.gates.map(({ gate, verdict }) => ({ gate, verdict }));
  record.gates = [...record.gates.filter(({ gate }) => !gates.includes(gate)), ...results];
  await push(run);
  await run.save();
  if (!round.is_settled) return round;
  run.measured.set(phase, { commit: head, report: round.report });
  return undefined;
}

/**
 * @param {Run} run
 * @param {"battery" | "mutation"} stage
 * @param {string} prompt
 * @param {Round} round
 */
async function repair(run, stage, prompt, round) {
  haltOn(round.halt);
  run.enter(stage, `repair round ${run.record.rounds[stage] + 1}`);
  await ask(run, { stage, prompt, answer: "work", values: { findings: round.text, base: run.record.base_commit } });
  run.record.rounds[stage]++;
  await run.save();
}

/**
 * Keeps the formatters' changes to the branch's own files only.
 * @param {Run} run
 * @param {string[]} paths
 */
async function format(run, paths) {
  const cwd = run.record.worktree;
  const changed = async () => (await git(cwd, "diff", "--name-only", "-z", "HEAD")).split("\0").filter(Boolean);
  // What an agent left uncommitted is not this program's to commit or to undo.
  if ((await changed()).length > 0) return;
  const env = { ...process.env, ...(await call("prepare_worktree", { repo: cwd })) };
  for (const formatter of run.policy.formatters) await attempt("sh", ["-c", formatter], { cwd, env });
  if ((await changed()).some((path) => paths.includes(path))) await commit(run, "Apply the formatter", paths);
  await git(cwd, "checkout", "--quiet", "HEAD", "--", ".");
}

/**
 * @param {Run} run
 * @param {string} message
 * @param {string[]} paths
 */
async function commit({ record }, message, paths) {
  await git(record.worktree, "--literal-pathspecs", "add", "--", ...paths);
  await git(record.worktree, "--literal-pathspecs", "commit", "--quiet", `--message=${message}`, "--", ...paths);
  record.trusted = await git(record.worktree, "rev-parse", "HEAD");
}
