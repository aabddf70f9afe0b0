// One session of Claude Code, held to the run's limits.

/** @import { Run } from "./run.js" */
/** @import { Answers } from "./types/answers.js" */
/** @import { Stage } from "./types/pipeline-requests.js" */

import path from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

import { call, pluginRoot } from "./library.js";
import { Halt, say } from "./messages.js";
import { start } from "./programs.js";
import { prompt } from "./prompts.js";
import { withDatabase } from "./workspaces.js";

/** Allowed on top of the user's own permission settings. */
const READING = ["git status", "git diff", "git log", "git show", "git blame"];
const RUNNING = [
  ...["go build", "go test", "go vet", "go doc", "go list", "go run", "go mod tidy", "gofmt"],
  ...["pytest", "python -m pytest", "python3 -m pytest", "uv run pytest", "poetry run pytest", "mypy", "ruff"],
  ...["phpunit", "vendor/bin/phpunit", "php -l"],
];
const COMMITTING = [
  ...["git add", "git rm", "git mv", "git restore", "git commit"],
  ...["touchstone commit", "touchstone check", "touchstone mutate", "touchstone metrics", "touchstone waive"],
];
const INTERRUPT_MS = 5000;

/**
 * @template {keyof Answers} Kind
 * @typedef {object} Job
 * @property {Stage} stage
 * @property {Kind} answer
 * @property {string} prompt
 * @property {Record<string, string>} [values]
 * @property {"triager" | "planner" | "describer" | "reviewer"} [role] Without one, it is Claude Code's own coder.
 * @property {string} [cwd] By default the ticket's worktree.
 */

/**
 * @template {keyof Answers} Kind
 * @param {Run} run
 * @param {Job<Kind>} job
 * @returns {Promise<Answers[Kind]>}
 */
export async function ask(run, job) {
  const { record, policy } = run;
  const cwd = job.cwd ?? record.worktree;
  const budget = await call("budget", { run: record, stage: job.stage });
  const use = { stage: job.stage, output_tokens: 0, cost: 0 };
  const spent = (/** @type {"output_tokens" | "cost"} */ what, stage = "") =>
    record.agents
      .slice(run.earlierAgents)
      .reduce((sum, agent) => sum + (!stage || agent.stage === stage ? agent[what] : 0), 0);
  const passedLimit = () => {
    if (spent("output_tokens") > (run.options.runBudget ?? budget.run_tokens))
      return limit("token", "the run's output tokens");
    if (spent("output_tokens", job.stage) > budget.stage_tokens)
      return limit("token", `the output tokens for ${job.stage}`);
    if (spent("cost") >= run.options.maxCost) return limit("cost", "cost");
    return Date.now() >= run.deadline ? limit("time", "time") : undefined;
  };
  if (passedLimit()) throw passedLimit();
  const args = [
    ...[
      "--print",
      "--output-format=stream-json",
      "--verbose",
      "--include-partial-messages",
      "--no-session-persistence",
    ],
    ...[
      `--plugin-dir=${pluginRoot}`,
      `--effort=${budget.effort}`,
      `--max-budget-usd=${run.options.maxCost - spent("cost")}`,
    ],
    `--json-schema=${JSON.stringify(await call("schema", job.answer))}`,
    ...permissions(run, job),
  ];
  const values = {
    ticket: `${record.title}\n\n${record.body}`,
    instructions: record.instructions,
    commit: policy.commit_command,
  };
  const input = prompt(job.prompt, { ...values, ...job.values });
  const env = { ...process.env, ...(await call("prepare_worktree", { repo: cwd })), TOUCHSTONE_WORKTREE: cwd };
  const PATH = [path.join(pluginRoot, "bin"), /** @type {NodeJS.ProcessEnv} */ (env).PATH].join(path.delimiter);
  record.agents.push(use);
  try {
    /** @param {string | undefined} database */
    const session = (database) =>
      converse(run, args, { cwd, input, env: { ...env, PATH, TOUCHSTONE_DATABASE: database } }, use, passedLimit);
    return await run.waitFor(onlyReads(job.role) ? session(undefined) : withDatabase(run, session));
  } finally {
    await run.save();
  }
}

/** @param {string | undefined} role */
const onlyReads = (role) => role !== undefined && role !== "reviewer";

