// A clone of the example shop, its remote, and the real programs in an environment made from nothing.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

import { attempt } from "../programs.js";
import { REPOSITORY, mockGitHub } from "./github.js";
import { scriptedModel } from "./model.js";

const fromHere = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const found = (...command) => execFileSync(command[0], command.slice(1), { encoding: "utf8" }).trim();

export const example = (file) => fs.readFileSync(fromHere(`../../../examples/shop/${file}`), "utf8");

/** `script` gets the path of a file in the ticket's worktree, and gives the model's turns. */
export async function world(test, { issue, script = () => [] }) {
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "pipeline")));
  const [home, bin, origin, clone] = ["home", "bin", "origin.git", "shop"].map((name) => path.join(scratch, name));
  const model = await scriptedModel(script((file) => path.join(clone, ".claude/worktrees/gh-7", file)));
  const github = await mockGitHub(path.join(scratch, "github.sock"), { 7: issue });
  test.after(() => {
    [model, github].forEach(({ server }) => server.close());
    fs.rmSync(scratch, { recursive: true, force: true });
  });

  fs.mkdirSync(path.join(home, ".config/gh"), { recursive: true });
  fs.writeFileSync(path.join(home, ".config/gh/config.yml"), `http_unix_socket: ${scratch}/github.sock\n`);
  fs.writeFileSync(path.join(home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.com\n");
  fs.mkdirSync(bin);
  const claude = createRequire(import.meta.url).resolve(
    `@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`,
  );
  fs.symlinkSync(claude, path.join(bin, "claude"));
  for (const program of ["go", "gh", "git"]) fs.symlinkSync(found("which", program), path.join(bin, program));
  const env = {
    HOME: home,
    PATH: `${bin}:/usr/bin:/bin`,
    GOCACHE: found("go", "env", "GOCACHE"),
    GOPROXY: "off",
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
  const git = gitIn(clone);
  gitIn(scratch)("init", "--bare", "--initial-branch=main", origin);
  fs.cpSync(fromHere("../../../examples/shop/base"), clone, { recursive: true });
  git("init", "--initial-branch=main");
  git("add", "--all");
  git("commit", "--message=Start");
  git("remote", "add", "origin", origin);
  git("remote", "add", "github", `${REPOSITORY}.git`);
  git("push", "origin", "main");

  async function deliver(...args) {
    const status = '"$0" "$@"; echo "exit $?"';
    const { stdout, stderr } = await attempt(
      "sh",
      ["-c", status, process.execPath, fromHere("../deliver-pipeline.js"), ...args],
      { cwd: clone, env },
    );
    const [, printed, code] = stdout.match(/^(.*)exit (\d+)\n$/s);
    return { code: Number(code), stdout: printed, stderr };
  }
  return { deliver, git, origin: gitIn(origin), clone, requests: model.requests, pullRequests: github.pullRequests };
}
