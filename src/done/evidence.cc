#include "done/evidence.h"

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "base/utf8.h"

namespace discern::done {
namespace {

using transcript::Deed;
using transcript::Message;
using transcript::Messages;
using transcript::Step;

// Files whose change cannot alter what a test finds: notes, logs and throwaway scripts.
const LazyRE2 kNotSource = {
    R"((?i)\.(md|mdx|rst|adoc|log|out|bak|orig|rej|tmp|diff|patch|pyc|sqlite3?|db|png)$)"
    R"(|(^|/)(\.git|repro(duce|duction)?(_\w+)?|docs?|tmp|temp|scratch|__pycache__|node_modules|changelog\w*)/|^/dev/)"
    R"(|(^|/)(repro(duce|duction)?|scratch|tmp|temp)([_.\d-][^/]*)?$|(^|/)\.?[^./]*$)"
    R"(|^(debug|check|verify|demo|try|apply|fix|patch|edit|modify|update|test)[_\d-][^/]*$)"};

bool IsSource(const std::string& path) {
  if (path.ends_with(".txt")) return path.contains("CMakeLists") || path.contains("requirements");
  return path.ends_with("Makefile") || !RE2::PartialMatch(path, *kNotSource);
}

// A throwaway script may be meant to fail, so it says nothing of success in general.
bool Answers(const Step& run, Deed kind) {
  if (kind != Deed::kRuns) return run.deed == kind;
  static const RE2 kThrowaway(R"(^(python\S*|node|bash|sh) [^-/ ][^/ ]*_[^/ ]*$)");
  return (run.deed == Deed::kTests || run.deed == Deed::kBuilds) &&
         !RE2::PartialMatch(run.subject, kThrowaway);
}

// In `pytest; grep x log`, the status is not the runner's.
bool HasFailed(const Message& call) {
  if (transcript::ReportsFailure(call.text)) return true;
  static const RE2 kFilterLast(R"([|;&]\s*(grep|rg|diff)\b[^|;&]*$)");
  return call.Failed() && !RE2::PartialMatch(call.Command(), kFilterLast);
}

}  // namespace

LastRun FindLastRun(Messages messages, Deed kind, const std::string& workspace) {
  LastRun run;
  std::set<std::string> deleted;  // What is written and then deleted was scratch.
  bool stashed = false;           // A run between stash and pop tests the old code.
  for (size_t i = messages.size(); i-- > 0;) {
    const Message& call = messages[i];
    const std::vector<Step> steps = StepsOf(call, workspace);
    for (size_t s = steps.size(); s-- > 0;) {
      const auto& [deed, subject] = steps[s];
      if (deed == Deed::kStashes || deed == Deed::kUnstashes) {
        stashed = deed == Deed::kUnstashes;
      } else if (stashed) {
        continue;
      } else if (deed == Deed::kDeletes) {
        deleted.insert(subject);
      } else if (deed == Deed::kEdits) {
        if (run.later_edit.empty() && IsSource(subject) && !deleted.contains(subject)) {
          run.later_edit = subject;
        }
      } else if (Answers(steps[s], kind)) {
        run.call = &call;
        run.command = subject;
        run.failed = HasFailed(call);
        return run;
      } else if (run.later_edit.empty() && !HasFailed(call)) {
        run.later_script |= deed == Deed::kRuns || kind != Deed::kTests;
      }
    }
  }
  return run;
}

std::vector<std::string> OpenTodos(Messages messages) {
  std::vector<std::string> open;
  for (const Message& call : messages) {
    if (call.kind != transcript::ToolKind::kPlan || call.Failed()) continue;
    if (call.input == nullptr || !call.input->is_object()) continue;
    open.clear();
    const JsonObject& input = call.input->get_object();
    for (const Json& item : GetArray(input, input.contains("plan") ? "plan" : "todos")) {
      if (!item.is_object()) continue;
      const JsonObject& todo = item.get_object();
      const auto status = GetString(todo, "status");
      if (status != "pending" && status != "in_progress") continue;
      const auto title = GetString(todo, todo.contains("step") ? "step" : "content");
      open.push_back(OneLine(title.value_or("untitled"), 80));
    }
  }
  return open;
}

bool IsLooping(Messages messages) {
  const Message* last = nullptr;
  int repeats = 0;
  for (size_t i = messages.size(); i-- > 0 && repeats < 3;) {
    const Message& call = messages[i];
    if (call.role != transcript::Role::kTool) continue;
    if (last != nullptr && (call.text != last->text || call.InputText() != last->InputText()))
      break;
    last = &call;
    ++repeats;
  }
  return repeats == 3;
}

}  // namespace discern::done
