import type { Plugin } from "@opencode/plugin";
import { approvals } from "./approvals.ts";
import { background } from "./background.ts";
import { commands } from "./commands.ts";
import { compaction } from "./compaction.ts";
import { deletions } from "./deletions.ts";
import { Discern, type Feature, offForProcess, type Profile } from "./discern.ts";
import { doneCheck } from "./done-check.ts";
import { describe } from "./engine/connection.ts";
import { Engine } from "./engine/engine.ts";
import { locateEngine } from "./engine/locate.ts";
import { judge } from "./judge.ts";
import { permissions } from "./permissions.ts";
import { results } from "./results.ts";
import { routing } from "./routing/index.ts";
import { secrets } from "./secrets.ts";
import { tools } from "./tools.ts";
import { User } from "./user.ts";
import { webfetch } from "./webfetch.ts";
import { websearch } from "./websearch.ts";

// Handlers of one hook run in this order. `permissions` follows whatever else evaluates them,
// and `commands` whatever adds a report. `approvals` reads commands before `secrets` restores them.
const features: Feature[] = [
  judge,
  tools,
  websearch,
  webfetch,
  results,
  background,
  approvals,
  compaction,
  doneCheck,
  secrets,
  permissions,
  deletions,
  routing,
  commands,
];

/** Placeholders that were handed out earlier must still restore, and Auto must still resolve. */
const featuresWhenOff: Feature[] = [secrets, permissions, routing, commands];

const oldestHost = "2.2.5";

async function start(host: Plugin.Context, user: User): Promise<Discern | undefined> {
  const { engine: engineOption, ...options } = host.options;
  let engine: Engine | undefined;
  try {
    const binary = locateEngine(engineOption, host.location.directory);
    engine = new Engine(binary, (notice) => user.notify(notice));
    const discern = new Discern(host, engine, user, options);
    const { problems } = await engine.open(discern.scope);
    discern.profile = await discern.call<Profile>("profile", { problems });
    user.state.problems.push(...discern.profile.problems);
    user.state.toastProblems = discern.profile.toastProblems;
    return discern;
  } catch (error) {
    await engine?.close();
    if (offForProcess) return undefined;
    user.state.problems.push(
      `Inactive: nothing is screened or masked, as the engine did not start (${describe(error)}). ` +
        'If it is missing, run "./dev install" in discern\'s folder, or name the program in the "engine" option or ' +
        "DISCERN_BIN; then restart OpenCode.",
    );
    return undefined;
  }
}

export default {
  id: "discern",
  async setup(host) {
    const user = await User.connect(host);
    const { version } = host.app;
    // An older host accepts hooks that it never calls. Development builds are numbered 0.
    if (/^[12]\./.test(version) && version.localeCompare(oldestHost, "en", { numeric: true }) < 0) {
      user.state.problems.push(
        `OpenCode ${version} may skip discern's hooks; use ${oldestHost} or later.`,
      );
    }
    const discern = await start(host, user);
    if (discern) {
      for (const feature of offForProcess ? featuresWhenOff : features) await feature(discern);
      user.state.active = true;
    }
    user.announce();
    return () => discern?.close();
  },
} satisfies Plugin.Plugin;
