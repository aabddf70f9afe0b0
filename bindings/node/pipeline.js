"use strict";
// The decisions of the pipeline, for the program that carries them out.

/** @import { Requests } from "./requests" */
/** @import { Responses } from "./responses" */

const { call } = require("./addon");

/** @type {(request: Requests["start"]) => Promise<Responses["start"]>} */
exports.start = (request) => call("pipelineStart", request);

/** @type {(worktree: string) => Promise<Responses["base_policy"]>} */
exports.basePolicy = (worktree) => call("pipelinePolicy", { repo: worktree });

/** @type {(assignment: Responses["assignment"]) => Promise<string>} */
exports.branchName = (assignment) => call("branchName", assignment);

/** @type {(round: Responses["round"]) => Promise<Responses["next_step"]>} */
exports.nextStep = (round) => call("nextStep", round);

/** @type {(delivery: Responses["delivery"]) => Promise<Responses["pull_request"]>} */
exports.pullRequest = (delivery) => call("pullRequest", delivery);

/** @type {() => Promise<object>} */
exports.workSummarySchema = () => call("workSummarySchema", {});
