#include "done/done.h"

#include <algorithm>
#include <array>

#include "base/dates.h"
#include "engine/audit.h"
#include "engine/operation.h"
#include "engine/services/judge.h"
#include "engine/services/secrets.h"
#include "engine/services/store.h"

namespace discern::engine {
namespace {

using done::Finding;
using done::Verdict;
using secrets::Scrubbed;

constexpr std::array<secrets::Literal, 1> kSteps = {
    "CREATE TABLE nudges(conversation TEXT NOT NULL, message TEXT NOT NULL, time INTEGER NOT NULL);"
    "CREATE INDEX nudges_by_conversation ON nudges(conversation)"};
constexpr store::Schema kSchema = {"nudges", kSteps};
constexpr Milliseconds kNudgesRemembered = std::chrono::days(180);
constexpr Milliseconds kJudgeTimeout = std::chrono::seconds(8);

// Replaces `finding` if a hosted judge is chosen and doubts that the work is finished.
Status AskJudge(const Call& call, const done::Turn& turn, Finding& finding) {
  DISCERN_ASSIGN(const auto judge, HostedJudge(call));
  if (!judge) return {};
  DISCERN_ASSIGN(const auto checks, Checks(call));
  const judge::Check& check = *checks->Find("done");
  if (!check.enabled) return {};
  DISCERN_ASSIGN(const secrets::Scrubber scrubber, ScrubberOf(call));
  const JsonObject state =
      done::StateFor(turn, [&](std::string_view text) { return scrubber.Scrub(text).str(); });
  DISCERN_ASSIGN(const judge::Judgment judgment,
                 judge->Ask(state, {&check.question, 1}, call.deadline.Within(kJudgeTimeout)));
  const double score = check.Scale(judgment.answers.front());
  const double bar = GetNumber(call.config().Section("doneCheck"), "notifyBelow")
                         .value_or(check.BoundsFor(judge::kHostedJudge).min.value_or(0));
  const bool finished = score > bar;
  finding = {finished ? Verdict::kDone : Verdict::kUnfinished, "judge",
             fmt::format("The judge {} that everything requested is finished ({:.2f}).",
                         finished ? "finds" : "doubts", score)};
  return {};
}

// Tells the user's latest message from the others, even where the host gives no ids.
Scrubbed MessageKey(transcript::Messages messages) {
  const transcript::Message& latest = messages[TurnStart(messages)];
  if (!latest.id.empty()) return Scrubbed::Digest(latest.id);
  const auto count =
      std::ranges::count(messages, transcript::Role::kUser, &transcript::Message::role);
  return Scrubbed::Digest(fmt::format("{} {}", count, latest.text));
}

// Counts a nudge, unless a cap has been reached.
Result<bool> TakeNudge(const Call& call, std::string_view conversation,
                       transcript::Messages messages) {
  const JsonObject& settings = call.config().Section("doneCheck");
  store::Database& state = StateDatabase(call.engine);
  DISCERN_TRY(state.Migrate(kSchema));
  DISCERN_TRY(
      state.Execute("DELETE FROM nudges WHERE time < ?", {NowMs() - kNudgesRemembered.count()}));
  DISCERN_ASSIGN(
      const int64_t added,
      state.Execute("INSERT INTO nudges SELECT ?1, ?2, ?3 WHERE (SELECT count(*) < ?4 AND "
                    "total(message = ?2) < ?5 FROM nudges WHERE conversation = ?1)",
                    {Scrubbed::Digest(conversation), MessageKey(messages), NowMs(),
                     GetInteger(settings, "maxPerConversation").value_or(0),
                     GetInteger(settings, "maxPerMessage").value_or(0)}));
  return added > 0;
}

Result<JsonObject> Done(Call& call, const JsonObject& request) {
  DISCERN_ASSIGN(const auto messages, transcript::ReadMessages(GetArray(request, "messages")));
  const bool may_nudge = GetBool(request, "nudge").value_or(false);
  const std::string_view conversation = GetString(request, "conversation").value_or(call.session);
  if (may_nudge && conversation.empty()) {
    return Fail(ErrorCode::kInvalid, "`nudge` needs a `conversation` to count its caps by");
  }
  if (may_nudge && GetBool(call.config().Section("doneCheck"), "auto") == false) {
    return JsonObject{
        {"verdict", "unsure"}, {"reason", "`doneCheck.auto` is false."}, {"rule", "off"}};
  }
  const done::Turn turn = {.messages = messages,
                           .workspace = call.project->root,
                           .interrupted = GetBool(request, "interrupted").value_or(false),
                           .background = GetBool(request, "background").value_or(false)};
  Finding finding = done::Examine(turn);
  if (finding.verdict == Verdict::kDone) {
    if (const Status asked = AskJudge(call, turn, finding); !asked) {
      finding = {Verdict::kUnsure, "judge-failed",
                 fmt::format("The judge gave no answer: {}.", asked.error().message)};
    }
  }

  JsonObject reply{
      {"verdict", Name(finding.verdict)}, {"reason", finding.reason}, {"rule", finding.rule}};
  std::string_view decision = Name(finding.verdict);
  if (may_nudge && finding.verdict == Verdict::kUnfinished) {
    DISCERN_ASSIGN(const bool allowed, TakeNudge(call, conversation, messages));
    if (allowed) reply["nudge"] = done::NudgeFor(turn, finding);
    decision = allowed ? "nudged" : "capped";
  }
  const bool faulty = finding.rule == "judge-failed" || finding.rule == "unpaired";
  Audit(call, {.kind = "done",
               .severity = faulty ? Severity::kWarning : Severity::kInfo,
               .subject = "done-check",
               .decision = std::string(decision),
               .reason = finding.reason,
               .detail = {{"rule", finding.rule}}});
  return reply;
}

const Registered<Operation> kDone({
    .name = "done",
    .description = "Decide from the evidence whether an agent that has stopped has finished.",
    .schema = R"({"type": "object", "additionalProperties": false, "required": ["messages"],
      "properties": {
        "messages": {"type": "array", "maxItems": 100000, "description": "Each {role, text, tool?, input?, exit?}"},
        "interrupted": {"type": "boolean", "description": "Whether the user stopped the turn"},
        "background": {"type": "boolean", "description": "Whether background work is running"},
        "nudge": {"type": "boolean", "description": "Adds `nudge`, the text for the agent, if the turn is unfinished and the caps allow"},
        "conversation": {"type": "string", "description": "What the caps are counted by"}}})",
    .offered = kCli | kRpc | kHttp | kHook,
    .handler = Done,
});

}  // namespace
}  // namespace discern::engine
