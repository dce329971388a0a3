#include "find/query.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "find/paths.h"

namespace discern::find {
namespace {

bool Matches(std::string_view query, std::string_view word) {
  return std::ranges::any_of(Query::Parse(query).concepts, [&](const Concept& one) {
    return std::ranges::count(one.variants, index::TermOf(word), &Concept::Variant::term) > 0;
  });
}

TEST(Query, MatchesWhatCodeWouldWrite) {
  EXPECT_TRUE(Matches("load the configuration", "cfg"));
  EXPECT_TRUE(Matches("synchronization of clocks", "sync"));
  EXPECT_TRUE(Matches("web socket frames", "websocket"));
  EXPECT_TRUE(Matches("server sent events", "sse"));
  EXPECT_TRUE(Matches("parseHTTPDate", "http"));
  EXPECT_FALSE(Matches("where is the cache", "the"));
  EXPECT_FALSE(Matches("loadConfiguration", "cfg"));
}

TEST(Query, AQualifiedNameIsItsLastPart) {
  for (auto text : {"Shop::Cart", "shop.Cart", "Shop\\Cart", " Cart() "}) {
    const Query query = Query::Parse(text);
    ASSERT_TRUE(query.is_name) << text;
    ASSERT_EQ(query.symbols.size(), 1) << text;
    EXPECT_EQ(query.symbols[0].name, "Cart");
  }
}

TEST(Query, AnyBytesGiveBoundedWork) {
  std::mt19937 random(1);
  for (size_t size : {1, 10, 1000, 200000}) {
    std::string text(size, ' ');
    for (char& c : text) c = random() % 4 == 0 ? random() : "aeTsr_. "[random() % 8];
    const Query query = Query::Parse(text);
    EXPECT_LE(query.concepts.size(), 400);
    EXPECT_LE(query.symbols.size() + query.paths.size(), 128);
  }
}

TEST(PathSignals, KnowsTestsByConvention) {
  const auto is_test = [](std::string_view path, std::string_view query = "the cart") {
    return PathSignals(path, Query::Parse(query))[Signal::kTest] > 0;
  };
  for (auto path :
       {"a_test.go", "CartTest.java", "a.spec.ts", "Shop.Tests/A.cs", "__tests__/a.js"}) {
    EXPECT_TRUE(is_test(path)) << path;
    EXPECT_FALSE(is_test(path, "tests for the cart")) << path;
  }
  for (auto path : {"latest.go", "contest/a.py", "Attest.java", "src/testing.py"}) {
    EXPECT_FALSE(is_test(path)) << path;
  }
}

}  // namespace
}  // namespace discern::find
