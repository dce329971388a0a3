#include "engine/lab/steps.h"

#include <algorithm>
#include <set>

#include "base/embedded.h"
#include "base/json_schema.h"
#include "base/strings.h"
#include "engine/lab/keys.h"

namespace discern::engine {

std::span<const EmbeddedFile> LabFiles();
std::span<const EmbeddedFile> SamplePages();
std::span<const EmbeddedFile> SampleMirrorPages();

namespace lab {
namespace {

constexpr size_t kMostSteps = 32;

// The names that a rule allows, however it nests them.
JsonArray NamesIn(const JsonObject& rule) {
  JsonArray names = GetArray(rule, "enum");
  for (const Json& form : GetArray(rule, "anyOf")) {
    if (names.empty()) names = NamesIn(form.as_object());
  }
  return names.empty() && rule.contains("items") ? NamesIn(GetObject(rule, "items")) : names;
}

JsonObject RuleOf(std::string_view setting) {
  const JsonObject* rule = &ConfigSchema();
  for (const auto key : Split(setting, '.')) rule = &GetObject(GetObject(*rule, "properties"), key);
  if (!setting.ends_with(".provider")) return *rule;
  JsonArray names;
  for (const Json& name : NamesIn(*rule)) {
    if (name != "opencode") names.push_back(name);  // there is no host to ask
  }
  if (setting == "search.provider") names.emplace_back("sample");
  return {{"enum", std::move(names)}};
}

const JsonObject& Stages() {
  static const JsonObject stages = [] {
    JsonObject table = ParseJsonObject(LabFile("stages.json")).value();
    for (auto& stage : table) {
      for (auto& field : stage.value().at("fields").as_object()) {
        JsonObject& own = field.value().as_object();
        const auto setting = GetString(own, "setting");
        const JsonObject inherited = setting ? RuleOf(*setting) : JsonObject();
        own.insert(inherited.begin(), inherited.end());
      }
    }
    return table;
  }();
  return stages;
}

const JsonObject& FieldsOf(const JsonObject& step) {
  return GetObject(GetObject(Stages(), *GetString(step, "stage")), "fields");
}

Json& Slot(JsonObject& settings, std::string_view setting) {
  const size_t dot = setting.find('.');
  Json& slot = settings[setting.substr(0, dot)];
  if (dot == std::string_view::npos) return slot;
  return Slot(slot.is_object() ? slot.get_object() : slot.emplace_object(),
              setting.substr(dot + 1));
}

// Without the keys that the entries may hold.
std::string ProviderNames(const JsonArray& entries) {
  std::vector<std::string> names;
  for (const Json& entry : entries) {
    names.emplace_back((entry.is_object() ? entry.at("provider") : entry).as_string());
  }
  return Join(names, ", ");
}

Result<Path> UnpackSampleSite() {
  Path site = CacheFolder() / "sample-site";
  for (const auto& [folder, pages] :
       {std::pair(site, SamplePages()), std::pair(site / "mirror", SampleMirrorPages())}) {
    for (const EmbeddedFile& page : pages) {
      if (ReadFile(folder / page.name, kMiB).value_or("") == page.bytes) continue;
      DISCERN_TRY(ReplaceFile(folder / page.name, page.bytes));
    }
  }
  return site;
}

// Lays the step's settings over `settings`.
Status AddSettings(const Call& call, const JsonObject& step, JsonObject& settings) {
  for (const auto& [name, value] : step) {
    const auto setting = GetString(GetObject(FieldsOf(step), name), "setting");
    if (!setting || value.is_null()) continue;
    Json& slot = Slot(settings, *setting);
    if (!slot.is_object()) slot = value;
  }
  // `maxCharacters` alone would switch the text on.
  if (GetBool(step, "fullText") == false) Slot(settings, "search.text") = false;
  if (GetString(step, "provider") == "sample") {
    DISCERN_ASSIGN(const Path site, UnpackSampleSite());
    Slot(settings, "search.provider") = "folder";
    Slot(settings, "search.folder") = site.native();
  } else if (const auto folder = GetString(step, "folder")) {
    DISCERN_TRY(call.ResolvePath(*folder));
  }
  if (step.contains("urls"))
    Slot(settings, "read.deepResults") = RuleOf("read.deepResults")["maximum"];
  const std::string_view stage = *GetString(step, "stage");
  if (stage == "gate" || stage == "trim") Slot(settings, "gate.enabled") = true;
  if (stage == "trim" && !GetNumber(step, "threshold") &&
      GetBool(call.config().Section("gate"), "trimPassages") == false) {
    Slot(settings, "gate.trimPassages") = true;
  }
  return {};
}

std::vector<std::string> DifferencesOf(const JsonArray& steps) {
  std::vector<std::string> differences;
  std::vector<std::string> order;
  std::set<std::string_view> judges;
  for (const Json& each : steps) {
    const JsonObject& step = each.get_object();
    const std::string_view stage = *GetString(step, "stage");
    if (stage == "jev") {
      differences.emplace_back(
          "The jev stage is the lab's own. To filter by a question, add it to the gate's checks.");
      continue;
    }
    order.emplace_back(stage);
    if (GetString(step, "provider") == "sample") {
      differences.emplace_back("The sample site is the lab's own; your provider stays as it is.");
    }
    if (const auto judge = GetString(step, "judge")) judges.insert(*judge);
    for (const char* field : {"query", "urls"}) {
      if (step.contains(field))
        differences.push_back(fmt::format("`{}` of {} is the lab's own.", field, stage));
    }
  }
  const std::vector<std::string> fixed{"search", "fetch", "dedupe", "gate", "trim"};
  const auto place = [&](const std::string& stage) { return std::ranges::find(fixed, stage); };
  if (std::ranges::adjacent_find(order, std::greater_equal(), place) != order.end()) {
    differences.push_back(
        fmt::format("The agent runs each stage once, in the order {}; the last settings apply.",
                    Join(fixed, ", ")));
  }
  if (judges.size() > 1) differences.emplace_back("The agent has one judge; the last one applies.");
  return differences;
}

}  // namespace

std::string_view LabFile(std::string_view name) {
  return std::ranges::find(LabFiles(), name, &EmbeddedFile::name)->bytes;
}

JsonObject DescribeStages(const Config& config) {
  JsonObject stages = Stages();
  JsonObject settings = config.All();
  for (auto& stage : stages) {
    for (auto& field : stage.value().at("fields").as_object()) {
      JsonObject& rule = field.value().as_object();
      const auto setting = GetString(rule, "setting");
      if (!setting) continue;
      const Json& value = Slot(settings, *setting);
      if (*setting == "search.provider" && value.is_array()) {
        rule["default"] = ProviderNames(value.get_array());
      } else if (value.is_object()) {
        rule["default"] = value.at("enabled");
      } else if (!value.is_bool()) {
        rule["default"] = value;
      }
    }
  }
  return stages;
}

Status CheckSteps(const JsonArray& steps) {
  if (steps.size() > kMostSteps) {
    return Fail(ErrorCode::kTooLarge, "a pipeline has at most {} steps", kMostSteps);
  }
  JsonArray names;
  for (const auto& stage : Stages()) names.emplace_back(stage.key());
  JsonObject properties{{"stage", JsonObject{{"enum", names}}}};
  for (size_t i = 0; i < steps.size(); ++i) {
    const std::string path = fmt::format("steps[{}]", i);
    DISCERN_TRY(CheckSchema(
        steps[i],
        {{"type", "object"}, {"required", ToJsonArray({"stage"})}, {"properties", properties}},
        path));
    JsonObject fields = FieldsOf(steps[i].get_object());
    fields["stage"] = JsonObject();
    DISCERN_TRY(
        CheckSchema(steps[i], {{"additionalProperties", false}, {"properties", fields}}, path));
  }
  return {};
}

JsonArray ConfiguredSteps(const Config& config) {
  JsonArray steps;
  const auto add = [&](const char* stage) { steps.emplace_back(JsonObject{{"stage", stage}}); };
  add("search");
  if (GetBool(config.Section("search"), "deep") == true) add("fetch");
  if (config.Enabled("dedupe")) add("dedupe");
  if (!config.Enabled("gate")) return steps;
  add("gate");
  if (GetBool(config.Section("gate"), "trimPassages") != false) add("trim");
  return steps;
}

Result<Call> CallFor(const Call& call, const JsonObject& step) {
  JsonObject settings;
  DISCERN_TRY(AddSettings(call, step, settings));
  UseSavedKeys(call, settings);
  Call own = call;
  DISCERN_ASSIGN(own.project, Project::Open(call.project->root, settings));
  return own;
}

Result<JsonObject> StepsAsConfig(const Call& call, const JsonArray& steps) {
  JsonObject config;
  std::set<std::string> acting;
  for (const Json& each : steps) {
    JsonObject step = each.get_object();
    if (GetString(step, "provider") == "sample") step.erase("provider");
    const auto mode = GetString(step, "mode");
    if (GetString(step, "stage") == "jev" || mode == "observe" || mode == "dry-run") continue;
    acting.emplace(*GetString(step, "stage"));
    DISCERN_TRY(AddSettings(call, step, config));
  }
  Slot(config, "search.deep") = acting.contains("fetch");
  Slot(config, "dedupe.enabled") = acting.contains("dedupe");
  if (!acting.contains("gate") && !acting.contains("trim")) {
    config["gate"] = false;
  } else if (!acting.contains("trim")) {
    Slot(config, "gate.trimPassages") = false;
  } else if (!acting.contains("gate")) {
    Slot(config, "gate.minRelevance") = 0;
    Slot(config, "gate.maxResults") = RuleOf("gate.maxResults")["maximum"];
  }
  UseSavedKeys(call, config);
  return JsonObject{{"config", std::move(config)},
                    {"file", ConfigFile().native()},
                    {"differences", ToJsonArray(DifferencesOf(steps))}};
}

}  // namespace lab
}  // namespace discern::engine
