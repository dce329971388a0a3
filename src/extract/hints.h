#pragma once

#include <cstdint>

#include "extract/dom.h"

namespace discern::extract {

// What an element's tag, role, class and id say about it. A hint is evidence, never a verdict.
// The order is part of the content model's input: train again after changing it.
enum class Hint : std::uint8_t {
  kNavigation,
  kBreadcrumb,
  kPaging,
  kContents,
  kHeader,
  kFooter,
  kSidebar,
  kWidget,
  kRelated,
  kAdvert,
  kConsent,
  kPopup,
  kSocial,
  kSignup,
  kForm,
  kAction,
  kFilter,
  kComment,
  kSignature,
  kProfile,
  kAuthor,
  kDate,
  kMetadata,
  kTaxonomy,
  kCaption,
  kCarousel,
  kReview,
  kCommerce,
  kProduct,
  kCard,
  kFold,
  kQuote,
  kTitle,
  kHero,
  kPost,
  kText,
  kContent,
  kArticle,
  kMain,
  kBodyText,  // a name that a site generator or schema.org gives to the main text itself
};
constexpr int kHintCount = static_cast<int>(Hint::kBodyText) + 1;

using Hints = std::uint64_t;

template <typename... More>
constexpr Hints Bits(Hint hint, More... more) {
  return ((Hints{1} << static_cast<int>(hint)) | ... | Bits(more));
}

// Hints that mark what surrounds the content on nearly every site.
constexpr Hints kChrome =
    Bits(Hint::kNavigation, Hint::kBreadcrumb, Hint::kFooter, Hint::kSidebar, Hint::kRelated,
         Hint::kAdvert, Hint::kConsent, Hint::kPopup, Hint::kSocial, Hint::kSignup);

Hints HintsOf(const Dom& dom, NodeId element);

}  // namespace discern::extract
