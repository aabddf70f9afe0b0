#!/usr/bin/env node
"use strict";

const { spawn } = require("node:child_process");
const { constants } = require("node:os");
const path = require("node:path");

const { buildFolder } = require("./addon");

const child = spawn(path.join(buildFolder, "touchstone"), process.argv.slice(2), { stdio: "inherit" });
// A terminal sends these to both, and anything else to this process alone.
process.on("SIGINT", () => {}).on("SIGHUP", () => {});
process.on("SIGTERM", () => child.kill("SIGTERM"));
child.on("exit", (code, signal) => (process.exitCode = code ?? 128 + constants.signals[signal ?? "SIGKILL"]));
