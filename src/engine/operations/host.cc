// What a host's plugin needs beyond the features' own operations.

#include <algorithm>

#include "base/json_outline.h"
#include "engine/agent_tool.h"
#include "engine/audit.h"
#include "engine/conversation.h"
#include "engine/services/judge.h"
#include "engine/services/search.h"
#include "engine/services/secrets.h"
#include "engine/services/store.h"
#include "engine/toasts.h"

namespace discern::engine {
namespace {

// Settings that fit the schema and yet cannot work. Having no search key is not a mistake.
std::vector<std::string> ProblemsOf(Call& call) {
  std::vector<std::string> problems;
  if (const auto scrubber = ScrubberOf(call); !scrubber)
    problems.emplace_back(scrubber.error().message);
  if (const auto judge = HostedJudge(call); !judge) problems.emplace_back(judge.error().message);
  if (const auto checks = Checks(call); !checks) problems.emplace_back(checks.error().message);
  const JsonObject& search = call.config().Section("search");
  if (!Pick(search, {"apiKey", "keyFile", "endpoint"}).empty() ||
      GetString(search, "provider") != "langsearch") {
    const JsonObject described = DescribeSearch(call).value_or(JsonObject());
    if (const auto problem = GetString(described, "problem")) problems.emplace_back(*problem);
  }
  return problems;
}

Result<JsonObject> Profile(Call& call, const JsonObject& request) {
  JsonObject reply;
  JsonArray tools;
  for (const AgentTool& tool : Registered<AgentTool>::All()) {
    JsonObject definition{{"name", tool.name},
                          {"description", tool.description},
                          {"input", ParseJsonObject(tool.schema).value()},
                          {"available", tool.available(call)}};
    // These two take the place of the host's own.
    if (tool.name == "websearch" || tool.name == "webfetch") {
      reply[tool.name] = std::move(definition);
    } else {
      tools.emplace_back(std::move(definition));
    }
  }
  reply["tools"] = std::move(tools);
  if (GetBool(GetObject(reply, "websearch"), "available") == true) {
    const JsonObject& search = call.config().Section("search");
    const bool is_langsearch = GetString(search, "provider") == "langsearch";
    reply["searchProvider"] = {{"id", is_langsearch ? "langsearch" : "discern"},
                               {"name", is_langsearch ? "LangSearch" : "discern"},
                               {"setDefault", GetBool(search, "setDefault") == true}};
  }
  CheckJudgeInBackground(call);
  std::vector<std::string> problems = GetStrings(request, "problems");
  std::ranges::move(ProblemsOf(call), std::back_inserter(problems));
  for (const std::string& problem : problems) {
    // The plugin shows these, also to a user who attaches later: no toast from here.
    Audit(call, {.kind = "config",
                 .severity = Severity::kWarning,
                 .subject = "options",
                 .decision = "invalid",
                 .reason = problem});
  }
  reply["problems"] = ToJsonArray(problems);
  reply["toastProblems"] = ReachesToastFloor(call.config(), "config", Severity::kError);
  JsonObject& enabled = reply["enabled"].emplace_object();
  for (const auto& [key, section] : call.config().All()) enabled[key] = call.config().Enabled(key);
  return reply;
}

Result<JsonObject> RunTool(Call& call, const JsonObject& request) {
  return RunAgentTool(call, GetString(request, "name").value_or(""), GetObject(request, "input"));
}

Result<JsonObject> TakePrompt(Call& call, const JsonObject& request) {
  const std::string_view text = GetString(request, "text").value_or("");
  NotePrompt(call, text);
  const JsonObject item{{"text", text}, {"role", "user"}};
  DISCERN_TRY(Invoke(call, "mask", {{"items", JsonArray(1, item)}}));
  DISCERN_TRY(OriginalsOf(call.engine).Touch(call.session));
  return JsonObject();
}

Result<JsonObject> ForgetConversation(Call& call, const JsonObject& request) {
  DISCERN_TRY(OriginalsOf(call.engine).Release(GetString(request, "conversation").value_or("")));
  return JsonObject();
}

Result<JsonObject> RecordSwitch(Call& call, const JsonObject& request) {
  const bool off = GetString(request, "state") == "off";
  const std::string text = off ? "Off for this conversation: nothing new is screened or masked. "
                                 "Placeholders still restore."
                               : "On for this conversation.";
  Audit(call, {.kind = "config",
               .severity = off ? Severity::kWarning : Severity::kInfo,
               .subject = "/discern",
               .decision = off ? "off" : "on",
               .reason = text});
  return JsonObject{{"text", text}};
}

Result<JsonObject> DescribeStatus(Call& call, const JsonObject& request) {
  DISCERN_ASSIGN(const JsonObject status, Invoke(call, "status", request));
  JsonObject ordered = Pick(status, {"protections", "savings", "events", "judge", "search"});
  ordered.insert(status.begin(), status.end());
  return JsonObject{{"text", Outline(ordered)}};
}

// Each choice has the `judge` settings that select it.
Result<JsonObject> ListJudges(Call& call, const JsonObject& request) {
  const std::string provider(GetString(call.config().Section("judge"), "provider").value_or(""));
  JsonArray choices;
  const auto add = [&](std::string_view id, std::string_view description, JsonObject settings) {
    choices.push_back(
        {{"id", id}, {"description", description}, {"settings", std::move(settings)}});
  };
  add("local", "the embedded specialists; nothing leaves this machine", {{"provider", "local"}});
  std::string current = "local";
  DISCERN_ASSIGN(const std::vector<std::string> configured, JudgeModels(call));
  const std::vector<std::string> offered = GetStrings(request, "offered");
  if (provider == "opencode") {
    const auto named = std::ranges::find_if(offered, [&](const std::string& id) {
      return configured.empty() || id == configured.front() ||
             id.ends_with('/' + configured.front());
    });
    current = named == offered.end() ? "" : *named;
  } else if (!configured.empty()) {
    current = configured.front();
    for (const std::string& model : configured)
      add(model, "sends masked text to " + provider, {{"model", model}});
  }
  for (const std::string& model : offered) {
    add(model, "sends masked text through your OpenCode login",
        {{"provider", "opencode"}, {"model", model}});
  }
  return JsonObject{{"current", current}, {"models", std::move(choices)}};
}

const Registered<Operation> kProfile({
    .name = "profile",
    .description =
        "Describe the tools, the search provider and the features that a host should offer.",
    .schema = R"({"type": "object", "additionalProperties": false, "properties": {
      "problems": {"type": "array", "items": {"type": "string"}, "description": "From `open`."}}})",
    .offered = kRpc,
    .handler = Profile,
});

