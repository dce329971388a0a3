#include <gmock/gmock.h>

#include <random>

#include "base/strings.h"
#include "base/utf8.h"
#include "text/bm25.h"
#include "text/language.h"
#include "text/passages.h"
#include "text/words.h"

namespace discern::text {
namespace {

using ::testing::ElementsAre;

std::vector<std::string> WordsOf(std::string_view text) {
  std::vector<std::string> all;
  Words words(text);
  for (auto word = words.Next(); !word.empty(); word = words.Next()) all.emplace_back(word);
  return all;
}

std::vector<std::string_view> SentencesOf(std::string_view text) {
  std::vector<std::string_view> all;
  for (const Span span : SplitSentences(text, 200)) all.push_back(span.Of(text));
  return all;
}

TEST(Words, AreFoundInAnyScript) {
  EXPECT_THAT(WordsOf("idle_timeout, Größe: ПРИВЕТ"),
              ElementsAre("idle", "timeout", "größe", "привет"));
  EXPECT_THAT(WordsOf("API設定変更、を v2"),
              ElementsAre("api", "設定", "定変", "変更", "を", "v2"));
}

TEST(Sentences, EndWhereAReaderWouldPause) {
  EXPECT_THAT(
      SentencesOf("see e.g. v1.2 by dr. lee. it is\nwrapped here.\n- item\n設定。次"),
      ElementsAre("see e.g. v1.2 by dr. lee.", "it is\nwrapped here.", "- item", "設定。", "次"));
}

TEST(Language, TellsEnglishFromTheRest) {
  EXPECT_TRUE(GuessLanguage("widgetlib retry backoff").english);
  EXPECT_TRUE(GuessLanguage("Where is the Café de la Paix?").latin);
  EXPECT_FALSE(GuessLanguage("Wie ändert man das Zeitlimit?").english);
  EXPECT_FALSE(GuessLanguage("Kubernetes の設定を変更する").latin);
}

TEST(Query, MatchesStemsAndPrefersThePhrase) {
  const Query query("How are failed jobs retried?");
  const std::vector<TermCounts> texts = {query.Count("a failed job retries"),
                                         query.Count("retry job a failing"),
                                         query.Count("how are the stickers")};
  const std::vector<double> scores = query.Score(texts);
  EXPECT_GT(scores[0], scores[1]);
  EXPECT_GT(scores[1], 0);
  EXPECT_EQ(scores[2], 0);
}

TEST(Passages, ACommentInCodeIsNoHeading) {
  const std::string_view text = "# Setup\n\n```sh\nmake\n\n# step two\n  make install\n```\nDone.";
  const std::vector<Passage> passages = SplitPassages(text);
  ASSERT_EQ(passages.size(), 5);
  EXPECT_EQ(passages[2].span.Of(text), "make\n\n# step two\n  make install");
  EXPECT_EQ(passages[2].block.first, 1);
  EXPECT_EQ(passages[2].block.last, 3);
  EXPECT_EQ(passages[4].heading, 0);
}

TEST(Passages, CoverAnyTextInOrder) {
  const std::vector<std::string_view> pieces = {"word ", "End. ", "\n",    "\n\n", "\r\n",
                                                "```",   "~~~\n", "# ",    "| a ", "|---|\n",
                                                "    ",  "設定",  "===\n", "。"};
  std::mt19937 random(7);
  for (int round = 0; round < 2000; ++round) {
    std::string text;
    for (size_t count = random() % 60; count > 0; --count) {
      const std::string_view piece = pieces[random() % pieces.size()];
      for (size_t repeats = random() % 20 == 0 ? 200 : 1; repeats > 0; --repeats) text += piece;
    }
    size_t covered = 0;
    for (const Passage& passage : SplitPassages(text)) {
      ASSERT_LE(covered, passage.span.begin) << text;
      ASSERT_EQ(Trim(Span{covered, passage.span.begin}.Of(text)), "") << text;
      ASSERT_TRUE(IsValidUtf8(passage.span.Of(text))) << text;
      covered = passage.span.end;
    }
    ASSERT_EQ(Trim(text.substr(covered)), "") << text;
  }
}

}  // namespace
}  // namespace discern::text
