import { parseArgs } from "node:util";

import { Halt } from "./messages.js";

const TYPES = /** @type {const} */ (["feat", "fix", "chore", "refactor", "docs", "test", "perf", "build", "ci"]);

export const USAGE = `Usage: touchstone deliver --ticket REF [OPTIONS] [WHAT TO NARROW IT TO]...

Takes a ticket to a pull request whose claims were measured. The same command resumes a run.

  --ticket REF        216, PROJ-4821, or the ticket's URL
  --type TYPE         ${TYPES.join(", ")}; by default from triage
  --base BRANCH       By default the remote's default branch
  --existing          Take over the branch that has the ticket's id, as it stands
  --plan-only         Stop after the plan
  --no-pr             Push nothing, and open no pull request
  --large-change WHY  Accept a change that is over the limit on size
  --answer TEXT       Answer the plan's questions, or triage's doubts
  --run-budget N      Output tokens; by default 300,000 to 1,000,000, by the estimate
  --max-cost N        US dollars; by default 50
  --max-minutes N     By default 120
  --support-ratio N   Lines of tests, docs and comments for each line of code; by default 10
  --follow            Run in the background, and print what is new; exits with 3 while it goes on`;

/** @typedef {ReturnType<typeof readOptions>} Options */

/** @param {string[]} args */
export function readOptions(args) {
  const [text, flag] = /** @type {const} */ ([{ type: "string" }, { type: "boolean", default: false }]);
  try {
    const { values, positionals } = parseArgs({
      args,
      allowPositionals: true,
      options: {
        ticket: text,
        type: text,
        base: text,
        existing: flag,
        "plan-only": flag,
        "no-pr": flag,
        "large-change": text,
        answer: text,
        "run-budget": text,
        "max-cost": text,
        "max-minutes": text,
        "support-ratio": text,
        follow: flag,
        help: { ...flag, short: "h" },
      },
    });
    /** @param {"run-budget" | "max-cost" | "max-minutes" | "support-ratio"} name */
    const number = (name) => {
      if (values[name] === undefined) return undefined;
      if (Number(values[name]) > 0 && Number.isFinite(Number(values[name]))) return Number(values[name]);
      throw new Error(`--${name} takes a number above 0, and not \`${values[name]}\``);
    };
    const type = TYPES.find((known) => known === values.type);
    if (values.type !== undefined && !type) throw new Error(`unknown type \`${values.type}\``);
    if (values["large-change"]?.trim() === "") throw new Error("--large-change takes a reason");
    return {
      ...values,
      type,
      instructions: positionals.join(" "),
      runBudget: number("run-budget"),
      maxCost: number("max-cost") ?? 50,
      maxMinutes: number("max-minutes") ?? 120,
      supportRatio: number("support-ratio") ?? 10,
    };
  } catch (error) {
    throw new Halt("bad_options", /** @type {Error} */ (error).message, "--help lists the options.", 2);
  }
}
