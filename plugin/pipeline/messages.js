/** @typedef {import("./types/pipeline-responses.js").HaltCode} HaltCode */

/** Ends the run and keeps the work. */
export class Halt extends Error {
  /**
   * @param {HaltCode} code
   * @param {string} reason
   * @param {string} remedy
   * @param {1 | 2} exitCode 2 is for a set-up problem.
   */
  constructor(code, reason, remedy, exitCode = 1) {
    super(reason);
    this.code = code;
    this.remedy = remedy;
    this.exitCode = exitCode;
  }
}

/** @param {{code: HaltCode, reason: string, next: string} | null} halt What the library decided. */
export function haltOn(halt) {
  if (halt) throw new Halt(halt.code, halt.reason, halt.next);
}

/**
 * Tells the user. What a ticket or an agent wrote cannot steer the terminal.
 * @param {string} text
 */
export function say(text) {
  console.error(text.trimEnd().replace(/[^\P{Cc}\n\t]/gu, "\ufffd"));
}
