import type { Feature } from "./discern.ts";
import { Recent } from "./recent.ts";

const outputsKept = 256;

/** A background command's output arrives as a user message, and passes no tool hook. */
export const background: Feature = async (discern) => {
  const guarded = new Recent<string>(outputsKept);

  async function guard(sessionID: string, text: string): Promise<string> {
    const known = guarded.get(text);
    if (known !== undefined || (await discern.isOff(sessionID))) return known ?? text;
    const request = { tool: "shell", values: [text] };
    const reply = await discern.call<{ values?: [string] }>("tool_result", request, { sessionID });
    return guarded.set(text, reply.values?.[0] ?? text);
  }

  for (const hook of ["context", "compaction", "generate"] as const) {
    await discern.host.session.hook(hook, async ({ sessionID, messages }) => {
      for (const { role, content } of messages) {
        const [part] = content;
        if (role !== "user" || part?.type !== "text" || !part.text.startsWith("<shell id="))
          continue;
        Object.assign(part, { text: await guard(sessionID, part.text) });
      }
    });
  }
};
