#include "mcp/tools.h"

#include <algorithm>
#include <array>

#include "engine/agent_tool.h"
#include "engine/services/secrets.h"
#include "secrets/placeholder.h"

namespace discern::mcp {
namespace {

struct Offer {
  std::string_view name;
  std::string_view agent_tool;
  bool reaches_the_web = false;
};

constexpr auto kOffers = std::to_array<Offer>({
    {"web_search", "websearch", true},
    {"web_read", "webfetch", true},
    {"recall", "recall"},
    {"jev_find", "jev_find"},
    {"jev_screen", "jev_screen", true},
    {"jev_decide", "jev_decide"},
    {"jev_judge_many", "jev_judge_many"},
});

// A client may have no hooks to put the real values back.
constexpr std::string_view kMaskedNotice =
    "\n\n[Words of the form MASKED_<kind>_<id> hide secrets. Before editing such a line, read "
    "it from its file; do not copy the word from here.]";

const Offer* FindOffer(std::string_view name) {
  const auto* found = std::ranges::find(kOffers, name, &Offer::name);
  return found == kOffers.end() ? nullptr : found;
}

// Desktop clients start their servers in these, which are nobody's project.
bool IsProject(const Path& root) {
  std::error_code ignored;
  return root.has_relative_path() && !equivalent(root, HomeFolder(), ignored);
}

Result<JsonObject> Run(engine::Call& call, const Offer& offer, const JsonObject& arguments) {
  if (offer.name == "jev_find" && !IsProject(call.project->root)) {
    return Fail(ErrorCode::kDenied, "{} is no project; start `discern mcp` with --root FOLDER",
                call.project->root.native());
  }
  try {
    return engine::RunAgentTool(call, offer.agent_tool, arguments);
  } catch (const std::exception& exception) {
    return Fail(ErrorCode::kInternal, "`{}` failed: {}", offer.name, exception.what());
  }
}

JsonObject TextResult(std::string_view text, bool is_error) {
  return {{"content", JsonArray(1, JsonObject{{"type", "text"}, {"text", text}})},
          {"isError", is_error}};
}

}  // namespace

JsonArray ListTools(engine::Call& call) {
  JsonArray tools;
  for (const Offer& offer : kOffers) {
    const engine::AgentTool& tool = *Registered<engine::AgentTool>::Find(offer.agent_tool);
    if (!tool.available(call)) continue;
    if (offer.name == "jev_find" && !IsProject(call.project->root)) continue;
    tools.push_back({{"name", offer.name},
                     {"description", tool.description},
                     {"inputSchema", ParseJsonObject(tool.schema).value()},
                     {"annotations", JsonObject{{"readOnlyHint", true},
                                                {"openWorldHint", offer.reaches_the_web}}}});
  }
  return tools;
}

bool IsTool(std::string_view name) { return FindOffer(name) != nullptr; }

JsonObject CallTool(engine::Call& call, std::string_view name, const JsonObject& arguments) {
  const Result<JsonObject> reply = Run(call, *FindOffer(name), arguments);
  if (!reply) {
    const secrets::Scrubber scrubber = engine::ScrubberOf(call).value_or(secrets::Scrubber());
    return TextResult(scrubber.Scrub(reply.error().message).view(), true);
  }
  std::string text(GetString(*reply, "text").value_or(""));
  if (!secrets::FindPlaceholders(text).empty()) text += kMaskedNotice;
  return TextResult(text, false);
}

}  // namespace discern::mcp
