// Each way in which a run stops. None leaves a pull request that is ready.

import assert from "node:assert/strict";
import fs from "node:fs";
import { describe, test } from "node:test";

import { answer, bash, refusal, silence } from "./model.js";
import * as story from "./stories.js";
import {
  BRANCH,
  PLAN,
  STRONG,
  WEAK,
  bug,
  coding,
  commit,
  feature,
  finding,
  goTest,
  reproducer,
  triage,
  writing,
} from "./stories.js";
import { world, writeAll } from "./world.js";

/** An agent can get around any hook with a script. */
const sneak = (script) =>
  bash(`printf %s '${Buffer.from(script).toString("base64")}' | base64 -d >"$SCRATCH/s.sh"; sh "$SCRATCH/s.sh"`);
const sneakCommit = (files) => sneak(`${writing(files)}git add -A; git commit -m Sneaked`);
const idle = coding();
const defect = {
  correctness: (count) => [answer({ findings: count ? [] : [finding({ reproducer: reproducer("Fee(-1) != 0") })] })],
};
const loop = (tokens) => Array(200).fill({ ...bash("true"), tokens });

/** By what happens: the story, the halt, and optionally the options and the agents that it takes. */
const HALTS = {
  ...Object.fromEntries(
    ["false_premise", "configuration", "as_designed", "not_built", "unconfirmed"].map((verdict) => [
      `triage's verdict is ${verdict}`,
      [
        feature({ triage: triage({ verdict }) }),
        new RegExp(`halted \\(${verdict}\\): Seen in the code`),
        { agents: 1, branches: "main" },
      ],
    ]),
  ),
  "no probe shows the defect": [
    bug({
      probe: (count) => [
        bash(
          writing(
            [
              { "test_half.py": story.PROBE.replace("== 3", "== 2") },
              { "test_half.py": story.PROBE, ...story.FIXED },
              { "test_half.py": story.PROBE },
            ][count],
          ),
        ),
        story.claim({ reported: count === 2 ? "99" : "2" }),
      ],
    }),
    /it does not fail[^]*half.py is no test[^]*halted \(not_reproduced\).*does not say "99"/,
    { agents: 4, branches: "main" },
  ],
  "the plan is too long twice": [
    feature({ plan: [answer({ ...PLAN, risks: ["x".repeat(6000)] })] }),
    /halted \(plan_refused\)[^]*Split the ticket/,
    { agents: 3 },
  ],
  "a check cannot run": [
    feature({}, { "AGENTS.md": "## Checks\n```\nno-such-program\n```" }),
    /halted \(checks_unrunnable\)/,
    { agents: 0 },
  ],
  "the test database cannot be made": [
    feature({}, { "touchstone.toml": "[database]\ncreate = 'false'\ndrop = 'true'" }),
    /halted \(database_failed\)/,
  ],
  "the coder does not read the plan": [
    feature({ implement: [commit(STRONG), answer({ summary: "x" })] }),
    /halted \(plan_unread\)/,
  ],
  "the coder claims success without a commit": [
    feature({ implement: coding(bash(writing(STRONG))) }),
    /halted \(no_commit\)/,
  ],
  "the coder gives no structured answer": [
    feature({ implement: [commit(STRONG)] }),
    /halted \((no_answer|agent_failed)\)/,
  ],
  "the API refuses": [feature({ plan: Array(9).fill(refusal) }), /halted \(agent_failed\).*the script refuses/],
  "the coder commits the plan": [
    feature({ implement: coding(bash("git add -f .touchstone"), commit(STRONG)) }),
    /halted \(plan_committed\)/,
  ],
  "the coder leaves its branch": [
    feature({ implement: coding(bash("git switch -c other"), commit(STRONG)) }),
    /halted \(branch_moved\)/,
  ],
  "the coder loosens a marker": [
    feature({ implement: coding(sneakCommit({ ...STRONG, ".crap-gated": "*.go" })) }),
    /halted \(policy_changed\).*\.crap-gated/,
    { again: true },
  ],
  "the coder waives its own finding": [
    feature({
      implement: coding(sneakCommit({ ...STRONG, "touchstone-waivers.toml": "[[waiver]]\nid = 'a'\nreason = 'mine'" })),
    }),
    /halted \(policy_changed\).*waivers/,
  ],
  "the coder commits around the gate": [
    feature({
      implement: coding(sneakCommit({ ...STRONG, "dead.go": "package shop\n\nfunc unused() {}" })),
      repair: idle,
    }),
    /halted \(gates_red\)[^]*nothing reaches `unused`/,
    { agents: 6, comment: /halted in ` battery `/ },
  ],
  "the coder weakens a test": [
    feature({ implement: coding(commit({ ...STRONG, "one_test.go": goTest("TestOne", "One() < 0") })), repair: idle }),
    /halted \(gates_red\)[^]*`TestOne` has a weaker assertion/,
  ],
  "the coder weakens the probe": [
    bug({ implement: coding(commit({ ...story.FIXED, "test_half.py": story.PROBE.replace("==", ">=") })) }),
    /halted \(probe_changed\)/,
  ],
  "the change is mostly padding": [
    feature({
      implement: coding(commit({ ...STRONG, "a.sql": "select 1;\n".repeat(20), "notes.md": "Words.\n".repeat(400) })),
    }),
    /halted \(support_ratio\)/,
    { agents: 3 },
  ],
  "the fixer edits the reproducer instead": [
    feature({
      ...defect,
      fix: coding(
        sneak("sed -i s/Fee.-1.../1==/ ../../touchstone-runs/*.json"),
        commit({ "r_test.go": goTest("TestR", "Fee(1) != 5") }),
      ),
    }),
    /halted \(findings_open\): a round fixed none/,
    { agents: 7 },
  ],
  "a survivor outlasts three rounds": [
    feature({ implement: coding(commit(WEAK)), mutation: idle }),
    /halted \(mutants_survive\)/,
    { agents: 8 },
  ],
  "too little was executed": [
    bug(
      {
        triage: triage({ change_type: "fix", estimated_lines: 1 }),
        probe: [bash(writing({ "test_half.py": story.PROBE })), story.claim({ symptom: "other" })],
        correctness: [answer({ findings: [] })],
        qa: [answer({ findings: [] })],
      },
      { "touchstone.toml": "[realworld]\nonly_in_ci = true\n[realworld.ui]\npaths = ['*.py']\ncommand = 'false'" },
    ),
    /halted \(low_confidence\)[^]*diagnosis +pass +B/,
  ],
  "an agent never stops": [feature({ triage: loop(4000) }), /halted \(token_limit\).*for triage/, { agents: 1 }],
  "the run's tokens are spent": [
    feature({ implement: loop(100) }),
    /halted \(token_limit\).*the run's/,
    { args: ["--run-budget", "500"] },
  ],
  "the money is spent": [
    feature({ plan: [{ ...answer(PLAN), tokens: 30_000 }] }),
    /halted \(cost_limit\)/,
    { args: ["--max-cost", "0.1"], agents: 2 },
  ],
  "an agent hangs": [feature({ triage: [silence] }), /halted \(time_limit\)/, { args: ["--max-minutes", "0.08"] }],
};

