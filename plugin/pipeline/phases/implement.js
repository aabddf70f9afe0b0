/** @import { Agent } from "../agent.js" */
/** @import { Run } from "./worktree.js" */

import { say } from "../messages.js";
import { prompt } from "../prompts.js";

/**
 * @param {Run} run
 * @param {Agent} agent
 * @param {string} instructions
 */
export async function implement(run, agent, instructions) {
  say("The agent is implementing the ticket.");
  await agent.ask(await prompt("implement", { ticket: run.description, instructions }));
}