/** @type {(kind: "token" | "cost" | "time", what: string) => Halt} */
const limit = (kind, what) =>
  new Halt(
    `${kind}_limit`,
    `the limit on ${what} is reached`,
    "Run this again to go on with as much again, or raise the limit (--help).",
  );

/**
 * @param {Run} run
 * @param {Job<keyof Answers>} job
 */
function permissions({ settings, policy }, { role }) {
  const running = [...READING, ...RUNNING, ...policy.commands];
  const commands = {
    triager: [...READING, ...settings.evidence_commands],
    planner: [],
    describer: [],
    reviewer: running,
    coder: [...running, ...COMMITTING],
  };
  const rules = commands[role ?? "coder"].map((command) => `Bash(${command}:*)`);
  const isReadOnly = onlyReads(role);
  const model = role === "triager" ? (settings.triage_model ?? "haiku") : settings.model;
  return [
    ...(role ? [`--agent=touchstone:${role}`] : []),
    `--permission-mode=${isReadOnly ? "dontAsk" : "acceptEdits"}`,
    ...(model ? [`--model=${model}`] : []),
    ...[...rules, ...(isReadOnly ? [] : settings.allowed_tools)].map((rule) => `--allowedTools=${rule}`),
  ];
}

/**
 * @param {Run} run
 * @param {string[]} args
 * @param {import("./programs.js").Setting} setting
 * @param {{output_tokens: number, cost: number}} use
 * @param {() => Halt | undefined} passedLimit
 */
async function converse(run, args, setting, use, passedLimit) {
  const { child, stop, exited } = await start(process.env.CLAUDE_CODE_EXECPATH || "claude", args, setting);
  const stderr = text(child.stderr);
  child.stdin.end(setting.input);
  /** @type {Halt | undefined} */
  let halt;
  const interrupt = (/** @type {Halt | undefined} */ reason) => {
    if (halt || !reason) return;
    halt = reason;
    // Interrupted, it still reports what it spent.
    child.kill("SIGINT");
    setTimeout(stop, INTERRUPT_MS).unref();
  };
  const clock = setInterval(() => interrupt(passedLimit()), 250);
  let result;
  for await (const line of createInterface({ input: child.stdout })) {
    const event = line.startsWith("{") ? JSON.parse(line) : {};
    if (event.subtype === "init") interrupt(greet(run, event));
    if (event.event?.type === "message_delta") use.output_tokens += event.event.usage?.output_tokens ?? 0;
    if (event.type === "result") result = event;
    else interrupt(passedLimit());
  }
  clearInterval(clock);
  const code = await exited;
  // Only the final report has the subagents' tokens.
  const reported = Object.values(result?.modelUsage ?? {}).reduce((sum, model) => sum + model.outputTokens, 0);
  Object.assign(use, { output_tokens: Math.max(use.output_tokens, reported), cost: result?.total_cost_usd ?? 0 });
  if (result?.subtype === "error_max_budget_usd") throw limit("cost", "cost");
  if (halt) throw halt;
  // An error from the API calls itself a success.
  if (code !== 0 || result?.is_error) {
    const cause = result?.result || result?.subtype || (await stderr).trim() || "it gave no result";
    throw new Halt(
      "agent_failed",
      `the agent did not finish: ${cause}`,
      'Check that `claude -p "hello"` answers, then run this again.',
    );
  }
  if (!result?.structured_output)
    throw new Halt("no_answer", "the agent ended without its structured answer", "Run this again.");
  return result.structured_output;
}

/**
 * @param {Run} run
 * @param {{plugins?: {name: string}[], apiKeySource?: string, claude_code_version?: string}} init
 */
function greet(run, { plugins = [], apiKeySource = "none", claude_code_version = "" }) {
  if (!run.record.host_version)
    say(`Agents are paid for by ${apiKeySource === "none" ? "your login" : `the key in ${apiKeySource}`}.`);
  run.record.host_version = claude_code_version;
  if (plugins.some((plugin) => plugin.name === "touchstone")) return undefined;
  return new Halt(
    "plugin_missing",
    "Claude Code did not load the plugin, so its hooks are off",
    "Check your settings for plugins.",
    2,
  );
}
