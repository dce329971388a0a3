// Runs the real OpenCode offline, against a scripted model, with this repository as its plugin.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { binary, modelCache, repository } from "./discern.mjs";
import { startScriptedModel } from "./scripted-model.mjs";

export { callTool } from "./scripted-model.mjs";

export const opencodeBinary = join(
  repository,
  `node_modules/@opencode/cli-${process.platform}-${process.arch}/bin/opencode`,
);

const password = "test";
const networkPlugins = ["provider.*", "websearch.*", "models.dev", "wellknown", "browser"];

/** Polls until `probe` returns something truthy, and returns that. */
export async function until(probe, what, timeoutMs = 30_000) {
  for (const end = Date.now() + timeoutMs; Date.now() < end; await sleep(25)) {
    const value = await probe();
    if (value) return value;
  }
  assert.fail(`timed out waiting for ${typeof what === "function" ? what() : what}`);
}

export function writeFiles(root, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
}

function hostConfig(modelUrl) {
  return {
    update: "disable",
    share: "disabled",
    snapshots: false,
    lsp: false,
    formatter: false,
    model: "mock/small",
    plugins: networkPlugins.map((name) => `-opencode.${name}`),
    providers: {
      mock: {
        package: "@opencode/ai/providers/openai-compatible",
        settings: { baseURL: modelUrl, apiKey: "dummy" },
        models: { small: { limit: { context: 1_000_000, output: 4000 } } },
      },
    },
  };
}

function cleanEnvironment(home) {
  mkdirSync(join(home, "tmp"));
  return {
    PATH: process.env.PATH,
    HOME: home,
    LANG: "C.UTF-8",
    TMPDIR: join(home, "tmp"),
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_FREE_MODELS: "1",
    OPENCODE_DISABLE_CLAUDE_CODE: "1",
    OPENCODE_PASSWORD: password,
    DISCERN_BIN: binary,
    HF_HUB_CACHE: modelCache,
    HF_HUB_OFFLINE: "1",
  };
}

class Session {
  constructor(project, id) {
    this.project = project;
    this.id = id;
    this.model = project.host.model;
  }

  api(method, path, body) {
    return this.project.api(method, `/session/${this.id}${path}`, body);
  }

  /** Everything the model was sent in this session. */
  get requests() {
    return this.model.requests.filter((request) => request.session === this.id);
  }

  /**
   * Sends a prompt and plays `steps` as the model. Permission requests get `answer` ("once",
   * "always" or "reject"). Returns the turn's `requests`, the last one's `result`, `results` and
   * `text`, and the permission requests as `asked`.
   */
  async turn(text, steps = [], { answer = "reject", files } = {}) {
    const before = this.requests.length;
    this.model.script(this.id, steps);
    await this.api("POST", "/prompt", { text, files });
    const asked = await this.settle(answer);
    const requests = this.requests.slice(before);
    return { ...requests.at(-1), requests, asked };
  }

  /** Waits until the session is idle, and returns the permission requests that it answered. */
  async settle(answer = "reject") {
    const idle = this.project.api("POST", `/experimental/session/${this.id}/wait`).then(() => true);
    const asked = [];
    while (!(await Promise.race([idle, sleep(100, false)]))) {
      const [request] = await this.api("GET", "/permission");
      if (!request) continue;
      asked.push(request);
      await this.api("POST", `/permission/${request.id}/reply`, { decision: answer });
    }
    return asked;
  }
}

class Project {
  constructor(host, directory) {
    this.host = host;
    this.directory = directory;
  }

  async api(method, path, body) {
    const response = await fetch(`${this.host.url}/api${path}`, {
      method,
      headers: {
        authorization: `Basic ${btoa(`opencode:${password}`)}`,
        "content-type": "application/json",
        "x-opencode-directory": this.directory,
      },
      body: body && JSON.stringify(body),
    });
    const text = await response.text();
    assert.ok(response.ok, `${method} ${path}: HTTP ${response.status} ${text}`);
    const reply = text ? JSON.parse(text) : undefined;
    return reply?.data ?? reply;
  }

  /** Pass `{ title: undefined }` to have the model asked for a title. */
  async session(fields = {}) {
    const location = { directory: this.directory };
    const { id } = await this.api("POST", "/session", { title: "test", location, ...fields });
    return new Session(this, id);
  }

  resume(id) {
    return new Session(this, id);
  }

  /** One turn in a new session. */
  async turn(...turn) {
    return (await this.session()).turn(...turn);
  }

  /** Asks the plugin as its TUI half does. */
  async ask(name, input = {}, session = undefined) {
    const request = { input: { name, input, sessionID: session?.id } };
    const { value, error } = (await this.api("POST", "/rpc/discern/ask", request)).output;
    if (error) throw new Error(error);
    return value;
  }

  read(name) {
    return readFileSync(join(this.directory, name), "utf8");
  }
}

/** Starts one OpenCode server. It takes seconds, so share it and give each test a project. */
export async function startOpenCode({ env = {} } = {}) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "discern-opencode-")));
  const model = await startScriptedModel();
  writeFiles(home, { ".config/opencode/opencode.json": JSON.stringify(hostConfig(model.url)) });
  const environment = { ...cleanEnvironment(home), ...env };
  const server = spawn(opencodeBinary, ["serve", "--hostname", "127.0.0.1", "--port", "0"], {
    cwd: home,
    env: environment,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const exited = once(server, "exit");
  let projectCount = 0;

  const host = {
    home,
    model,
    environment,
    pid: server.pid,

    /** A new git repository whose opencode.json loads the plugin with `options`, plus `config`. */
    project({ options = {}, files = {}, config = {}, plugin = repository } = {}) {
      const directory = join(home, `project-${++projectCount}`);
      const plugins = [
        ...(plugin ? [{ package: plugin, options }] : []),
        ...(config.plugins ?? []),
      ];
      writeFiles(directory, { "opencode.json": JSON.stringify({ ...config, plugins }), ...files });
      execFileSync("git", ["init", "--quiet"], { cwd: directory, env: environment });
      return new Project(host, directory);
    },

    open: (directory) => new Project(host, directory),

    /** The plugin as users install it, with no node_modules beside it. */
    packages() {
      const source = join(home, "source");
      for (const name of ["package.json", "plugin"]) {
        cpSync(join(repository, name), join(source, name), { recursive: true });
      }
      const run = (program, ...args) =>
        execFileSync(program, args, { cwd: source, env: environment, encoding: "utf8" }).trim();
      run("git", "init", "--quiet");
      run("git", "add", ".");
      run(
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
        "commit",
        "-qm",
        "Plugin",
      );
      const tarball = join(source, run("npm", "pack", "--silent", "--offline"));

      return { tarball: `file:${tarball}`, git: `git+file://${source}` };
    },

    /** The process ids of the engines that this server has started. */
    engines() {
      const table = execFileSync("ps", ["-A", "-o", "pid=,ppid=,args="], { encoding: "utf8" });
      return [...table.matchAll(/^\s*(\d+)\s+(\d+) .* rpc$/gm)]
        .filter((row) => Number(row[2]) === server.pid)
        .map((row) => Number(row[1]));
    },

    async close() {
      server.kill("SIGKILL");
      await exited;
      model.close();
      rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };

  for await (const line of createInterface({ input: server.stdout })) {
    host.url = line.match(/http:\/\/127\.0\.0\.1:\d+/)?.[0];
    if (host.url) return host;
  }
  assert.fail("OpenCode exited before it listened");
}
