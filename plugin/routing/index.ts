import type { SessionContext, SessionRetry } from "@opencode/plugin/promise/session";
import type { Discern, Feature } from "../discern.ts";
import { describe } from "../engine/connection.ts";
import { addEntries, type Entries } from "./entries.ts";
import { nameOf } from "./facts.ts";
import { relay } from "./relay.ts";
import { Router } from "./router.ts";

/** The host numbers the attempt that a retry would be. */
const firstRetry = 2;
const imageFile = /^data:image\/|\.(png|jpe?g|gif|webp)$/i;

async function applyEffort(
  discern: Discern,
  router: Router,
  request: SessionContext,
): Promise<void> {
  const { sessionID, model, messages, agent } = request;
  const before = await router.state(sessionID);
  const waiting = { ...before.waiting };
  const arrived = messages.flatMap(({ id }) => (id && waiting[id] ? [id] : []));
  if (arrived.length > 0) {
    const decision = waiting[arrived.at(-1) ?? ""];
    for (const id of arrived) delete waiting[id];
    await router.update(sessionID, { decision, waiting });
  } else if (router.always && !before.decision && !router.isEntry(model)) {
    await router.route(sessionID, undefined, agent);
  }
  const { decision } = await router.state(sessionID);
  if (decision?.model !== nameOf(model)) return;
  // The user may have pinned a variant since the decision.
  if ((model.variant ?? "default") !== (decision.pinned ?? "default")) return;
  const listed = decision.variant ? (await discern.host.model.list()).data : [];
  const variants = listed.find((entry) => nameOf(entry) === decision.model)?.variants;
  const variant = variants?.find(({ id }) => id === decision.variant);
  Object.assign(request.options, variant?.settings, decision.options);
}

/** Moves a request that failed on an entry, or for want of quota, to a model that can take it. */
async function recover(discern: Discern, router: Router, retry: SessionRetry): Promise<void> {
  const { sessionID, model, error, attempt, agent } = retry;
  if (router.isEntry(model)) {
    // A request that has been moved off the entry once and is back on it cannot be moved.
    retry.decision = { retry: false };
    if (attempt > firstRetry) return;
  } else {
    if (!(await router.state(sessionID)).entry) return;
    const { type, message, status, retryAfterMs } = error;
    const report = { model: nameOf(model), type, message, status, retryAfterMs, attempt };
    const reply = await discern.call<{ exhausted: boolean }>("route_error", report, { sessionID });
    if (!reply.exhausted) return;
  }
  await router.route(sessionID, undefined, agent);
  const { decision } = await router.state(sessionID);
  if (decision?.model && decision.model !== nameOf(model))
    retry.decision = { retry: true, delay: 0 };
}

async function followTurns(discern: Discern, router: Router): Promise<void> {
  const types = [
    "session.execution.succeeded",
    "session.execution.failed",
    "session.execution.interrupted",
    "session.deleted",
  ] as const;
  for await (const event of discern.host.event.subscribe({ types, signal: discern.closed })) {
    const { sessionID } = event.data as { sessionID: string };
    // The events of every project arrive here, not all with a location.
    if (event.location ? event.location.directory !== discern.scope.root : !router.knows(sessionID))
      continue;
    const finish = async (): Promise<void> => {
      if (event.type === "session.deleted") return router.forget(sessionID);
      if (event.type !== "session.execution.succeeded" && (await router.state(sessionID)).entry)
        await router.update(sessionID, { waiting: {} });
      await router.rest(sessionID);
    };
    router.inOrder(sessionID, finish).catch(() => {});
  }
}

function serveViews(discern: Discern, router: Router): void {
  const { host, user } = discern;
  user.serve("route", async (_, sessionID) => {
    if (!sessionID) return "";
    const { decision, selected } = await router.state(sessionID);
    const current = decision && (await router.selection(await host.session.get({ sessionID })));
    return (current && nameOf(current) === selected && decision.summary) || "";
  });
  user.statusSections.push(async (sessionID) => {
    const { decision } = sessionID ? await router.state(sessionID) : {};
    const parts = decision ? [decision.summary, decision.reason, ...decision.problems] : [];
    const request = {
      ...(await router.models(sessionID ? await host.session.context({ sessionID }) : [])),
      lastPick: parts.filter(Boolean).join("; ") || undefined,
    };
    return (await discern.call<{ text: string }>("route_pools", request, { sessionID })).text;
  });
}

/** The Auto entries of the model picker, and the effort of each prompt. */
export const routing: Feature = async (discern) => {
  const { host, user } = discern;
  const entries = await discern.call<Entries>("route_entries", {});
  if (entries.entries.length === 0 && !entries.always) return;
  const router = new Router(discern, entries);
  await addEntries(host, entries);
  serveViews(discern, router);

  // A hook that throws would lose the prompt or the turn.
  const attempt = (sessionID: string, work: () => Promise<void>): Promise<void> =>
    router.inOrder(sessionID, work).catch((error) => {
      const message = `Not routed: ${describe(error)}`;
      user.notify({ severity: "warning", title: "discern", message, conversation: sessionID });
    });

  await host.session.hook("prompt", ({ sessionID, messageID, prompt }) => {
    const images = prompt.files?.some(({ uri }) => imageFile.test(uri)) ?? false;
    return attempt(sessionID, () =>
      router.route(sessionID, { id: messageID, text: prompt.text, images }),
    );
  });
  await host.session.hook("context", (request) =>
    attempt(request.sessionID, () => applyEffort(discern, router, request)),
  );
  await host.session.hook("retry", (retry) =>
    attempt(retry.sessionID, () => recover(discern, router, retry)),
  );
  await host.session.hook(
    "http.request",
    async (event) => {
      if (event.kind === "compaction" || event.kind === "generate")
        await relay(discern, router, event);
    },
    { providerID: entries.provider },
  );
  followTurns(discern, router).catch(() => {});
};
