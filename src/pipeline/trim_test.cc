#include "pipeline/trim.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "base/strings.h"
#include "base/utf8.h"
#include "pipeline/canonical_url.h"
#include "pipeline/gate.h"

namespace discern::pipeline {
namespace {

std::string RandomPage(std::mt19937& random) {
  const std::vector<std::string_view> blocks = {
      "# Title\n\n",
      "## `retry(count)`\n\n",
      "The retry limit is five. ",
      "Stickers are free for everyone who asks at the desk before noon on a working day. ",
      "For example:\n\n",
      "\n```sh\nretry --limit 3\n\n# step two\nmake\n```\n",
      "\n| name | default |\n|---|---|\n| retry | 5 |\n| colour | red |\n\n",
      "再試行の上限は五回です。",
      "\r\n\r\n"};
  std::string page;
  for (size_t count = 1 + random() % 40; count > 0; --count)
    page += blocks[random() % blocks.size()];
  return page;
}

void ExpectVerbatimInOrder(std::string kept, std::string_view source) {
  size_t from = 0;
  kept = ReplaceAll(kept, kGap, "\x01");
  for (const std::string_view run : Split(kept, '\x01')) {
    from = source.find(discern::Trim(run), from);
    ASSERT_NE(from, std::string_view::npos) << run;
  }
}

TEST(Trim, KeepsVerbatimTextInOrderWithinAnyBudget) {
  std::mt19937 random(3);
  for (int round = 0; round < 1500; ++round) {
    WorkingSet set{.query = "retry limit"};
    for (size_t count = 1 + random() % 4; count > 0; --count)
      set.Add({{.text = RandomPage(random)}});
    const size_t budget = random() % (round % 2 == 0 ? 150 : 2500);
    ASSERT_TRUE(Rank(set, {}, "none", judge::CheckTable::BuiltIn(), {}));
    Gate(set, {});
    Trim(set, {.budget = budget});
    DropEmptied(set);

    size_t size = 0;
    for (const Item& item : set.items) {
      const std::string kept = item.KeptText();
      size += CountCodePoints(kept);
      ExpectVerbatimInOrder(kept, item.document.text);
      EXPECT_EQ(std::ranges::count_if(SplitLines(kept),
                                      [](auto line) { return line.starts_with("```"); }) %
                    2,
                0)
          << kept;
      EXPECT_EQ(kept.contains(kGap), discern::Trim(kept) != discern::Trim(item.document.text))
          << kept;
    }
    ASSERT_LE(size, budget);
  }
}

TEST(CanonicalUrl, JoinsSpellingsOfOnePage) {
  for (const char* url :
       {"http://www.Example.com/a/?b=2&a=1", "https://example.com/a/print?a=1&b=2#top",
        "https://example.com:443/a/index.html?utm_source=x&a=1&b=2&gclid=y"}) {
    EXPECT_EQ(CanonicalUrl(url), CanonicalUrl("https://example.com/a?a=1&b=2")) << url;
  }
}

TEST(CanonicalUrl, KeepsDifferentPagesApart) {
  for (const char* url :
       {"https://example.com/A", "https://example.com:8443/a", "https://example.com/a?ref=v2",
        "https://example.com/a?source=feed", "https://example.com/a#/settings"}) {
    EXPECT_NE(CanonicalUrl(url), CanonicalUrl("https://example.com/a")) << url;
  }
}

}  // namespace
}  // namespace discern::pipeline
