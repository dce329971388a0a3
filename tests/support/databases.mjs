// Looks into discern's SQLite files with other programs than discern.

import { execFileSync } from "node:child_process";

const ZSTD_MAGIC = "28B52FFD";
const maxBuffer = 256 << 20;

export const query = (file, sql) =>
  execFileSync("sqlite3", [file, sql], { encoding: "utf8", maxBuffer }).trim();

/** The text of every compressed value in a database, which a search of its bytes would miss. */
export function compressedText(file) {
  const frames = query(file, ".dump").matchAll(new RegExp(`X'(${ZSTD_MAGIC}\\w*)'`, "gi"));
  const input = Buffer.concat([...frames].map(([, hex]) => Buffer.from(hex, "hex")));
  return input.length ? execFileSync("zstd", ["-dc"], { input, maxBuffer }).toString() : "";
}
