// Usage: node npm-manifests.mjs PLUGIN_FOLDER PREFIX
// Makes npm packages of both: the plugin, and this platform's engine, which it depends on.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const [pluginFolder, prefix] = process.argv.slice(2);
const plugin = JSON.parse(readFileSync(join(pluginFolder, "package.json"), "utf8"));
const name = `${plugin.name}-${process.platform}-${process.arch}`;

/** @type {(folder: string, manifest: object) => void} */
const write = (folder, manifest) =>
  writeFileSync(join(folder, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);

// Not in the repository's package.json: a git URL must load without asking any registry.
write(pluginFolder, { ...plugin, optionalDependencies: { [name]: plugin.version } });

write(prefix, {
  name,
  version: plugin.version,
  description: `The discern engine for ${process.platform} on ${process.arch}`,
  license: "SEE LICENSE IN share/doc/discern",
  type: "module",
  os: [process.platform],
  cpu: [process.arch],
  libc: ["glibc"],
  bin: { discern: "bin/discern" },
  // Its own copy of the plugin makes this tarball a whole install, with no registry.
  exports: Object.fromEntries(
    Object.entries(plugin.exports).map(([entry, path]) => [
      entry,
      `./${join("share/discern/opencode", path)}`,
    ]),
  ),
});
