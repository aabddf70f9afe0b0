#!/usr/bin/env node
// Takes a ticket to a pull request. This program runs git, gh and the gates itself; the agent only writes code.

import { TouchstoneError } from "../../bindings/node/index.js";
import { Agent } from "./agent.js";
import { Halt, say } from "./messages.js";
import { USAGE, readOptions } from "./options.js";
import { bringToGreen } from "./phases/gates.js";
import { implement } from "./phases/implement.js";
import { openPullRequest } from "./phases/pull-request.js";
import { cutWorktree } from "./phases/worktree.js";

/** @param {string[]} args */
async function deliver(args) {
  const options = readOptions(args);
  if (options.help) return console.log(USAGE);
  const run = await cutWorktree(options);
  try {
    const agent = new Agent(run);
    await implement(run, agent, options.instructions);
    const green = await bringToGreen(run, agent);
    console.log(options.opensPullRequest ? await openPullRequest(run, agent, green) : run.branch);
  } finally {
    say(`The work is on ${run.branch}, in ${run.worktree}.`);
  }
}

try {
  await deliver(process.argv.slice(2));
} catch (error) {
  if (!(error instanceof Halt || error instanceof TouchstoneError)) throw error;
  say(`${error instanceof Halt ? `halted (${error.code})` : "error"}: ${error.message}\nnext: ${error.remedy}`);
  process.exitCode = error.exitCode;
}
