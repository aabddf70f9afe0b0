"use strict";

/** @import { Requests } from "./requests" */
/** @import { Responses } from "./responses" */

const { TouchstoneError, call } = require("./addon");

exports.TouchstoneError = TouchstoneError;

/** @type {(request?: Requests["check"]) => Promise<Responses["report"]>} */
exports.check = (request = {}) => call("check", request);

/** @type {(request?: Requests["check"]) => Promise<Responses["report"]>} */
exports.mutate = (request = {}) => call("mutate", request);

/** @type {(request?: Requests["verify"]) => Promise<Responses["verification"]>} */
exports.verify = (request = {}) => call("verify", request);

/** @type {(request: Requests["waive"]) => Promise<Responses["waived"]>} */
exports.waive = (request) => call("waive", request);

/** @type {(request?: Requests["metrics"]) => Promise<Responses["metrics"]>} */
exports.metrics = (request = {}) => call("metrics", request);

/** @type {(report: Responses["report"]) => Promise<string>} */
exports.reportText = (report) => call("reportText", report);
