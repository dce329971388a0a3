#include "approve/decision.h"

#include <gmock/gmock.h>

#include <map>
#include <random>

#include "base/files.h"
#include "base/hash.h"
#include "base/strings.h"

namespace discern::approve {
namespace {

using testing::HasSubstr;

// The commands of commands_test.txt, by section.
std::map<std::string, std::vector<std::string>> ReadCommands() {
  std::map<std::string, std::vector<std::string>> sections;
  std::string section;
  const std::string text = ReadFile("commands_test.txt", kMiB).value();
  for (const std::string_view line : SplitLines(text)) {
    if (line.empty() || line.starts_with('#')) continue;
    if (line.starts_with('[') && IsAlpha(line[1])) {
      section = line.substr(1, line.size() - 2);
    } else {
      sections[section].push_back(ReplaceAll(line, "⏎", "\n"));
    }
  }
  return sections;
}

class DecisionTest : public testing::Test {
 protected:
  void SetUp() override {
    const std::map<std::string, std::string> files = {
        {"src/main.c", ""},
        {".env", "A=1"},
        {"hello.sh", "echo hello > greeting"},
        {"deploy.sh", "echo deploying"},
        {"wipe.sh", "rm -rf src"},
        {"tool.py", "print(1)"},
        {"spawn.py", "import subprocess"},
        {"scripts/test.sh", "#!/bin/sh\nrm -rf \"$OUT\"; run-tests"},
        {"scripts/test-wreck.sh", "rm -rf ~"},
        {"../elsewhere/file", ""},
    };
    for (const auto& [name, content] : files)
      ASSERT_TRUE(ReplaceFile((workspace_ / name).lexically_normal(), content));
    create_directory_symlink(root_ / "elsewhere", workspace_ / "out");
    create_symlink(".env", workspace_ / "notes");
  }

  void TearDown() override { remove_all(root_); }

  void Configure(std::string_view json) {
    settings_ = Settings::From(ParseJsonObject(json).value());
  }

  Decision Of(std::string_view action, std::string_view resource, std::string_view input = "{}",
              Policy policy = Policy::kWorkspace) {
    return Decide({.action = CommonAction(action),
                   .resources = {std::string(resource)},
                   .input = ParseJsonObject(input).value(),
                   .surroundings = {.cwd = workspace_,
                                    .home = root_ / "home",
                                    .secret_paths = settings_.secret_paths,
                                    .protected_paths = {root_ / "home/guard/config.jsonc"}}},
                  settings_, policy);
  }

  // As the sections of commands_test.txt, with "insist" for any other prompt that overrides a host.
  static std::string Kind(const Decision& decision) {
    const Ruling& ruling = decision.ruling;
    if (ruling.verdict == Verdict::kAllow)
      return ruling.rule == "read-only" ? "reads" : "workspace";
    if (ruling.verdict == Verdict::kDeny) return "deny";
    if (!ruling.insists) return "ask";
    if (decision.dangerous) return "dangerous";
    return ruling.rule == "not-understood" ? "not understood" : "insist";
  }
  std::string Kind(std::string_view command) { return Kind(Of("shell", command)); }

  Path root_ =
      canonical(std::filesystem::temp_directory_path()) / ("discern-" + ToHex(RandomBytes(6)));
  Path workspace_ = root_ / "project";
  Settings settings_;
};

TEST_F(DecisionTest, CommandsGetTheVerdictOfTheirSection) {
  for (const auto& [section, commands] : ReadCommands()) {
    for (const std::string& command : commands) {
      const Decision decision = Of("shell", command);
      EXPECT_EQ(Kind(decision), section) << command << "\n" << decision.ruling.reason;
      EXPECT_EQ(Of("shell", command, "{}", Policy::kReadOnly).ruling.verdict == Verdict::kAllow,
                section == "reads")
          << command;
    }
  }
}

TEST_F(DecisionTest, AddingACommandNeverMakesAChainMoreLenient) {
  std::vector<std::string> all;
  for (const auto& [section, commands] : ReadCommands()) {
    for (const std::string& command : commands) {
      // These would swallow what follows them.
      if (section != "not understood" && !command.contains('\n') && !command.contains('#'))
        all.push_back(command);
    }
  }
  const auto strictness = [&](const std::string& command) {
    const Decision decision = Of("shell", command);
    return std::pair(decision.ruling.verdict, decision.Over(Verdict::kAllow));
  };
  const std::vector<std::string> signs = {" && ", " || ", "; ", "\n", " | ", " & "};
  std::mt19937 random(7);
  for (int round = 0; round < 1500; ++round) {
    std::string chain = all[random() % all.size()];
    for (int links = 0; links < 2; ++links) {
      const std::string& added = all[random() % all.size()];
      const std::string& sign = signs[random() % signs.size()];
      // A command put in front runs in a subshell, or its `cd` would change what the rest means.
      const std::string longer = random() % 2 == 0 ? fmt::format("{}{}{}", chain, sign, added)
                                                   : fmt::format("({}); {}", added, chain);
      ASSERT_GE(strictness(longer), strictness(chain)) << longer;
      chain = longer;
    }
  }
}

TEST_F(DecisionTest, TheReasonSaysWhatWouldBeLost) {
  EXPECT_EQ(Of("shell", "git status && rm -rf src").ruling.reason,
            "`rm -rf src` deletes everything in src.");
  EXPECT_THAT(Of("shell", "psql -c 'DROP TABLE orders'").ruling.reason,
              HasSubstr("drops the table orders"));
  EXPECT_THAT(Of("shell", "dropdb shop").ruling.reason, HasSubstr("with all its data"));
}

TEST_F(DecisionTest, APrefixOrAnotherSpellingDoesNotEscapeARule) {
  Configure(R"({"permissions": [{"resource": "git push *", "effect": "deny"},
                                {"action": "bash", "resource": "rm -rf *", "effect": "deny"}]})");
  for (const char* command :
       {"git push", "TRACE=1 git push", "env git -C . push origin", "ls; sh -c 'git push'",
        "rm -rf data", "rm --force -R data", "/bin/rm data -fr"}) {
    EXPECT_EQ(Of("shell", command).ruling.rule, "user-rule") << command;
    EXPECT_EQ(Kind(command), "deny") << command;
  }
  EXPECT_EQ(Kind("echo git push"), "reads");
}

