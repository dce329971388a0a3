#include "cli/terminal.h"
#include "cli/verb.h"

namespace discern::cli {
namespace {

Result<int> ShowStatus(Invocation& invocation) {
  if (invocation.args.contains("schema")) {
    invocation.Print(engine::ConfigSchema(), ToPrettyJson(engine::ConfigSchema()));
    return 0;
  }
  DISCERN_ASSIGN(const JsonObject reply, invocation.Run("status", {}));
  invocation.Print(reply, Outline(reply));
  return 0;
}

const Registered<Verb> kStatus({
    .name = "status",
    .summary = "Show the configuration in force and the state of each part",
    .details = "Uses no network, and never shows a key.",
    .options = {{"--schema", "Print the configuration's JSON Schema instead", Takes::kNothing}},
    .run = ShowStatus,
});

}  // namespace
}  // namespace discern::cli
