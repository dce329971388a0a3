// A scripted model on loopback, in the wire formats of both hosts. A step is `{text}` or
// `{tool, input}`; in it, "$MASKED" becomes the first placeholder that the model has been shown.

import { createServer } from "node:http";

function messagesEvents(step, id) {
  const block = step.tool
    ? { type: "tool_use", id: `toolu_${id}`, name: step.tool, input: {} }
    : { type: "text", text: "" };
  const delta = step.tool
    ? { type: "input_json_delta", partial_json: JSON.stringify(step.input) }
    : { type: "text_delta", text: step.text };
  const usage = { input_tokens: 1, output_tokens: 1 };
  const message = { id: `msg_${id}`, type: "message", role: "assistant", model: "scripted" };
  return [
    { type: "message_start", message: { ...message, content: [], usage } },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: step.tool ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

function responsesEvents(step, id) {
  const call = { call_id: `call_${id}`, name: step.tool, namespace: step.namespace };
  let item = { type: "function_call", ...call, arguments: JSON.stringify(step.input) };
  if (typeof step.input === "string")
    item = { type: "custom_tool_call", ...call, input: step.input };
  if (!step.tool) {
    const content = [{ type: "output_text", text: step.text }];
    item = { type: "message", role: "assistant", id: `msg_${id}`, content };
  }
  return [
    { type: "response.created", response: { id: `resp_${id}` } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id: `resp_${id}` } },
  ];
}

export async function scriptedModel(steps) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const chunks = [];
    for await (const chunk of request) chunks.push(chunk);
    const path = request.url.split("?")[0];
    const events = { "/v1/messages": messagesEvents, "/v1/responses": responsesEvents }[path];
    if (!events) return response.writeHead(404).end();
    const text = Buffer.concat(chunks).toString();
    const body = JSON.parse(text);
    // A request with no tools is the host's own errand, such as a title.
    const step = body.tools?.length ? steps[requests.push(body) - 1] : undefined;
    const placeholder = text.match(/MASKED_[a-z_]+_[0-9a-z]{12}/)?.[0];
    const filled = JSON.stringify(step ?? { text: "Finished." }).replaceAll("$MASKED", placeholder);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of events(JSON.parse(filled), requests.length)) {
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}
