#include "engine/config.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/embedded.h"
#include "base/json_schema.h"
#include "base/strings.h"

namespace discern::engine {

std::span<const EmbeddedFile> SettingFiles();

namespace {

struct MovedKeys {
  std::string_view from;  // a section, or "" for the top level
  std::string_view to;
  std::string_view keys;
};

// Where the options of the plugins that discern replaces now live.
constexpr std::array<MovedKeys, 4> kMovedKeys = {{
    {"", "search",
     "apiKey keyFile timeoutMs count freshness includeDomains excludeDomains text setDefault"},
    {"", "judge", "provider endpoint model apiKey timeoutMs"},
    {"", "effort",
     "defaultEffort maxEffort minConfidence stakesThreshold maxStateChars includeAgents "
     "excludeAgents respectExplicitVariant maxKeywords optionTemplates"},
    {"gate", "judge", "model endpoint apiKey keyFile timeoutMs"},
}};

Status CheckNotMoved(const JsonObject& section, std::string_view name) {
  for (const auto& member : section) {
    const std::string_view key = member.key();
    std::vector<std::string> places;
    if (name.empty() && key == "auto") places.emplace_back("`routes`");
    for (const MovedKeys& moved : kMovedKeys) {
      if (moved.from == name && std::ranges::count(Split(moved.keys, ' '), key) > 0) {
        places.push_back(fmt::format("`{}.{}`", moved.to, key));
      }
    }
    if (places.empty()) continue;
    return Fail(ErrorCode::kInvalid, "`{}{}{}` is now {}", name, name.empty() ? "" : ".", key,
                Join(places, " or "));
  }
  return {};
}

bool TakesBooleanOrObject(const JsonObject& schema) {
  return GetArray(schema, "type") == JsonArray{"boolean", "object"};
}

// A key belongs to the service and endpoint that it was configured with, so a layer that names
// others must not inherit it.
void ForgetReplacedService(JsonObject& section, const JsonObject& layer) {
  const auto changes = [&](std::string_view key) {
    const Json* value = layer.if_contains(key);
    return value != nullptr && !value->is_null() &&
           (!section.contains(key) || section[key] != *value);
  };
  const bool other_provider = changes("provider");
  if (!other_provider && !changes("endpoint")) return;
  section.erase("apiKey");
  section.erase("keyFile");
  if (!other_provider) return;
  section.erase("endpoint");
  section.erase("model");
}

// Lays `layer` over `settings`. Giving a switch's options turns it on, unless they say otherwise.
void Overlay(JsonObject& settings, const JsonObject& layer, const JsonObject& schema) {
  ForgetReplacedService(settings, layer);
  for (const auto& [key, value] : layer) {
    if (value.is_null()) continue;
    const JsonObject& rule = GetObject(GetObject(schema, "properties"), key);
    const bool is_switch = TakesBooleanOrObject(rule);
    Json& slot = settings[key];
    if (!is_switch && !value.is_object()) {
      slot = value;
      continue;
    }
    JsonObject& section = slot.is_object() ? slot.get_object() : slot.emplace_object();
    if (is_switch) section["enabled"] = value != false;
    if (value.is_object()) Overlay(section, value.get_object(), rule);
  }
}

JsonObject Defaults(const JsonObject& schema) {
  JsonObject defaults;
  for (const auto& [key, property] : GetObject(schema, "properties")) {
    const JsonObject& rule = property.as_object();
    const Json* value = rule.if_contains("default");
    if (TakesBooleanOrObject(rule)) {
      JsonObject section = Defaults(rule);
      section["enabled"] = value != nullptr && *value != false;
      defaults[key] = std::move(section);
    } else if (value != nullptr) {
      defaults[key] = *value;
    } else if (rule.contains("properties")) {
      defaults[key] = Defaults(rule);
    }
  }
  return defaults;
}

Status Apply(JsonObject& settings, const JsonObject& layer, std::string_view origin) {
  Status checked = CheckNotMoved(layer, "");
  if (checked) checked = CheckNotMoved(GetObject(layer, "gate"), "gate");
  if (checked) checked = CheckSchema(layer, ConfigSchema());
  if (!checked) return Fail(ErrorCode::kInvalid, "{}: {}", origin, checked.error().message);
  Overlay(settings, layer, ConfigSchema());
  return {};
}

Result<JsonObject> ReadConfigFile(const Path& file) {
  const auto text = ReadFile(file, kMiB);
  if (!text && text.error().code == ErrorCode::kNotFound && !Env("DISCERN_CONFIG")) return {};
  if (!text) return std::unexpected(text.error());
  if (IsBlankJson(*text)) return {};
  auto settings = ParseJsonObject(*text);
  if (!settings)
    return Fail(ErrorCode::kInvalid, "{}: {}", file.native(), settings.error().message);
  return settings;
}

Path Resolved(const Path& path) {
  std::error_code ignored;
  return std::filesystem::weakly_canonical(path, ignored);
}

Path OwnFolder(std::string_view under_home, const char* xdg_variable, std::string_view fallback) {
  const auto home = Env("DISCERN_HOME");
  return home ? Resolved(std::filesystem::absolute(ExpandHome(*home))) / under_home
              : XdgFolder(xdg_variable, fallback) / "discern";
}

}  // namespace

Result<Config> Config::Load(const Path& root, const JsonObject& options) {
  const Path file = ConfigFile();
  DISCERN_ASSIGN(const JsonObject saved, ReadConfigFile(file));
  JsonObject settings = Defaults(ConfigSchema());
  DISCERN_TRY(Apply(settings, saved, file.native()));

  // Sorted, so that an inner folder overrides the one around it.
  std::map<Path, const JsonObject*> projects;
  for (const auto& [folder, layer] : GetObject(saved, "projects")) {
    if (layer.is_object()) projects[Resolved(ExpandHome(folder))] = &layer.get_object();
  }
  for (const auto& [folder, layer] : projects) {
    JsonObject unused;
    DISCERN_TRY(Apply(IsWithin(Resolved(root), folder) ? settings : unused, *layer,
                      fmt::format("{}, project {}", file.native(), folder.native())));
  }
  DISCERN_TRY(Apply(settings, options, "options"));
  settings.erase("projects");
  settings.erase("$schema");
  return Config(std::move(settings));
}

const JsonObject& Config::Section(std::string_view key) const { return GetObject(settings_, key); }

bool Config::Enabled(std::string_view key) const {
  return GetBool(Section(key), "enabled").value_or(GetBool(settings_, key).value_or(false));
}

const JsonObject& ConfigSchema() {
  static const JsonObject schema = [] {
    JsonObject properties{{"$schema", JsonObject{{"type", "string"}}}};
    for (const EmbeddedFile& file : SettingFiles()) {
      JsonObject rule = ParseJsonObject(file.bytes).value();
      if (TakesBooleanOrObject(rule)) {
        Json& members = rule.emplace("properties", JsonObject()).first->value();
        members.as_object().emplace("enabled", JsonObject{{"type", "boolean"}});
      }
      properties[Path(file.name).stem().native()] = std::move(rule);
    }
    return JsonObject{{"$schema", "https://json-schema.org/draft/2020-12/schema"},
                      {"title", "discern configuration"},
                      {"type", "object"},
                      {"additionalProperties", false},
                      {"properties", std::move(properties)}};
  }();
  return schema;
}

Path ConfigFile() {
  const auto file = Env("DISCERN_CONFIG");
  return file ? ExpandHome(*file)
              : XdgFolder("XDG_CONFIG_HOME", ".config") / "discern/config.jsonc";
}

Path StateFolder() { return OwnFolder("state", "XDG_STATE_HOME", ".local/state"); }
Path CacheFolder() { return OwnFolder("cache", "XDG_CACHE_HOME", ".cache"); }

}  // namespace discern::engine
