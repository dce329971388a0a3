// What the engine's lab operations send. docs/lab.md describes the run format.

export type Answers = Record<string, number | string>;
export type Params = { stage: string } & Record<string, unknown>;
export type Metrics = Record<
  "searchTokens" | "judgeTokens" | "cost" | "ms" | "results" | "chars",
  number
>;

/** Offsets count bytes. The state is 0 for cut, 1 for kept, 2 for removed; a heading scores -1. */
export type Passage = [begin: number, end: number, state: number, score: number];

export interface Item {
  index: number;
  url: string;
  title: string;
  text: number;
  output: number;
  chars: number;
  reason: string;
  fallback?: boolean;
  published?: string;
  relevance?: number;
  passages: Passage[];
  evidence: {
    scores?: Answers;
    answers?: Answers;
    passageAnswers?: Record<number, Answers>;
    findings?: { verdict: string }[];
    wouldDrop?: string;
    wouldKeep?: number[];
    searchText?: number;
    fetch?: string;
  };
}

export interface WorkingSet {
  judge: string;
  minPassage: number;
  items: Item[];
}

export interface Step {
  params: Params;
  failed?: string;
  metrics?: Metrics;
  records?: { name: string; note: string; scores?: Answers; threshold?: number }[];
  set?: WorkingSet;
}

interface Named {
  id: string;
  name: string;
  query: string;
  specimen?: boolean;
}

export type Run = Named & { texts: string[]; steps: Step[] };
export type RunSummary = Named & { steps: Params[]; totals: Metrics };

export interface Question {
  id: string;
  scope?: string;
  type?: string;
  instructions?: string;
  criteria?: string[] | Record<string, string | null>;
  thresholds?: Record<string, Bounds | undefined>;
  enabled?: boolean;
}

export interface Bounds {
  min?: number;
  max?: number;
}

export interface Rule {
  description?: string;
  setting?: string;
  type?: string | string[];
  enum?: string[];
  default?: unknown;
  minimum?: number;
  maximum?: number;
}

export interface Provider {
  service: string;
  provider: string;
  saved: boolean;
  ready: boolean;
  model?: string;
  dollarsPerMillionTokens?: number;
}

export interface Reference {
  stages: Record<string, { about: string; cost: string; fields: Record<string, Rule> }>;
  configured: Params[];
  providers: Provider[];
  checks: Question[];
  contracts: Record<string, { description: string; schema: object }>;
  presets: { checks: Question[]; questions: Question[] };
  sampleQuestions: string;
}

export interface Comparison {
  runs: (Named & {
    totals: Metrics;
    deltas: Metrics;
    overlap: Record<"shared" | "unique" | "missing" | "jaccard", number>;
  })[];
  urls: { url: string; title: string; cells: ({ rank: number; answers: Answers } | null)[] }[];
}

export interface Outcome {
  id: string;
  query: string;
  answers: string[];
  fate: string;
  reason?: string;
  url?: string;
  passage?: string;
  returned?: string;
}

export type Share = Record<"value" | "low" | "high", number>;

export interface Report {
  name: string;
  questions: number;
  answersKept: Share;
  textKept: Share;
  medianMs: number;
  cost: number;
  outcomes: Outcome[];
}
