import type { JudgeModel } from "./contract.ts";
import type { Discern, Feature } from "./discern.ts";
import { describe, EngineError } from "./engine/connection.ts";
import { fromHostAnswers, type SystemOneRequest, toHostQuestions } from "./system-one.ts";

interface Judges {
  current: string;
  /** Each with the `judge` settings that select it. */
  models: (JudgeModel & { settings: object })[];
}

/** Only names are taken from the host's list, whose settings hold keys. */
async function hostModels({ host }: Discern): Promise<{ providerID: string; id: string }[]> {
  const { data } = await host.model.list({ types: ["decision"] });
  return data.filter((model) => model.enabled).map(({ providerID, id }) => ({ providerID, id }));
}

/** Judges with the user's own login. The host ignores signals; the engine keeps the deadline. */
async function decide(discern: Discern, request: SystemOneRequest): Promise<object> {
  const models = await hostModels(discern);
  const model = request.model
    ? models.find(({ providerID, id }) => [id, `${providerID}/${id}`].includes(request.model ?? ""))
    : models[0];
  if (!model) {
    const names = models.map(({ providerID, id }) => `${providerID}/${id}`).join(", ");
    const remedy = names ? `set judge.model to one of ${names}` : "log in to a provider of one";
    throw new Error(`OpenCode has no decision model ${request.model ?? ""}; ${remedy}`);
  }
  const reply = await discern.host.experimental.generate.decisions({
    model,
    ...toHostQuestions(request),
  });
  return { model: `${model.providerID}/${model.id}`, ...fromHostAnswers(reply) };
}

export const judge: Feature = async (discern) => {
  discern.hostMethods.decide = (request: SystemOneRequest) =>
    decide(discern, request).catch((error) => {
      throw new EngineError(describe(error));
    });

  async function list(sessionID: string | undefined): Promise<Judges> {
    const offered = (await hostModels(discern)).map(({ providerID, id }) => `${providerID}/${id}`);
    const pinned = sessionID && (await discern.conversations.of(sessionID)).judge;
    const judges = await discern.call<Judges>("judges", { offered });
    return { ...judges, current: pinned || judges.current };
  }

  discern.user.serve("models", (_, sessionID) => list(sessionID));
  discern.user.serve("pin", async ({ id }: { id: string }, sessionID) => {
    if (!sessionID) throw new Error("Start a conversation first: the choice holds for one.");
    const chosen = (await list(sessionID)).models.find((model) => model.id === id);
    if (!chosen) throw new Error(`There is no judge ${id}.`);
    const { judge = {} } = discern.scope.options as { judge?: object };
    const options = { judge: { ...judge, ...chosen.settings } };
    if (id !== "local") await discern.call("judge_ping", {}, { sessionID, options });
    await discern.conversations.choose(sessionID, { judge: id, options });
    return `${id} now judges in this conversation.`;
  });
};
