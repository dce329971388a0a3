#include "pipeline/dedupe.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "base/hash.h"
#include "base/strings.h"
#include "pipeline/canonical_url.h"
#include "text/bm25.h"
#include "text/version.h"
#include "text/words.h"

namespace discern::pipeline {
namespace {

constexpr size_t kShingleWords = 5;
constexpr size_t kFewestShingles = 10;

// A number, and the words that lead up to it.
struct Figure {
  uint64_t context;
  uint64_t value;
  auto operator<=>(const Figure&) const = default;
};

struct Fingerprint {
  std::string url;
  uint64_t wording = 0;  // of all words, in order; 0 when there are none
  size_t word_count = 0;
  std::vector<uint64_t> shingles;  // sorted, distinct
  std::vector<Figure> figures;     // sorted
};

Fingerprint FingerprintOf(const search::Document& document) {
  Fingerprint print{.url = CanonicalUrl(document.url)};
  std::array<uint64_t, kShingleWords> recent{};
  const auto hash_of = [&](size_t first, size_t count) {
    return Hash64({reinterpret_cast<const char*>(&recent[first]), count * sizeof(uint64_t)});
  };
  text::Words words(document.text);
  for (auto word = words.Next(); !word.empty(); word = words.Next()) {
    std::shift_left(recent.begin(), recent.end(), 1);
    recent.back() = Hash64(word);
    print.wording = Hash64(word, print.wording);
    if (++print.word_count >= kShingleWords) print.shingles.push_back(hash_of(0, kShingleWords));
    if (IsDigit(word[0])) print.figures.push_back({hash_of(1, kShingleWords - 2), recent.back()});
  }
  std::ranges::sort(print.shingles);
  print.shingles.erase(std::ranges::unique(print.shingles).begin(), print.shingles.end());
  std::ranges::sort(print.figures);
  return print;
}

double Containment(const Fingerprint& a, const Fingerprint& b) {
  if (a.wording == b.wording) return a.word_count > 0 ? 1 : 0;
  const size_t smaller = std::min(a.shingles.size(), b.shingles.size());
  if (smaller < kFewestShingles) return 0;
  size_t shared = 0;
  for (size_t i = 0, j = 0; i < a.shingles.size() && j < b.shingles.size();) {
    const uint64_t x = a.shingles[i];
    const uint64_t y = b.shingles[j];
    shared += x == y ? 1 : 0;
    i += x <= y ? 1 : 0;
    j += y <= x ? 1 : 0;
  }
  return static_cast<double>(shared) / static_cast<double>(smaller);
}

bool GivesOtherFigure(const Fingerprint& lesser, const Fingerprint& fuller) {
  return std::ranges::any_of(lesser.figures, [&](const Figure& figure) {
    return std::ranges::binary_search(fuller.figures, figure.context, {}, &Figure::context) &&
           !std::ranges::binary_search(fuller.figures, figure);
  });
}

bool DiffersWhereItMatters(const search::Document& lesser, const search::Document& fuller,
                           const std::string& question) {
  const std::string version = text::VersionInUrl(lesser.url);
  if (version != text::VersionInUrl(fuller.url) &&
      (lesser.text != fuller.text || text::NamesVersion(question, version))) {
    return true;
  }
  const text::Query query(question);
  const std::vector<uint32_t> only = query.Count(lesser.text).counts;
  std::vector<uint32_t> held = query.Count(fuller.text).counts;
  held.resize(only.size());
  return !std::ranges::equal(only, held, [](uint32_t a, uint32_t b) { return a == 0 || b > 0; });
}

}  // namespace

void Dedupe(WorkingSet& set, const DedupeOptions& options) {
  StageRecord stage(set, "dedupe");
  stage->details["minContainment"] = options.min_containment;
  stage->note = "no duplicates";
  std::vector<Item>& items = set.items;
  if (items.size() < 2) return;

  std::vector<Fingerprint> prints;
  prints.reserve(items.size());
  for (const Item& item : items) prints.push_back(FingerprintOf(item.document));
  std::vector<size_t> place(items.size());
  std::iota(place.begin(), place.end(), 0);
  std::vector<size_t> fullest_first = place;
  // Of equally full copies, the one nearest its site's root is the likelier original.
  std::ranges::stable_sort(fullest_first, std::greater(), [&](size_t i) {
    return std::pair(prints[i].word_count, -std::ranges::count(prints[i].url, '/'));
  });

  std::vector<size_t> survivors;
  for (const size_t i : fullest_first) {
    for (const size_t fuller : survivors) {
      const bool same_url = !prints[i].url.empty() && prints[i].url == prints[fuller].url;
      const double containment = Containment(prints[i], prints[fuller]);
      if (!same_url &&
          (containment < options.min_containment || GivesOtherFigure(prints[i], prints[fuller]) ||
           DiffersWhereItMatters(items[i].document, items[fuller].document, set.query))) {
        continue;
      }
      items[i].reason = "duplicate";
      items[i].evidence["duplicateOf"] = items[fuller].index;
      items[i].evidence["matchedBy"] = same_url ? "url" : "content";
      items[i].evidence["containment"] = Rounded(containment);
      place[fuller] = std::min(place[fuller], i);
      if (same_url && !items[fuller].document.published) {
        items[fuller].document.published = items[i].document.published;
      }
      break;
    }
    if (items[i].reason.empty()) survivors.push_back(i);
  }
  if (survivors.size() < items.size())
    stage->note = Plural(items.size() - survivors.size(), "duplicate");

  std::ranges::stable_sort(fullest_first, {}, [&](size_t i) { return place[i]; });
  std::vector<Item> ordered;
  ordered.reserve(items.size());
  for (const size_t i : fullest_first) ordered.push_back(std::move(items[i]));
  items = std::move(ordered);
  set.DropRejected();
}

}  // namespace discern::pipeline
