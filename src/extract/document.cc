#include "extract/document.h"

#include <array>

#include "base/strings.h"
#include "base/utf8.h"
#include "extract/encoding.h"
#include "extract/format.h"
#include "extract/markdown.h"
#include "extract/metadata.h"
#include "extract/page.h"
#include "extract/parse.h"
#include "extract/pdf.h"
#include "extract/placeholder.h"
#include "extract/select.h"

namespace discern::extract {
namespace {

enum class PlainText : std::uint8_t { kSkip, kWrite };

Document Without(Format format, Outcome outcome, std::string problem) {
  return {.outcome = outcome, .problem = std::move(problem), .format = format};
}

Status CheckSize(std::string_view bytes) {
  if (bytes.size() <= kMaxSourceBytes) return {};
  return Fail(ErrorCode::kTooLarge, "the document is larger than the limit of {} MiB",
              kMaxSourceBytes >> 20U);
}

Result<Document> FromHtml(std::string_view html, std::string_view url, const Deadline& deadline,
                          Scope scope, PlainText plain_text) {
  Result<Dom> dom = ParseHtml(html, deadline);
  if (!dom && dom.error().code == ErrorCode::kTooLarge) {
    return Without(Format::kHtml, Outcome::kTooComplex, dom.error().message);
  }
  if (!dom) return std::unexpected(dom.error());

  const Page page = LayOut(*std::move(dom));
  Metadata metadata = FindMetadata(page, url);
  constexpr std::size_t kBlocksOfARedirection = 3;
  if (page.blocks.size() > kBlocksOfARedirection) metadata.refresh_url.clear();
  const Outcome outcome = RecognizePlaceholder(page, metadata.title);
  if (outcome != Outcome::kContent) {
    Document document = Without(Format::kHtml, outcome, std::string(DescribePlaceholder(outcome)));
    document.title = std::move(metadata.title);
    document.moved_to = std::move(metadata.refresh_url);
    return document;
  }
  const std::vector<bool> kept = scope == Scope::kMainContent
                                     ? SelectContent(page, metadata)
                                     : std::vector<bool>(page.blocks.size(), true);
  DISCERN_TRY(deadline.Check("extraction"));
  return Document{
      .format = Format::kHtml,
      .title = std::move(metadata.title),
      .published = std::move(metadata.published),
      .markdown = Render(page, kept, Markup::kMarkdown, metadata.base_url),
      .text = plain_text == PlainText::kWrite ? Render(page, kept, Markup::kNone, "") : "",
      .moved_to = std::move(metadata.refresh_url),
  };
}

Result<Document> FromPdf(std::string_view bytes, const Deadline& deadline) {
  Result<std::string> text = PdfToText(bytes, deadline);
  if (!text && text.error().code == ErrorCode::kInvalid) {
    return Without(Format::kPdf, Outcome::kEmpty, text.error().message);
  }
  if (!text) return std::unexpected(text.error());
  if (Trim(*text).empty()) {
    return Without(Format::kPdf, Outcome::kEmpty, "the PDF has no text; it may be a scan");
  }
  return Document{.format = Format::kPdf, .markdown = *std::move(text)};
}

// The heading that opens a Markdown file.
std::string TitleOfText(std::string_view text) {
  if (!text.starts_with("# ")) return "";
  return OneLine(text.substr(2, text.find_first_of("\r\n") - 2));
}

}  // namespace

std::string_view OutcomeName(Outcome outcome) {
  constexpr std::array<std::string_view, 6> kNames = {"content",          "empty",  "blocked",
                                                      "needs-javascript", "binary", "too-complex"};
  return kNames.at(static_cast<std::size_t>(outcome));
}

Result<Document> ReadDocument(const Source& source, const Deadline& deadline, Scope scope) {
  DISCERN_TRY(CheckSize(source.bytes));
  const Format format = DetectFormat(source);
  if (format == Format::kPdf) return FromPdf(source.bytes, deadline);
  if (format == Format::kBinary) {
    return Without(format, Outcome::kBinary,
                   fmt::format("it is a binary file ({}, {} bytes), with no text to read",
                               BinaryTypeOf(source), source.bytes.size()));
  }
  std::string text = DecodeSource(source, format);
  if (format == Format::kHtml && scope != Scope::kRaw) {
    return FromHtml(text, source.name, deadline, scope, PlainText::kSkip);
  }
  if (text.empty()) return Without(format, Outcome::kEmpty, "it is empty");
  return Document{.format = format, .title = TitleOfText(text), .markdown = std::move(text)};
}

Result<Document> ExtractHtml(std::string_view html, std::string_view url, const Deadline& deadline,
                             Scope scope) {
  DISCERN_TRY(CheckSize(html));
  return FromHtml(html, url, deadline, scope, PlainText::kWrite);
}

}  // namespace discern::extract
