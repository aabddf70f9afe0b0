// One run: its record, which is saved after each step, and what holds only while this process lives.

/** @import { Options } from "./options.js" */
/** @import { PipelineResponses as Replies, Report } from "./types/pipeline-responses.js" */

import { call } from "./library.js";
import { haltOn, say } from "./messages.js";

export class Run {
  phase = "worktree";
  /** The gates' last settled reports, by phase, each with its commit. @type {Map<string, {commit: string, report: Report}>} */
  measured = new Map();
  /** The scripts that failed before the last fix round. @type {string[]} */
  lastRepairs = [];
  #waits = 0;
  #waitingSince = 0;
  #savedAt = Date.now();
  #saving = Promise.resolve();

  /**
   * @param {Options} options
   * @param {Replies["start"]} start
   * @param {object} lock It lasts only while something refers to it.
   */
  constructor(options, { run, settings }, lock) {
    this.lock = lock;
    this.options = options;
    this.record = run;
    this.settings = settings;
    /** Filled in once the base is known. @type {Replies["read_base_policy"]} */
    this.policy = {
      battery: [],
      mutates: false,
      commit_command: "",
      commands: [],
      formatters: [],
      database: null,
      notices: [],
    };
    this.deadline = Date.now() + options.maxMinutes * 60_000;
    /** The limits count from here, so that a halted run can be given as much again. */
    this.earlierAgents = run.agents.length;
  }

  /** @param {string} phase */
  enter(phase, news = "") {
    this.phase = phase;
    say(`[${phase}] ${news}`);
  }

  /** @param {string} step */
  hasDone(step) {
    return this.record.phases.includes(step);
  }

  /** @param {string} step */
  finish(step) {
    this.record.phases.push(step);
    return this.save();
  }

  save() {
    this.record.seconds += (Date.now() - this.#savedAt) / 1000;
    this.#savedAt = Date.now();
    // In turn, so that an older state never replaces a newer one.
    return (this.#saving = this.#saving.then(async () => void (await call("save", this.record))));
  }

  /**
   * Counts the time of work that is not the pipeline's own.
   * @template T
   * @param {Promise<T>} work
   */
  async waitFor(work) {
    if (this.#waits++ === 0) this.#waitingSince = Date.now();
    try {
      return await work;
    } finally {
      if (--this.#waits === 0) this.record.waiting_seconds += (Date.now() - this.#waitingSince) / 1000;
    }
  }

  /** Halts if an agent has overstepped, and otherwise gives the branch's commit. */
  async inspect() {
    const { commit, halt } = await call("inspect", this.record);
    haltOn(halt);
    this.record.trusted = commit;
    return commit;
  }
}