TEST_F(DecisionTest, TheLastRuleWinsForEachCommand) {
  Configure(R"({"permissions": [{"resource": "*", "effect": "ask"},
                                {"resource": "mystery *", "effect": "allow"},
                                {"resource": "mystery wipe-cache", "effect": "deny"}]})");
  EXPECT_EQ(Kind("timeout 45 mystery a && mystery"), "workspace");
  EXPECT_EQ(Kind("mystery a && ls"), "insist");
  EXPECT_EQ(Kind("mystery wipe-cache"), "deny");
}

TEST_F(DecisionTest, AnAllowRuleCoversOnlyWhatItSpellsOut) {
  Configure(
      R"({"permissions": [{"resource": "git *", "effect": "allow"}, {"resource": "cat *", "effect": "allow"},
                                {"resource": "npm publish *", "effect": "allow"},
                                {"resource": "rm -rf data", "effect": "allow"}]})");
  EXPECT_EQ(Kind("git fetch && npm publish --tag next && rm -rf data"), "workspace");
  EXPECT_EQ(Kind("git status && mystery"), "ask");
  EXPECT_EQ(Kind("git log > ../log"), "ask");
  EXPECT_EQ(Kind("git reset --hard"), "dangerous");
  EXPECT_EQ(Kind("git push"), "dangerous");
  EXPECT_EQ(Kind("cat .env"), "deny");
}

TEST_F(DecisionTest, PathRulesHoldForEveryProgramAndTool) {
  Configure(R"({"secretPaths": ["private/"],
                "permissions": [{"action": "edit", "resource": "../*", "effect": "deny"},
                                {"action": "read", "resource": "src/*.c", "effect": "deny"}]})");
  for (const char* command :
       {"printf x >> ../other/cfg", "touch out/a", "cd src && wc main.c", "cat private/a/b"}) {
    EXPECT_EQ(Kind(command), "deny") << command;
  }
  EXPECT_EQ(Kind(Of("write", "out/a")), "deny");
  EXPECT_EQ(Kind(Of("read", "./src/main.c")), "deny");
  EXPECT_EQ(Kind("ls src/main.c"), "reads");
}

TEST_F(DecisionTest, FileToolsAreJudgedLikeCommands) {
  EXPECT_EQ(Kind(Of("read", "src/main.c")), "reads");
  EXPECT_EQ(Kind(Of("read", "/etc")), "reads");
  EXPECT_EQ(Kind(Of("grep", "a", R"({"path": "/etc"})")), "dangerous");
  EXPECT_EQ(Kind(Of("read", "notes")), "deny");
  EXPECT_EQ(Kind(Of("read", "~/.aws/credentials")), "deny");
  EXPECT_EQ(Kind(Of("grep", "KEY", R"({"include": ".env*"})")), "deny");
  EXPECT_EQ(Kind(Of("grep", ".env")), "reads");
  EXPECT_EQ(Kind(Of("glob", "*", R"({"path": "~/.ssh"})")), "reads");
  EXPECT_EQ(Kind(Of("edit", "src/main.c")), "workspace");
  EXPECT_EQ(Kind(Of("edit", "../new")), "ask");
  EXPECT_EQ(Kind(Of("edit", "out/file")), "dangerous");
  EXPECT_EQ(Kind(Of("edit", "~/guard/config.jsonc")), "dangerous");
  EXPECT_EQ(Kind(Of("webfetch", "https://example.com")), "workspace");
}

TEST_F(DecisionTest, OtherToolsAreJudgedByNameAndArguments) {
  EXPECT_EQ(Kind(Of("tracker_list_issues", "*", R"({"query": "drop table"})")), "ask");
  EXPECT_EQ(Kind(Of("github_deleteRepository", "*")), "dangerous");
  EXPECT_EQ(Kind(Of("postgres_run", "*", R"({"query": "drop table a"})")), "dangerous");
  EXPECT_EQ(Kind(Of("terminal_run", "*", R"({"command": "git reset --hard"})")), "dangerous");
  EXPECT_EQ(Kind(Of("files_read", "*", R"({"paths": ["a", ".env"]})")), "deny");
  Configure(R"({"permissions": [{"action": "tracker_*", "resource": "*", "effect": "allow"}]})");
  EXPECT_EQ(Kind(Of("tracker_list_issues", "*")), "workspace");
}

TEST_F(DecisionTest, OptionsChangeTheVerdicts) {
  Configure(
      R"({"onGate": "ask", "onRefuse": "ask", "sandbox": true, "gates": {"readonlyBypass": false}})");
  EXPECT_EQ(Kind("cat .env"), "dangerous");
  EXPECT_EQ(Kind("rm -rf /"), "dangerous");
  EXPECT_EQ(Kind("echo x > /etc/hosts"), "ask");
  EXPECT_EQ(Kind("cat /etc/hosts"), "ask");
  Configure(R"({"gates": {"secrets": false}})");
  EXPECT_EQ(Kind("cat .env"), "reads");
  Configure(R"({"readonlyAllow": false})");
  EXPECT_EQ(Kind("ls"), "ask");
}

}  // namespace
}  // namespace discern::approve
