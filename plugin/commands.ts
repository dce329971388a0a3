import type { AuditEntry } from "./contract.ts";
import { type Discern, type Feature, offForProcess } from "./discern.ts";
import { describe } from "./engine/connection.ts";
import type { Report } from "./user.ts";

interface Text {
  text: string;
}

async function switchTo(discern: Discern, sessionID: string, state: "on" | "off"): Promise<void> {
  await discern.conversations.choose(sessionID, { off: state === "off" });
  const { text } = await discern.call<Text>("switched", { state }, { sessionID });
  const message = offForProcess ? "DISCERN_OFF is set: discern stays off until it is unset." : text;
  discern.user.notify({ severity: "info", title: "discern", message, conversation: sessionID });
}

function statusReport(discern: Discern): Report {
  return {
    name: "jev-status",
    title: "Status",
    async run(sessionID) {
      const { text } = await discern.call<Text>("status_text", {}, { sessionID });
      const off = sessionID ? await discern.isOff(sessionID) : offForProcess;
      const where = offForProcess ? "in this process (DISCERN_OFF)" : "in this conversation";
      const notes = [...discern.user.state.problems, ...(off ? [`discern is OFF ${where}.`] : [])];
      const sections = discern.user.statusSections.map((run) => run(sessionID).catch(describe));
      return [...notes, text, ...(await Promise.all(sections))].join("\n\n");
    },
  };
}

function screenReport(discern: Discern): Report {
  return {
    name: "jev-screen",
    title: "Screen a page or file",
    argument: "URL or path",
    async run(sessionID, source) {
      return (await discern.call<Text>("inspect", { source }, { sessionID })).text;
    },
  };
}

/** `opencode run` wraps an argument that holds spaces in quotes. */
function unquote(text: string): string {
  return text.trim().replace(/^"(.*)"$/s, "$1");
}

/**
 * Commands that take an argument run on the server, so that in every client they are commands and
 * not prompts. Their results go to the TUI, never to the transcript.
 */
export const commands: Feature = async (discern) => {
  const { host, user, profile } = discern;
  user.state.commands = profile.enabled.commands === true;
  user.addReport(statusReport(discern));
  user.addReport(screenReport(discern));
  user.serve("audit", async (input: object, sessionID) => {
    return (await discern.call<{ entries: AuditEntry[] }>("audit", input, { sessionID })).entries;
  });
  user.serve("searches", (_, sessionID) => discern.call("searches", {}, { sessionID }));
  user.serve("release", async (input: { id: string }, sessionID) => {
    await discern.call("release", input, { sessionID });
    return "The agent gets this passage the next time it reads or recalls that text.";
  });
  user.serve("switch", async ({ state }: { state: "on" | "off" }, sessionID) => {
    if (!sessionID) throw new Error(`Type /discern ${state} to start a conversation that way.`);
    await switchTo(discern, sessionID, state);
  });

  async function run(sessionID: string, command: string, argument: string): Promise<void> {
    if (command === "on" || command === "off") return switchTo(discern, sessionID, command);
    const report = user.reports.get(command) ?? user.reports.get(`jev-${command}`);
    if (!report || (report.argument && !argument)) return user.show({ sessionID, command });
    const text = await report.run(sessionID, argument).catch(describe);
    user.show({ sessionID, command: report.name, text });
  }

  await host.command.transform((editor) => {
    editor.add({
      name: "discern",
      description: "off, on, status, audit, searches, models, screen; alone, a menu",
      execute: ({ sessionID, prompt }) => {
        const [, command = "", argument = ""] = unquote(prompt.text).match(/^(\S*)\s*(.*)$/s) ?? [];
        return run(sessionID, command.toLowerCase(), unquote(argument));
      },
    });
    for (const { name, title, argument } of user.state.commands ? user.state.reports : []) {
      if (!argument) continue;
      editor.add({
        name,
        description: `${title}: ${argument}`,
        execute: ({ sessionID, prompt }) => run(sessionID, name, unquote(prompt.text)),
      });
    }
  });
};
