#include "setup/old_plugins.h"

#include <algorithm>
#include <array>

#include "base/json_schema.h"
#include "base/strings.h"
#include "base/utf8.h"
#include "engine/config.h"

namespace discern::setup {
namespace {

class Converter {
 public:
  Converter(std::string_view plugin, JsonObject& settings, std::vector<std::string>& notes)
      : plugin_(plugin), settings_(settings), notes_(notes) {}

  // Carries an option over to `section`, member by member, as far as our schema takes it.
  void Carry(std::string_view section, const Json& value, std::string_view origin) {
    if (!value.is_object()) {
      if (!Fits(section, value)) return Unmatched(origin);
      settings_.emplace(section, value);
      return;
    }
    if (value.get_object().empty()) settings_.emplace(section, value);
    for (const auto& [key, member] : value.get_object()) {
      CarryMember(section, key, member, fmt::format("{}.{}", origin, std::string_view(key)));
    }
  }

  void CarryMember(std::string_view section, std::string_view key, const Json& value,
                   std::string_view origin) {
    if (!Fits(section, JsonObject{{key, value}})) return Unmatched(origin);
    Json& slot = settings_[section];
    if (!slot.is_object()) slot = slot == false ? JsonObject{{"enabled", false}} : JsonObject();
    const auto [held, added] = slot.get_object().emplace(key, value);
    if (!added && held->value() != value) {
      Note(fmt::format("`{}` was not carried over: `{}.{}` is already set", origin, section, key));
    }
  }

  // There is one judge for all features. A key or model goes only with the service it was for.
  void CarryJudge(const JsonObject& judge) {
    const auto [held, added] = settings_.emplace("judge", judge);
    if (!added && held->value() != judge)
      Note("its judge was not carried over: discern has one, which is already set");
  }

  void Unmatched(std::string_view origin) {
    Note(fmt::format("`{}` has no counterpart", OneLine(origin)));
  }
  void Note(std::string_view text) { notes_.push_back(fmt::format("{}: {}.", plugin_, text)); }

 private:
  static bool Fits(std::string_view section, const Json& value) {
    return CheckSchema(JsonObject{{section, value}}, engine::ConfigSchema()).has_value();
  }

  std::string_view plugin_;
  JsonObject& settings_;
  std::vector<std::string>& notes_;
};

// Takes the options that describe a judge out of `options`.
JsonObject TakeJudge(JsonObject& options, std::string_view provider) {
  JsonObject judge{{"provider", options.contains("endpoint") ? "custom" : provider}};
  for (const std::string_view key : {"endpoint", "model", "apiKey", "keyFile", "timeoutMs"}) {
    if (const Json* value = options.if_contains(key)) judge[key] = *value;
    options.erase(key);
  }
  return judge;
}

void ConvertLangSearch(Converter& converter, const JsonObject& options) {
  for (const auto& [key, value] : options) {
    if (key == "dedupe" || key == "debug") {
      converter.Carry(key, value, key);
    } else if (key != "gate") {
      converter.CarryMember("search", key, value, key);
    }
  }
  const Json* gate = options.if_contains("gate");
  if (gate == nullptr)
    return converter.Note(
        "its gate was off; discern's is on, and runs locally (`gate: false` turns it off)");
  if (*gate == false) return converter.Carry("gate", false, "gate");
  JsonObject rest = GetObject(options, "gate");
  converter.CarryJudge(TakeJudge(rest, "typesafe"));
  if (!rest.empty()) converter.Carry("gate", rest, "gate");
}

void ConvertDecisions(Converter& converter, const JsonObject& options) {
  JsonObject rest = options;
  const std::string_view provider = GetString(options, "provider").value_or("opencode");
  if (provider.contains("://")) rest["endpoint"] = provider;
  JsonObject judge = TakeJudge(rest, "opencode");
  if (provider != "opencode" && !provider.contains("://")) {
    judge["model"] = fmt::format("{}/{}", provider, GetString(judge, "model").value_or("jev-1.13"));
  }
  converter.CarryJudge(judge);
  rest.erase("provider");
  for (auto& [key, value] : rest) {
    // There, this one stayed off until it was enabled by name.
    if (key == "compaction" && value.is_object()) value.get_object().emplace("enabled", false);
    converter.Carry(key == "auto" ? "routes" : key, value, key);
  }
}

void ConvertSmartReasoning(Converter& converter, const JsonObject& options) {
  JsonObject rest = options;
  converter.CarryJudge(TakeJudge(rest, options.contains("apiKey") ? "zen" : "opencode"));
  converter.CarryMember("effort", "mode", "always", "routing every prompt");
  for (const auto& [key, value] : rest) converter.CarryMember("effort", key, value, key);
}

struct OldPlugin {
  std::string_view name;
  void (*convert)(Converter& converter, const JsonObject& options);
};

constexpr std::array<OldPlugin, 3> kOldPlugins = {
    {{"opencode-langsearch", ConvertLangSearch},
     {"opencode-decisions", ConvertDecisions},
     {"opencode-smart-reasoning", ConvertSmartReasoning}}};

}  // namespace

bool ConvertOldPlugin(std::string_view package, const JsonObject& options, JsonObject& settings,
                      std::vector<std::string>& notes) {
  const auto* plugin = std::ranges::find_if(
      kOldPlugins, [&](const OldPlugin& old) { return package.contains(old.name); });
  if (plugin == kOldPlugins.end() || package.starts_with('-')) return false;
  Converter converter(plugin->name, settings, notes);
  plugin->convert(converter, options);
  return true;
}

}  // namespace discern::setup
