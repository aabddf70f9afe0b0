// One Claude Code session, which each later request resumes.

/** @import { Run } from "./phases/worktree.js" */

import path from "node:path";

import addon from "../../bindings/node/addon.js";
import { workSummarySchema } from "../../bindings/node/pipeline.js";
import { Halt } from "./messages.js";
import { attempt } from "./programs.js";

/** Allowed on top of the user's own permission settings. */
const COMMANDS = [
  ...["go build", "go test", "go vet", "go doc", "go list", "go mod tidy", "gofmt"],
  ...["pytest", "python -m pytest", "python3 -m pytest", "uv run pytest", "poetry run pytest"],
  ...["phpunit", "vendor/bin/phpunit", "php -l"],
  ...["git add", "git rm", "git mv", "git status", "git diff", "git log", "git show"],
  ...["touchstone commit", "touchstone check", "touchstone mutate", "touchstone metrics", "touchstone waive --propose"],
];

export class Agent {
  /** What the agent last said of its work. */
  summary = "";
  /** @type {string | undefined} */
  #session;
  #run;

  /** @param {Run} run */
  constructor(run) {
    this.#run = run;
  }

  /** @param {string} request */
  async ask(request) {
    const { model, allowed_tools } = this.#run.policy.settings;
    const args = [
      ...["--print", "--output-format", "json", "--permission-mode", "acceptEdits"],
      ...["--json-schema", JSON.stringify(await workSummarySchema())],
      ...(model ? [`--model=${model}`] : []),
      ...(this.#session ? ["--resume", this.#session] : []),
      ...[...COMMANDS.map((command) => `Bash(${command}:*)`), ...allowed_tools].map((rule) => `--allowedTools=${rule}`),
    ];
    const env = { ...process.env, PATH: addon.buildFolder + path.delimiter + process.env.PATH };
    const program = process.env.CLAUDE_CODE_EXECPATH || "claude";
    const { ok, stdout, stderr } = await attempt(program, args, { cwd: this.#run.worktree, input: request, env });
    const result = lastResult(stdout);
    // An error from the API still exits with 0 and calls itself a success.
    if (!ok || result?.is_error || typeof result?.structured_output?.summary !== "string") {
      const cause = result?.result || result?.subtype || stderr.trim() || "it gave no result";
      throw new Halt("agent_failed", `the agent did not finish: ${cause}`, 'Check that `claude -p "hello"` answers.');
    }
    this.#session = result.session_id;
    this.summary = result.structured_output.summary;
  }
}

/**
 * Under the user's `verbose` setting the output is a list of every event.
 * @param {string} stdout
 */
function lastResult(stdout) {
  try {
    return [JSON.parse(stdout)].flat().findLast((event) => event.type === "result");
  } catch {
    return undefined;
  }
}
