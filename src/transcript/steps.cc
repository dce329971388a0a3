#include "transcript/steps.h"

#include <re2/re2.h>

#include <algorithm>

#include "base/strings.h"
#include "base/utf8.h"
#include "shell/effects.h"
#include "shell/paths.h"

namespace discern::transcript {
namespace {

const LazyRE2 kTestWord = {
    R"((^|[ /:_.-])(tests?|run_?tests?|pytest|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit)"
    R"(|ctest|nextest|bats|spec|e2e)($|[ :_.-])|^(make|ninja) check|^mvnw? verify)"};
const LazyRE2 kLintWord = {
    R"((^|[ /:])(lint|eslint|ruff|flake8|pylint|mypy|pyright|clippy|biome|vet|type-?check)"
    R"(|golangci-lint|shellcheck|rubocop|tsc)($|[ :]))"};
const LazyRE2 kBuildWord = {
    R"((^|[ /:-])(build|compile|make|ninja|gcc|g\+\+|clang|javac|rustc|cargo check)($|[ :]))"};
const LazyRE2 kTestSummary = {
    R"((?m)^Ran \d+ tests? in|\b\d+ (passed|passing|failed|failing)\b|^test result: )"
    R"(|^(#|ℹ) pass \d|\b\d+ (examples?|tests?), \d+ failures?|^Tests run: \d|% tests passed)"};
const LazyRE2 kFailure = {
    R"((?m)(^|[=,:] |^ +)[1-9]\d* (failed|failing|failures?)($|[,;.]| in | \(| \|| =))"
    R"(|\b[1-9]\d* errors? in \d|^FAILED\b|^(--- )?FAIL\b|^test result: FAILED|^(#|ℹ) fail [1-9])"
    R"(|BUILD FAIL|\*\*\* .*Error \d|^error: could not compile|: error TS\d|[1-9]\d* tests failed)"};
// Agents often edit through a throwaway script, which is gone by the time anyone looks.
const LazyRE2 kEditingScript = {
    R"(^\S+ (\S*/)?(apply|fix|patch|edit|modify|update|replace)\w*\.(py|sh|m?js)$)"};

// A program given inline that writes a file, and the first file name that it quotes.
const LazyRE2 kInlineProgram = {R"(^(python|node|ruby|perl)\S*($| -[ce]? | -$))"};
const LazyRE2 kInlineWrite = {R"(open\(.*, *\\?['"][wa]|write_text\(|writeFile|File\.write)"};
const LazyRE2 kQuotedFile = {R"(['"]([\w./-]+\.\w{1,4})\\?['"])"};

// Runners sum up at the end.
std::string_view Tail(std::string_view output) {
  constexpr size_t kBytes = 4000;
  return output.substr(output.size() > kBytes ? CodePointStart(output, output.size() - kBytes) : 0);
}

void AddChanges(const shell::Part& part, const std::string& workspace, std::vector<Step>& steps) {
  for (const shell::Effect& effect : part.effects) {
    const bool writes = effect.action == shell::Action::kWrite;
    if (!writes && effect.action != shell::Action::kDelete) continue;
    const bool inside = shell::IsUnder(effect.target, workspace);
    if (effect.place == shell::Place::kScratch && !inside) continue;
    const size_t prefix = inside ? std::min(workspace.size() + 1, effect.target.size()) : 0;
    steps.push_back({writes ? Deed::kEdits : Deed::kDeletes, effect.target.substr(prefix)});
  }
}

void AddEdit(std::string_view file, const std::string& workspace, std::vector<Step>& steps) {
  AddChanges(shell::AnalyzeFileAccess(shell::Action::kWrite, file, {.cwd = workspace}), workspace,
             steps);
}

void AddFileEdits(const Message& call, const std::string& workspace, std::vector<Step>& steps) {
  if (!call.File().empty()) AddEdit(call.File(), workspace, steps);
  const std::string patch = call.File().empty() ? call.InputText() : "";
  for (const std::string_view line : SplitLines(patch)) {
    if (line.starts_with("*** ") && line.contains(" File: ")) {
      AddEdit(Trim(line.substr(line.find(':') + 1)), workspace, steps);
    }
  }
}

Deed DeedOfRun(const std::string& command, std::string_view output) {
  if (RE2::PartialMatch(command, *kEditingScript)) return Deed::kEdits;
  if (RE2::PartialMatch(command, *kLintWord)) return Deed::kLints;
  if (RE2::PartialMatch(command, *kTestWord) || RE2::PartialMatch(Tail(output), *kTestSummary)) {
    return Deed::kTests;
  }
  return RE2::PartialMatch(command, *kBuildWord) ? Deed::kBuilds : Deed::kRuns;
}

void AddCommand(const Message& call, const std::string& workspace, std::vector<Step>& steps) {
  const std::string whole = call.Command();
  for (const shell::Part& part : shell::Analyze(whole, {.cwd = workspace}).parts) {
    // Further words are arguments, or a program given inline.
    constexpr size_t kWordsOfName = 5;
    const std::string command = OneLine(
        Join(std::span(part.words).first(std::min(part.words.size(), kWordsOfName)), " "), 100);
    if (command.starts_with("git stash")) {
      if (command.contains(" pop") || command.contains(" apply")) {
        steps.push_back({Deed::kUnstashes, command});
      } else if (!command.contains(" list") && !command.contains(" show")) {
        steps.push_back({Deed::kStashes, command});
      }
      continue;
    }
    if (command.starts_with("apply_patch")) AddFileEdits(call, workspace, steps);
    AddChanges(part, workspace, steps);
    const bool runs = std::ranges::any_of(part.effects, [](const shell::Effect& effect) {
      return effect.action == shell::Action::kRun || effect.action == shell::Action::kUnknown;
    });
    if (!runs || command.starts_with("git ")) continue;
    if (std::string file; RE2::PartialMatch(command, *kInlineProgram) &&
                          RE2::PartialMatch(whole, *kInlineWrite) &&
                          RE2::PartialMatch(whole, *kQuotedFile, &file)) {
      AddEdit(file, workspace, steps);
      continue;
    }
    const Deed deed = DeedOfRun(command, call.text);
    steps.push_back({deed, deed == Deed::kEdits ? "source, through " + command : command});
  }
}

}  // namespace

std::vector<Step> StepsOf(const Message& call, const std::string& workspace) {
  std::vector<Step> steps;
  if (call.role != Role::kTool) return steps;
  if (call.kind == ToolKind::kCommand) {
    AddCommand(call, workspace, steps);
  } else if (call.kind == ToolKind::kEdit && !call.Failed()) {
    AddFileEdits(call, workspace, steps);
  } else if (call.kind == ToolKind::kOther && call.tool != "recall" &&
             !ToLower(call.tool).starts_with("web")) {
    const std::string name(call.tool);
    steps.push_back({DeedOfRun(name, call.text), name});
  }
  return steps;
}

bool ReportsFailure(std::string_view output) { return RE2::PartialMatch(Tail(output), *kFailure); }

}  // namespace discern::transcript
