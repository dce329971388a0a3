#pragma once

#include <string_view>

#include "base/files.h"
#include "base/json.h"

namespace discern::engine {

// The settings of one project, checked against settings/*.json and complete with their defaults.
class Config {
 public:
  // Lays over each other: the user's file, its `projects` entries that hold `root`, then `options`
  // (the plugin's options, or flags). Nothing is read from the project's own folder.
  static Result<Config> Load(const Path& root, const JsonObject& options = {});

  // A key that takes a boolean or an object always reads as an object with `enabled`.
  [[nodiscard]] const JsonObject& Section(std::string_view key) const;
  [[nodiscard]] bool Enabled(std::string_view key) const;
  [[nodiscard]] const JsonObject& All() const { return settings_; }

 private:
  explicit Config(JsonObject settings) : settings_(std::move(settings)) {}

  JsonObject settings_;
};

// The JSON Schema of the configuration file.
const JsonObject& ConfigSchema();
// The user's file, which need not exist.
Path ConfigFile();

// Where discern keeps what must last, and what it can make again. Neither need exist yet.
Path StateFolder();
Path CacheFolder();

}  // namespace discern::engine
