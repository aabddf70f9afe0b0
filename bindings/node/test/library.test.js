const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { test } = require("node:test");

const { TouchstoneError, check, metrics } = require("..");

test("a failed gate is a result, and a bad request is an error with its remedy", async (t) => {
  const repo = fs.mkdtempSync(path.join(os.tmpdir(), "library"));
  t.after(() => fs.rmSync(repo, { recursive: true }));
  execFileSync("git", ["init", "--quiet", repo]);
  fs.writeFileSync(path.join(repo, "main.go"), "package main\n\nfunc main() {}\n\nfunc unused() {}\n");

  const report = await check({ repo, gates: ["deadcode"] });
  assert.deepEqual([report.verdict, report.gates[0].findings.map((finding) => finding.symbol)], ["fail", ["unused"]]);
  assert.equal((await metrics({ repo })).functions.length, 2);
  await assert.rejects(check({ repo, gate: "crap" }), (error) => {
    assert.ok(error instanceof TouchstoneError);
    assert.match(error.message, /unknown field `gate`/);
    return error.exitCode === 2 && error.remedy.length > 0;
  });
});
