#!/usr/bin/env node
// Takes a ticket to a pull request. This program runs git, gh and the gates itself; models only judge and write.

import path from "node:path";

import { follow } from "./follow.js";
import { openDraft, reportHalt } from "./github.js";
import { call, lock, pluginRoot, pluginVersion } from "./library.js";
import { Halt, say } from "./messages.js";
import { USAGE, readOptions } from "./options.js";
import { battery, mutation } from "./phases/gates.js";
import { implement } from "./phases/implement.js";
import { plan } from "./phases/plan.js";
import { probe } from "./phases/probe.js";
import { pullRequest } from "./phases/pull-request.js";
import { fix, review } from "./phases/review.js";
import { triage } from "./phases/triage.js";
import { cutBranch, hideOwnFiles, worktree } from "./phases/worktree.js";
import { output } from "./programs.js";
import { Run } from "./run.js";

/**
 * Each phase passes over what the record shows to be done, so this also resumes.
 * @param {Run} run
 */
async function deliver(run) {
  const { record, options } = run;
  await worktree(run);
  if (!run.hasDone("implement")) {
    const next = await triage(run);
    if (next.needs_probe) await probe(run);
    await cutBranch(run, next.branch);
    if (next.needs_plan || options["plan-only"]) await plan(run);
    if (options["plan-only"]) return path.join(record.worktree, ".touchstone/plan.md");
    await implement(run);
  }
  const before = record.trusted;
  if ((await run.inspect()) === before && record.outcome === "ready" && run.hasDone("hand-off"))
    return record.pull_request;
  if (!options["no-pr"]) {
    run.enter("draft");
    await openDraft(run);
  }
  do {
    await battery(run);
    await review(run);
  } while ((await fix(run)) || (await mutation(run)));
  await pullRequest(run);
  return options["no-pr"] ? record.branch : record.pull_request;
}

/** @param {string} addonVersion */
async function compareVersions(addonVersion) {
  const program = await output(path.join(pluginRoot, "bin/touchstone"), ["--version"], {
    cwd: ".",
    code: "not_installed",
  });
  if (addonVersion === pluginVersion && program.endsWith(` ${pluginVersion}`)) return;
  say(
    `Versions differ: the pipeline is ${pluginVersion}, the addon ${addonVersion}, the program ${program}. Run touchstone-install.`,
  );
}

/** @param {string[]} args */
async function main(args) {
  const options = readOptions(args);
  if (options.help) return console.log(USAGE);
  const request = { repo: process.cwd(), ticket: options.ticket, base: options.base };
  const { file, version, run: first } = await call("start", request);
  await hideOwnFiles(first.root);
  if (options.follow) return void (process.exitCode = await follow(file, args));
  const held = lock(file);
  if (!held) throw new Halt("already_running", `another run has ${first.ticket.mention}`, "Wait for it to end.", 2);
  await compareVersions(version);
  // Read again, now that no other run can write it.
  const run = new Run(options, await call("start", request), held);
  try {
    console.log(await deliver(run));
  } catch (error) {
    if (!(error instanceof Halt)) throw error;
    run.record.halt = { phase: run.phase, code: error.code, reason: error.message, next: error.remedy };
    await reportHalt(run);
    throw error;
  } finally {
    await run.save();
    if (run.record.branch) say(`The work is on ${run.record.branch}, in ${run.record.worktree}.`);
  }
}

try {
  await main(process.argv.slice(2));
} catch (error) {
  if (!(error instanceof Halt)) throw error;
  say(`halted (${error.code}): ${error.message}\nnext: ${error.remedy}`);
  process.exitCode = error.exitCode;
}