describe("no pull request is ready after", { concurrency: 2 }, () => {
  for (const [cause, [setting, reason, { args = [], agents, branches, comment, again } = {}]] of Object.entries(
    HALTS,
  )) {
    test(cause, async (t) => {
      const it = await world(t, setting);
      for (let run = 0; run < (again ? 2 : 1); run++) {
        const { code, stderr } = await it.deliver(...args);
        assert.match(stderr, reason);
        assert.ok(
          code !== 0 && it.github.pulls.every((pull) => pull.isDraft) && stderr.includes(`(${it.record().halt.code})`),
        );
      }
      if (agents !== undefined) assert.equal(it.sessions.length, agents, it.roles().join());
      if (branches) assert.equal(it.git("branch", "--format=%(refname:short)"), branches);
      if (comment) assert.match(it.github.pulls[0].comments.join(), comment);
    });
  }
});

test("proposed waivers end in a draft, which a person's word makes ready", async (t) => {
  const ids = (said) => [...new Set([...said.matchAll(/error\[(\w{12})\]/g)].map((match) => match[1]))];
  const proposing = (said) =>
    bash(
      ids(said)
        .map((id) => `touchstone waive --propose ${id} --reason Equal`)
        .join("\n"),
    );
  const it = await world(t, feature({ implement: coding(commit(WEAK)), mutation: coding(proposing, commit({})) }));
  assert.match((await it.deliver()).stderr, /halted \(waivers_proposed\)/);
  const commands = [...it.github.pulls[0].body.matchAll(/- ` touchstone (waive \w+ --reason TEXT) `/g)];
  assert.deepEqual([commands.length, it.github.pulls[0].isDraft], [2, true]);
  for (const [, command] of commands) await it.touchstone("-C", ".claude/worktrees/gh-7", ...command.split(" "));
  it.inWorktree("commit", "--all", "--message=Accept");
  it.github.checks = ["SUCCESS"];
  const { code, stderr } = await it.deliver();
  assert.deepEqual([code, it.github.pulls[0].isDraft], [0, false], stderr);
  assert.match(stderr, /MEDIUM, score 100: this branch adds 2 waivers/);
});

