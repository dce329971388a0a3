#include "model/tokenizer.h"

#include <gmock/gmock.h>

#include <random>

#include "model/test_support.h"

namespace discern::model {
namespace {

const Tokenizer& RealTokenizer() {
  static const Tokenizer tokenizer =
      Tokenizer::Load(RealModel("ms-marco-MiniLM-L6-v2") / "tokenizer.json").value();
  return tokenizer;
}

TEST(TokenizerTest, MatchesTheReference) {
  ExpectGoldenTokens(RealTokenizer(), Golden().at("tokens"));
}

TEST(TokenizerTest, SpansPointIntoTheOriginalText) {
  constexpr std::string_view kText = " Unaffable CAFÉ,東京 smile🙂s";
  std::vector<TokenSpan> spans;
  std::ignore = RealTokenizer().Encode(kText, Tokenizer::kNoLimit, &spans);
  std::vector<std::string_view> pieces;
  pieces.reserve(spans.size());
  for (const TokenSpan& span : spans)
    pieces.push_back(kText.substr(span.begin, span.end - span.begin));
  EXPECT_THAT(pieces,
              testing::ElementsAre("Una", "ffa", "ble", "CAFÉ", ",", "東", "京", "smile🙂s"));
}

TEST(TokenizerTest, AnyBytesGiveOrderedSpansAndALimitGivesAPrefix) {
  std::mt19937 random(11);
  for (int round = 0; round < 500; ++round) {
    std::string text(random() % 200, ' ');
    for (char& c : text) c = static_cast<char>(random() % 3 == 0 ? random() : 'a' + random() % 26);
    std::vector<TokenSpan> spans;
    std::vector<TokenId> ids = RealTokenizer().Encode(text, Tokenizer::kNoLimit, &spans);
    ASSERT_EQ(spans.size(), ids.size());
    size_t previous = 0;
    for (const TokenSpan& span : spans) {
      ASSERT_TRUE(previous <= span.begin && span.begin < span.end && span.end <= text.size());
      previous = span.begin;
    }
    ids.resize(random() % (ids.size() + 1));
    ASSERT_EQ(RealTokenizer().Encode(text, ids.size()), ids);
  }
}

}  // namespace
}  // namespace discern::model
