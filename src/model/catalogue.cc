#include "model/catalogue.h"

#include "base/embedded.h"
#include "base/json.h"
#include "base/strings.h"
#include "base/utf8.h"

namespace discern::model {

std::span<const EmbeddedFile> CatalogueFiles();

namespace {

std::string Text(const JsonObject& object, std::string_view key) {
  return std::string(GetString(object, key).value_or(""));
}

ModelSpec ParseSpec(const EmbeddedFile& embedded) {
  const JsonObject entry = ParseJsonObject(embedded.bytes).value();
  ModelSpec spec{.name = std::string(embedded.name.substr(0, embedded.name.rfind('.'))),
                 .alias = Text(entry, "alias"),
                 .repository = Text(entry, "repository"),
                 .revision = Text(entry, "revision"),
                 .purpose = Text(entry, "purpose"),
                 .licence = Text(entry, "licence"),
                 .is_default = GetBool(entry, "default").value_or(false)};
  for (const Json& value : GetArray(entry, "files")) {
    const JsonObject& file = value.as_object();
    spec.files.push_back({.path = Text(file, "path"),
                          .bytes = static_cast<uint64_t>(GetInteger(file, "bytes").value_or(0)),
                          .sha256 = Text(file, "sha256"),
                          .etag = Text(file, file.contains("etag") ? "etag" : "sha256")});
  }
  return spec;
}

}  // namespace

uint64_t ModelSpec::Bytes() const {
  uint64_t total = 0;
  for (const ModelFile& file : files) total += file.bytes;
  return total;
}

std::span<const ModelSpec> Catalogue() {
  static const std::vector<ModelSpec> specs = [] {
    std::vector<ModelSpec> parsed;
    for (const EmbeddedFile& file : CatalogueFiles()) parsed.push_back(ParseSpec(file));
    return parsed;
  }();
  return specs;
}

Result<const ModelSpec*> FindModel(std::string_view name) {
  std::vector<std::string> names;
  for (const ModelSpec& spec : Catalogue()) {
    if (EqualsIgnoringCase(name, spec.name) || EqualsIgnoringCase(name, spec.repository) ||
        (!name.empty() && EqualsIgnoringCase(name, spec.alias))) {
      return &spec;
    }
    names.push_back(spec.alias.empty() ? spec.name : spec.alias);
  }
  return Fail(ErrorCode::kNotFound, "there is no model \"{}\"; choose from {}", OneLine(name, 80),
              Join(names, ", "));
}

}  // namespace discern::model
