#include "secrets/file_syntax.h"

#include <re2/re2.h>

#include "base/json.h"
#include "base/strings.h"
#include "secrets/characters.h"

namespace discern::secrets {
namespace {

bool Matches(std::string_view text, const RE2& pattern) {
  return RE2::FullMatch({text.data(), text.size()}, pattern);
}

std::string InDoubleQuotes(std::string_view value) {
  static const RE2 valid(R"((?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[[:xdigit:]]{4})*)");
  if (Matches(value, valid)) return std::string(value);
  const std::string quoted = ToJson(Json(value));
  return quoted.substr(1, quoted.size() - 2);
}

// The quote that is open at the end of `line`, or 0. One opens only after one of `leads`.
char OpenQuote(std::string_view line, std::string_view leads) {
  char open = 0;
  char last = leads.front();
  for (size_t at = 0; at < line.size(); ++at) {
    const char c = line[at];
    if (open == 0) {
      if (IsOneOf(c, "\"'") && leads.contains(last)) open = c;
    } else if ((open == '"' && c == '\\') || (open == '\'' && HasAt(line, at, "''"))) {
      ++at;
    } else if (c == open) {
      open = 0;
    }
    if (!IsBreak(c)) last = c;
  }
  return open;
}

std::string InYaml(std::string_view value, const FilePlace& place) {
  const char quote = OpenQuote(place.before, ":-[{,");
  if (quote == '"') return InDoubleQuotes(value);
  if (quote == '\'') {
    const bool has_lone_quote = ReplaceAll(value, "''", "").contains('\'');
    return has_lone_quote ? ReplaceAll(value, "'", "''") : std::string(value);
  }
  // On a line of its own it lies in a block, which goes by indentation.
  if (Trim(place.before).empty()) return ReplaceAll(value, "\n", "\n" + std::string(place.before));
  static const RE2 opens_scalar(R"((?:.*:|\s*-) +)");
  static const RE2 ends_scalar(R"(\s*|\s+#.*|\s*[,}].*)");
  static const RE2 misread(R"((?s)[!&*{}\[\]|>'"%@`#,].*|.*(?:: | #|\n).*|.*:)");
  const bool is_scalar = Matches(place.before, opens_scalar) && Matches(place.after, ends_scalar);
  const bool breaks_flow =
      place.before.contains('{') && value.find_first_of(",[]{}") != std::string_view::npos;
  if (!is_scalar || !(breaks_flow || Matches(value, misread))) return std::string(value);
  return '"' + InDoubleQuotes(value) + '"';
}

std::string InXml(std::string_view value, const FilePlace& place) {
  static const RE2 valid(R"((?:[^<&]|&(?:amp|lt|gt|quot|apos|#\d+|#x[[:xdigit:]]+);)*)");
  if (place.before.contains("<![CDATA[") && place.after.contains("]]>")) return std::string(value);
  std::string spelled(value);
  if (!Matches(value, valid)) spelled = ReplaceAll(ReplaceAll(value, "&", "&amp;"), "<", "&lt;");
  const char quote = OpenQuote(place.before, "=");
  if (quote == 0) return spelled;
  return quote == '"' ? ReplaceAll(spelled, "\"", "&quot;") : ReplaceAll(spelled, "'", "&apos;");
}

std::string Spelled(std::string_view value, const FilePlace& place) {
  if (IsListed(place.extension, " .json .jsonc .jsonl ")) return InDoubleQuotes(value);
  if (IsListed(place.extension, " .yaml .yml ")) return InYaml(value, place);
  if (IsListed(place.extension, " .xml .plist ")) return InXml(value, place);
  const bool is_toml_string = place.extension == ".toml" && OpenQuote(place.before, "=[,") == '"';
  return is_toml_string ? InDoubleQuotes(value) : std::string(value);
}

}  // namespace

std::string SpellForFile(std::string_view value, const FilePlace& place) {
  std::string spelled = Spelled(value, place);
  if (spelled == value) return spelled;
  const std::string_view lead =
      place.before.substr(place.before.empty() ? 0 : place.before.size() - 1);
  return place.content.contains(fmt::format("{}{}", lead, value)) ? std::string(value) : spelled;
}

}  // namespace discern::secrets