const Registered<Operation> kTool({
    .name = "tool",
    .description = "Run one of the agent's tools.",
    .schema = R"({"type": "object", "required": ["name", "input"], "additionalProperties": false,
      "properties": {"name": {"type": "string"}, "input": {"type": "object"}}})",
    .offered = kRpc,
    .handler = RunTool,
});

const Registered<Operation> kUserPrompt({
    .name = "user_prompt",
    .description = "Take note of the addresses and secrets in a message that the user typed.",
    .schema = R"({"type": "object", "required": ["text"], "additionalProperties": false,
      "properties": {"text": {"type": "string"}}})",
    .offered = kRpc,
    .handler = TakePrompt,
});

const Registered<Operation> kDeleted({
    .name = "conversation_deleted",
    .description = "Let the texts that a conversation could recall expire.",
    .schema = R"({"type": "object", "required": ["conversation"], "additionalProperties": false,
      "properties": {"conversation": {"type": "string"}}})",
    .offered = kRpc,
    .handler = ForgetConversation,
});

const Registered<Operation> kSwitched({
    .name = "switched",
    .description = "Record that the user switched discern off or on for a conversation.",
    .schema = R"({"type": "object", "required": ["state"], "additionalProperties": false,
      "properties": {"state": {"enum": ["on", "off"]}}})",
    .offered = kRpc,
    .handler = RecordSwitch,
});

const Registered<Operation> kJudges({
    .name = "judges",
    .description =
        "List the judges that a conversation can pick, given the host's decision models.",
    .schema = R"({"type": "object", "additionalProperties": false,
      "properties": {"offered": {"type": "array", "items": {"type": "string"}}}})",
    .offered = kRpc,
    .handler = ListJudges,
});

const Registered<Operation> kStatusText({
    .name = "status_text",
    .description = "Give the status as a text for the user.",
    .schema = R"({"type": "object", "additionalProperties": false})",
    .offered = kRpc,
    .handler = DescribeStatus,
});

}  // namespace
}  // namespace discern::engine
