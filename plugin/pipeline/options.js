import { parseArgs } from "node:util";

import { Halt } from "./messages.js";

export const USAGE = `Usage: node deliver-pipeline.js --ticket REF [OPTIONS] [INSTRUCTIONS]...

Takes a GitHub issue to a pull request that has passed the gates. Run it inside the repository.

  --ticket REF   The issue's number or URL
  --base BRANCH  The branch to start from and to merge into; by default the remote's default
  --type TYPE    feat, fix, chore, refactor, docs, test, perf, build or ci; by default from the issue's labels
  --no-pr        Stop when the gates are green, and push nothing`;

/** @typedef {ReturnType<typeof readOptions>} Options */

/** @param {string[]} args */
export function readOptions(args) {
  try {
    const { values, positionals } = parseArgs({
      args,
      allowPositionals: true,
      options: {
        ticket: { type: "string", default: "" },
        base: { type: "string" },
        type: { type: "string" },
        "no-pr": { type: "boolean", default: false },
        help: { type: "boolean", short: "h", default: false },
      },
    });
    const { ticket, base = null, type = null, help } = values;
    return { ticket, base, type, help, opensPullRequest: !values["no-pr"], instructions: positionals.join(" ") };
  } catch (error) {
    throw new Halt("bad_options", /** @type {Error} */ (error).message, "--help lists the options.", 2);
  }
}
