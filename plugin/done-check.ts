import type { Feature } from "./discern.ts";
import { storedHistory } from "./transcript.ts";

interface Finding {
  verdict: "done" | "unfinished" | "unsure";
  reason: string;
  /** What to tell the agent, if anything. */
  nudge?: string;
}

export const doneCheck: Feature = async (discern) => {
  const { host, user, profile } = discern;
  if (!profile.enabled.doneCheck) return;

  async function check(sessionID: string, fields: object): Promise<Finding> {
    const { rows, interrupted } = await storedHistory(discern, sessionID);
    return discern.call("done", { messages: rows, interrupted, ...fields }, { sessionID });
  }

  await host.session.hook("experimental.idle", async ({ sessionID, background }) => {
    // A subagent's report is for its parent to judge, and would use up the conversation's nudges.
    const { id } = await discern.conversations.of(sessionID);
    if (id !== sessionID || (await discern.isOff(sessionID))) return;
    const fields = { nudge: true, background: background.length > 0 };
    // Throwing would fail a turn that has succeeded.
    const finding = await check(sessionID, fields).catch(() => undefined);
    if (finding?.nudge) await host.session.synthetic({ sessionID, text: finding.nudge });
  });

  user.addReport({
    name: "jev-done-check",
    title: "Is the work finished?",
    async run(sessionID) {
      if (!sessionID) return "Open a conversation first.";
      const { verdict, reason } = await check(sessionID, {});
      return `${verdict}: ${reason}`;
    },
  });
};
