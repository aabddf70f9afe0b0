// An MCP server with one ticket. As a program it speaks on standard input and output.

import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export function reply({ id, method, params }) {
  const fields = { summary: "Half is wrong", description: "Half of 6 gives 2." };
  const found = { content: [{ type: "text", text: JSON.stringify({ fields }) }] };
  const results = {
    initialize: {
      protocolVersion: params.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: "tracker", version: "1" },
    },
    "tools/list": { tools: [] },
    "tools/call":
      params.arguments?.key === "SHOP-1"
        ? found
        : { isError: true, content: [{ type: "text", text: "no such ticket" }] },
  };
  return id === undefined ? "" : JSON.stringify({ jsonrpc: "2.0", id, result: results[method] ?? {} });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for await (const line of createInterface({ input: process.stdin })) {
    const text = reply({ params: {}, ...JSON.parse(line) });
    if (text) console.log(text);
  }
}
