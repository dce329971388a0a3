import { createInterface } from "node:readline";

/**
 * Starts `discern rpc` in a sandbox. `host` answers the engine's requests by method; one that is
 * missing is answered with `{}`.
 */
export function startRpc(box, host = {}) {
  const child = box.spawn(["rpc"]);
  const waiting = new Map();
  const notices = [];
  let lastId = 0;
  const send = (message) =>
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const replyTo = (id) => new Promise((resolve) => waiting.set(id, resolve));

  createInterface({ input: child.stdout }).on("line", async (line) => {
    const message = JSON.parse(line);
    const { id, method, params } = message;
    if (!method) waiting.get(id)?.(message);
    else if (id === undefined) notices.push(params);
    else send({ id, result: (await host[method]?.(params.value)) ?? {} });
  });

  /** Resolves to the whole response. The promise carries the request's `id`. */
  function request(method, params) {
    const id = ++lastId;
    send({ id, method, params });
    return Object.assign(replyTo(id), { id });
  }

  async function call(method, params) {
    const { result, error } = await request(method, params);
    if (error) throw new Error(error.message);
    return result;
  }

  return { child, notices, send, replyTo, request, call };
}
