#include "index/index.h"

#include <gmock/gmock.h>

#include <atomic>
#include <fstream>
#include <map>
#include <random>
#include <thread>

#include "index/test_tree.h"

namespace discern::index {
namespace {

namespace fs = std::filesystem;
using Counts = std::map<std::string, uint32_t>;

class IndexTest : public testing::Test {
 protected:
  struct Answer {
    Counts counts;
    size_t files_read;
  };

  Answer Ask(std::string_view word) {
    const Term term = TermOf(word);
    const Matches matches = LookUp(corpus_, {&term, 1}, {}).value();
    Counts counts;
    for (auto [file, count] : matches.occurrences[0]) counts[matches.files[file].path] += count;
    return {counts, matches.files_read};
  }

  std::vector<Path> Segments() {
    std::vector<Path> files;
    for (auto& entry : fs::recursive_directory_iterator(cache_.root())) {
      if (entry.is_regular_file()) files.push_back(entry);
    }
    return files;
  }

  // A file changed within the last tick of the clock is read again on every call.
  static void Settle() { std::this_thread::sleep_for(Milliseconds(25)); }

  TestTree tree_;
  TestTree cache_;
  Corpus corpus_ = {
      .root = tree_.root(),
      .cache = cache_.root(),
      .name = "test",
      .analyze = [this](const WalkedFile& file, WordReader& reader, TermCounts& counts) {
        counts.Add(Field::kText, ReadFile(tree_.root() / file.path, kMiB).value(), reader);
        return Skip::kNone;
      }};
};

TEST_F(IndexTest, FollowsRandomEditsAndStaysCompact) {
  std::mt19937 random(1);
  Counts expected;
  for (int round = 0; round < 60; ++round) {
    const std::string path =
        "d" + std::to_string(random() % 3) + "/f" + std::to_string(random() % 8);
    const bool remove = random() % 5 == 0;
    if (remove) {
      fs::remove(tree_.root() / path);
      expected.erase(path);
    } else {
      expected[path] = 1 + random() % 9;
      std::string text;
      for (uint32_t i = 0; i < expected[path]; ++i) text += "apple pear ";
      tree_.Write(path, text);
    }
    Settle();
    const Answer answer = Ask("apple");
    ASSERT_EQ(answer.counts, expected);
    ASSERT_EQ(answer.files_read, remove ? 0 : 1);
    ASSERT_LE(Segments().size(), 10);
  }
}

TEST_F(IndexTest, SeesAnEditThatKeepsSizeAndTime) {
  tree_.Write("a", "apple");
  const auto time = fs::last_write_time(tree_.root() / "a");
  for (int round = 0; round < 50; ++round) {
    const std::string word = round % 2 == 0 ? "melon" : "apple";
    std::ofstream(tree_.root() / "a") << word;
    fs::last_write_time(tree_.root() / "a", time);
    ASSERT_EQ(Ask(word).counts, (Counts{{"a", 1}}));
  }
}

TEST_F(IndexTest, AnyDamageIsRepaired) {
  tree_.Write("a", "apple apple pear");
  Settle();
  Ask("apple");
  const size_t size = fs::file_size(Segments().at(0));
  for (size_t at = 0; at < 2 * size; ++at) {
    ASSERT_EQ(Segments().size(), 1);
    std::string bytes = ReadFile(Segments()[0], kMiB).value();
    if (at < size) {
      bytes[at] ^= 0x10;
    } else {
      bytes.resize(at - size);
    }
    ReplaceFile(Segments()[0], bytes).value();
    const Answer answer = Ask("apple");
    ASSERT_EQ(answer.counts, (Counts{{"a", 2}})) << at;
    ASSERT_EQ(answer.files_read, 1) << at;
  }
}

TEST_F(IndexTest, KeepsTheWorkOfACancelledCall) {
  for (int i = 0; i < 40; ++i) tree_.Write(std::to_string(i), "apple");
  Settle();
  std::stop_source stop;
  std::atomic<size_t> read = 0;
  Corpus interrupted = corpus_;
  interrupted.analyze = [&](auto&... arguments) {
    if (++read == 10) stop.request_stop();
    return corpus_.analyze(arguments...);
  };
  EXPECT_EQ(LookUp(interrupted, {}, Deadline(stop.get_token())).error().code,
            ErrorCode::kCancelled);
  const Answer answer = Ask("apple");
  EXPECT_EQ(answer.counts.size(), 40);
  EXPECT_EQ(answer.files_read, 40 - read);
}

TEST_F(IndexTest, WorksWhereNothingCanBeStored) {
  tree_.Write("a", "apple");
  cache_.Write("file", "");
  corpus_.cache = cache_.root() / "file";
  EXPECT_EQ(Ask("apple").counts, (Counts{{"a", 1}}));
}

TEST_F(IndexTest, DropsIndexesLongUnused) {
  cache_.Write("old/a.segment", "");
  cache_.Write("recent/a.segment", "");
  fs::last_write_time(cache_.root() / "old",
                      fs::file_time_type::clock::now() - std::chrono::days(31));
  Ask("apple");
  EXPECT_FALSE(fs::exists(cache_.root() / "old"));
  EXPECT_TRUE(fs::exists(cache_.root() / "recent"));
}

TEST(Terms, SplitsIdentifiers) {
  using testing::ElementsAre;
  EXPECT_THAT(IdentifierParts("parseHTTP_url2"), ElementsAre("parse", "HTTP", "url", "2"));
  EXPECT_THAT(IdentifierParts("__XMLParser"), ElementsAre("XML", "Parser"));
  EXPECT_THAT(IdentifierParts("allURLs"), ElementsAre("all", "URLs"));
}

TEST(Terms, RelatedFormsMeet) {
  for (auto [a, b] : {std::pair("router", "routing"),
                      {"logger", "logs"},
                      {"validator", "validation"},
                      {"настройка", "настройки"}}) {
    EXPECT_EQ(TermOf(a), TermOf(b)) << a;
  }
  EXPECT_NE(TermOf("user"), TermOf("use"));
}

}  // namespace
}  // namespace discern::index