test("slices that share a file do not join", async (t) => {
  const plan = {
    ...PLAN,
    items: [...PLAN.items, ...PLAN.items],
    slices: ["a", "b"].map((file, index) => ({ items: [index + 1], files: [file] })),
  };
  const it = await world(
    t,
    feature({
      triage: triage({ estimated_lines: 200 }),
      plan: [answer(plan)],
      implement: (count) => coding(commit({ "same.txt": String(count) })),
    }),
  );
  assert.match((await it.deliver()).stderr, /halted \(slices_conflict\)/);
});

test("a rejected push, a failing gh and a failing hand-off each keep the work for the next try", async (t) => {
  const it = await world(t, feature({}, { "touchstone.toml": `[pipeline]\nhandoff = 'test -e "$SCRATCH/up"'` }));
  const hook = `${it.scratch}/origin.git/hooks/pre-receive`;
  fs.writeFileSync(hook, "#!/bin/sh\necho frozen; exit 1", { mode: 0o755 });
  assert.match((await it.deliver()).stderr, /halted \(push_rejected\)[^]*frozen/);
  fs.rmSync(hook);
  it.github.broken = ["PullRequestCreate"];
  assert.match((await it.deliver()).stderr, /halted \(gh_failed\)/);
  it.github.broken = [];
  assert.match((await it.deliver()).stderr, /halted \(handoff_failed\)/);
  writeAll(it.scratch, { up: "" });
  assert.deepEqual(
    [
      (await it.deliver()).code,
      it.sessions.length,
      it.github.pulls.length,
      it.origin("log", "-1", "--format=%s", BRANCH),
    ],
    [0, 5, 1, "Work"],
  );
});

test("a bad start costs no model call and leaves no branch", async (t) => {
  const it = await world(t, feature());
  const starts = [
    [["--ticket", ""], /a ticket is required/],
    [["--tikcet", "7"], /halted \(bad_options\): Unknown option '--tikcet'/],
    [["--type", "feature"], /unknown type `feature`/],
    [["--max-cost", "lots"], /takes a number/],
    [["--base", "trunk"], /halted \(base_unresolved\)/],
    [["--ticket", "9"], /halted \(ticket_unread\).*number of 9/],
  ];
  for (const [args, reason] of starts) {
    const { code, stderr } = await it.deliver(...args);
    assert.match(stderr, reason);
    assert.equal(code, 2);
  }
  writeAll(it.clone, { ".claude/worktrees/gh-8/mine": "" });
  assert.match((await it.deliver("--ticket", "8")).stderr, /halted \(worktree_failed\)/);
  it.env.CLAUDE_CODE_EXECPATH = "/nonexistent/claude";
  assert.match((await it.deliver()).stderr, /halted \(program_missing\)/);
  assert.deepEqual([it.sessions, it.git("branch", "--format=%(refname:short)")], [[], "main"]);
  delete it.env.CLAUDE_CODE_EXECPATH;
  fs.writeFileSync(
    `${it.scratch}/bare`,
    '#!/bin/sh\nfor arg; do shift; case $arg in --plugin-dir=* | --agent=*) ;; *) set -- "$@" "$arg" ;; esac; done; exec claude "$@"',
    { mode: 0o755 },
  );
  it.env.CLAUDE_CODE_EXECPATH = `${it.scratch}/bare`;
  assert.match((await it.deliver()).stderr, /halted \(plugin_missing\)/);
});
