// TLS and proxies, through the judge's client. Every connection stays on loopback.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { connect } from "node:net";
import { test } from "node:test";
import { createServer as createTlsServer } from "node:tls";
import { sandbox } from "./support/discern.mjs";
import { systemOne } from "./support/system-one.mjs";

const asking = (state) => ({ state, questions: { ok: { type: "noul", instructions: "Is it?" } } });

async function listen(t, server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  return server.address().port;
}

function splice(socket, port) {
  const upstream = connect(port, "127.0.0.1");
  for (const end of [socket, upstream]) end.on("error", () => {});
  socket.pipe(upstream).pipe(socket);
}

test("SSL_CERT_FILE and HTTPS_PROXY are honoured, and connections are kept alive", async (t) => {
  const box = sandbox(t);
  const [key, cert] = [`${box.root}/key.pem`, `${box.root}/cert.pem`];
  const request = "req -x509 -newkey ed25519 -nodes -subj /CN=mock -addext".split(" ");
  const names = "subjectAltName=DNS:judge.test,IP:127.0.0.1";
  execFileSync("openssl", [...request, names, "-keyout", key, "-out", cert], { stdio: "ignore" });

  const mock = await systemOne(t);
  const identity = { key: readFileSync(key), cert: readFileSync(cert) };
  const port = await listen(
    t,
    createTlsServer(identity, (socket) => splice(socket, mock.port)),
  );
  const tunnels = [];
  const proxy = createHttpServer().on("connect", ({ url, headers }, socket) => {
    tunnels.push([url, headers.authorization]);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    splice(socket, port);
  });
  const HTTPS_PROXY = `http://127.0.0.1:${await listen(t, proxy)}`;
  const env = { HTTPS_PROXY, SSL_CERT_FILE: cert };

  box.configure({ judge: { ...mock.settings, endpoint: `https://127.0.0.1:${port}` } });
  const { error } = await box.call("decide", asking("a"));
  assert.match(error.message, /certificate of 127\.0\.0\.1 is not trusted.*SSL_CERT_FILE/);
  assert.equal(mock.requests.length, 0);
  assert.equal((await box.call("decide", asking("a"), { env })).cached, false);
  assert.deepEqual(tunnels, []);

  box.configure({ judge: { ...mock.settings, endpoint: "https://judge.test" } });
  const decide = box.open("decide", { env });
  for (const state of ["b", "c"]) assert.equal((await decide(asking(state))).cached, false);
  assert.deepEqual(tunnels, [["judge.test:443", undefined]]);
});
