#include "model/shelf.h"

#include <gmock/gmock.h>

#include <atomic>

#include "base/parallel.h"
#include "model/test_support.h"

namespace discern::model {
namespace {

class ShelfTest : public testing::Test {
 protected:
  Result<std::shared_ptr<const int>> Get(Shelf& shelf, const Borrower& borrower = {}) {
    return shelf.Get<int>(spec_, borrower,
                          [this](const Path&, const EncoderOptions&) { return ++loads_; });
  }

  const ModelSpec& spec_ = **FindModel("ms-marco-TinyBERT-L2-v2");
  std::atomic<int> loads_ = 0;
};

TEST_F(ShelfTest, LoadsOnceForManyCallers) {
  Shelf shelf({.hub = HubOptions::FromEnvironment()});
  EXPECT_EQ(shelf.StateOf(spec_).name, "on disk");
  ParallelFor(8, 8, [&](size_t) { EXPECT_EQ(*Get(shelf).value(), 1); });
  EXPECT_EQ(shelf.StateOf(spec_).name, "loaded");
}

TEST_F(ShelfTest, UnloadsAnIdleModelButNotOneInUse) {
  Shelf shelf({.hub = HubOptions::FromEnvironment(), .idle = Milliseconds(10)});
  auto model = Get(shelf).value();
  std::this_thread::sleep_for(Milliseconds(50));
  EXPECT_EQ(shelf.StateOf(spec_).name, "loaded");

  const std::weak_ptr<const int> watched = std::exchange(model, nullptr);
  const Deadline patience = Deadline::After(std::chrono::seconds(30));
  while (!watched.expired()) ASSERT_TRUE(patience.Sleep(Milliseconds(5)));
  EXPECT_EQ(*Get(shelf).value(), 2);
}

TEST_F(ShelfTest, AShortLivedProcessIsToldHowToGetTheModel) {
  Shelf shelf({.hub = {.endpoint = "", .cache = "testdata/absent"}});
  EXPECT_EQ(Get(shelf, {.when_missing = WhenMissing::kFail}).error().message,
            "the model ms-marco-TinyBERT-L2-v2 is not on disk; run `discern models pull`");
}

TEST(CatalogueTest, EveryEntryIsPinned) {
  for (const ModelSpec& spec : Catalogue()) {
    EXPECT_THAT(spec.revision, testing::MatchesRegex("[0-9a-f]{40}"));
    EXPECT_THAT(spec.repository, testing::EndsWith("/" + spec.name));
    EXPECT_FALSE(spec.licence.empty() || spec.purpose.empty() || spec.files.empty()) << spec.name;
    for (const ModelFile& file : spec.files) {
      EXPECT_THAT(file.sha256, testing::MatchesRegex("[0-9a-f]{64}"));
      EXPECT_GT(file.bytes, 0U);
    }
  }
}

}  // namespace
}  // namespace discern::model
