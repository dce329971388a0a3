#include <algorithm>
#include <boost/json/parser.hpp>
#include <charconv>

#include "base/json.h"
#include "base/strings.h"
#include "base/utf8.h"

namespace discern {
namespace {

Result<Json> ParseWellEncoded(std::string_view text) {
  boost::json::parse_options options;
  options.max_depth = kMaxJsonDepth;
  options.allow_comments = true;
  options.allow_trailing_commas = true;
  boost::json::parser parser({}, options);
  boost::json::error_code error;
  const std::string_view read = text.substr(0, parser.write(text, error));
  if (!error) return parser.release();
  if (error == boost::json::error::too_deep) {
    return Fail(ErrorCode::kTooLarge, "JSON is nested deeper than the limit of {}", kMaxJsonDepth);
  }
  return Fail(ErrorCode::kInvalid, "invalid JSON at line {}, column {}: {}",
              std::ranges::count(read, '\n') + 1,
              CountCodePoints(read.substr(read.rfind('\n') + 1)) + 1, error.message());
}

enum class Surrogate { kNone, kLead, kTrail };

Surrogate EscapeAt(std::string_view text, size_t at) {
  if (at + 6 > text.size() || text.substr(at, 2) != "\\u") return Surrogate::kNone;
  unsigned unit = 0;
  std::from_chars(&text[at + 2], &text[at + 2] + 4, unit, 16);
  if (unit < 0xD800 || unit > 0xDFFF) return Surrogate::kNone;
  return unit < 0xDC00 ? Surrogate::kLead : Surrogate::kTrail;
}

// JavaScript writes these when it has cut a string inside an emoji.
std::string WithoutLoneSurrogates(std::string text) {
  for (size_t at = 0; (at = text.find('\\', at)) != std::string::npos; at += 2) {
    const Surrogate escape = EscapeAt(text, at);
    if (escape == Surrogate::kLead && EscapeAt(text, at + 6) == Surrogate::kTrail) {
      at += 6;
    } else if (escape != Surrogate::kNone) {
      text.replace(at + 2, 4, "FFFD");
    }
  }
  return text;
}

// A raw carriage return is never part of a string, and may be all that ends a comment.
std::string Repaired(std::string_view text) {
  return WithoutLoneSurrogates(ReplaceAll(ReplaceAll(DecodeText(text), "\r\n", "\n"), "\r", "\n"));
}

}  // namespace

Result<Json> ParseJson(std::string_view text) {
  // Nearly all input is well encoded, so it is spared the copy.
  if (auto value = ParseWellEncoded(text)) return value;
  return ParseWellEncoded(Repaired(text));
}

Result<JsonObject> ParseJsonObject(std::string_view text) {
  DISCERN_ASSIGN(Json value, ParseJson(text));
  if (!value.is_object()) return Fail(ErrorCode::kInvalid, "expected a JSON object, as in {{…}}");
  return std::move(value.get_object());
}

bool IsBlankJson(std::string_view text) {
  return ParseWellEncoded(Repaired(text) + "\nnull").has_value();
}

}  // namespace discern
