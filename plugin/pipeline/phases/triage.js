/** @import { Run } from "../run.js" */

import { ask } from "../agent.js";
import { call } from "../library.js";
import { haltOn, say } from "../messages.js";

/** @param {Run} run */
export async function triage(run) {
  const { record } = run;
  run.phase = "triage";
  if (!record.triage) {
    run.enter("triage");
    const values = { commands: run.settings.evidence_commands.join("\n") };
    const answer = await ask(run, { stage: "triage", role: "triager", prompt: "triage", answer: "triage", values });
    record.triage = { reasons: [], expectations: [], ...answer };
    say(`${answer.verdict}: ${answer.change_type}, ${answer.rating}, about ${answer.estimated_lines} lines`);
    await run.finish("triage");
  }
  const next = await call("next_phases", record);
  haltOn(next.halt);
  return next;
}
