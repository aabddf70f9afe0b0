"use strict";

/** @import { CallOptions } from "./addon" */
/** @import { Requests } from "./requests" */
/** @import { Responses } from "./responses" */

const { TouchstoneError, call } = require("./addon");

/**
 * @template {keyof Requests} Name
 * @param {Name} name
 * @returns {(request?: Requests[Name], options?: CallOptions) => Promise<Responses[Name]>}
 */
const named = (name) => (request, options) => call(name, request ?? {}, options);

exports.TouchstoneError = TouchstoneError;
/** Runs gates. One that fails is a result. */
exports.check = named("check");
/** The mutation gate alone. */
exports.mutate = named("mutate");
/** Joins the reports of every shard. */
exports.merge = named("merge");
/** Whether a commit has a passing record for each opted-in gate. */
exports.verify = named("verify");
/** The confidence block of HEAD, from its records. */
exports.score = named("score");
/** Facts about a branch that tell a reviewer where to look. */
exports.signals = named("signals");
/** The complexity of each function. */
exports.metrics = named("metrics");
/** Accepts one finding, proposes to, or takes that back. */
exports.waive = named("waive");
/** Any result as the command shows it. */
exports.render = named("render");
