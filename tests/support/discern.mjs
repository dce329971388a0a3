// Runs the real binary in a throw-away home, away from the user's keys and settings.

import { spawn } from "node:child_process";
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const repository = fileURLToPath(new URL("../..", import.meta.url));
export const binary = process.env.DISCERN_BIN ?? join(repository, "build/discern");

// The models that `./dev test` pulled are shared by all tests; none downloads its own.
const cache = process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache");
export const modelCache =
  process.env.HF_HUB_CACHE ?? join(process.env.HF_HOME ?? join(cache, "huggingface"), "hub");

/** A cache with only the default models, so that an optional one on this machine changes no test. */
function defaultModels(folder) {
  const catalogue = join(repository, "src/model/catalogue");
  mkdirSync(folder);
  for (const file of readdirSync(catalogue)) {
    const spec = JSON.parse(readFileSync(join(catalogue, file)));
    const name = `models--${spec.repository.replace("/", "--")}`;
    if (spec.default) symlinkSync(join(modelCache, name), join(folder, name));
  }
  return folder;
}

/** A home and a project folder that last until the test `t` ends. */
export function sandbox(t, { config, env: extra = {}, models = true } = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "discern-test-")));
  const home = join(root, "home");
  const project = join(root, "project");
  mkdirSync(project);
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    DISCERN_HOME: join(home, "discern"),
    DISCERN_CONFIG: join(home, "config.jsonc"),
    HF_HUB_CACHE: models ? defaultModels(join(root, "hub")) : join(home, "models"),
    HF_HUB_OFFLINE: "1",
    ...extra,
  };
  const children = [];
  t.after(async () => {
    for (const child of children) child.kill("SIGKILL");
    await Promise.all(children.map((child) => child.ended));
    rmSync(root, { recursive: true, force: true });
  });

  const box = {
    root,
    home,
    project,
    env,

    /** Writes a file, relative to the project, and returns its path. */
    write(name, content) {
      const path = name.startsWith("/") ? name : join(project, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
      return path;
    },

    configure(settings) {
      const raw = typeof settings === "string" || Buffer.isBuffer(settings);
      box.write(env.DISCERN_CONFIG, raw ? settings : JSON.stringify(settings));
    },

    /** Starts discern. The child's `ended` resolves to its exit status. */
    spawn(args, options = {}) {
      const child = spawn(binary, args, {
        cwd: options.cwd ?? project,
        env: { ...env, ...options.env },
      });
      child.ended = new Promise((resolve) => child.on("close", resolve));
      child.stdin.on("error", () => {});
      children.push(child);
      return child;
    },

    /** Runs discern to its end: `{status, stdout, stderr}`. */
    async run(args, options = {}) {
      const child = box.spawn(args, options);
      const output = { stdout: "", stderr: "" };
      for (const name of ["stdout", "stderr"]) {
        child[name].setEncoding("utf8").on("data", (text) => {
          output[name] += text;
        });
      }
      child.stdin.end(options.input ?? "");
      return { status: await child.ended, ...output };
    },

    /** One request to a fresh `discern call`. */
    async call(operation, request, options = {}) {
      const input = `${JSON.stringify(request)}\n`;
      const { stdout, stderr } = await box.run(["call", operation], { ...options, input });
      if (!stdout) throw new Error(`discern call ${operation} gave no reply: ${stderr}`);
      return JSON.parse(stdout);
    },

    /** A long-lived `discern call`, as a function from request to reply. */
    open(operation, options = {}) {
      const child = box.spawn(["call", operation], options);
      child.stderr.resume();
      const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
      return async (request) => {
        child.stdin.write(`${JSON.stringify(request)}\n`);
        return JSON.parse((await replies.next()).value);
      };
    },

    /** The bytes of every file under the home folder but the configuration, by path. */
    stored() {
      const paths = readdirSync(home, { recursive: true }).map((name) => join(home, name));
      const files = paths.filter((path) => path !== env.DISCERN_CONFIG && statSync(path).isFile());
      return new Map(files.map((path) => [path, readFileSync(path)]));
    },
  };
  box.configure(config ?? {});
  return box;
}

/** A seeded source of numbers in [0, 1), for property tests. */
export function seededRandom(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}
