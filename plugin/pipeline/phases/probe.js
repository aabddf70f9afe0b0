/** @import { Run } from "../run.js" */

import { ask } from "../agent.js";
import { call } from "../library.js";
import { Halt, say } from "../messages.js";
import { backToBase } from "./worktree.js";

const TRIES = 3;

/** @param {Run} run */
export async function probe(run) {
  const { record } = run;
  if (record.probe || record.branch) return;
  let problem = "";
  for (let tried = 0; tried < TRIES; tried++) {
    run.enter("probe", `try ${tried + 1}`);
    await backToBase(run);
    const values = { triage: record.triage?.reason ?? "", problem };
    const claim = await ask(run, { stage: "probe", prompt: "probe", answer: "probe", values });
    const trial = await run.waitFor(call("probe", { run: record, claim }));
    record.probe = trial.probe;
    problem = trial.problem ?? "";
    say(record.probe?.evidence ?? `Refused: ${problem}`);
    if (record.probe) return run.finish("probe");
  }
  const next =
    "No branch was made. Give the steps and the wrong value with --answer TEXT, or another --type if it is no bug.";
  throw new Halt("not_reproduced", `no test showed the defect in ${TRIES} tries; the last: ${problem}`, next);
}
