#include "search/folder.h"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <utility>

#include "base/strings.h"
#include "base/utf8.h"
#include "base/version.h"
#include "extract/document.h"
#include "index/file_kinds.h"
#include "index/index.h"
#include "index/outline.h"
#include "index/word_set.h"
#include "text/bm25.h"
#include "text/passages.h"
#include "text/words.h"

namespace discern::search {
namespace {

using index::Field;
using index::Skip;

// A word in the title or the file's name counts as this many in the text.
constexpr double kTitleWeight = 3;
// Below BM25's usual .75: a long manual is as likely to hold the answer as a short note.
constexpr double kLengthPenalty = 0.5;

Skip SkipOtherTypes(std::string_view path) {
  static const index::WordSet kPages("html htm xhtml pdf");
  static const index::WordSet kBareNames("README CHANGELOG NEWS INSTALL FAQ");
  const bool document = index::IsProse(path) || kPages.Has(index::Extension(path)) ||
                        kBareNames.Has(index::FileName(path));
  return document ? Skip::kNone : Skip::kOtherType;
}

std::string FileUrl(const Path& path) {
  std::string url = "file://";
  for (const char c : path.native()) {
    const bool plain = IsAlnum(c) || std::string_view("/-._~+@,=").contains(c);
    url += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<uint8_t>(c));
  }
  return url;
}

// The heading that opens a text, or else the file's name.
std::string TitleOf(std::string_view path, std::string_view text) {
  constexpr size_t kOpeningBytes = 600;
  for (const index::SourceLine& line : index::Outline("text.md", text.substr(0, kOpeningBytes))) {
    if (line.definition) return OneLine(text::HeadingTitle(line.definition->name));
  }
  return OneLine(index::FileName(path));
}

// Adds to `unread_pdfs` when the file needs pdftotext and that is missing.
std::expected<Document, Skip> Read(const Path& root, const index::WalkedFile& file,
                                   std::atomic<size_t>& unread_pdfs, const Deadline& deadline) {
  const auto bytes = ReadFile(root / file.path, extract::kMaxSourceBytes);
  if (!bytes) return std::unexpected(Skip::kUnreadable);
  std::string url = FileUrl(root / file.path);
  auto read = extract::ReadDocument({.bytes = *bytes, .name = url}, deadline);
  if (!read && read.error().code == ErrorCode::kUnavailable) ++unread_pdfs;
  if (!read && read.error().code != ErrorCode::kInvalid) return std::unexpected(Skip::kUnreadable);
  if (!read || read->outcome != extract::Outcome::kContent) {
    return std::unexpected(Skip::kOtherType);
  }
  return Document{.url = std::move(url),
                  .title = read->title.empty() ? TitleOf(file.path, read->markdown) : read->title,
                  .text = std::move(read->markdown),
                  .published = ParseDay(read->published)};
}

std::string UnreadPdfsNote(size_t count) {
  return fmt::format("Left out {}: reading a PDF needs pdftotext; install poppler-utils.",
                     Plural(count, "PDF"));
}

// Each word of the query twice: as it would stand in a text, then in a title.
std::vector<index::Term> QueryTerms(std::string_view query) {
  std::vector<index::Term> topical;
  std::vector<index::Term> common;
  index::WordReader().ForEach(query, [&](const index::Word& word) {
    auto& list = text::IsStopWord(ToLower(word.text)) ? common : topical;
    list.insert(list.end(), word.terms.begin(), word.terms.end());
  });
  if (topical.empty()) topical = std::move(common);
  std::ranges::sort(topical);
  topical.erase(std::ranges::unique(topical).begin(), topical.end());
  std::vector<index::Term> terms;
  for (const index::Term term : topical) {
    terms.insert(terms.end(), {term, InField(Field::kFileName, term)});
  }
  return terms;
}

// The files that match at all, best first.
std::vector<uint32_t> Rank(const index::Matches& matches) {
  const auto total = static_cast<double>(matches.files.size());
  const double mean_length =
      std::reduce(matches.lengths.begin(), matches.lengths.end(), 1.0) / total;
  std::vector<double> scores(matches.files.size());
  for (size_t i = 0; i < matches.occurrences.size(); i += 2) {
    index::FlatMap<uint32_t, double> counts;
    for (const auto [file, count] : matches.occurrences[i]) counts[file] += count;
    for (const auto [file, count] : matches.occurrences[i + 1]) counts[file] += kTitleWeight;
    const double rarity = text::Rarity(static_cast<double>(counts.entries().size()), total);
    for (const auto& [file, count] : counts.entries()) {
      scores[file] += rarity * text::Saturation(count, matches.lengths[file] / mean_length, 1.2,
                                                kLengthPenalty);
    }
  }
  std::vector<uint32_t> order;
  for (uint32_t file = 0; file < scores.size(); ++file) {
    if (scores[file] > 0) order.push_back(file);
  }
  std::ranges::sort(order, [&](uint32_t a, uint32_t b) {
    return std::tie(scores[b], matches.files[a].path) < std::tie(scores[a], matches.files[b].path);
  });
  return order;
}

class FolderProvider final : public Provider {
 public:
  FolderProvider(Path folder, Path cache) : folder_(std::move(folder)), cache_(std::move(cache)) {}

  [[nodiscard]] std::string_view Name() const override { return "folder"; }

  Result<std::vector<Document>> Search(const Request& request, const Deadline& deadline) override {
    DISCERN_ASSIGN(const Path root, index::ResolveRoot(folder_));
    std::atomic<size_t> unread_pdfs = 0;
    const index::Corpus corpus = {
        .root = root,
        .cache = cache_,
        // What is extracted from a page may differ from one release to the next.
        .name = fmt::format("documents-{}", Version()),
        .walk = {.filter = SkipOtherTypes, .max_file_bytes = extract::kMaxSourceBytes},
        .analyze = [&](const index::WalkedFile& file, index::WordReader& reader,
                       index::TermCounts& counts) {
          const auto document = Read(root, file, unread_pdfs, deadline);
          if (!document) return document.error();
          counts.Add(Field::kText, document->text, reader);
          counts.Add(Field::kFileName, document->title + ' ' + file.path, reader);
          return Skip::kNone;
        }};
    DISCERN_ASSIGN(const index::Matches matches,
                   index::LookUp(corpus, QueryTerms(request.query), deadline));
    if (matches.files.empty()) {
      return Fail(
          ErrorCode::kNotFound,
          "the folder {} holds no readable text, Markdown, HTML or PDF file (left out: {}){}",
          OneLine(root.native()), matches.skipped.Describe(),
          unread_pdfs > 0 ? ". " + UnreadPdfsNote(unread_pdfs) : "");
    }
    std::vector<Document> documents;
    for (const uint32_t file : Rank(matches)) {
      if (documents.size() >= request.count) break;
      auto document = Read(root, matches.files[file], unread_pdfs, deadline);
      DISCERN_TRY(deadline.Check("searching the folder"));
      if (document && request.freshness.Admits(
                          document->published.value_or(DayOf(matches.files[file].modified_ms)))) {
        documents.push_back(*std::move(document));
      }
    }
    if (unread_pdfs > 0) request.note(UnreadPdfsNote(unread_pdfs));
    return documents;
  }

 private:
  Path folder_;
  Path cache_;
};

}  // namespace

std::unique_ptr<Provider> MakeFolderProvider(Path folder, Path cache) {
  return std::make_unique<FolderProvider>(std::move(folder), std::move(cache));
}

}  // namespace discern::search
