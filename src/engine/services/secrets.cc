#include "engine/services/secrets.h"

#include <memory>

#include "base/hash.h"

namespace discern::engine {
namespace {

constexpr size_t kKeyBytes = 32;

std::string LoadOrMakeKey(const Path& file) {
  const auto read = [&] { return ReadFile(file, kMiB).value_or(""); };
  if (std::string key = read(); key.size() >= kKeyBytes) return key;
  std::string key = ToHex(RandomBytes(kKeyBytes));
  const Path draft = file.string() + "." + ToHex(RandomBytes(8));
  // Where nothing can be written, placeholders still hide secrets, but last only for this process.
  if (!ReplaceFile(draft, key)) return key;
  // A link never replaces a file, so processes that start together agree on the first key.
  std::error_code error;
  std::filesystem::create_hard_link(draft, file, error);
  if (read().size() < kKeyBytes) std::filesystem::rename(draft, file, error);
  std::filesystem::remove(draft, error);
  const std::string agreed = read();
  return agreed.size() >= kKeyBytes ? agreed : key;
}

Result<std::shared_ptr<secrets::Scrubber>> MakeScrubber(const JsonObject& settings) {
  secrets::Scrubber::Options options = {
      .key = [] { return LoadOrMakeKey(StateFolder() / "placeholder.key"); },
      .allow = GetStrings(settings, "allow")};
  for (const auto& format : GetObject(settings, "formats")) {
    options.formats.push_back({format.key(), std::string(format.value().as_string())});
  }
  DISCERN_ASSIGN(auto scrubber, secrets::Scrubber::Create(std::move(options)));
  return std::make_shared<secrets::Scrubber>(std::move(scrubber));
}

}  // namespace

std::string SecretsScope(const Call& call) {
  JsonObject settings = call.config().Section("scrub");
  settings.erase("enabled");
  return call.project->root.native() + '\n' + ToJson(settings);
}

Result<secrets::Scrubber> ScrubberOf(const Call& call) {
  const auto make = [&] { return MakeScrubber(call.config().Section("scrub")); };
  DISCERN_ASSIGN(const auto scrubber,
                 call.engine.services.Get<secrets::Scrubber>(make, SecretsScope(call)));
  return *scrubber;
}

}  // namespace discern::engine
