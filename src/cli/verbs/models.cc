#include <algorithm>

#include "cli/terminal.h"
#include "cli/verb.h"

namespace discern::cli {
namespace {

Result<int> ManageModels(Invocation& invocation) {
  DISCERN_ASSIGN(const JsonObject reply, invocation.Run("models", invocation.args));
  const JsonArray& models = GetArray(reply, "models");
  size_t name_width = 0;
  for (const Json& model : models) {
    name_width = std::max(name_width, GetString(model.as_object(), "name")->size());
  }
  const bool verifying = GetString(invocation.args, "action") == "verify";
  int status = 0;
  std::string text;
  for (const Json& value : models) {
    const JsonObject& model = value.as_object();
    const std::string_view state = *GetString(model, "state");
    text += fmt::format("{:<{}}  {:>3.0f} MB  {:<8}  {}\n", *GetString(model, "name"), name_width,
                        *GetNumber(model, "bytes") / 1e6, state, *GetString(model, "purpose"));
    if (const auto problem = GetString(model, "problem")) ShowNotice(*problem);
    if (verifying && state != "verified") status = 1;
  }
  invocation.Print(reply, text);
  return status;
}

const Registered<Verb> kModels({
    .name = "models",
    .summary = "List, download or verify the embedded models",
    .details = R"(Models are pinned by revision and SHA-256, and live in the Hugging Face cache.
They are downloaded on first use; `pull` does it ahead of time, and replaces damaged files.
`verify` hashes every file, and exits with 1 if one is damaged or missing.

Examples:
  discern models
  discern models pull
  discern models verify ms-marco-MiniLM-L6-v2 --json)",
    .options = {{"action", "list (the default), pull or verify"},
                {"names", "The models; by default those in use", Takes::kList}},
    .run = ManageModels,
});

}  // namespace
}  // namespace discern::cli
