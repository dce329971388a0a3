// What the tests take from the packages of this folder.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const folder = fileURLToPath(new URL(".", import.meta.url));

const vendor = join(
  folder,
  `node_modules/@openai/codex-${process.platform}-${process.arch}/vendor`,
);
export const codexBinary = join(vendor, readdirSync(vendor)[0], "bin/codex");
