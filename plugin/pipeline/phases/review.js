// Fresh agents look for defects, the program tries each one's reproducer, and a coder fixes what it shows.

/** @import { Run } from "../run.js" */
/** @import { EvidenceRequest } from "../types/pipeline-requests.js" */
/** @import { Lens } from "../types/pipeline-responses.js" */

import { ask } from "../agent.js";
import { call } from "../library.js";
import { haltOn, say } from "../messages.js";
import { discard, sideWorktree, together, withDatabase } from "../workspaces.js";

/** @param {Run} run */
export async function review(run) {
  const { record } = run;
  if (record.reviewed === record.trusted) return;
  run.phase = "review";
  const { lenses, changed_lines, halt } = await call("panel", { run: record, support_ratio: run.options.supportRatio });
  record.changed_lines = changed_lines;
  haltOn(halt);
  run.enter("review", lenses.join(", ") || "too small to need one");
  if (record.reviewed) await gather(run, {});
  await discard(run, "review");
  let queue = Promise.resolve();
  const reviewers = lenses
    .filter((lens) => !run.hasDone(`${lens} ${record.trusted}`))
    .map(async (lens) => {
      const answer = await reviewAs(run, lens);
      // In turn, because each one's findings are added to the last one's.
      await (queue = queue.then(() => gather(run, { review: answer, is_qa: lens === "qa" })));
      await run.finish(`${lens} ${record.trusted}`);
    });
  await together(reviewers).finally(() => discard(run, "review"));
  record.reviewed = record.trusted;
  record.findings.forEach(({ state, report }) => say(`${state}: ${report.path}:${report.line}: ${report.summary}`));
  await run.save();
}

/**
 * A reviewer is told what was asked for, and not what the coder says it did.
 * @param {Run} run
 * @param {Lens} lens
 */
async function reviewAs(run, lens) {
  const { plan, reviewed, base_commit, trusted } = run.record;
  const values = {
    lens,
    range: `${reviewed || base_commit}..${trusted}`,
    criteria: plan?.criteria.join("\n") ?? "",
    procedure: plan?.qa.map((step, index) => `${index + 1}. ${step}`).join("\n") ?? "",
    decisions:
      plan?.decisions.map(({ decision, refuted_by }) => `${decision} Refuted by: ${refuted_by}`).join("\n") ?? "",
    rules: run.settings.house_rules.join("\n"),
  };
  const cwd = await sideWorktree(run, `review-${lens}`, trusted);
  return ask(run, { stage: "review", role: "reviewer", prompt: "review", answer: "review", cwd, values });
}

/**
 * @param {Run} run
 * @param {Omit<EvidenceRequest, "run">} request
 */
async function gather(run, request) {
  Object.assign(
    run.record,
    await withDatabase(run, (database) => run.waitFor(call("evidence", { run: run.record, database, ...request }))),
  );
}

/**
 * Says whether an agent was called, whose commits then have to be checked and reviewed.
 * @param {Run} run
 */
export async function fix(run) {
  const { record } = run;
  const { text, halt, scripts } = await call("repairs", { run: record, before: run.lastRepairs });
  if (!text) return false;
  run.phase = "fix";
  haltOn(halt);
  run.enter("fix", `round ${record.rounds.fix + 1}`);
  await ask(run, { stage: "fix", prompt: "fix", answer: "work", values: { findings: text } });
  run.lastRepairs = scripts;
  record.rounds.fix++;
  await run.save();
  return true;
}
