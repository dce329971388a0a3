#include "shell/effects.h"

#include <gmock/gmock.h>

#include <random>

namespace discern::shell {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Analysis Of(std::string_view command) {
  return Analyze(command, {.cwd = "/srv/none/app", .home = "/home/none"});
}

std::vector<std::string> PathEffects(std::string_view command) {
  std::vector<std::string> found;
  for (const Part& part : Of(command).parts) {
    for (const Effect& effect : part.effects) {
      if (effect.place == Place::kNone || effect.action == Action::kList) continue;
      found.push_back(std::string(Name(effect.action)) + " " + effect.target);
    }
  }
  return found;
}

std::string Repeated(std::string_view text, int times) {
  std::string repeated;
  for (int i = 0; i < times; ++i) repeated += text;
  return repeated;
}

TEST(Effects, PathsAreResolved) {
  EXPECT_THAT(
      PathEffects("cd web && sort ../a ~/b > out 2>&1"),
      ElementsAre("writes /srv/none/app/web/out", "reads /srv/none/app/a", "reads /home/none/b"));
  EXPECT_THAT(PathEffects("d='x y'; touch \"$d\"/{a,b} $'\\x63'"),
              ElementsAre("writes /srv/none/app/x y/a", "writes /srv/none/app/x y/b",
                          "writes /srv/none/app/c"));
  EXPECT_THAT(PathEffects("(cd /opt && ls); touch a"), ElementsAre("writes /srv/none/app/a"));
}

TEST(Effects, AFailedCdLeavesTheOldFolderPossible) {
  EXPECT_THAT(PathEffects("cd gone; rm a"),
              ElementsAre("deletes /srv/none/app/gone/a", "deletes /srv/none/app/a"));
  EXPECT_THAT(PathEffects("cd gone || exit; rm a"), ElementsAre("deletes /srv/none/app/gone/a"));
}

TEST(Effects, SaysWhetherDataCanLeave) {
  EXPECT_FALSE(Of("echo x | sed s/x/y/ >> notes").MaySendData());
  for (const char* command :
       {"curl example.com", "make test", "mystery", "ls '", "echo x > /dev/tcp/h/1"}) {
    EXPECT_TRUE(Of(command).MaySendData()) << command;
  }
  EXPECT_THAT(Of("curl -d x https://u:p@API.example.com:8443/a; scp f me@box:/tmp").Hosts(),
              ElementsAre("api.example.com", "box"));
}

TEST(Effects, SaysWhereItWrites) {
  EXPECT_THAT(Of("echo x | tee a > /tmp/b 2>/dev/null").WrittenPaths(),
              testing::Optional(ElementsAre("/tmp/b", "/srv/none/app/a")));
  EXPECT_EQ(Of("echo x > $OUT").WrittenPaths(), std::nullopt);
  EXPECT_EQ(Of("python gen.py").WrittenPaths(), std::nullopt);
}

TEST(Effects, OtherSpellingsResemble) {
  EXPECT_TRUE(Resembles(Of("/bin/rm --force -R data").parts[0], "rm -rf *"));
  EXPECT_TRUE(Resembles(Of("A=1 git -C web push origin --force").parts[0], "git push -f *"));
  EXPECT_FALSE(Resembles(Of("rm -f data").parts[0], "rm -rf *"));
  EXPECT_FALSE(Resembles(Of("git pushd").parts[0], "git push *"));
}

TEST(Effects, LimitsAreFaults) {
  EXPECT_THAT(Of(std::string(kMaxCommandBytes + 1, 'a')).fault, HasSubstr("longer than 128 KiB"));
  EXPECT_THAT(Of(Repeated("echo $(", 5000) + "ls" + Repeated(")", 5000)).fault,
              HasSubstr("nested too deeply"));
  EXPECT_THAT(Of(Repeated("env ", 5000) + "ls").fault, HasSubstr("nested too deeply"));
  EXPECT_THAT(Of("echo " + Repeated("{a,b}", 40)).fault, HasSubstr("too many"));
  EXPECT_THAT(Of("a=x;" + Repeated("a=$a$a;", 60)).fault, HasSubstr("too many"));
  EXPECT_THAT(Of(Repeated("(", 100'000)).fault, HasSubstr("too many words"));
  EXPECT_THAT(Of("echo 'open").fault, HasSubstr("could not be parsed"));
  EXPECT_EQ(Of(Repeated("ls && ", 2000) + "ls").fault, "");
}

TEST(Effects, TheGrammarsWeakSpotsAreSafe) {
  EXPECT_EQ(Of("cat <<E\n" + std::string(100'000, 'x') + "\nE").fault, "");
  EXPECT_EQ(Of("echo {\U0010FFFD..1} {1\U0010FFFD}").fault, "");
  for (std::size_t length = 990; length < 1030; ++length) {
    EXPECT_NE(Of("cat <<" + std::string(length, 'E') + "\nx\n").fault, "");
  }
}

TEST(Effects, AnyMixOfShellSyntaxGetsAnAnswer) {
  const std::vector<std::string_view> pieces = {
      " ",     " ",       " ",      "\n",         ";",       "&&",        "||",      "|",
      "&",     "(",       ")",      "{ ",         "}",       "$(",        "${",      "$((",
      "))",    "`",       "'",      "\"",         "\\",      "<",         ">",       "<<E\n",
      "\nE\n", "<<<",     "<(",     "[ ",         " ]",      "=",         "$",       "~",
      "*",     "/",       "..",     ",",          "%",       "a",         "-c ",     "-",
      "--",    "#",       "@",      ":",          "cd ",     "bash ",     "sed ",    "awk ",
      "find ", "-exec ",  "xargs ", "env ",       "printf ", "for a in ", "; do ",   "; done",
      "if ",   "; then ", "; fi",   "case a in ", "esac",    "f() ",      "python ", "psql ",
      "curl ", "tar ",    "git ",   "cp ",        "read ",   "export ",   "ssh ",    "fd ",
      "-x ",   "\xff"};
  std::mt19937 random(7);
  for (int round = 0; round < 5000; ++round) {
    std::string command;
    for (auto count = random() % 12; count > 0; --count)
      command += pieces[random() % pieces.size()];
    const Analysis analysis = Of("reboot\n" + command);
    const bool saw_reboot = !analysis.parts.empty() && !analysis.parts[0].hazards.empty();
    ASSERT_TRUE(saw_reboot || !analysis.fault.empty()) << command;
  }
}

}  // namespace
}  // namespace discern::shell
