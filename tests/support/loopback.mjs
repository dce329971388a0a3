import { createServer } from "node:http";

/**
 * An HTTP server on loopback that lasts until the test `t` ends. `answer(request, response)` gets
 * `{method, url, headers, body}`; it returns `{status?, headers?, body?, json?}`, or nothing when it
 * writes the response itself or means to stall.
 */
export async function loopback(t, answer) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const chunks = [];
    for await (const chunk of incoming) chunks.push(chunk);
    const { method, url, headers } = incoming;
    const request = { method, url, headers, body: Buffer.concat(chunks).toString() };
    requests.push(request);
    const reply = await answer(request, response);
    if (!reply) return;
    const type = reply.json === undefined ? {} : { "content-type": "application/json" };
    response.writeHead(reply.status ?? 200, { ...type, ...reply.headers });
    response.end(reply.body ?? JSON.stringify(reply.json));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  t.after(() => {
    server.closeAllConnections();
    server.close();
  });
  const { port } = server.address();
  return { url: `http://127.0.0.1:${port}`, port, requests };
}
