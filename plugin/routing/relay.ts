import type { SessionHttpRequest } from "@opencode/plugin/promise/session";
import type { Discern } from "../discern.ts";
import type { Router } from "./router.ts";

interface ChatRequest {
  messages: { content: string | { text?: string }[] }[];
}

/** A request that answers itself, as a chat model would, with no network. */
function answered(content: string): Request {
  const chunk = { id: "relay", choices: [{ index: 0, delta: { content }, finish_reason: "stop" }] };
  const stream = `data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`;
  return new Request(`data:text/event-stream;base64,${Buffer.from(stream).toString("base64")}`);
}

/**
 * A summary or a side question between turns is bound to the entry before any hook runs, and stays
 * bound when retried. So its instruction is put to the session's real model instead.
 */
export async function relay(
  discern: Discern,
  router: Router,
  event: SessionHttpRequest,
): Promise<void> {
  const { sessionID, agent } = event;
  const { messages } = (await event.request.clone().json()) as ChatRequest;
  const content = messages.at(-1)?.content ?? "";
  const prompt = typeof content === "string" ? content : content.map(({ text }) => text).join("\n");
  const session = await router.inOrder(sessionID, async () => {
    await router.route(sessionID, undefined, agent);
    return discern.host.session.get({ sessionID });
  });
  if (!session.model || router.isEntry(session.model)) return;
  try {
    event.request = answered((await discern.host.session.generate({ sessionID, prompt })).text);
  } finally {
    await router.inOrder(sessionID, () => router.rest(sessionID));
  }
}
