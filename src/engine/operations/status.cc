#include "base/version.h"
#include "engine/operation.h"

namespace discern::engine {
namespace {

Result<JsonObject> DescribeAll(Call& call, const JsonObject& /*request*/) {
  JsonObject features;
  for (const auto& [key, section] : call.config().All()) {
    if (section.is_bool() || call.config().Section(key).contains("enabled")) {
      features[key] = call.config().Enabled(key);
    }
  }
  std::error_code ignored;
  JsonObject reply{{"version", Version()},
                   {"project", call.project->root.native()},
                   {"config", ConfigFile().native()},
                   {"configFound", std::filesystem::exists(ConfigFile(), ignored)},
                   {"state", StateFolder().native()},
                   {"features", std::move(features)}};
  // One broken part must not hide the state of the others.
  for (const StatusSection& section : Registered<StatusSection>::All()) {
    auto described = section.describe(call);
    reply[section.name] =
        described ? *std::move(described) : JsonObject{{"problem", described.error().message}};
  }
  return reply;
}

const Registered<Operation> kStatus({
    .name = "status",
    .description = "Report the configuration in force and the state of each part.",
    .schema = R"({"type": "object", "additionalProperties": false})",
    .offered = kCli | kRpc | kHttp,
    .handler = DescribeAll,
});

}  // namespace
}  // namespace discern::engine
