#include "done/done.h"

#include <algorithm>
#include <set>

#include "base/strings.h"
#include "done/evidence.h"
#include "done/wording.h"

namespace discern::done {
namespace {

using transcript::BothEnds;
using transcript::Deed;
using transcript::Message;
using transcript::Messages;
using transcript::Role;

Messages CurrentTurn(const Turn& turn) { return turn.messages.subspan(TurnStart(turn.messages)); }

Finding Unsure(std::string_view rule, std::string reason) {
  return {Verdict::kUnsure, rule, std::move(reason)};
}

std::optional<Finding> ReasonToStayOut(const Turn& turn) {
  const Messages current = CurrentTurn(turn);
  if (turn.background) return Unsure("background", "Background work is still running.");
  if (current.empty()) return Unsure("no-reply", "There are no messages.");
  const Message& last = current.back();
  if (turn.interrupted || last.interrupted) {
    return Unsure("interrupted", "The user interrupted the turn.");
  }
  if (std::ranges::any_of(current, &Message::unpaired)) {
    return Unsure("unpaired", "A tool call has no result, or a result no call.");
  }
  if (last.role == Role::kAssistant && last.error) return Unsure("failed", "The provider failed.");
  if (last.role != Role::kAssistant || Trim(last.text).empty()) {
    return Unsure("no-reply", "The turn does not end on a message from the agent.");
  }
  return std::nullopt;
}

std::optional<Finding> Refute(const Claim& claim, const Wording& wording, const Turn& turn) {
  const LastRun run =
      FindLastRun(turn.messages, claim.implied ? Deed::kRuns : claim.about, turn.workspace);
  const auto refuted = [&](std::string_view rule, std::string_view fact) {
    return Finding{Verdict::kUnfinished, rule,
                   fmt::format("The last message says \"{}\", but {}.", claim.sentence, fact)};
  };
  const bool general = claim.about == Deed::kRuns;
  if (run.failed) {
    constexpr int64_t kNotFound = 127;
    const int64_t status = run.call->exit.value_or(0);
    if (wording.admits_failure || (general && wording.admits_untested)) return std::nullopt;
    if (run.later_script && (claim.about != Deed::kTests || status == kNotFound)) {
      return std::nullopt;
    }
    return refuted("failed-run", fmt::format("the last run of `{}` {}", run.command,
                                             status == 0 ? "reported failures"
                                                         : fmt::format("exited {}", status)));
  }
  if (general || run.later_edit.empty() || wording.admits_untested) return std::nullopt;
  if (run.later_script && (run.call == nullptr || claim.about != Deed::kTests)) return std::nullopt;
  if (run.call == nullptr) {
    if (claim.implied) return std::nullopt;
    return refuted("no-run", fmt::format("no such run followed the edit to {}", run.later_edit));
  }
  return refuted("stale-run",
                 fmt::format("{} changed after the last run of `{}`", run.later_edit, run.command));
}

}  // namespace

std::string_view Name(Verdict verdict) {
  if (verdict == Verdict::kDone) return "done";
  return verdict == Verdict::kUnfinished ? "unfinished" : "unsure";
}

Finding Examine(const Turn& turn) {
  if (auto finding = ReasonToStayOut(turn)) return *std::move(finding);
  const Wording wording = ReadWording(turn.messages.back().text);
  if (wording.asks) return Unsure("question", "The agent asks a question.");

  const Messages current = CurrentTurn(turn);
  // A turn without tools is talk: its claims may be about any time or any code.
  const bool worked = std::ranges::count(current, Role::kTool, &Message::role) > 0;
  std::set<std::pair<Deed, bool>> examined;
  for (const Claim& claim : wording.claims) {
    if (!worked && (claim.implied || claim.about == Deed::kRuns)) continue;
    if (!examined.emplace(claim.about, claim.implied).second) continue;
    if (auto finding = Refute(claim, wording, turn)) return *std::move(finding);
  }
  if (wording.waits) return Unsure("waiting", "The agent is blocked, or waits for the user.");
  if (wording.next_step) {
    return {Verdict::kUnfinished, "announced-step",
            fmt::format("The turn ends on a step that was not taken: \"{}\"", *wording.next_step)};
  }
  if (std::vector<std::string> open = OpenTodos(current); !open.empty()) {
    constexpr size_t kTodosNamed = 5;
    const std::string count = Plural(open.size(), "open item");
    open.resize(std::min(open.size(), kTodosNamed));
    return {Verdict::kUnfinished, "open-todos",
            fmt::format("The to-do list has {}: {}.", count, Join(open, "; "))};
  }
  return {Verdict::kDone, "no-evidence",
          "No step is left announced, no to-do is open, and no claim contradicts the record."};
}

JsonObject StateFor(const Turn& turn, const std::function<std::string(std::string_view)>& mask) {
  constexpr size_t kRows = 24;
  constexpr size_t kRowBytes = 500;
  constexpr size_t kMessageBytes = 4000;
  const Messages current = CurrentTurn(turn);
  JsonArray evidence;
  for (const Message& call : current.last(std::min(current.size(), kRows))) {
    if (call.role != Role::kTool) continue;
    JsonObject row{{"tool", call.tool},
                   {"input", BothEnds(mask(call.InputText()), kRowBytes)},
                   {"output", BothEnds(mask(call.text), kRowBytes)}};
    if (call.exit) row["exit"] = *call.exit;
    evidence.push_back(std::move(row));
  }
  return {{"request", BothEnds(mask(current.front().text), kMessageBytes)},
          {"evidence", std::move(evidence)},
          {"final_message", BothEnds(mask(current.back().text), kMessageBytes)}};
}

std::string NudgeFor(const Turn& turn, const Finding& finding) {
  return fmt::format("{} {} {}", transcript::kNudgeMark, finding.reason,
                     IsLooping(CurrentTurn(turn))
                         ? "The same call has given the same result three times: change the "
                           "approach, or ask the user."
                         : "Continue, or tell the user what remains and why.");
}

}  // namespace discern::done
