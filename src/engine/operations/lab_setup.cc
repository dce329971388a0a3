#include "engine/lab/keys.h"
#include "engine/lab/steps.h"
#include "engine/operation.h"
#include "engine/services/judge.h"
#include "engine/services/search.h"
#include "judge/deployment.h"

namespace discern::engine {
namespace {

// A step that uses the provider.
JsonObject StepWith(std::string_view service, std::string_view provider) {
  if (service == "search") return {{"stage", "search"}, {"provider", provider}, {"count", 1}};
  return {{"stage", "gate"}, {"judge", provider}};
}

// {service, provider, saved, ready}, and for a judge {model, dollarsPerMillionTokens}.
Result<JsonObject> DescribeProvider(const Call& call, std::string_view service,
                                    std::string_view provider) {
  DISCERN_ASSIGN(Call own, lab::CallFor(call, StepWith(service, provider)));
  JsonObject described{{"service", service},
                       {"provider", provider},
                       {"saved", lab::HasSavedKey(call, service, provider)},
                       {"ready", false}};
  if (service == "search") {
    DISCERN_ASSIGN(const JsonObject search, DescribeSearch(own));
    described["ready"] = GetBool(search, "ready") == true;
  } else if (const auto found = judge::ResolveDeployment(own.config().Section("judge"));
             found && *found) {
    const judge::Deployment& deployment = **found;
    described["ready"] = deployment.key || !deployment.is_preset;
    described["model"] = deployment.model;
    described["dollarsPerMillionTokens"] = deployment.dollars_per_million_tokens;
  }
  return described;
}

Result<JsonObject> Reference(Call& call, const JsonObject& /*request*/) {
  JsonObject stages = lab::DescribeStages(call.config());
  JsonArray providers;
  for (const auto& [service, field] :
       {std::pair("search", &stages["search"].at("fields").at("provider")),
        std::pair("judge", &stages["gate"].at("fields").at("judge"))}) {
    for (const std::string& name : GetStrings(field->as_object(), "enum")) {
      if (name == "local" || name == "folder" || name == "sample") continue;
      DISCERN_ASSIGN(JsonObject described, DescribeProvider(call, service, name));
      providers.emplace_back(std::move(described));
    }
  }
  DISCERN_ASSIGN(const auto table, Checks(call));
  JsonArray checks;
  for (const judge::Check* check : table->Of("gate")) checks.emplace_back(ToWire(*check));
  JsonObject contracts;
  for (const char* name : {"search", "sift", "decide"}) {
    DISCERN_ASSIGN(const Operation* operation, FindOperation(name, kCli));
    contracts[name] = {{"description", operation->description}, {"schema", SchemaOf(*operation)}};
  }
  return JsonObject{{"stages", stages},
                    {"configured", lab::ConfiguredSteps(call.config())},
                    {"providers", providers},
                    {"checks", checks},
                    {"contracts", contracts},
                    {"presets", ParseJson(lab::LabFile("presets.json")).value()},
                    {"sampleQuestions", lab::LabFile("questions.csv")}};
}

Result<JsonObject> SetKey(Call& call, const JsonObject& request) {
  const std::string_view service = *GetString(request, "service");
  const std::string_view provider = *GetString(request, "provider");
  const JsonObject step = StepWith(service, provider);
  DISCERN_TRY(lab::CheckSteps(JsonArray(1, step)));
  if (const auto key = GetString(request, "key")) {
    DISCERN_TRY(lab::SaveKey(call, service, provider, *key));
  }
  if (GetBool(request, "test") == true) {
    DISCERN_ASSIGN(Call own, lab::CallFor(call, step));
    pipeline::WorkingSet set{.query = "weather"};
    DISCERN_TRY(service == "judge" ? PingJudge(own) : Search(own, {}, set));
  }
  return DescribeProvider(call, service, provider);
}

Result<JsonObject> AsConfig(Call& call, const JsonObject& request) {
  DISCERN_TRY(lab::CheckSteps(GetArray(request, "steps")));
  return lab::StepsAsConfig(call, GetArray(request, "steps"));
}

const Registered<Operation> kReference({
    .name = "lab_reference",
    .description = "Describe the lab's stages, checks, presets and providers.",
    .schema = R"({"type": "object", "additionalProperties": false})",
    .offered = kCli | kHttp,
    .handler = Reference,
});

const Registered<Operation> kKey({
    .name = "lab_key",
    .description = "Save, forget or test the lab's key for a provider. It is never returned.",
    .schema = R"({"type": "object", "additionalProperties": false,
      "required": ["service", "provider"], "properties": {
        "service": {"enum": ["search", "judge"]}, "provider": {"type": "string"},
        "key": {"type": "string", "maxLength": 4096, "description": "Empty forgets the saved key"},
        "test": {"type": "boolean", "description": "Make one small request"}}})",
    .offered = kCli | kHttp,
    .handler = SetKey,
});

const Registered<Operation> kConfig({
    .name = "lab_config",
    .description = "Turn pipeline steps into configuration.",
    .schema = R"({"type": "object", "additionalProperties": false, "required": ["steps"],
      "properties": {"steps": {"type": "array"}}})",
    .offered = kCli | kHttp,
    .handler = AsConfig,
});

}  // namespace
}  // namespace discern::engine
