const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { test } = require("node:test");

const { TouchstoneError, check, metrics, render, score, signals, verify, waive } = require("..");

function repository(t, files) {
  const repo = fs.mkdtempSync(path.join(os.tmpdir(), "library"));
  t.after(() => fs.rmSync(repo, { recursive: true }));
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], { cwd: repo });
  git("init", "--quiet", "--initial-branch=main");
  git("commit", "--allow-empty", "--no-gpg-sign", "--message=Start");
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(repo, name), text);
  return repo;
}

test("a failed gate is a result, and a bad request is an error with its remedy", async (t) => {
  const repo = repository(t, { "main.go": "package main\n\nfunc main() {}\n\nfunc unused() {}\n" });

  const report = await check({ repo, gates: ["deadcode"] });
  const [{ id, symbol }] = report.gates[0].findings;
  assert.deepEqual([report.verdict, symbol], ["fail", "unused"]);
  assert.match(await render({ result: report, format: "text" }), new RegExp(`error\\[${id}\\]`));
  assert.equal((await waive({ repo, id, reason: "Soon" })).waiver.id, id);
  assert.equal((await metrics({ repo })).functions.length, 2);
  assert.deepEqual(
    [(await verify({ repo })).verified, (await score({ repo })).score, (await signals({ repo })).signals.length],
    [true, 0, 14],
  );

  for (const [request, words] of [
    [{ repo, gate: "crap" }, /unknown field `gate`/],
    [{ repo: "/no/such/folder" }, /no git working tree/],
    ["main", /invalid type/],
  ]) {
    await assert.rejects(
      check(request),
      (error) => error instanceof TouchstoneError && words.test(error.message) && error.remedy.length > 0,
    );
  }
});

test("a long call leaves the event loop free, reports progress and can be aborted", async (t) => {
  const repo = repository(t, { "touchstone.toml": "[types]\ncommands = ['sleep 600']" });
  const controller = new AbortController();
  const onProgress = ({ stage }) => stage === "checking types" && setTimeout(() => controller.abort(), 100);
  await assert.rejects(check({ repo, gates: ["types"] }, { signal: controller.signal, onProgress }), {
    name: "AbortError",
  });
  await assert.rejects(check({ repo, gates: ["types"] }, { onProgress: () => assert.fail("mine") }), /mine/);
});
