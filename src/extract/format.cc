#include "extract/format.h"

#include <algorithm>
#include <array>

#include "base/strings.h"
#include "base/utf8.h"
#include "extract/encoding.h"

namespace discern::extract {
namespace {

constexpr std::size_t kSniffedBytes = 4096;
constexpr std::string_view kUnknownType = "application/octet-stream";

std::string MediaTypeOf(const Source& source) {
  return ToLower(Trim(source.content_type.substr(0, source.content_type.find(';'))));
}

std::string_view TypeBySignature(std::string_view bytes) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kSignatures = {{
      {"PK\x03\x04", "application/zip"},
      {"\x1f\x8b", "application/gzip"},
      {"\x89PNG", "image/png"},
      {"\xff\xd8\xff", "image/jpeg"},
      {"GIF89a", "image/gif"},
      {"\177ELF", "application/x-executable"},
      {"\x28\xb5\x2f\xfd", "application/zstd"},
  }};
  for (const auto& [signature, type] : kSignatures) {
    if (bytes.starts_with(signature)) return type;
  }
  return "";
}

// Text has a stray control character at most; random bytes have one in ten.
bool LooksBinary(std::string_view head) {
  const auto controls = std::ranges::count_if(
      head, [](char c) { return c >= 0 && c < ' ' && !IsSpace(c) && c != '\x1b' && c != '\b'; });
  return static_cast<std::size_t>(controls) * 50 > head.size();
}

bool StartsAsHtml(std::string_view head) {
  const std::string start = ToLower(Trim(head));
  if (!start.starts_with('<')) return false;
  return start.contains("<!doctype html") || start.contains("<html") || start.contains("<body") ||
         start.starts_with("<head>") || start.starts_with("<meta ");
}

// For input with no name, such as a fragment on standard input.
bool StartsWithHtmlElement(std::string_view head) {
  const std::string start = ToLower(Trim(head));
  constexpr std::array<std::string_view, 9> kOpenings = {
      "<div", "<p>", "<h1", "<main", "<article", "<section", "<table", "<title", "<pre"};
  return std::ranges::any_of(kOpenings, [&](auto opening) { return start.starts_with(opening); });
}

}  // namespace

Format DetectFormat(const Source& source) {
  const Source head{source.bytes.substr(0, kSniffedBytes), source.content_type, source.name};
  if (Trim(head.bytes).starts_with("%PDF-")) return Format::kPdf;
  const std::string text = DecodeSource(head, Format::kText);
  if (!TypeBySignature(head.bytes).empty() || LooksBinary(text)) return Format::kBinary;

  const std::string type = MediaTypeOf(source);
  if (type == "text/html" || type == "application/xhtml+xml") return Format::kHtml;
  if (!type.empty() && type != kUnknownType) return Format::kText;
  const std::string name = ToLower(source.name);
  if (name.ends_with(".html") || name.ends_with(".htm") || name.ends_with(".xhtml")) {
    return Format::kHtml;
  }
  const bool has_extension = name.substr(name.rfind('/') + 1).contains('.');
  if (has_extension && !name.contains("://")) return Format::kText;
  return StartsAsHtml(text) || (name.empty() && StartsWithHtmlElement(text)) ? Format::kHtml
                                                                             : Format::kText;
}

std::string BinaryTypeOf(const Source& source) {
  if (const std::string_view type = TypeBySignature(source.bytes); !type.empty()) {
    return std::string(type);
  }
  // The header is outside text on its way into a message, so only a well-formed type is repeated.
  constexpr std::size_t kLongestType = 80;
  const std::string type = MediaTypeOf(source);
  const bool well_formed =
      type.contains('/') && type.size() <= kLongestType && std::ranges::all_of(type, [](char c) {
        return IsAlnum(c) || std::string_view("/.+-").contains(c);
      });
  return well_formed && !type.starts_with("text/") ? type : std::string(kUnknownType);
}

}  // namespace discern::extract
