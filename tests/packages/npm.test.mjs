import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { loopback } from "../support/loopback.mjs";
import { built, hideBuildTree, openCode, searchInOpenCode, version } from "./support.mjs";

hideBuildTree();

const platformName = `opencode-discern-${process.platform}-${process.arch}`;
const tarballOf = (name) => built(`${name}-${version}.tgz`);
const packagedEngine = new RegExp(`/node_modules/${platformName}/bin/discern rpc$`);

/** An OpenCode whose only npm registry holds the packages `names`. */
async function withRegistry(t, names) {
  const registry = await loopback(t, ({ url }) => {
    const [, name, file] = url.split("/");
    if (!names.includes(name)) return { status: 404, json: {} };
    if (file) return { body: readFileSync(tarballOf(name)) };
    const manifest = execFileSync("tar", ["-xzOf", tarballOf(name), "package/package.json"]);
    const dist = { tarball: `${registry.url}/${name}/package.tgz` };
    const versions = { [version]: { ...JSON.parse(manifest), dist } };
    return { json: { name, "dist-tags": { latest: version }, versions } };
  });
  return openCode(t, { npm_config_registry: registry.url });
}

test("the plugin, by name or as a tarball, brings its platform's engine", async (t) => {
  for (const plugin of ["opencode-discern", `file:${tarballOf("opencode-discern")}`]) {
    const host = await withRegistry(t, ["opencode-discern", platformName]);
    assert.match(await searchInOpenCode(t, host, plugin), packagedEngine);
  }
});

test("the platform's tarball is a whole install, with nothing in the registry", async (t) => {
  const host = await withRegistry(t, []);
  assert.match(await searchInOpenCode(t, host, `file:${tarballOf(platformName)}`), packagedEngine);
});
