#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/deadline.h"
#include "base/files.h"
#include "base/json.h"
#include "engine/config.h"
#include "engine/service_cache.h"

namespace discern::engine {

// Bits, so that an operation can list the ones that offer it.
enum Interface : unsigned {
  kCli = 1U << 0U,  // the verbs and `discern call`: the user's own hands
  kRpc = 1U << 1U,
  kMcp = 1U << 2U,
  kHttp = 1U << 3U,
  kHook = 1U << 4U,
  kEveryInterface = kCli | kRpc | kMcp | kHttp | kHook,
};

// What all projects of a process share: models, the store, connections.
struct Engine {
  ServiceCache services;
};

// A folder that an agent works in, with its own settings and the services made from them.
struct Project {
  // Fails when the configuration is invalid.
  static Result<std::shared_ptr<Project>> Open(const Path& root, const JsonObject& options = {});

  const Path root;  // absolute, links resolved
  const Config config;
  ServiceCache services;
};

// One request's surroundings, filled in by the front end that received it.
struct Call {
  Engine& engine;
  std::shared_ptr<Project> project;
  Interface via = kCli;
  Deadline deadline;
  std::string session;  // the host's conversation, or empty

  // A line for the user, never for the model. May be copied and called after the call has ended.
  std::function<void(std::string_view message)> notify = [](std::string_view) {};
  // How far a long activity has come, ending with done == total. Any thread may call it.
  std::function<void(std::string_view activity, size_t done, size_t total)> progress =
      [](std::string_view, size_t, size_t) {};
  // A request back to the host. Empty where the interface has no way to make one.
  std::function<Result<JsonObject>(std::string_view method, const JsonObject& params, Deadline)>
      ask_host;

  [[nodiscard]] const Config& config() const { return project->config; }

  // A path from a request, made absolute from the project's root with links resolved. Only the
  // CLI may name one outside the project.
  [[nodiscard]] Result<Path> ResolvePath(std::string_view path) const;
};

}  // namespace discern::engine
