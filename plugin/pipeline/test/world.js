// A repository, its remote, and the real programs in an environment made from nothing.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

import { REPOSITORY, mockGitHub } from "./github.js";
import { scriptedModel } from "./model.js";

export const checkout = fileURLToPath(new URL("../../..", import.meta.url));
const found = (...command) => execFileSync(command[0], command.slice(1), { encoding: "utf8" }).trim();
const [goCache, ...programs] = [
  found("go", "env", "GOCACHE"),
  ...["go", "gofmt", "gh", "git", "node"].map((name) => found("which", name)),
];

export function writeAll(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), content);
  }
}

/** `script` is the model's, and may be changed between runs. With `permitsAll`, the user has allowed every command. */
export async function world(test, { files, issue, script = {}, permitsAll = true }) {
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "pipeline")));
  const [home, bin, bare, clone] = ["home", "bin", "origin.git", "shop"].map((name) => path.join(scratch, name));
  const model = await scriptedModel(script);
  const github = await mockGitHub(path.join(scratch, "github.sock"), { 7: issue, 8: issue }, (branch) =>
    origin("rev-parse", branch),
  );
  test.after(() => {
    [model, github].forEach(({ server }) => server.close().closeAllConnections());
    fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  });
  writeAll(home, {
    ".config/gh/config.yml": `http_unix_socket: ${scratch}/github.sock\n`,
    ".gitconfig": "[user]\nname = Test\nemail = test@example.com\n",
    ".claude/settings.json": JSON.stringify({ permissions: { allow: permitsAll ? ["Bash"] : [] } }),
  });
  fs.mkdirSync(bin);
  const claude = createRequire(import.meta.url).resolve(
    `@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`,
  );
  for (const program of [claude, ...programs]) fs.symlinkSync(program, path.join(bin, path.basename(program)));
  const env = {
    HOME: home,
    PATH: `${bin}:/usr/bin:/bin`,
    SCRATCH: scratch,
    GOCACHE: goCache,
    GOPROXY: "off",
    VIRTUAL_ENV: path.join(checkout, "target/venv"),
    GH_HOST: "github.localhost",
    GH_TOKEN: "dummy",
    ANTHROPIC_API_KEY: "dummy",
    ANTHROPIC_BASE_URL: model.url,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_TELEMETRY: "1",
    DISABLE_AUTOUPDATER: "1",
    CARGO_TARGET_DIR: process.env.CARGO_TARGET_DIR,
  };

  const gitIn =
    (cwd) =>
    (...args) =>
      execFileSync("git", args, { cwd, env, encoding: "utf8", stdio: "pipe" }).trim();
  const [git, origin] = [gitIn(clone), gitIn(bare)];
  gitIn(scratch)("init", "--bare", "--initial-branch=main", bare);
  writeAll(clone, files);
  git("init", "--initial-branch=main");
  git("add", "--all");
  git("commit", "--message=Start");
  git("remote", "add", "origin", bare);
  git("remote", "add", "github", `${REPOSITORY}.git`);
  git("push", "origin", "main");

  function launch(program, ...args) {
    const child = spawn(program, args, { cwd: clone, env, stdio: ["ignore", "pipe", "pipe"] });
    const parts = Promise.all([once(child, "exit"), text(child.stdout), text(child.stderr)]);
    return Object.assign(
      parts.then(([[code], stdout, stderr]) => ({ code, stdout, stderr })),
      { child },
    );
  }
  const touchstone = (...args) => launch(path.join(checkout, "plugin/bin/touchstone"), ...args);
  return {
    ...{ scratch, clone, home, env, git, origin, launch, touchstone },
    deliver: (...args) => touchstone("deliver", ...(args.includes("--ticket") ? [] : ["--ticket", "7"]), ...args),
    inWorktree: gitIn(path.join(clone, ".claude/worktrees/gh-7")),
    record: (marker = "gh-7") =>
      JSON.parse(fs.readFileSync(path.join(clone, `.claude/touchstone-runs/${marker}.json`), "utf8")),
    sessions: model.sessions,
    roles: () => model.sessions.map((session) => session.role),
    github: github.state,
  };
}
