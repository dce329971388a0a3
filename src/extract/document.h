#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/deadline.h"
#include "base/result.h"

// Turns the bytes of a page or file into text to read. Safe to call from several threads.
namespace discern::extract {

inline constexpr std::size_t kMaxSourceBytes = std::size_t{32} << 20U;

enum class Format : std::uint8_t { kHtml, kPdf, kText, kBinary };

enum class Outcome : std::uint8_t {
  kContent,
  kEmpty,            // nothing to read, as in a blank page or a scanned PDF
  kBlocked,          // a bot check stands in for the page
  kNeedsJavaScript,  // an empty shell that scripts would fill
  kBinary,
  kTooComplex,  // nested too deeply, or too many elements
};

// The name in replies, such as "needs-javascript".
std::string_view OutcomeName(Outcome outcome);

enum class Scope : std::uint8_t {
  kMainContent,
  kWholePage,  // all that a reader can see, navigation included
  kRaw,        // the decoded source, with no HTML handling
};

struct Source {
  std::string_view bytes;
  std::string_view content_type;  // a Content-Type header, if there was one
  std::string_view name;          // a URL or file name: the base of links, and a hint of the format
};

// All strings are valid UTF-8.
struct Document {
  Outcome outcome = Outcome::kContent;
  std::string problem;  // one line, unless the outcome is kContent
  Format format = Format::kText;
  std::string title;      // one line; may be empty
  std::string published;  // "2026-08-18"; may be empty
  std::string markdown;   // text formats arrive unchanged; empty unless the outcome is kContent
  std::string text;       // from ExtractHtml alone: the same content with no markup
  std::string moved_to;   // where a page that is only a redirection leads
};

// Fails only past kMaxSourceBytes, at the deadline, or for a PDF without `pdftotext`.
Result<Document> ReadDocument(const Source& source, const Deadline& deadline,
                              Scope scope = Scope::kMainContent);

// For HTML that is already valid UTF-8. `url` may be empty.
Result<Document> ExtractHtml(std::string_view html, std::string_view url, const Deadline& deadline,
                             Scope scope = Scope::kMainContent);

}  // namespace discern::extract
