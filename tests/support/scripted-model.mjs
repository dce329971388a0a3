// A chat model on loopback that follows a script and keeps every request it was sent.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** A step in which the model calls one tool. An array of these is one step of parallel calls. */
export const callTool = (name, input) => ({ name, input });

/** What the model was sent, with views that tests ask for. */
class ModelRequest {
  constructor(body) {
    this.body = body;
    this.messages = body.messages;
    this.text = JSON.stringify(body.messages);
    this.tools = Object.fromEntries((body.tools ?? []).map((t) => [t.function.name, t.function]));
    this.results = body.messages.filter((m) => m.role === "tool").map((m) => m.content);
    this.result = this.results.at(-1);
  }
}

function chunk(delta, finish) {
  const usage = finish ? { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 } : undefined;
  const choices = [{ index: 0, delta, finish_reason: finish ?? null }];
  return `data: ${JSON.stringify({ id: "c", object: "chat.completion.chunk", choices, usage })}\n\n`;
}

/**
 * Each script is served under its own session id. A step is a text, tool calls, or a function of
 * the request that returns either. Past its end, and for titles, the model says "done".
 * A step `{status, headers}` is an HTTP error.
 */
export async function startScriptedModel() {
  const scripts = new Map();
  const requests = [];
  let callCount = 0;

  function events(step) {
    if (typeof step === "string") return chunk({ content: step }) + chunk({}, "stop");
    const calls = [step].flat().map(({ name, input }, index) => ({
      index,
      id: `call_${++callCount}`,
      type: "function",
      function: { name, arguments: JSON.stringify(input) },
    }));
    return chunk({ tool_calls: calls }) + chunk({}, "tool_calls");
  }

  const server = createServer(async (incoming, response) => {
    const request = new ModelRequest(await json(incoming));
    request.session = incoming.headers["x-opencode-session"] ?? incoming.headers["x-session-id"];
    request.headers = incoming.headers;
    requests.push(request);
    const script = scripts.get(request.session) ?? scripts.get("*");
    const step = (request.body.tools && script?.shift()) ?? "done";
    if (step.status) return response.writeHead(step.status, step.headers).end("{}");
    response.writeHead(200, { "content-type": "text/event-stream" });
    let reply = "the test's script failed";
    try {
      reply = typeof step === "function" ? await step(request) : step;
    } finally {
      // Left open, the turn and so the whole test run would wait for ever.
      response.end(`${events(reply)}data: [DONE]\n\n`);
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    requests,
    /** Sets the next steps of a session, or with "*" of any session that has no script. */
    script: (session, steps) => scripts.set(session, [...steps]),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
