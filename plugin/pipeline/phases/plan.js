/** @import { Run } from "../run.js" */

import fs from "node:fs";
import path from "node:path";

import { ask } from "../agent.js";
import { call } from "../library.js";
import { Halt } from "../messages.js";

/** @param {Run} run */
export async function plan(run) {
  const { record } = run;
  run.phase = "plan";
  for (let problem = ""; !record.plan;) {
    run.enter("plan", problem);
    const values = { triage: [record.triage?.reason, record.probe?.test].join("\n"), problem };
    const answer = await ask(run, { stage: "plan", role: "planner", prompt: "plan", answer: "worklist", values });
    const items = answer.items.map((item) => ({ test: "", ...item }));
    const worklist = {
      expectations: [],
      risks: [],
      decisions: [],
      questions: [],
      ui_text: [],
      slices: [],
      ...answer,
      items,
    };
    const refusal = (await call("plan", { ...record, plan: worklist }))?.problem ?? "";
    if (refusal && problem)
      throw new Halt(
        "plan_refused",
        `the plan will not do: ${refusal}`,
        "Split the ticket, or narrow it with words after the options.",
      );
    problem = refusal;
    if (refusal) continue;
    record.plan = worklist;
    await run.finish("plan");
  }
  writePlan(record.worktree, (await call("plan", record))?.whole.text ?? "");
  if (record.plan.questions.length > 0)
    throw new Halt("questions", record.plan.questions.join("\n"), "Run this again with --answer TEXT.");
}

/**
 * @param {string} worktree
 * @param {string} text
 */
export function writePlan(worktree, text) {
  fs.mkdirSync(path.join(worktree, ".touchstone"), { recursive: true });
  fs.writeFileSync(path.join(worktree, ".touchstone/plan.md"), text);
}
