#include "base/utf8.h"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/cut.h"
#include "base/strings.h"

namespace discern {
namespace {

constexpr char32_t kReplacement = 0xFFFD;

constexpr bool IsContinuation(char byte) { return (static_cast<uint8_t>(byte) & 0xC0U) == 0x80; }
constexpr bool IsControl(char32_t c) { return c < 0x20 || (c >= 0x7F && c < 0xA0); }

// Negative for malformed bytes.
UChar32 Decode(std::string_view text, size_t& position) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  UChar32 code_point = 0;
  U8_NEXT(bytes, position, text.size(), code_point);  // NOLINT(bugprone-inc-dec-in-conditions)
  return code_point;
}

}  // namespace

char32_t NextCodePoint(std::string_view text, size_t& position) {
  const UChar32 code_point = Decode(text, position);
  return code_point < 0 ? kReplacement : static_cast<char32_t>(code_point);
}

void AppendCodePoint(std::string& text, char32_t code_point) {
  if (code_point > 0x10FFFF || U_IS_SURROGATE(code_point)) code_point = kReplacement;
  std::array<char, U8_MAX_LENGTH> bytes{};
  size_t size = 0;
  U8_APPEND_UNSAFE(bytes, size, code_point);
  text.append(bytes.data(), size);
}

size_t CountCodePoints(std::string_view text) {
  return text.size() - std::ranges::count_if(text, IsContinuation);
}

std::string_view FirstCodePoints(std::string_view text, size_t count) {
  for (size_t end = 0; end < text.size(); ++end) {
    if (!IsContinuation(text[end]) && count-- == 0) return text.substr(0, end);
  }
  return text;
}

size_t CodePointStart(std::string_view text, size_t position) {
  if (position >= text.size()) return text.size();
  while (position > 0 && IsContinuation(text[position])) --position;
  return position;
}

bool IsValidUtf8(std::string_view bytes) {
  constexpr uint64_t kHighBits = 0x8080808080808080;
  for (size_t position = 0; position < bytes.size();) {
    uint64_t word = kHighBits;
    if (bytes.size() - position >= sizeof word) std::memcpy(&word, &bytes[position], sizeof word);
    if ((word & kHighBits) == 0) {
      position += sizeof word;
    } else if (Decode(bytes, position) < 0) {
      return false;
    }
  }
  return true;
}

std::string ToValidUtf8(std::string_view bytes) {
  if (IsValidUtf8(bytes)) return std::string(bytes);
  std::string text;
  text.reserve(bytes.size());
  for (size_t at = 0; at < bytes.size();) AppendCodePoint(text, NextCodePoint(bytes, at));
  return text;
}

std::string DecodeText(std::string_view bytes) {
  UErrorCode status = U_ZERO_ERROR;
  int32_t mark = 0;
  const auto size = static_cast<int32_t>(bytes.size());
  const char* encoding = ucnv_detectUnicodeSignature(bytes.data(), size, &mark, &status);
  if (encoding == nullptr) return ToValidUtf8(bytes);
  std::string text;
  return icu::UnicodeString(bytes.data() + mark, size - mark, encoding).toUTF8String(text);
}

std::string OneLine(std::string_view text, size_t limit) {
  text = Trim(text);
  std::string line;
  for (size_t position = 0, count = 0; position < text.size();) {
    const char32_t c = NextCodePoint(text, position);
    const bool blank = c == ' ' || IsControl(c) || c == 0x2028 || c == 0x2029;
    if (blank && line.ends_with(' ')) continue;
    AppendCodePoint(line, blank ? ' ' : c);
    if (count++ == limit) return std::string(FirstWholeWords(line, limit)) + "…";
  }
  return line;
}

std::string WithoutControls(std::string_view text) {
  std::string shown;
  shown.reserve(text.size());
  for (size_t position = 0; position < text.size();) {
    const char32_t c = NextCodePoint(text, position);
    const bool layout = c == '\n' || c == '\t' || (c == '\r' && text.substr(position, 1) == "\n");
    AppendCodePoint(shown, IsControl(c) && !layout ? kReplacement : c);
  }
  return shown;
}

}  // namespace discern
