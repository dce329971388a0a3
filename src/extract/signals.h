#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "extract/metadata.h"
#include "extract/outline.h"
#include "extract/page.h"
#include "extract/wording.h"

// The inputs of the content model. Their order is fixed by its weights: after any change here,
// train again with training/extract.
namespace discern::extract {

// A block's signals, appended one by one.
class SignalRow {
 public:
  template <typename... Values>
  void Add(Values... values) {
    (values_.push_back(static_cast<float>(values)), ...);
  }
  [[nodiscard]] std::span<const float> values() const { return values_; }

 private:
  std::vector<float> values_;
};

// What a block's wording, markup and place on the page say about it.
class Signals {
 public:
  // `page` must outlive this.
  Signals(const Page& page, const Metadata& metadata);

  void Describe(std::size_t block, SignalRow& row) const;

  [[nodiscard]] const Outline& outline() const { return outline_; }
  [[nodiscard]] bool is_documentation() const { return is_documentation_; }
  [[nodiscard]] bool is_discussion() const { return is_discussion_; }
  // The block that is most like the page's title.
  [[nodiscard]] std::size_t title_block() const { return title_block_; }

 private:
  struct Group {
    double blocks = 0;
    double chars = 0;
    double link_chars = 0;
    double repeats = 0;
    Span extent;
  };

  void FindRepeats();
  void FindHeadings();
  void DescribePage(const Metadata& metadata);
  void AddWording(std::size_t block, SignalRow& row) const;
  void AddMarkup(std::size_t block, SignalRow& row) const;
  void AddRegion(Span span, SignalRow& row) const;
  void AddSurroundings(std::size_t block, SignalRow& row) const;
  void AddPlace(std::size_t block, SignalRow& row) const;

  const Page& page_;
  Outline outline_;
  bool is_documentation_;
  bool is_discussion_;
  std::vector<Wording> wording_;
  Totals furniture_words_;
  Totals topical_words_;
  Totals words_;
  Totals personal_words_;
  Totals prices_;
  Totals dates_;
  std::vector<std::uint32_t> copies_;  // how many blocks have the same words
  std::vector<bool> is_repeat_;        // an earlier one has them
  std::vector<Group> groups_;
  std::vector<std::int32_t> heading_;  // the block that heads this one's section, or -1
  std::size_t title_block_ = 0;
  SignalRow page_signals_;
};

}  // namespace discern::extract
