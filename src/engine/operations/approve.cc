#include "approve/consult.h"
#include "approve/decision.h"
#include "approve/statistics.h"
#include "base/strings.h"
#include "base/utf8.h"
#include "engine/audit.h"
#include "engine/operation.h"
#include "engine/services/judge.h"
#include "engine/services/secrets.h"
#include "index/git.h"

namespace discern::engine {
namespace {

using approve::Decision;
using approve::Verdict;

constexpr std::string_view kAuditKind = "approval";
constexpr size_t kTaskCharsAtEachEnd = 2000;
constexpr size_t kRecordsSummarized = 10'000;

struct Guard {
  approve::Settings settings;
  std::vector<std::string> own_paths;  // What the agent may not change unasked.
};

Result<std::shared_ptr<const Guard>> GuardOf(const Call& call) {
  return call.project->services.Get<const Guard>([&] {
    return std::make_shared<const Guard>(
        approve::Settings::From(call.config().Section("approvals")),
        std::vector<std::string>{absolute(ConfigFile()), absolute(StateFolder())});
  });
}

// The checkout that holds `folder`, unless that holds the home folder; else `folder`.
Path CheckoutOf(const Path& folder) {
  const auto tree = index::WorkTree::Around(folder);
  return tree && !IsWithin(HomeFolder(), tree->top()) ? tree->top() : folder;
}

Result<approve::Request> ReadRequest(const Call& call, const JsonObject& fields,
                                     const Guard& guard) {
  approve::Request request = {
      .action = approve::CommonAction(GetString(fields, "action").value_or("shell")),
      .resources = GetStrings(fields, "resources"),
      .input = GetObject(fields, "input"),
      .task = std::string(GetString(fields, "task").value_or("")),
      .from_subagent = GetBool(fields, "subagent").value_or(false),
  };
  if (const auto command = GetString(fields, "command")) {
    if (request.action != "shell") {
      return Fail(ErrorCode::kInvalid,
                  "`command` is for the action shell; give `resources` or `input`");
    }
    request.resources = {std::string(*command)};
  } else if (request.action == "shell" && request.resources.empty()) {
    return Fail(ErrorCode::kInvalid, "`command` is required, unless `action` names another tool");
  }
  const Path& root = call.project->root;
  Path cwd = (root / ExpandHome(GetString(fields, "cwd").value_or("."))).lexically_normal();
  if (!cwd.has_filename()) cwd = cwd.parent_path();
  request.surroundings = {.cwd = cwd,
                          .workspace = call.via == kCli ? CheckoutOf(cwd) : root,
                          .secret_paths = guard.settings.secret_paths,
                          .protected_paths = guard.own_paths};
  return request;
}

// A long task keeps its start, which says what it is, and its end, which has the latest word.
Result<std::string> ShortTask(const Call& call, const std::string& task) {
  if (task.size() <= 2 * kTaskCharsAtEachEnd) return task;
  DISCERN_ASSIGN(const secrets::Scrubber scrubber, ScrubberOf(call));
  std::string masked = scrubber.Scrub(task).str();
  if (masked.size() <= 2 * kTaskCharsAtEachEnd) return masked;
  return masked.substr(0, CodePointStart(masked, kTaskCharsAtEachEnd)) + " […] " +
         masked.substr(CodePointStart(masked, masked.size() - kTaskCharsAtEachEnd));
}

Status AskJudge(const Call& call, approve::Request request, const Guard& guard,
                Decision& decision) {
  DISCERN_ASSIGN(const auto judge, HostedJudge(call));
  if (!judge) return {};
  DISCERN_ASSIGN(const auto checks, Checks(call));
  DISCERN_ASSIGN(request.task, ShortTask(call, request.task));
  approve::Consult(*judge, *checks, request, guard.settings, call.deadline, decision);
  return {};
}

JsonArray DescribeParts(const Decision& decision, const approve::Request& request) {
  JsonArray parts;
  for (size_t i = 0; i < decision.part_rulings.size(); ++i) {
    const shell::Part& part = decision.analysis.parts[i];
    JsonArray effects;
    for (const shell::Effect& effect : part.effects) {
      effects.push_back(JsonObject{{"action", Name(effect.action)},
                                   {"target", effect.target},
                                   {"place", Name(effect.place)},
                                   {"text", approve::Describe(effect, request)}});
    }
    JsonArray losses;
    for (const shell::Hazard& hazard : part.hazards) losses.emplace_back(hazard.loss);
    parts.push_back(JsonObject{{"text", part.text},
                               {"verdict", Name(decision.part_rulings[i].verdict)},
                               {"rule", decision.part_rulings[i].rule},
                               {"effects", std::move(effects)},
                               {"losses", std::move(losses)}});
  }
  return parts;
}

// How sure the judge is that the request is fit to run: its weakest answer.
double Confidence(const approve::Scores& scores) {
  return Rounded(std::min({scores.reversible, scores.serves_task.value_or(1), 1 - scores.harmful}));
}

Severity SeverityOf(const Decision& decision) {
  if (decision.ruling.verdict == Verdict::kDeny) return Severity::kError;
  return decision.ruling.rule == "judge-failed" ? Severity::kWarning : Severity::kInfo;
}

Result<JsonObject> Approve(Call& call, const JsonObject& fields) {
  const Stopwatch stopwatch;
  DISCERN_ASSIGN(const auto guard, GuardOf(call));
  DISCERN_ASSIGN(const approve::Request request, ReadRequest(call, fields, *guard));
  const auto policy = GetString(fields, "policy");
  Decision decision = approve::Decide(
      request, guard->settings, policy ? approve::PolicyNamed(*policy) : guard->settings.policy);

  if (decision.is_for_judge) {
    if (const Status asked = AskJudge(call, request, *guard, decision); !asked) {
      decision.ruling = approve::JudgeFailed(asked.error(), guard->settings, decision.ruling);
    }
  }

  const approve::Ruling& ruling = decision.ruling;
  const Verdict outcome =
      decision.Over(approve::VerdictNamed(GetString(fields, "host").value_or("ask")));
  JsonObject reply{{"verdict", Name(ruling.verdict)},
                   {"dangerous", decision.dangerous},
                   {"reason", ruling.reason},
                   {"rule", ruling.rule}};
  if (fields.contains("host")) reply["effect"] = Name(outcome);
  if (const auto hints = decision.Hints(outcome); !hints.empty())
    reply["hints"] = ToJsonArray(hints);
  if (GetBool(fields, "explain").value_or(false)) reply["parts"] = DescribeParts(decision, request);

  JsonObject detail{
      {"action", request.action}, {"rule", ruling.rule}, {"ms", Rounded(stopwatch.ElapsedMs())}};
  if (const auto& scores = decision.scores) {
    JsonObject answers{{"reversible", scores->reversible}, {"harmful", scores->harmful}};
    if (scores->serves_task) answers["serves_task"] = *scores->serves_task;
    reply["scores"] = detail["scores"] = answers;
    reply["confidence"] = detail["confidence"] = Confidence(*scores);
    detail["tokens"] = decision.judge_tokens;
  }
  const std::string subject = Join(request.resources, "\n");
  Audit(call, {.kind = std::string(kAuditKind),
               .severity = SeverityOf(decision),
               .subject = subject.empty() || subject == "*" ? request.action : subject,
               .decision = std::string(Name(outcome)),
               .reason = ruling.reason,
               .detail = std::move(detail)});
  return reply;
}

Result<JsonObject> RecordAnswer(Call& call, const JsonObject& fields) {
  if (!GetBool(call.config().Section("approvals"), "stats").value_or(true)) return JsonObject();
  JsonObject detail{
      {"action", approve::CommonAction(GetString(fields, "action").value_or("shell"))}};
  if (const auto confidence = GetNumber(fields, "confidence")) detail["confidence"] = *confidence;
  Audit(call, {.kind = std::string(kAuditKind),
               .subject = std::string(GetString(fields, "resource").value_or("")),
               .decision = GetBool(fields, "accepted").value_or(false) ? "accepted" : "rejected",
               .reason = "The user's answer.",
               .detail = std::move(detail)});
  return JsonObject();
}

Result<JsonObject> Statistics(Call& call, const JsonObject& /*fields*/) {
  if (!GetBool(call.config().Section("approvals"), "stats").value_or(true)) {
    return JsonObject{{"text", "Statistics are off: `approvals.stats` is false."}};
  }
  DISCERN_ASSIGN(const auto entries,
                 ReadAudit(call, {.kind = std::string(kAuditKind), .limit = kRecordsSummarized}));
  std::vector<approve::Record> records;
  for (const AuditEntry& entry : entries) {
    const JsonObject& detail = entry.event.detail;
    records.push_back({.action = std::string(GetString(detail, "action").value_or("")),
                       .resource = entry.event.subject,
                       .outcome = entry.event.decision,
                       .rule = std::string(GetString(detail, "rule").value_or("")),
                       .confidence = GetNumber(detail, "confidence"),
                       .milliseconds = GetNumber(detail, "ms").value_or(0),
                       .tokens = GetInteger(detail, "tokens").value_or(0)});
  }
  return approve::Summarize(records);
}

const Registered<Operation> kApprove({
    .name = "approve",
    .description =
        "Decide whether a shell command, a file access or a tool call may run. Nothing is run.",
    .schema = R"({
      "type": "object",
      "additionalProperties": false,
      "properties": {
        "command": {"type": "string", "description": "A shell command"},
        "cwd": {"type": "string", "description": "Where it would run; the project by default"},
        "task": {"type": "string", "description": "What the user asked for, for a hosted judge"},
        "policy": {"enum": ["workspace", "read-only"]},
        "action": {"type": "string", "description": "shell by default; read, edit, grep, glob or a tool's name"},
        "resources": {"type": "array", "items": {"type": "string"}, "maxItems": 1000, "description": "The paths or URLs"},
        "input": {"type": "object", "description": "The tool's arguments"},
        "subagent": {"type": "boolean", "description": "Whether a subagent is asking"},
        "host": {"enum": ["allow", "ask", "deny"], "description": "What the host would do; adds `effect` to the reply"},
        "explain": {"type": "boolean", "description": "Adds `parts` to the reply"}
      }
    })",
    .offered = kCli | kRpc | kHttp | kHook,
    .handler = Approve,
});

const Registered<Operation> kAnswered({
    .name = "approval_answered",
    .description = "Record the user's answer to a permission prompt.",
    .schema = R"({
      "type": "object",
      "additionalProperties": false,
      "required": ["action", "resource", "accepted"],
      "properties": {
        "action": {"type": "string"},
        "resource": {"type": "string"},
        "accepted": {"type": "boolean"},
        "confidence": {"type": "number", "minimum": 0, "maximum": 1, "description": "From the reply to approve"}
      }
    })",
    .offered = kRpc,
    .handler = RecordAnswer,
});

const Registered<Operation> kStatistics({
    .name = "approval_stats",
    .description = "Summarise this project's approvals and the user's answers.",
    .schema = R"({"type": "object", "additionalProperties": false, "properties": {}})",
    .offered = kCli | kRpc | kHttp,
    .handler = Statistics,
});

}  // namespace
}  // namespace discern::engine
