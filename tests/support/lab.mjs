// Starts `discern lab`, and headless Chromium to use it.

import { once } from "node:events";
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

/** Gives `{url, origin, child, call}`; `call` throws the message of an error reply. */
export async function startLab(box, port = 0) {
  const child = box.spawn(["lab", "--no-open", "--port", String(port)]);
  let notices = "";
  child.stderr.on("data", (text) => {
    notices += text;
  });
  const [url] = await Promise.race([
    once(createInterface({ input: child.stdout }), "line"),
    child.ended.then(() => []),
  ]);
  if (!url) throw new Error(`the lab did not start: ${notices}`);
  const { origin, hash } = new URL(url);
  async function call(operation, request = {}) {
    const response = await fetch(`${origin}/api/${operation}`, {
      method: "POST",
      headers: { authorization: `Bearer ${hash.split("=")[1]}` },
      body: JSON.stringify(request),
    });
    const reply = await response.json();
    if (reply.error) throw new Error(reply.error.message);
    return reply;
  }
  return { url, origin, child, call };
}

export function launchChromium() {
  const { chromium } = createRequire(new URL("../../lab/", import.meta.url))("playwright-core");
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
}
