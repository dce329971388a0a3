// Translates between System One, which the engine speaks, and OpenCode's decision API.
import type { Plugin } from "@opencode/plugin";

type Decisions = Plugin.Context["experimental"]["generate"]["decisions"];
type HostRequest = Parameters<Decisions>[0];
type HostReply = Awaited<ReturnType<Decisions>>;
type Json = Extract<HostRequest["input"][number], { type: "json" }>["value"];

type Question = { instructions?: Json } & (
  | { type: "noul"; criteria?: { true?: Json; false?: Json } }
  | { type: "choice"; criteria: Record<string, Json> }
  | { type: "score"; criteria: Json[] }
);

export interface SystemOneRequest {
  model?: string;
  state: Json;
  questions: Record<string, Question>;
}

function asText(content: Json | undefined): string {
  return typeof content === "string" ? content : content ? JSON.stringify(content) : "";
}

function toHostQuestion(name: string, question: Question): HostRequest["questions"][number] {
  const instructions = asText(question.instructions);
  switch (question.type) {
    case "noul": {
      // The host drops a predicate's criteria, so they travel in its instructions.
      const criteria = Object.entries(question.criteria ?? {}).flatMap(([answer, meaning]) =>
        meaning ? `${answer === "true" ? "Yes" : "No"} means: ${asText(meaning)}` : [],
      );
      return { type: "predicate", name, instructions: [instructions, ...criteria].join("\n") };
    }
    case "choice": {
      const choices = Object.entries(question.criteria).map(([value, meaning]) =>
        meaning ? { value, description: asText(meaning) } : { value },
      );
      return { type: "choice", name, instructions, choices };
    }
    case "score": {
      const levels = question.criteria.map((level) => ({ label: asText(level) }));
      return { type: "score", name, instructions, levels };
    }
  }
}

export function toHostQuestions({
  state,
  questions,
}: SystemOneRequest): Omit<HostRequest, "model"> {
  return {
    input: [
      typeof state === "string" ? { type: "text", text: state } : { type: "json", value: state },
    ],
    questions: Object.entries(questions).map(([name, question]) => toHostQuestion(name, question)),
  };
}

function fromHostAnswer(answer: HostReply["answers"][number]): object {
  if (answer.type === "error") throw new Error(answer.message ?? answer.reason);
  if (answer.type === "predicate") return { type: "noul", noul: answer.probability };
  const { type, confidence } = answer;
  const probabilities = Object.fromEntries(
    answer.probabilities.map(({ value, probability }) => [value, probability]),
  );
  if (answer.type === "choice") return { type, choice: answer.choice, confidence, probabilities };
  const legend = Object.fromEntries(answer.probabilities.map(({ value, label }) => [value, label]));
  return { type, score: answer.score, confidence, legend, probabilities };
}

export function fromHostAnswers({ answers, tokens, cost }: HostReply): object {
  return {
    answers: Object.fromEntries(answers.map((answer) => [answer.name, fromHostAnswer(answer)])),
    usage: { input_tokens: tokens?.input ?? null, output_tokens: tokens?.output ?? null, cost },
  };
}
