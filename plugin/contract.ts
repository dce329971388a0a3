// What the server half and the TUI half share. They run in different processes.

export type Severity = "info" | "success" | "warning" | "error";

export interface Notice {
  severity: Severity;
  title: string;
  message: string;
  /** The user's session that it is about. */
  conversation?: string;
}

/** A command whose result is a text for the user. */
export interface ReportCommand {
  name: string;
  title: string;
  /** What to ask for, if the command takes an argument. */
  argument?: string;
}

export interface State {
  active: boolean;
  /** Why the plugin is inactive, or what is wrong with its options. */
  problems: string[];
  toastProblems: boolean;
  commands: boolean;
  reports: ReportCommand[];
}

/** Asks the TUI to run a command, or to show `text` as its result. */
export interface Show {
  sessionID: string;
  command: string;
  argument?: string;
  text?: string;
}

export interface AuditEntry {
  id: number;
  time: string;
  kind: string;
  severity: Severity;
  subject: string;
  decision: string;
  /** The entry on one line, and in full. */
  line: string;
  text: string;
  /** The id with which a removed passage can be released. */
  release?: string;
}

export interface JudgeModel {
  id: string;
  description: string;
}

/** Starts the permission action of our own questions: the action is all that the host shows. */
export const questionPrefix = "discern: ";

const anyObject = { type: "object" } as const;

/** `ask` takes `{name, sessionID?, input}` and gives `{value}` or `{error}`. */
export const contract = {
  id: "discern",
  methods: { ask: { input: anyObject, output: anyObject } },
  events: {
    notice: { schema: anyObject },
    routed: { schema: anyObject },
    show: { schema: anyObject },
    state: { schema: anyObject },
  },
} as const;
