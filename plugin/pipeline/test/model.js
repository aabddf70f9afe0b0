// A scripted model behind the Messages API, on loopback.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export const tool = (name, input) => ({ name, input });
export const bash = (command) => tool("Bash", { command });
export const answer = (input) => tool("StructuredOutput", input);
export const refusal = { status: 400 };
/** The model never answers. */
export const silence = { hangs: true };

/** How the pipeline's prompts begin, by the role that a script gives its sessions under. */
const OPENINGS = {
  triage: "Triage this ticket",
  probe: "Prove the defect",
  plan: "Plan the work",
  implement: "Implement this ticket",
  repair: "Repair what the gates",
  correctness: "Your lens is correctness",
  advocate: "You are the devil",
  requirements: "Your lens is the requirements",
  qa: "You are QA",
  fix: "Fix these defects",
  mutation: "Kill these surviving",
  describe: "Fill in this repository",
  subagent: "SUBAGENT",
  host: "",
};

/**
 * `script[role]` gives the turns of that role's nth session, or is the turns of each. A turn may be a function of all
 * that has been said in its session. Past its turns, a session says that it is done.
 */
export async function scriptedModel(script) {
  const sessions = [];
  const server = createServer(async (request, response) => {
    if (!request.url.startsWith("/v1/messages") || request.url.includes("count_tokens"))
      return response.writeHead(404).end();
    const body = await json(request);
    const [said, opening] = [JSON.stringify(body.messages), JSON.stringify(body.messages[0])];
    const role = Object.keys(OPENINGS).find((role) => opening.includes(OPENINGS[role]));
    const key = `${role} ${body.metadata?.user_id}`;
    let session = sessions.find((session) => session.key === key);
    if (!session && body.tools?.length) {
      const count = sessions.filter((other) => other.role === role).length;
      const turns = typeof script[role] === "function" ? script[role](count) : script[role];
      sessions.push((session = { key, role, turns: turns ?? [], first: body }));
    }
    if (session && body.tools?.length) session.said = said;
    const planned =
      body.tools?.length && session.turns[body.messages.filter((message) => message.role === "assistant").length];
    const turn = typeof planned === "function" ? planned(said, body) : planned;
    if (turn?.hangs) return;
    if (turn?.status) {
      const error = { type: "error", error: { type: "invalid_request_error", message: "the script refuses" } };
      return response.writeHead(turn.status, { "content-type": "application/json" }).end(JSON.stringify(error));
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of events(turn, `call_${body.messages.length}_${sessions.length}`, body.model)) {
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { server, sessions, url: `http://127.0.0.1:${server.address().port}` };
}

function events(turn, id, model) {
  const usage = { input_tokens: 10, output_tokens: turn?.tokens ?? 10 };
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
