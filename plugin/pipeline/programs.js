// Starts other programs. No text of a ticket's ever stands in a line that a shell reads.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";

import { Halt } from "./messages.js";

/** @typedef {{cwd: string, input?: string, env?: NodeJS.ProcessEnv}} Setting */

/** Asked to end, Claude Code ends its own commands; killed, it would leave them behind. */
const END_GROUP =
  '{ kill -TERM "-$1" || exit; for _ in 1 2 3 4 5; do sleep 1; kill -0 "-$1" || exit; done; kill -9 "-$1"; } &';
const PROGRAM_MINUTES = 10;

/**
 * Has a script run when the result is called, or when this process ends in any way, `kill -9` included.
 * @param {string} script
 * @param {string[]} args
 * @param {Setting} setting
 */
export function onRelease(script, args, { cwd, env }) {
  const keeper = spawn("sh", ["-c", `cat >/dev/null; ${script}`, "touchstone-keeper", ...args], {
    cwd,
    env,
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const ended = once(keeper, "close");
  return () => (keeper.stdin.end(), ended);
}

/**
 * Starts a program in a group of its own, which `stop` ends, as does the end of this process.
 * @param {string} program
 * @param {string[]} args
 * @param {Setting} setting
 */
export async function start(program, args, { cwd, env }) {
  const child = spawn(program, args, { cwd, env, detached: true });
  // A program that fails before it reads its input says why in its own output.
  child.stdin.on("error", () => {});
  await once(child, "spawn").catch((error) => {
    throw new Halt(
      "program_missing",
      `cannot run ${program}: ${error.message}`,
      `Install ${program} and put it on the PATH.`,
      2,
    );
  });
  const stop = onRelease(END_GROUP, [String(child.pid)], { cwd: "/" });
  return { child, stop, exited: once(child, "exit").then(([code]) => (stop(), code)) };
}

/**
 * @param {string} program
 * @param {string[]} args
 * @param {Setting} setting
 */
export async function attempt(program, args, setting) {
  const { child, stop, exited } = await start(program, args, setting);
  const timer = setTimeout(stop, PROGRAM_MINUTES * 60_000);
  child.stdin.end(setting.input);
  const [code, stdout, stderr] = await Promise.all([exited, text(child.stdout), text(child.stderr)]);
  clearTimeout(timer);
  return { ok: code === 0, stdout, stderr };
}

/**
 * Gives what the program printed, or halts.
 * @param {string} program
 * @param {string[]} args
 * @param {Setting & {code: import("./messages.js").HaltCode, remedy?: string}} setting
 */
export async function output(program, args, { code, remedy, ...setting }) {
  const { ok, stdout, stderr } = await attempt(program, args, setting);
  if (ok) return stdout.trimEnd();
  const command = [program, ...args.slice(0, 2)].join(" ");
  throw new Halt(
    code,
    `\`${command}\` failed: ${stderr.trim() || stdout.trim()}`,
    remedy ?? "Fix what it reports, then run this again.",
    2,
  );
}

/** @type {(cwd: string, ...args: string[]) => Promise<string>} */
export const git = (cwd, ...args) => output("git", args, { cwd, code: "git_failed" });
