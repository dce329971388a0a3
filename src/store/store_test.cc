#include <gmock/gmock.h>

#include <array>
#include <fstream>
#include <thread>
#include <type_traits>

#include "base/hash.h"
#include "secrets/scrubber.h"
#include "store/database.h"
#include "store/originals.h"

namespace discern::store {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

static_assert(!std::is_constructible_v<Parameter, std::string>);
static_assert(!std::is_constructible_v<Parameter, std::string_view>);

constexpr std::array<Literal, 2> kSteps = {"CREATE TABLE notes(a, b, c)",
                                           "ALTER TABLE notes ADD COLUMN d"};
constexpr Schema kFirst = {"notes", std::span(kSteps).first(1)};
constexpr Schema kSecond = {"notes", kSteps};

Scrubbed Safe(std::string_view text) { return secrets::Scrubber().Scrub(text); }

class StoreTest : public ::testing::Test {
 protected:
  void TearDown() override { fs::remove_all(folder); }

  void Damage(size_t from) const {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      std::fstream stream(entry.path(), std::ios::in | std::ios::out | std::ios::binary);
      stream.seekp(static_cast<std::streamoff>(from)) << std::string(entry.file_size(), 'x');
    }
  }

  const Path folder = fs::temp_directory_path() / ("discern-store-" + ToHex(RandomBytes(6)));
  const Path file = folder / "test.db";
};

TEST_F(StoreTest, KeepsEachKindOfValueInPrivateFiles) {
  Database database(file, Durability::kState);
  EXPECT_FALSE(fs::exists(folder));
  ASSERT_TRUE(database.Migrate(kSecond));
  const std::array<float, 2> numbers = {1.5F, -2};
  const Scrubbed text = Safe(std::string("a\0b", 3));
  ASSERT_EQ(database.Execute("INSERT INTO notes VALUES(?, ?, ?, ?)",
                             {text, Parameter::Compressed(text), Parameter::Numbers<float>(numbers),
                              std::nullopt}),
            1);
  int rows = 0;
  ASSERT_TRUE(database.Query("SELECT * FROM notes", {}, [&](const Row& row) {
    ++rows;
    EXPECT_EQ(row.Text(0), text.view());
    EXPECT_EQ(row.Decompressed(1), text.str());
    EXPECT_FALSE(row.Decompressed(0));
    EXPECT_THAT(row.Numbers<float>(2), ElementsAre(1.5F, -2));
    EXPECT_TRUE(row.IsNull(3));
  }));
  EXPECT_EQ(rows, 1);
  EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    EXPECT_EQ(entry.status().permissions(), fs::perms::owner_read | fs::perms::owner_write);
  }
}

TEST_F(StoreTest, UpgradesOldTablesAndRefusesNewerOnes) {
  Database old(file, Durability::kState);
  ASSERT_TRUE(old.Migrate(kFirst));
  ASSERT_TRUE(old.Execute("INSERT INTO notes(a) VALUES(7)"));
  Database current(file, Durability::kState);
  ASSERT_TRUE(current.Migrate(kSecond));
  EXPECT_EQ(current.QueryInteger("SELECT a FROM notes WHERE d IS NULL"), 7);
  EXPECT_EQ(Database(file, Durability::kState).Migrate(kFirst).error().message,
            file.string() +
                " was written by a newer discern (notes is at format 2, this program knows 1); "
                "upgrade discern");
}

TEST_F(StoreTest, AFailedTransactionLeavesNothing) {
  Database database(file, Durability::kState);
  ASSERT_TRUE(database.Migrate(kFirst));
  const auto insert_then_fail = [&]() -> Status {
    DISCERN_TRY(database.Execute("INSERT INTO notes(a) VALUES(1)"));
    return Fail(ErrorCode::kInvalid, "no");
  };
  EXPECT_FALSE(database.Transaction(insert_then_fail));
  EXPECT_TRUE(database.Transaction([&]() -> Status {
    EXPECT_FALSE(database.Transaction(insert_then_fail));
    DISCERN_TRY(database.Execute("INSERT INTO notes(a) VALUES(10)"));
    return {};
  }));
  EXPECT_EQ(database.QueryInteger("SELECT sum(a) FROM notes"), 10);
}

TEST_F(StoreTest, ConnectionsThatStartTogetherLoseNoWrite) {
  {
    std::vector<std::jthread> writers(6);
    for (std::jthread& writer : writers) {
      writer = std::jthread([&] {
        Database database(file, Durability::kState);
        ASSERT_TRUE(database.Migrate(kSecond));
        for (int i = 0; i < 30; ++i)
          ASSERT_TRUE(database.Execute("INSERT INTO notes(a) VALUES(1)"));
      });
    }
  }
  EXPECT_EQ(Database(file, Durability::kState).QueryInteger("SELECT count(*) FROM notes"), 180);
}

TEST_F(StoreTest, DamageRebuildsACacheButNeverDiscardsState) {
  for (const size_t from : {0, 4096}) {
    {
      Database database(file, Durability::kCache);
      ASSERT_TRUE(database.Migrate(kFirst));
      ASSERT_TRUE(database.Execute("INSERT INTO notes(a) VALUES(zeroblob(400000))"));
    }
    Damage(from);
    EXPECT_THAT(Database(file, Durability::kState).Migrate(kFirst).error().message,
                HasSubstr("test.db is damaged"));
    Database cache(file, Durability::kCache);
    ASSERT_TRUE(cache.Migrate(kFirst));
    EXPECT_EQ(cache.QueryInteger("SELECT count(*) FROM notes"), 0);
  }
}

Original Page(int number) {
  return {.source = Safe(fmt::format("https://example.com/{}", number)),
          .title = Safe("Title"),
          .text = Scrubbed::RandomId(2000)};
}

TEST_F(StoreTest, OriginalsComeBackByIdUntilTheyExpire) {
  Database database(file, Durability::kState);
  Originals originals(database, {.max_bytes = 5000});
  const std::array<Original, 2> pages = {Page(0), Page(1)};
  const std::string pinned = Originals::IdOf(pages[0]).str();
  const std::string loose = Originals::IdOf(pages[1]).str();
  ASSERT_TRUE(originals.Put(std::span(pages).first(1), "conversation"));
  ASSERT_TRUE(originals.Put(pages));
  EXPECT_EQ(originals.Get(loose)->text, pages[1].text.str());

  const auto put_newer_pages = [&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    for (int i = 2; i < 12; ++i) ASSERT_TRUE(originals.Put(std::array{Page(i)}));
  };
  put_newer_pages();
  EXPECT_EQ(originals.Get(loose).error().message,
            "the text with id " + loose + " has expired; get it again from https://example.com/1");
  EXPECT_EQ(originals.Get(pinned)->title, "Title");
  ASSERT_TRUE(originals.Release("conversation"));
  put_newer_pages();
  EXPECT_FALSE(originals.Get(pinned));

  ASSERT_TRUE(originals.Put(pages));
  EXPECT_EQ(originals.Get(loose)->text, pages[1].text.str());
  EXPECT_EQ(originals.Get("nonsense").error().code, ErrorCode::kNotFound);
}

TEST_F(StoreTest, OriginalsExpireByAge) {
  Database database(file, Durability::kState);
  Originals originals(database, {.max_age = std::chrono::milliseconds(-1)});
  const std::array<Original, 1> pages = {Page(0)};
  ASSERT_TRUE(originals.Put(pages));
  ASSERT_TRUE(originals.Prune());
  EXPECT_THAT(originals.Get(Originals::IdOf(pages[0]).view()).error().message,
              HasSubstr("expired"));
}

}  // namespace
}  // namespace discern::store
