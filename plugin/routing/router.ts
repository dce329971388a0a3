import type { Discern } from "../discern.ts";
import { Recent } from "../recent.ts";
import type { Entries } from "./entries.ts";
import * as facts from "./facts.ts";

/** The engine's answer for one prompt. */
export interface Decision {
  model?: string;
  level?: string;
  variant?: string;
  options?: object;
  /** The variant of the user's that this overrides. */
  pinned?: string;
  summary?: string;
  reason: string;
  problems: string[];
}

/** What is kept of a session, also across a restart. */
export interface Routed {
  /** The entry that the session was moved off, and that it returns to after the turn. */
  entry?: facts.ModelRef;
  /** What the picker showed when `decision` was made. */
  selected?: string;
  decision?: Decision;
  /** Decisions for prompts that the model has not been sent yet, by message id. */
  waiting?: Record<string, Decision>;
}

export interface Prompt {
  id: string;
  text: string;
  images: boolean;
}

type Session = Awaited<ReturnType<Discern["host"]["session"]["get"]>>;

const sessionsKept = 1000;
const lastModelKey = "routing/last-model";

/** Asks the engine for decisions, and moves sessions between an entry and real models. */
export class Router {
  readonly #discern: Discern;
  readonly #entries: Entries;
  readonly #states = new Recent<Routed>(sessionsKept);
  readonly #queues = new Recent<Promise<unknown>>(sessionsKept);

  constructor(discern: Discern, entries: Entries) {
    this.#discern = discern;
    this.#entries = entries;
  }

  get always(): boolean {
    return this.#entries.always;
  }

  isEntry(model: facts.ModelRef | undefined): boolean {
    return model?.providerID === this.#entries.provider;
  }

  /** One thing at a time for a session: the end of a turn may cross the next prompt. */
  inOrder<Value>(sessionID: string, work: () => Promise<Value>): Promise<Value> {
    const done = (this.#queues.get(sessionID) ?? Promise.resolve()).then(work);
    this.#queues.set(
      sessionID,
      done.catch(() => {}),
    );
    return done;
  }

  knows(sessionID: string): boolean {
    return this.#states.get(sessionID) !== undefined;
  }

  async state(sessionID: string): Promise<Routed> {
    const known = this.#states.get(sessionID);
    if (known) return known;
    const stored = await this.#discern.host.storage.get(`routing/${sessionID}`);
    return this.#states.get(sessionID) ?? this.#states.set(sessionID, (stored ?? {}) as Routed);
  }

  async update(sessionID: string, change: Routed): Promise<void> {
    const state = this.#states.set(sessionID, { ...(await this.state(sessionID)), ...change });
    await this.#discern.host.storage.set(`routing/${sessionID}`, JSON.parse(JSON.stringify(state)));
    this.#discern.user.routed(sessionID);
  }

  forget(sessionID: string): Promise<void> {
    return this.#discern.host.storage.remove(`routing/${sessionID}`);
  }

  /** What the user has picked: an entry also while its model runs, and in a subagent of that. */
  async selection(session: Session): Promise<facts.ModelRef | undefined> {
    const { host } = this.#discern;
    const own = await this.state(session.id);
    const { entry, decision } =
      session.parentID && !own.decision ? await this.state(session.parentID) : own;
    if (session.model) {
      const isOurs = facts.nameOf(session.model) === decision?.model && !isPinned(session.model);
      return entry && isOurs ? entry : session.model;
    }
    const agents = (await host.agent.list()).data;
    const agent = agents.find(({ id }) => id === (session.agent ?? "build"));
    const model = agent?.model ?? (await host.model.default()).data;
    return model
      ? { providerID: model.providerID, id: model.id, variant: agent?.model?.variant }
      : undefined;
  }

