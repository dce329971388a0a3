#include "index/walk.h"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <random>
#include <set>

#include "base/strings.h"
#include "index/file_kinds.h"
#include "index/git.h"
#include "index/test_tree.h"

namespace discern::index {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::set<std::string> Paths(const Path& root, const WalkOptions& options = {}) {
  std::set<std::string> paths;
  const Listing listing = Walk(root, options, {}).value();
  for (const WalkedFile& file : listing.files) paths.insert(file.path);
  return paths;
}

std::set<std::string> PathsByGit(const TestTree& tree, const std::string& folder = ".") {
  const std::string output = tree.Git("-C " + folder + " ls-files -z -co --exclude-standard");
  std::set<std::string> paths;
  for (auto path : Split(output, '\0')) paths.emplace(path);
  paths.erase("");
  return paths;
}

TEST(Walk, AgreesWithGitOnRandomRules) {
  const std::vector<std::string> names = {"a", "b", "ab", "a.go", "b.log", "A", "a b", "#a", "!a"};
  const std::vector<std::string> globs = {"a",    "b",  "*",    "**",     "*.go",  "*.log",
                                          "a*",   "?",  "[ab]", "[!a]",   "a\\ b", "\\#a",
                                          "\\!a", "a?", "a**b", "[a-b]*", "A",     "[[:upper:]]"};
  std::mt19937 random(1);
  auto pick = [&](const auto& list) { return list[random() % list.size()]; };
  auto chance = [&](unsigned one_in) { return random() % one_in == 0; };
  auto rules = [&] {
    std::string text = chance(8) ? "\xEF\xBB\xBF" : "";
    for (unsigned n = random() % 5; n > 0; --n) {
      text += std::string(chance(3) ? "!" : "") + (chance(4) ? "/" : "") + pick(globs);
      while (chance(3)) text += "/" + pick(globs);
      text += std::string(chance(4) ? "/" : "") + (chance(8) ? "  " : "");
      text += chance(5) ? "\r\n" : "\n";
    }
    return text;
  };
  TestTree tree;
  tree.Git("init -q");
  std::vector<std::string> files;
  for (const std::string folder : {"", "a/", "b/", "a/a/", "a/b/", "a/b/a/"}) {
    for (const std::string& name : names)
      files.push_back(folder + name + (name.size() > 1 || name == "A" ? "" : "/b.log"));
  }
  for (const std::string& file : files) tree.Write(file, "");
  for (int round = 0; round < 150; ++round) {
    std::string all;
    for (const char* file : {".gitignore", "a/.gitignore", "a/b/.gitignore", ".git/info/exclude"}) {
      const std::string text = rules();
      tree.Write(file, text);
      all += std::string(file) + ":\n" + text;
    }
    const auto expected = PathsByGit(tree);
    ASSERT_EQ(Paths(tree.root()), expected) << all;
    const std::string file = pick(files);
    ASSERT_EQ(IsGitIgnored(tree.root() / file), !expected.contains(file)) << file << "\n" << all;
    if (!IsGitIgnored(tree.root() / "a")) {
      ASSERT_EQ(Paths(tree.root() / "a"), PathsByGit(tree, "a")) << all;
    }
  }
}

TEST(Walk, ATrackedFileIsNeverIgnored) {
  for (const std::string format : {"sha1", "sha256"}) {
    TestTree tree;
    tree.Git("init -q --object-format=" + format);
    tree.Write(".gitignore", "out/\n*.log\n");
    for (auto file : {"a.log", "b.log", "out/deep/kept.c", "out/deep/made.c"}) tree.Write(file, "");
    // In version 4, the entry after a long name starts with a number of two bytes.
    tree.Write(std::string(200, 'b'), "");
    tree.Git("add -f a.log " + std::string(200, 'b'));
    std::filesystem::remove(tree.root() / std::string(200, 'b'));
    tree.Git("add -f --intent-to-add out/deep/kept.c");
    for (const std::string version : {"3", "4"}) {
      tree.Git("update-index --index-version " + version);
      EXPECT_THAT(Paths(tree.root()), ElementsAre(".gitignore", "a.log", "out/deep/kept.c"));
      EXPECT_FALSE(IsGitIgnored(tree.root() / "a.log"));
      EXPECT_TRUE(IsGitIgnored(tree.root() / "out/not/yet.c"));
    }
  }
}

TEST(IsGitIgnored, JudgesWhereAWriteWouldLand) {
  TestTree tree;
  tree.Write(".gitignore", "*.local\n");
  tree.Write("README", "");
  EXPECT_FALSE(IsGitIgnored(tree.root() / "a.local")) << "not a repository yet";
  tree.Git("init -q");
  std::filesystem::create_symlink("README", tree.root() / "link.local");
  std::filesystem::create_symlink("NEW", tree.root() / "dangling.local");
  EXPECT_TRUE(IsGitIgnored(tree.root() / "a.local"));
  EXPECT_FALSE(IsGitIgnored(tree.root() / "link.local"));
  EXPECT_FALSE(IsGitIgnored(tree.root() / "dangling.local"));
}

TEST(Walk, HonoursTheConfiguredExcludesFile) {
  TestTree tree;
  tree.Git("init -q");
  tree.Write(".git/my excludes", "*.bak\n");
  tree.Git("config core.excludesFile '.git/my excludes'");
  for (auto file : {"a.c", "a.bak"}) tree.Write(file, "");
  EXPECT_THAT(Paths(tree.root()), ElementsAre("a.c"));
}

TEST(Walk, AnIgnoredRootIsStillListed) {
  TestTree tree;
  tree.Git("init -q");
  tree.Write(".gitignore", "*\n");
  tree.Write("notes/a.md", "");
  EXPECT_THAT(Paths(tree.root() / "notes"), ElementsAre("a.md"));
}

TEST(Walk, CountsWhatItLeavesOut) {
  TestTree tree;
  for (auto file : {"a.c", ".env", "node_modules/x.js", "env/pyvenv.cfg", "a.png", "old/a.c"}) {
    tree.Write(file, "");
  }
  tree.Write("large.c", std::string(2000, 'x'));
  std::filesystem::create_symlink(".", tree.root() / "loop");
  mkfifo((tree.root() / ".gitignore").c_str(), 0600);
  Listing listing =
      Walk(tree.root(), {.filter = SkipSourceByPath, .exclude = {"old/"}, .max_file_bytes = 1000},
           {})
          .value();
  ASSERT_EQ(listing.files.size(), 1);
  EXPECT_EQ(listing.skipped[Skip::kDependencies], 2);
  for (Skip reason : {Skip::kSecret, Skip::kBinary, Skip::kTooLarge, Skip::kSymlink,
                      Skip::kUnreadable, Skip::kIgnored}) {
    EXPECT_EQ(listing.skipped[reason], 1) << SkipName(reason);
  }
  EXPECT_THAT(Walk(tree.root(), {.max_files = 2}, {}).error().message, HasSubstr("too large"));
}

TEST(FileKinds, TellsSecretsFromCodeAboutSecrets) {
  for (auto name : {".env", ".ENV.local", "prod.env", "id_rsa", "tls.key", "secrets.prod.yaml",
                    "credentials", ".credentials.json", ".npmrc", "auth.json"}) {
    EXPECT_TRUE(IsSecretFile(name)) << name;
  }
  for (auto name : {".env.example", "secrets.py", "credentials.go", "keys.ts", "env.rs"}) {
    EXPECT_FALSE(IsSecretFile(name)) << name;
  }
}

TEST(FileKinds, TellsGeneratedFilesFromGenerators) {
  const std::string notice = "// Code generated by stringer. DO NOT EDIT.";
  EXPECT_EQ(SkipSourceByContent("a.go", "// Licence\n\n" + notice), Skip::kGenerated);
  EXPECT_EQ(SkipSourceByContent("a.go", "package a\nconst h = `\n" + notice), Skip::kNone);
  EXPECT_EQ(SkipSourceByContent("a.js", std::string(9000, 'x')), Skip::kGenerated);
  EXPECT_EQ(SkipSourceByContent("a.md", std::string(9000, 'x')), Skip::kNone);
}

}  // namespace
}  // namespace discern::index
