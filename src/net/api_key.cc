#include "net/api_key.h"

#include <algorithm>

#include "base/files.h"
#include "base/strings.h"
#include "base/utf8.h"

namespace discern::net {
namespace {

constexpr size_t kMaxKeyFileBytes = 16384;

Result<std::optional<ApiKey>> Checked(std::string_view value, std::string source) {
  value = Trim(value);
  if (value.empty()) return Fail(ErrorCode::kInvalid, "{} is empty; put the key there", source);
  if (!std::ranges::all_of(value, [](char c) { return c > ' ' && c < 0x7f; })) {
    return Fail(ErrorCode::kInvalid,
                "the key in {} has spaces, line breaks or non-ASCII characters; keep the key alone",
                source);
  }
  return ApiKey{std::string(value), std::move(source)};
}

}  // namespace

Result<std::optional<ApiKey>> FindApiKey(const KeySources& sources) {
  if (!Trim(sources.api_key).empty()) return Checked(sources.api_key, sources.setting + ".apiKey");
  for (const std::string& variable : sources.variables) {
    if (const auto value = Env(variable.c_str())) return Checked(*value, variable);
  }
  const bool chosen = !sources.key_file.empty();
  const std::string& file = chosen ? sources.key_file : sources.default_key_file;
  if (file.empty()) return std::nullopt;
  const auto bytes = ReadFile(ExpandHome(file), kMaxKeyFileBytes);
  if (bytes) return Checked(DecodeText(*bytes), file);
  if (!chosen && bytes.error().code == ErrorCode::kNotFound) return std::nullopt;
  return Fail(ErrorCode::kInvalid, "{}.keyFile: {}", sources.setting, bytes.error().message);
}

std::string HowToSetKey(const KeySources& sources) {
  std::string ways = fmt::format("set {}.apiKey", sources.setting);
  if (!sources.variables.empty()) ways += ", export " + sources.variables.front();
  const std::string& file = sources.key_file.empty() ? sources.default_key_file : sources.key_file;
  return file.empty() ? fmt::format("{} or set {}.keyFile", ways, sources.setting)
                      : fmt::format("{} or write the key to {}", ways, file);
}

}  // namespace discern::net
