import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { sandbox } from "../support/discern.mjs";
import {
  assertSearches,
  built,
  hideBuildTree,
  openCode,
  run,
  searchInOpenCode,
  version,
} from "./support.mjs";

hideBuildTree();

function unpackTarball(box) {
  run(box, "tar", "-xzf", built(".tar.gz"));
  const prefix = join(box.root, "moved elsewhere");
  renameSync(join(box.project, readdirSync(box.project)[0]), prefix);
  return prefix;
}

function unpackDeb(box) {
  run(box, "dpkg-deb", "-x", built(".deb"), "deb");
  return join(box.project, "deb/usr");
}

for (const [name, unpack] of Object.entries({ tarball: unpackTarball, ".deb": unpackDeb })) {
  test(`the ${name} searches, alone and in OpenCode`, async (t) => {
    const box = sandbox(t);
    const prefix = unpack(box);
    const link = join(box.root, "discern");
    symlinkSync(join(prefix, "bin/discern"), link);
    assert.equal(run(box, link, "--version"), `discern ${version}\n`);
    assertSearches(box, link);

    const plugin = join(prefix, "share/discern/opencode");
    assert.doesNotMatch(readFileSync(join(plugin, "package.json"), "utf8"), /ependencies/);
    assert.equal(await searchInOpenCode(t, await openCode(t), plugin), `${prefix}/bin/discern rpc`);
  });
}

test("the tarball takes only the C and C++ runtimes from the system, and credits the rest", (t) => {
  const box = sandbox(t);
  const prefix = unpackTarball(box);
  const licences = join(prefix, "share/doc/discern/licences");
  const rows = readFileSync(join(licences, "bundled.tsv"), "utf8").trim().split("\n");
  const owners = new Map(rows.map((row) => row.split("\t")));
  // libcurl is loaded on first use, so it must be named for its dependencies to be listed.
  const listing = run(box, "env", "LD_PRELOAD=libcurl.so.4", "ldd", join(prefix, "bin/discern"));
  const loaded = listing.matchAll(/(\S+) => (.*)/g);
  assert.ok(owners.has("libcurl.so.4"));
  for (const [, library, path] of loaded) {
    if (/^lib(c|m|resolv|gcc_s|stdc\+\+)\.so/.test(library)) continue;
    assert.ok(path.startsWith(prefix), `${library} is ${path}`);
    assert.ok(existsSync(join(licences, owners.get(library))), library);
  }
  for (const name of [
    "../copyright",
    "tree-sitter-bash",
    "libcli11-dev",
    "common-licenses/LGPL-3",
  ]) {
    assert.ok(existsSync(join(licences, name)), name);
  }
});

test("the .deb depends on the system's libraries instead of holding them", (t) => {
  const box = sandbox(t);
  assert.match(run(box, "dpkg-deb", "-f", built(".deb"), "Depends"), /libcurl4.*libicu/);
  assert.doesNotMatch(run(box, "dpkg-deb", "-c", built(".deb")), /\.so\b/);
});

test("the man page and each shell's completions know the verbs and their options", (t) => {
  const box = sandbox(t, { env: { LANG: "C.UTF-8" } });
  const prefix = unpackDeb(box);
  const share = join(prefix, "share");
  const overview = run(box, join(prefix, "bin/discern"), "--help");
  const verbs = [...overview.matchAll(/^ {2}([a-z-]+) /gm)].map((row) => row[1]);
  const page = run(box, "man", "-M", join(share, "man"), "discern");
  assert.ok(verbs.includes("search"));
  for (const verb of verbs) assert.ok(page.includes(`   discern ${verb}\n`), verb);
  assert.match(page, /-n, --count N/);

  const shells = {
    bash: (line) =>
      `source ${share}/bash-completion/completions/discern; COMP_WORDS=(${line})
       COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _discern; echo "\${COMPREPLY[@]}"`,
    fish: (line) => `source ${share}/fish/vendor_completions.d/discern.fish; complete -C '${line}'`,
    // zsh completes only at a terminal.
    zsh: (line) =>
      `zmodload zsh/zpty; zpty shell zsh -f
       zpty -w shell 'fpath+=(${share}/zsh/vendor-completions); autoload compinit; compinit -uD'
       zpty -w shell $'${line}\\t\\C-aecho completed:$((1+1)) '
       zpty -r shell seen $'*completed:2*\\n'; print -r -- \${seen##*completed:2}; zpty -d shell`,
  };
  for (const [shell, script] of Object.entries(shells)) {
    const complete = (line) => run(box, "timeout", "60", shell, "-c", script(line));
    assert.match(complete("discern sea"), /\bsearch\b/, shell);
    assert.match(complete("discern search --fresh"), /--freshness/, shell);
    assert.doesNotMatch(complete("discern scrub --fresh"), /--freshness/, shell);
  }
});
