import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";

const packageRoot = resolve(import.meta.dirname, "../..");

/** The engine to run. A path that the user named is never replaced by another. */
export function locateEngine(option: unknown, project: string): string {
  if (option !== undefined && typeof option !== "string") {
    throw new Error('the "engine" option must be the path of the discern program');
  }
  const named = option ?? process.env.DISCERN_BIN;
  if (named) {
    const path = named.replace(/^~(?=\/)/, homedir());
    return path.includes("/") ? resolve(option ? project : ".", path) : path;
  }

  const folders = [
    join(packageRoot, "bin"),
    join(packageRoot, "build"),
    // A relative entry would let a project supply the program.
    ...(process.env.PATH ?? "").split(delimiter).filter((folder) => folder.startsWith("/")),
    // Where `./dev install` puts it; desktop launchers do not inherit the shell's PATH.
    join(homedir(), ".local/bin"),
  ];
  const found = folders.map((folder) => join(folder, "discern")).find(existsSync);
  if (!found) throw new Error("no discern program was found");
  return found;
}
