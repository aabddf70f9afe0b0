// Reads a ticket, with no model in between.

/** @import { Run } from "./run.js" */

import fs from "node:fs";
import path from "node:path";

import { callTool } from "./mcp.js";
import { output } from "./programs.js";

/**
 * @param {Run} run
 * @returns {Promise<{title: string, body: string}>}
 */
export async function readTicket({ record: { root, ticket }, settings: { tracker } }) {
  if (ticket.tracker === "github") {
    const issue = JSON.parse(
      await output("gh", ["issue", "view", ticket.locator, "--json", "title,body,labels"], {
        cwd: root,
        code: "ticket_unread",
      }),
    );
    const labels = issue.labels.map((/** @type {{name: string}} */ label) => label.name).join(", ");
    return { title: issue.title, body: labels ? `${issue.body}\n\nLabels: ${labels}` : issue.body };
  }
  if (ticket.tracker === "local" && tracker.folder) {
    const folder = path.resolve(root, tracker.folder);
    const names = fs.readdirSync(folder).filter((name) => name.endsWith(".md"));
    const name =
      names.find((name) => name === `${ticket.locator}.md`) ??
      names.find((name) => name.startsWith(`${ticket.locator}-`));
    if (!name) throw new Error(`${folder} has no ${ticket.locator}.md`);
    return fromText(fs.readFileSync(path.join(folder, name), "utf8"));
  }
  if (tracker.command) {
    return fromText(
      await output("sh", ["-c", tracker.command], {
        code: "ticket_unread",
        cwd: root,
        env: { ...process.env, TOUCHSTONE_TICKET: ticket.locator },
      }),
    );
  }
  if (!tracker.mcp_server || !tracker.mcp_tool)
    throw new Error("[pipeline.tracker] in touchstone.toml does not say how to read it");
  const filled = Object.entries(tracker.mcp_arguments).map(([name, value]) => [
    name,
    value.replaceAll("{ticket}", ticket.locator),
  ]);
  return fromText(await callTool(root, tracker.mcp_server, tracker.mcp_tool, Object.fromEntries(filled)));
}

/**
 * Markdown whose first line is the title, or the JSON of Jira or Linear.
 * @param {string} text
 */
export function fromText(text) {
  const clean = text.replaceAll("\r\n", "\n").trim();
  if (!clean) throw new Error("the ticket is empty");
  if (clean.startsWith("{")) {
    const issue = JSON.parse(clean);
    const { title, summary, description = issue } = issue.fields ?? issue;
    return {
      title: String(title ?? summary ?? ""),
      body: typeof description === "string" ? description : JSON.stringify(description),
    };
  }
  const [, front = "", rest = clean] = clean.match(/^---\n(.*?)\n---\n(.*)$/s) ?? [];
  const [first, ...others] = rest.trim().split("\n");
  const titled = front.match(/^title: *["']?(.*?)["']? *$/m)?.[1];
  return titled
    ? { title: titled, body: rest.trim() }
    : { title: first.replace(/^#+/, "").trim(), body: others.join("\n").trim() };
}
