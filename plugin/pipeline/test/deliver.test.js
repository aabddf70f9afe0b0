// Runs that end in a pull request.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";

import { answer, bash, tool } from "./model.js";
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
import { reply } from "./tracker.js";
import { checkout, world, writeAll } from "./world.js";

async function delivered(it, ...args) {
  const { code, stdout, stderr } = await it.deliver(...args);
  assert.equal(code, 0, stderr);
  assert.deepEqual(
    [stdout, it.github.pulls.map((pull) => pull.isDraft)],
    ["http://github.localhost/acme/shop/pull/1\n", [false]],
  );
  return it.github.pulls[0];
}

test("a clean feature takes six agents under the default permissions, and its ticket stays data", async (t) => {
  const write = (name) => (_, request) =>
    tool("Write", {
      file_path: `${JSON.stringify(request).match(/\/[\w/]+\/\.claude\/worktrees\/gh-7/)[0]}/${name}`,
      content: STRONG[name],
    });
  const implement = coding(
    write("fee.go"),
    write("fee_test.go"),
    bash("git add -A"),
    bash("touchstone commit -m Work"),
  );
  const files = {
    ".github/pull_request_template.md": "## Why\n",
    "touchstone.toml": `[pipeline]\nhandoff = 'echo "$TOUCHSTONE_TICKET $TOUCHSTONE_PULL_REQUEST" >>"$SCRATCH/told"'`,
  };
  const it = await world(t, {
    ...feature({ implement, describe: [answer({ markdown: "## Why\nCloses #1" })] }, files),
    permitsAll: false,
  });
  // The remote moves on, and the user has work in progress.
  it.git("push", "origin", `${it.git("commit-tree", "-p", "HEAD", "-m", "Newer", "HEAD^{tree}")}:main`);
  it.git("update-ref", "refs/remotes/origin/main", "HEAD");
  writeAll(it.clone, { "notes.txt": "mine" });

  const { title, body, headRefName } = await delivered(it);

  assert.deepEqual([title, headRefName], ["feat: Free shipping $(touch pwned)", BRANCH]);
  assert.equal(it.origin("log", "--format=%s", BRANCH), "Work\nNewer\nStart");
  assert.deepEqual(it.roles().sort(), ["correctness", "describe", "implement", "plan", "qa", "triage"]);
  assert.match(
    body,
    /^Closes #7\n[^]*> ## Why\n> Closes #\u200b1\n[^]*Confidence: HIGH, score 100[^]*\| qa \| pass \| A \| 10 \| ` 1 of 1 steps/,
  );
  assert.ok(body.includes(`On commit ${it.origin("rev-parse", BRANCH)}`));
  const session = (role) => it.sessions.find((session) => session.role === role);
  assert.match(session("triage").said, /````text\\nFree shipping .*touch pwned`\.\\n````/);
  assert.match(session("triage").first.model, /haiku/);
  assert.ok(!session("correctness").said.includes("Does the work"));
  for (const role of ["plan", "correctness"])
    assert.ok(!session(role).first.tools.some(({ name }) => name === "Write" || name === "Edit"));
  assert.deepEqual(
    [
      it.git("status", "--porcelain"),
      it.inWorktree("status", "--porcelain"),
      it.git("worktree", "list").split("\n").length,
    ],
    ["?? notes.txt", "", 2],
  );
  assert.equal(it.record().signals.length, 14);

  await delivered(it);
  assert.deepEqual(
    [it.sessions.length, fs.readFileSync(`${it.scratch}/told`, "utf8")],
    [6, "7 http://github.localhost/acme/shop/pull/1\n"],
  );
  it.github.pulls[0].state = "MERGED";
  assert.match(
    (await it.touchstone("runs")).stdout,
    /1 run, 1 merged, 0.0 rounds.*dollars a line\n {2}1 high and merged/,
  );
});

test("a reproduced defect and a survivor each get a round, and the rest are notes", async (t) => {
  const findings = [
    finding({ reproducer: `test -z "$GH_TOKEN$ANTHROPIC_API_KEY" || exit 0\n${reproducer("Fee(-1) != 0")}` }),
    finding({ summary: "Imagined.", reproducer: "exit 0" }),
    finding({ summary: "Unsigned.", reproducer: "echo TOUCHSTONE_DEFECT_REPRODUCED here; exit 1" }),
    finding({
      summary: "Misquoted.",
      category: "unmet-criterion",
      quote: "Never said.",
      reproducer: reproducer("true"),
    }),
  ];
  const older = finding({ summary: "Older.", path: "one.go", reproducer: reproducer("One() == 1") });
  const it = await world(
    t,
    feature({
      implement: coding(commit(WEAK)),
      correctness: (count) => [answer({ findings: [findings, [older], []][count] })],
      fix: coding(commit(story.NEGATIVE)),
      mutation: coding(commit({ "edge_test.go": goTest("TestEdge", "Fee(50) != 0 || Fee(49) != 5") })),
    }),
  );
  const { body } = await delivered(it);
  assert.deepEqual(it.roles().slice(5), ["fix", "correctness", "mutation", "correctness"]);
  assert.match(body, /reproduced and fixed\n\n- ` fee.go:4: A negative total/);
  assert.match(
    body,
    /Imagined.*not reproduced[^]*Unsigned.*not reproduced[^]*Misquoted.*does not quote[^]*Older.*not caused by/,
  );
  assert.match(body, /```text\nDoes the work\. Closes #1 @everyone\n```[^]*2 rounds of repair/);
  assert.match(
    (await it.touchstone("-C", ".claude/worktrees/gh-7", "signals", "--base=origin/main")).stdout,
    /defect_files +1 +fee.go/,
  );
});

