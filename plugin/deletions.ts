import { compactionKey } from "./compaction.ts";
import type { Discern, Feature } from "./discern.ts";

async function watch(discern: Discern): Promise<void> {
  const { host, closed } = discern;
  for await (const event of host.event.subscribe({ types: ["session.deleted"], signal: closed })) {
    // The events of every project arrive here.
    if (event.type !== "session.deleted" || event.location?.directory !== discern.scope.root)
      continue;
    const { sessionID } = event.data;
    await Promise.allSettled([
      discern.conversations.forget(sessionID),
      host.storage.remove(compactionKey(sessionID)),
      discern.call("conversation_deleted", { conversation: sessionID }),
    ]);
  }
}

/** What was kept for a conversation may go once the user deletes it. */
export const deletions: Feature = async (discern) => {
  // What is missed expires by age instead.
  watch(discern).catch(() => {});
};
