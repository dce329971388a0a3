// Runs one turn of a real host against a scripted model. Reads `{host, prompt, steps, ignored,
// settings}`, and prints what the model and the user saw. The user declines every prompt but those
// for the `ignored` commands. real-host.mjs starts this where there is no network but loopback.

import { spawn } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { scriptedModel } from "./model.mjs";
import { codexBinary } from "./packages.mjs";

const { host, prompt, steps, ignored = [], settings } = JSON.parse(readFileSync(0, "utf8"));
const model = await scriptedModel(steps);
const asked = [];

async function claudeCode() {
  const { query } = await import("@anthropic-ai/claude-agent-sdk");
  const options = {
    env: {
      ...process.env,
      ANTHROPIC_BASE_URL: model.url,
      ANTHROPIC_API_KEY: "scripted",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    },
    permissionMode: "default",
    settingSources: ["user"],
    settings,
    // The host shows its prompt while the hook runs, and takes the first answer.
    canUseTool: (_tool, input, { decisionReason }) => {
      if (ignored.includes(input.command)) return new Promise(() => {});
      asked.push({ input, reason: decisionReason });
      return { behavior: "deny", message: "No." };
    },
  };
  for await (const message of query({ prompt, options })) if (message.type === "result") break;
}

function codexServer() {
  const child = spawn(codexBinary, ["app-server"], { stdio: ["pipe", "pipe", "inherit"] });
  const send = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
  const waiting = new Map();
  const next = (key) => new Promise((resolve) => waiting.set(key, resolve));
  createInterface({ input: child.stdout }).on("line", (line) => {
    const message = JSON.parse(line);
    if (message.method && message.id !== undefined) {
      asked.push({ input: message.params });
      send({ id: message.id, result: { decision: "decline", action: "decline" } });
    }
    waiting.get(message.method ?? message.id)?.(message);
  });
  const request = async (method, params) => {
    send({ id: `ask ${method}`, method, params });
    const { result, error } = await next(`ask ${method}`);
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  };
  const close = () => new Promise((resolve) => child.on("exit", resolve).stdin.end());
  return { request, next, close };
}

async function codex() {
  const config = join(process.env.HOME, ".codex/config.toml");
  writeFileSync(
    config,
    `model = "gpt-5.5"
model_provider = "scripted"
model_providers.scripted = { name = "scripted", base_url = "${model.url}/v1" }
check_for_update_on_startup = false
analytics.enabled = false
features = { plugins = false, apps = false }
${readFileSync(config, "utf8")}`,
  );
  const server = codexServer();
  await server.request("initialize", { clientInfo: { name: "test", version: "1" } });
  // What `/hooks` does when the user trusts them.
  const { data } = await server.request("hooks/list", { cwds: [process.cwd()] });
  const trusted = data[0].hooks.map((hook) => [hook.key, { trusted_hash: hook.currentHash }]);
  await server.request("config/batchWrite", {
    edits: [
      { keyPath: "hooks.state", value: Object.fromEntries(trusted), mergeStrategy: "upsert" },
    ],
  });
  const { thread } = await server.request("thread/start", {
    cwd: process.cwd(),
    sandbox: "workspace-write",
    approvalPolicy: "on-request",
  });
  const completed = server.next("turn/completed");
  await server.request("turn/start", {
    threadId: thread.id,
    input: [{ type: "text", text: prompt }],
  });
  await completed;
  await server.close();
}

await (host === "codex" ? codex() : claudeCode());
process.stdout.write(JSON.stringify({ requests: model.requests, asked }), () => process.exit());
