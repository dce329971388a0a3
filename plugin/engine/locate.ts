import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, join, resolve } from "node:path";

const packageRoot = resolve(import.meta.dirname, "../..");

/** The folders in which an engine may have come with this copy of the plugin. */
function ownFolders(): string[] {
  const platformPackage = `opencode-discern-${process.platform}-${process.arch}`;
  const roots = [packageRoot, join(packageRoot, "node_modules", platformPackage)];
  const parent = dirname(packageRoot);
  if (basename(parent) === "node_modules") roots.push(join(parent, platformPackage));
  if (packageRoot.endsWith("/share/discern/opencode")) roots.push(resolve(packageRoot, "../../.."));
  return [...roots.map((root) => join(root, "bin")), join(packageRoot, "build")];
}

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
    ...ownFolders(),
    // A relative entry would let a project supply the program.
    ...(process.env.PATH ?? "").split(delimiter).filter((folder) => folder.startsWith("/")),
    // Where `./dev install` puts it; desktop launchers do not inherit the shell's PATH.
    join(homedir(), ".local/bin"),
  ];
  const found = folders.map((folder) => join(folder, "discern")).find(existsSync);
  if (!found) throw new Error("no discern program was found");
  return found;
}