  /** The catalogue and the user's habits, from which the engine cuts pools. */
  async models(history: facts.History): Promise<object> {
    const { host } = this.#discern;
    const [listed, configured, picker, lastPicked] = await Promise.all([
      host.model.list(),
      host.model.default(),
      facts.pickerState(),
      host.storage.get(lastModelKey),
    ]);
    const recent = [
      ...facts.modelsUsed(history),
      ...(lastPicked ? [lastPicked] : []),
      ...picker.recent,
      ...(configured.data ? [facts.nameOf(configured.data)] : []),
    ];
    return { catalogue: facts.describeModels(listed.data), recent, favorites: picker.favorites };
  }

  /** Decides for a new prompt or, without one, for the turn that is under way. */
  async route(sessionID: string, prompt?: Prompt, agent?: string): Promise<void> {
    const { host } = this.#discern;
    const state = await this.state(sessionID);
    if (prompt && state.waiting?.[prompt.id]) return;
    const session = await host.session.get({ sessionID });
    const selected = await this.selection(session);
    if (!selected) return;
    const onEntry = this.isEntry(selected);
    if (!onEntry && !session.parentID && session.model)
      await host.storage.set(lastModelKey, facts.nameOf(selected));
    const off = await this.#discern.isOff(sessionID);
    if (!onEntry && (off || !this.#entries.always)) {
      if (state.decision)
        await this.update(sessionID, { entry: undefined, decision: undefined, waiting: {} });
      return;
    }

    const history = await host.session.context({ sessionID });
    const { busy = 0, idle = 0 } = session.time;
    const running = prompt !== undefined && busy > idle && !this.isEntry(session.model);
    const request = {
      ...(await this.models(history)),
      // An entry needs a real model even while discern is off, but no judge then reads the text.
      ...(!off && { prompt: prompt?.text, messages: facts.spokenMessages(history) }),
      agent: agent ?? session.agent ?? "build",
      selected: facts.nameOf(selected),
      variant: selected.variant,
      conversation: {
        ...facts.lastRequest(history),
        ...(running && { running, model: state.decision?.model }),
        level: state.decision?.level,
        images: prompt?.images || facts.hasImages(history),
      },
    };
    const decision = await this.#discern
      .call<Decision>("route", request, { sessionID })
      .catch((error) => this.#withoutEngine(error, onEntry, state));
    if (!onEntry) decision.pinned = selected.variant;
    await this.update(sessionID, {
      entry: onEntry ? selected : undefined,
      selected: facts.nameOf(selected),
      // A queued prompt must not change the effort of the turn before it.
      ...(!(running && state.decision) && { decision }),
      ...(prompt && { waiting: { ...(running && state.waiting), [prompt.id]: decision } }),
    });
    if (
      onEntry &&
      decision.model &&
      !(session.model && decision.model === facts.nameOf(session.model))
    )
      await host.session.switchModel({ sessionID, model: facts.refOf(decision.model) });
  }

  /** Puts the entry back in the picker, unless the user has picked a model meanwhile. */
  async rest(sessionID: string): Promise<void> {
    const { host } = this.#discern;
    const { entry, waiting = {} } = await this.state(sessionID);
    if (!entry || Object.keys(waiting).length > 0) return;
    const session = await host.session.get({ sessionID });
    const { busy = 0, idle = 0 } = session.time;
    if (busy > idle || session.parentID) return;
    if (!this.isEntry(session.model) && this.isEntry(await this.selection(session)))
      await host.session.switchModel({ sessionID, model: entry });
    await this.update(sessionID, { entry: undefined });
  }

  async #withoutEngine(error: Error, onEntry: boolean, state: Routed): Promise<Decision> {
    const { host, user } = this.#discern;
    const problem = `Not routed: ${error.message}`;
    user.notify({ severity: "warning", title: "discern", message: problem });
    if (!onEntry) return { reason: "", problems: [problem] };
    const configured = (await host.model.default()).data;
    const real = configured && !this.isEntry(configured) ? facts.nameOf(configured) : undefined;
    const last = (await host.storage.get(lastModelKey)) as string | undefined;
    const model = state.decision?.model ?? last ?? real;
    return { model, summary: model, reason: "", problems: [problem] };
  }
}

function isPinned({ variant }: facts.ModelRef): boolean {
  return variant !== undefined && variant !== "default";
}
