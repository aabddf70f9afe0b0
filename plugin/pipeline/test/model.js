// A scripted model behind the Messages API, on loopback.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export const bash = (command) => ({ name: "Bash", input: { command } });
export const write = (file_path, content) => ({ name: "Write", input: { file_path, content } });
export const finish = (summary) => ({ name: "StructuredOutput", input: { summary } });
export const refusal = { status: 400 };

/** Each request that offers the agent's tools gets the script's next turn. */
export async function scriptedModel(turns) {
  const requests = [];
  const server = createServer(async (request, response) => {
    if (!request.url.startsWith("/v1/messages") || request.url.includes("count_tokens"))
      return response.writeHead(404).end();
    const body = await json(request);
    const isAgent = body.tools?.some((tool) => tool.name === "StructuredOutput");
    const turn = isAgent ? turns[requests.push(body) - 1] : undefined;
    if (turn?.status || (isAgent && turns.at(-1)?.status && !turn)) {
      const error = { type: "error", error: { type: "invalid_request_error", message: "the script refuses" } };
      return response.writeHead(400, { "content-type": "application/json" }).end(JSON.stringify(error));
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of events(turn, `call_${requests.length}`, body.model)) {
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { server, requests, url: `http://127.0.0.1:${server.address().port}` };
}

function events(turn, id, model) {
  const usage = { input_tokens: 10, output_tokens: 10 };
  const [content_block, delta] = turn
    ? [
        { type: "tool_use", id, name: turn.name, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(turn.input) },
      ]
    : [
        { type: "text", text: "" },
        { type: "text_delta", text: "Done." },
      ];
  return [
    {
      type: "message_start",
      message: { id: `msg_${id}`, type: "message", role: "assistant", model, content: [], usage },
    },
    { type: "content_block_start", index: 0, content_block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: turn ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}