test("a Python bug from Jira is proved before its branch exists", async (t) => {
  const files = {
    ".mcp.json": JSON.stringify({
      mcpServers: { jira: { command: "node", args: [path.join(checkout, "plugin/pipeline/test/tracker.js")] } },
    }),
    "touchstone.toml":
      "[pipeline.tracker]\nmcp_server = 'jira'\nmcp_tool = 'get_issue'\nmcp_arguments = { key = '{ticket}' }",
  };
  const probe = (count) => [
    bash(`git branch --all\n${writing({ "test_half.py": count ? story.PROBE : story.PROBE.replace("6", "60") })}`),
    story.claim(),
  ];
  const it = await world(t, bug({ probe }, files));
  const { body, headRefName } = await delivered(it, "--ticket", "shop-1");
  assert.deepEqual(
    [headRefName, it.roles()],
    ["fix/jira-SHOP-1-half-is-wrong", ["triage", "probe", "probe", "implement"]],
  );
  assert.match(it.sessions[2].said, /fails with the reported value too/);
  assert.ok(!it.sessions[2].said.includes("fix/jira"));
  assert.match(
    body,
    /^For SHOP-1\n[^]*\| diagnosis \| pass \| A \| 20 \| ` test_six fails on the base, and passes there with the reported "2"/,
  );
});

test("a PHP crash from a local file is delivered from the slash command", async (t) => {
  const source = (body) => `<?php\nfunction share(int $sum, int $people): int\n{\n    return ${body};\n}\nshare(1, 1);`;
  const probe =
    "<?php\nclass ShareTest extends PHPUnit\\Framework\\TestCase\n{\n    function testNobody() { $this->assertSame(0, share(4, 0)); }\n}";
  const follow = (said) =>
    said.includes("/pull/1") ? undefined : bash("touchstone deliver --follow '--ticket' 'share'");
  const it = await world(t, {
    permitsAll: false,
    files: {
      "share.php": source("intdiv($sum, $people)"),
      "phpunit.xml":
        "<phpunit bootstrap='share.php'><testsuites><testsuite name='a'><directory>tests</directory></testsuite></testsuites></phpunit>",
      "tests/.keep": "",
      "tickets/share-crash.md": "\ufeff---\r\ntitle: Sharing crashes\r\n---\r\nWith nobody: Division by zero\r\n",
      "touchstone.toml": "[pipeline]\nallowed_tools = ['Bash']\ntracker = { folder = 'tickets' }",
    },
    script: {
      host: Array(30).fill(follow),
      triage: triage({ change_type: "fix", estimated_lines: 1, rating: "trivial" }),
      probe: [
        bash(writing({ "tests/ShareTest.php": probe })),
        answer({ test: "testNobody", symptom: "crash", reported: "Division by zero" }),
      ],
      implement: coding(commit({ "share.php": source("$people ? intdiv($sum, $people) : 0") }, "git commit")),
    },
  });
  const { code, stderr } = await it.launch(
    "claude",
    "-p",
    "/touchstone:deliver --ticket share",
    `--plugin-dir=${checkout}/plugin`,
    "--permission-mode=dontAsk",
  );
  assert.equal(code, 0, stderr);
  assert.match(
    it.sessions[0].said,
    /--ticket share[^]*\[triage\][^]*Not opted in|Not opted in[^]*\[triage\][^]*HIGH, score 100/,
  );
  assert.deepEqual(
    it.github.pulls.map(({ isDraft, headRefName }) => [isDraft, headRefName]),
    [[false, "fix/local-share-sharing-crashes"]],
  );
});

test("slices go to coders with worktrees and databases of their own, and are formatted and joined", async (t) => {
  const big = `package shop\n\nvar  Rates = []int{\n${"\t1,\n".repeat(450)}}`;
  const rates = { "rates.go": big, "rates_test.go": goTest("TestRates", "len(Rates) != 450") };
  const plan = {
    ...PLAN,
    items: [...PLAN.items, { change: "Add Rates", kind: "changes", test: "TestRates" }],
    slices: [STRONG, rates].map((files, index) => ({ items: [index + 1], files: Object.keys(files) })),
  };
  const settings = `[cleanliness]\ncommands = ['gofmt -w .']\n[database]\ncreate = 'mkdir -p "$SCRATCH/db/$TOUCHSTONE_DATABASE"'\ndrop = 'rm -r "$SCRATCH/db/$TOUCHSTONE_DATABASE"'`;
  const [nothing, own] = [[answer({ findings: [] })], (said) => commit(said.includes("Add Rates") ? rates : STRONG)];
  const script = {
    triage: triage({ estimated_lines: 460 }),
    plan: [answer(plan)],
    advocate: nothing,
    requirements: nothing,
  };
  const setting = feature(
    { ...script, implement: coding(bash('ls -d "$SCRATCH/db/$TOUCHSTONE_DATABASE"'), own) },
    { "touchstone.toml": settings },
  );
  delete setting.files[".mutation-gated"];
  const it = await world(t, setting);
  // The waiver for its size holds the verdict at MEDIUM, which needs a green CI.
  it.github.checks = ["SUCCESS"];
  const { body } = await delivered(it, "--large-change", "It is a table.");
  const coders = it.sessions.filter(({ role }) => role === "implement").map(({ said }) => said);
  assert.deepEqual(coders.map((said) => [said.includes("Add Fee"), said.includes("Add Rates")]).sort(), [
    [false, true],
    [true, false],
  ]);
  assert.equal(new Set(coders.map((said) => said.match(/db\/touchstone_\w+/)[0])).size, 2);
  assert.equal(
    it.origin("log", "--format=%s", `main..${BRANCH}`),
    "Apply the formatter\nAccept the size of this change\nWork\nWork",
  );
  assert.deepEqual(
    [it.roles().slice(4).sort(), fs.readdirSync(`${it.scratch}/db`)],
    [["advocate", "correctness", "qa", "requirements"], []],
  );
  assert.match(body, /Waivers\n\n.*It is a table/);
});

test("a question stops the run until it is answered, and --plan-only and --no-pr publish nothing", async (t) => {
  const it = await world(
    t,
    feature({ plan: (count) => [answer(count ? PLAN : { ...PLAN, questions: ["Before tax?"] })] }),
  );
  assert.match((await it.deliver()).stderr, /halted \(questions\): Before tax\?/);
  assert.match((await it.deliver()).stderr, /halted \(questions\)/);
  const planned = await it.deliver("--answer", "After.", "--plan-only");
  assert.match(fs.readFileSync(planned.stdout.trim(), "utf8"), /Add Fee[^]*\nPlan id: \w+\n$/);
  assert.match(it.sessions[2].said, /Asked: Before tax\?\\nAnswered: After\./);
  assert.equal((await it.deliver("--answer", "After.", "--no-pr")).stdout, `${BRANCH}\n`);
  assert.deepEqual([it.sessions.length, it.github.pulls, it.origin("branch", "--list", BRANCH)], [6, [], ""]);
});

test("medium confidence waits for CI", async (t) => {
  const it = await world(
    t,
    feature({ qa: [answer({ findings: [], steps: [] })] }, { "touchstone.toml": "[pipeline]\nci_minutes = 0" }),
  );
  assert.match((await it.deliver()).stderr, /MEDIUM, score 86[^]*halted \(ci_pending\)/);
  it.github.checks = ["SUCCESS", "FAILURE"];
  assert.match((await it.deliver()).stderr, /halted \(ci_red\)/);
  assert.match(it.github.pulls[0].body, /QA step without a passing command: ` Try 50/);
  assert.equal(it.github.pulls[0].isDraft, true);
  it.github.checks = ["SUCCESS", "SKIPPED"];
  await delivered(it);
});

