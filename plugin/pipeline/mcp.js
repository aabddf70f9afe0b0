// Calls one tool of a server in the repository's .mcp.json, over standard input or HTTP.

import fs from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";

import { pluginVersion } from "./library.js";
import { start } from "./programs.js";

const ANSWER_MS = 60_000;

/** @typedef {{command?: string, args?: string[], env?: Record<string, string>, url?: string, headers?: Record<string, string>}} Server */
/** @typedef {{send(message: {id?: number}): Promise<any>, close(): unknown}} Connection */

/**
 * @param {string} root
 * @param {string} name
 * @param {string} tool
 * @param {Record<string, string>} input
 * @returns {Promise<string>}
 */
export async function callTool(root, name, tool, input) {
  /** @type {(key: string, value: unknown) => unknown} */
  const expanded = (_, value) =>
    typeof value === "string"
      ? value.replace(/\$\{(\w+)(?::-(.*?))?\}/g, (_, variable, usual) => process.env[variable] ?? usual ?? "")
      : value;
  /** @type {Server | undefined} */
  const server = JSON.parse(fs.readFileSync(path.join(root, ".mcp.json"), "utf8").trim(), expanded).mcpServers?.[name];
  if (!server) throw new Error(`.mcp.json has no server named ${name}`);
  const connection = server.url ? overHttp(server.url, server.headers) : await overPipes(root, server);
  /** @type {(id: number | undefined, method: string, params: object) => Promise<any>} */
  const request = async (id, method, params) => {
    const reply = await connection.send({ id, ...{ jsonrpc: "2.0", method, params } });
    if (id && !reply?.result)
      throw new Error(`${name} did not answer ${method}: ${reply?.error?.message ?? "it closed"}`);
    return reply?.result;
  };
  try {
    await request(1, "initialize", {
      protocolVersion: "2025-03-26",
      capabilities: {},
      clientInfo: { name: "touchstone", version: pluginVersion },
    });
    await request(undefined, "notifications/initialized", {});
    const { content = [], isError } = await request(2, "tools/call", { name: tool, arguments: input });
    const text = content.map((/** @type {{text?: string}} */ part) => part.text ?? "").join("\n");
    if (isError) throw new Error(text);
    return text;
  } finally {
    connection.close();
  }
}

/**
 * @param {string} cwd
 * @param {Server} server
 * @returns {Promise<Connection>}
 */
async function overPipes(cwd, { command = "", args = [], env }) {
  const { child, stop } = await start(command, args, { cwd, env: { ...process.env, ...env } });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  child.stderr.resume();
  setTimeout(stop, ANSWER_MS).unref();
  return {
    close: stop,
    async send(message) {
      child.stdin.write(`${JSON.stringify(message)}\n`);
      for (let line; message.id && !(line = await lines.next()).done;) {
        const reply = answerIn([line.value], message.id);
        if (reply) return reply;
      }
    },
  };
}

/**
 * @param {string} url
 * @param {Record<string, string>} [own]
 * @returns {Connection}
 */
function overHttp(url, own) {
  const headers = new Headers({
    ...own,
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
  });
  return {
    close() {},
    async send(message) {
      const response = await fetch(url, {
        method: "POST",
        headers,
        body: JSON.stringify(message),
        signal: AbortSignal.timeout(ANSWER_MS),
      });
      if (!response.ok) throw new Error(`the server answers with status ${response.status}`);
      const [session, body] = [response.headers.get("mcp-session-id"), await response.text()];
      if (session) headers.set("mcp-session-id", session);
      return answerIn(
        body.startsWith("{") ? [body] : body.split("\n").map((line) => line.replace(/^data: ?/, "")),
        message.id,
      );
    },
  };
}

/** @type {(lines: string[], id: number | undefined) => any} */
const answerIn = (lines, id) =>
  lines
    .filter((line) => line.startsWith("{"))
    .map((line) => JSON.parse(line))
    .find((reply) => reply.id === id && !reply.method);
