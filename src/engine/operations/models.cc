#include "engine/services/models.h"

#include <vector>

#include "engine/operation.h"

namespace discern::engine {
namespace {

using model::ModelSpec;

// With no names: every model for `list`, else the default ones and any other on disk.
Result<std::vector<const ModelSpec*>> Choose(const JsonObject& request, std::string_view action,
                                             const model::Hub& hub) {
  std::vector<const ModelSpec*> chosen;
  for (const std::string& name : GetStrings(request, "names")) {
    DISCERN_ASSIGN(const ModelSpec* spec, model::FindModel(name));
    chosen.push_back(spec);
  }
  if (!chosen.empty()) return chosen;
  for (const ModelSpec& spec : model::Catalogue()) {
    if (action == "list" || spec.is_default || hub.Has(spec)) chosen.push_back(&spec);
  }
  return chosen;
}

JsonObject Describe(const ModelSpec& spec, const model::Shelf& shelf, std::string_view action) {
  const model::Shelf::State state = shelf.StateOf(spec);
  JsonObject entry{{"name", spec.name},         {"repository", spec.repository},
                   {"revision", spec.revision}, {"purpose", spec.purpose},
                   {"licence", spec.licence},   {"default", spec.is_default},
                   {"bytes", spec.Bytes()},     {"folder", shelf.hub().Folder(spec).native()},
                   {"state", state.name}};
  if (!state.problem.empty()) entry["problem"] = state.problem;
  if (action == "verify" && shelf.hub().Has(spec)) {
    const Status verified = shelf.hub().Verify(spec, model::Hashing::kAlways);
    entry["state"] = verified ? "verified" : "damaged";
    if (!verified) entry["problem"] = verified.error().message;
  }
  return entry;
}

Result<JsonObject> Manage(Call& call, const JsonObject& request) {
  const std::string_view action = GetString(request, "action").value_or("list");
  DISCERN_ASSIGN(const auto shelf, ModelShelf(call));
  DISCERN_ASSIGN(const auto chosen, Choose(request, action, shelf->hub()));
  JsonArray models;
  for (const ModelSpec* spec : chosen) {
    if (action == "pull") DISCERN_TRY(shelf->Pull(*spec, BorrowerFor(call)));
    models.push_back(Describe(*spec, *shelf, action));
  }
  return JsonObject{{"models", std::move(models)}, {"arithmetic", shelf->Arithmetic()}};
}

Result<JsonObject> DescribeStates(Call& call) {
  DISCERN_ASSIGN(const auto shelf, ModelShelf(call));
  JsonObject states{{"arithmetic", shelf->Arithmetic()}};
  for (const ModelSpec& spec : model::Catalogue()) {
    const model::Shelf::State state = shelf->StateOf(spec);
    states[spec.name] = state.problem.empty() ? state.name : state.problem;
  }
  return states;
}

const Registered<Operation> kModels({
    .name = "models",
    .description = "List, download or verify the embedded models.",
    .schema = R"({
      "type": "object",
      "additionalProperties": false,
      "properties": {
        "action": {"enum": ["list", "pull", "verify"], "description": "list by default"},
        "names": {
          "type": "array",
          "items": {"type": "string"},
          "maxItems": 100,
          "description": "By default, pull and verify take the default models and any other on disk"
        }
      }
    })",
    .offered = kCli | kRpc | kHttp,
    .handler = Manage,
});

const Registered<StatusSection> kModelStates({.name = "models", .describe = DescribeStates});

}  // namespace
}  // namespace discern::engine
