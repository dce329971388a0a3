// A System One service on loopback that refuses whatever the real ones refuse. Its answers and
// token counts are synthetic.

import { loopback } from "./loopback.mjs";

export const MOCK_KEY = "mock-judge-key";

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const isContent = (value) => typeof value === "string" || isObject(value) || Array.isArray(value);
const round = (number) => Math.round(number * 100) / 100;
const text = (content) => (typeof content === "string" ? content : JSON.stringify(content ?? ""));

/** About what Jev counts: a fixed overhead, four characters a token, and some for each question. */
export function countTokens(state, questions) {
  const ofQuestion = ({ instructions, criteria }) =>
    18 + (text(instructions).length + text(criteria).length) / 4;
  const sum = Object.values(questions).reduce((total, each) => total + ofQuestion(each), 0);
  return Math.ceil(250 + text(state).length / 4 + sum);
}

/** The deepest part of the state that a question names, as in "Is `results.r0` …?"; else all. */
export function subjectOf(question, state) {
  const named = [...text(question.instructions).matchAll(/`(\w[\w.[\]-]*)`/g)];
  const paths = named.map(([, path]) => path.match(/[\w-]+/g)).sort((a, b) => b.length - a.length);
  const parts = paths.map((path) => path.reduce((value, key) => value?.[key], state));
  return parts.find((part) => part !== undefined) ?? state;
}

function isValidQuestion(question) {
  const { type, instructions, criteria, ...rest } = question ?? {};
  if (Object.keys(rest).length > 0) return false;
  if (instructions !== undefined && !isContent(instructions)) return false;
  const described = (value) => value === null || isContent(value);
  if (type === "noul") {
    if (criteria === undefined) return instructions !== undefined;
    return isObject(criteria) && isContent(criteria.true) && isContent(criteria.false);
  }
  if (type === "choice") {
    const options = isObject(criteria) ? Object.values(criteria) : [];
    return options.length >= 1 && options.length <= 255 && options.every(described);
  }
  const levels = type === "score" && Array.isArray(criteria) ? criteria : [];
  return levels.length >= 1 && levels.length <= 10 && levels.every(isContent);
}

function refusalOf(request, body, { key, maxQuestions, maxTokens }) {
  const refuse = (status, detail) => ({ status, json: { detail } });
  const invalid = (...loc) =>
    refuse(422, [{ loc: ["body", ...loc], msg: "Invalid", type: "value" }]);
  if (request.method !== "POST" || request.url !== "/v1/systemone") return refuse(404, "Not Found");
  const { authorization } = request.headers;
  if (key && authorization !== `Bearer ${key}`) {
    const message = "Cannot authenticate with the server.";
    return refuse(authorization ? 401 : 403, { error_type: "authentication_error", message });
  }
  if (request.headers["content-type"] !== "application/json") return refuse(415, "Not JSON");
  if (!isObject(body)) return invalid();
  if (typeof body.model !== "string" || !body.model) return invalid("model");
  if (!isContent(body.state)) return invalid("state");
  const questions = Object.entries(isObject(body.questions) ? body.questions : {});
  if (questions.length === 0) return invalid("questions");
  const bad = questions.find(([, question]) => !isValidQuestion(question));
  if (bad) return invalid("questions", bad[0]);
  if (questions.length > maxQuestions) return refuse(400, `At most ${maxQuestions} questions`);
  const tooLong =
    countTokens(body.state, body.questions) > maxTokens ||
    countTokens(body.state, [questions[0][1]]) > maxTokens / 2;
  return tooLong ? refuse(400, { error_type: "max_tokens_exceeded" }) : undefined;
}

function toAnswer({ type, criteria }, given) {
  if (isObject(given)) return given;
  if (type === "noul") return { type, noul: given ?? 0.5 };
  const outcomes = Object.keys(criteria);
  const picked = String(given ?? outcomes[0]);
  const share = outcomes.length > 1 ? 0.9 : 1;
  const rest = (1 - share) / Math.max(outcomes.length - 1, 1);
  const probabilities = Object.fromEntries(
    outcomes.map((outcome) => [outcome, round(outcome === picked ? share : rest)]),
  );
  const confidence = round(share - rest);
  if (type === "choice") return { type, choice: picked, confidence, probabilities };
  const score = round(outcomes.reduce((sum, level) => sum + level * probabilities[level], 0));
  return { type, score, confidence, legend: { ...criteria }, probabilities };
}

function parse(body) {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}

/**
 * Starts the mock, for as long as the test `t` lasts.
 *
 * `answer({id, question, state, subject})` gives a noul's probability, a choice's option, a score's
 * level, a whole answer object, or null to leave the answer out. It may be async. `subject` is the
 * part of the state that the question names, as text.
 *
 * Gives `{settings, requests, bodies, tokens, script, always, model}`. `settings` is the `judge`
 * section that points at the mock. Each entry pushed on `script` replaces one reply, and `always`
 * every one: `{status, headers?, json?, body?}`, "stall" or "cut".
 */
export async function systemOne(t, options = {}) {
  const {
    answer = () => undefined,
    key = MOCK_KEY,
    maxQuestions = 64,
    maxTokens = 64000,
  } = options;
  const mock = { bodies: [], tokens: 0, script: [], always: undefined, model: "jev-1.14.0" };
  const server = await loopback(t, async (request, response) => {
    const body = parse(request.body);
    mock.bodies.push(body);
    const scripted = mock.script.shift() ?? mock.always;
    if (scripted === "stall") return undefined;
    if (scripted === "cut") {
      response.writeHead(200, { "content-length": 500 });
      response.write('{"model":"jev', () => response.destroy());
      return undefined;
    }
    const refusal = scripted ?? refusalOf(request, body, { key, maxQuestions, maxTokens });
    if (refusal) return refusal;

    const { state, questions } = body;
    const answers = {};
    for (const [id, question] of Object.entries(questions)) {
      const given = await answer({
        id,
        question,
        state,
        subject: text(subjectOf(question, state)),
      });
      if (given !== null) answers[id] = toAnswer(question, given);
    }
    const usage = { input_tokens: countTokens(state, questions), output_tokens: 18 };
    mock.tokens += usage.input_tokens;
    return { json: { model: mock.model, answers, usage } };
  });
  const endpoint = `${server.url}/v1/systemone`;
  const settings = { provider: "custom", endpoint, ...(key ? { apiKey: key } : {}) };
  return Object.assign(mock, server, { endpoint, settings });
}
