// Lets a run outlive the call that started it, because a host ends a command after some minutes.

import { spawn } from "node:child_process";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const STILL_RUNNING = 3;
const WAIT_MS = 100_000;
/** The run, and then a file that says how it ended. */
const RUNNER = 'log=$1; shift; "$@" >>"$log" 2>&1; echo $? >"$log.exit"';

/**
 * Starts the run unless it is under way, and prints what is new until a phase begins or it ends.
 * @param {string} record
 * @param {string[]} args
 */
export async function follow(record, args) {
  const [log, stateFile] = [`${record}.log`, `${record}.following`];
  let state = fs.existsSync(stateFile) ? JSON.parse(fs.readFileSync(stateFile, "utf8")) : undefined;
  const hasEnded = () => fs.existsSync(`${log}.exit`);
  if (!state || !(hasEnded() || isAlive(state.pid))) {
    fs.rmSync(`${log}.exit`, { force: true });
    fs.writeFileSync(log, "");
    const command = [process.execPath, process.argv[1], ...args.filter((arg) => arg !== "--follow")];
    const runner = spawn("sh", ["-c", RUNNER, "touchstone-run", log, ...command], { detached: true, stdio: "ignore" });
    runner.unref();
    state = { pid: runner.pid, shown: 0 };
    fs.writeFileSync(stateFile, JSON.stringify(state));
  }
  const news = () => fs.readFileSync(log).subarray(state.shown);
  const started = Date.now();
  const isWorthTelling = () => Date.now() - started > (news().includes("[") ? WAIT_MS / 20 : WAIT_MS);
  while (!hasEnded() && isAlive(state.pid) && !isWorthTelling()) await sleep(100);
  const [isOver, fresh] = [hasEnded(), news()];
  process.stdout.write(fresh);
  fs.writeFileSync(stateFile, JSON.stringify({ ...state, shown: state.shown + fresh.length }));
  if (!isOver) {
    console.log("still running");
    return STILL_RUNNING;
  }
  fs.rmSync(stateFile);
  return Number(fs.readFileSync(`${log}.exit`, "utf8").trim() || 1);
}

/** @param {number} pid */
function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