test("--existing takes over a person's branch and its pull request", async (t) => {
  const it = await world(t, feature());
  assert.match((await it.deliver("--existing")).stderr, /halted \(no_branch\)/);
  it.git("switch", "--create", "mine");
  writeAll(it.clone, STRONG);
  it.git("add", "--all");
  it.git("commit", "--message=Mine");
  it.git("push", "origin", "mine:me/gh-7-fees");
  it.github.pulls.push({
    id: "1",
    number: 1,
    url: "http://github.localhost/acme/shop/pull/1",
    headRefName: "me/gh-7-fees",
    state: "OPEN",
    isDraft: false,
    comments: [],
  });
  assert.match((await it.deliver()).stderr, /halted \(branch_exists\): me\/gh-7-fees/);
  assert.match((await delivered(it, "--existing")).body, /Confidence: HIGH/);
  assert.deepEqual(it.roles().sort(), ["correctness", "qa"]);
});

test("Linear answers through a command or over HTTP, and the person's words stand in for a tracker that does not", async (t) => {
  const server = createServer(async (request, response) => {
    const isAllowed = request.headers.authorization === "Bearer dummy";
    response.writeHead(isAllowed ? 200 : 401).end(`event: message\ndata: ${reply(await json(request))}\n\n`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  const linear = {
    type: "http",
    url: `http://127.0.0.1:${server.address().port}`,
    headers: { authorization: "Bearer ${GH_TOKEN}" },
  };
  const it = await world(t, feature({ triage: triage({ verdict: "as_designed" }) }));
  const titleWith = async (settings, key, ...words) => {
    writeAll(it.clone, {
      "touchstone.toml": `[pipeline.tracker]\nkind = 'linear'\n${settings}`,
      ".mcp.json": JSON.stringify({ mcpServers: { linear } }),
    });
    const { stderr } = await it.deliver("--ticket", key, ...words);
    return it.record(`linear-${key}`).title || stderr.match(/halted.*/)[0];
  };
  const mcp = "mcp_server = 'linear'\nmcp_tool = 'get_issue'\nmcp_arguments = { key = '{ticket}' }";
  assert.equal(await titleWith(mcp, "SHOP-1"), "Half is wrong");
  assert.equal(await titleWith(`command = 'echo "# Read $TOUCHSTONE_TICKET"'`, "SHOP-2"), "Read SHOP-2");
  assert.match(await titleWith(mcp, "SHOP-3"), /ticket_unread.*no such ticket/);
  assert.equal(await titleWith("command = 'false'", "SHOP-3", "Add", "fees"), "Add fees");
});
