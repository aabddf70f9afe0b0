// Starts other programs. No shell stands between, so no text becomes a command.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";

import { Halt } from "./messages.js";

/** @typedef {{cwd: string, input?: string, env?: NodeJS.ProcessEnv}} Setting */

/**
 * @param {string} program
 * @param {string[]} args
 * @param {Setting} setting
 * @returns {Promise<{ok: boolean, stdout: string, stderr: string}>}
 */
export async function attempt(program, args, { cwd, input, env }) {
  const child = spawn(program, args, { cwd, env });
  // A program that fails before it reads its input says why in its own output.
  child.stdin.on("error", () => {}).end(input);
  const passOn = (/** @type {NodeJS.Signals} */ signal) => {
    child.kill("SIGINT");
    process.kill(process.pid, signal);
  };
  process.once("SIGTERM", passOn);
  try {
    const [[code], stdout, stderr] = await Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]);
    return { ok: code === 0, stdout, stderr };
  } catch (error) {
    const reason = `cannot run ${program}: ${/** @type {Error} */ (error).message}`;
    throw new Halt("program_missing", reason, `Install ${program} and put it on the PATH.`, 2);
  } finally {
    process.off("SIGTERM", passOn);
  }
}

/**
 * Gives what the program printed, or halts.
 * @param {string} program
 * @param {string[]} args
 * @param {Setting & {code?: string, remedy?: string}} setting
 */
export async function output(program, args, { code = `${program}_failed`, remedy, ...setting }) {
  const { ok, stdout, stderr } = await attempt(program, args, setting);
  if (ok) return stdout.trimEnd();
  throw new Halt(code, `${program} ${args[0]} failed: ${stderr.trim()}`, remedy ?? `Fix what ${program} reports.`, 2);
}

/** @type {(cwd: string, ...args: string[]) => Promise<string>} */
export const git = (cwd, ...args) => output("git", args, { cwd });
