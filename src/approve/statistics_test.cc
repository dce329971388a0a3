#include "approve/statistics.h"

#include <gmock/gmock.h>

namespace discern::approve {
namespace {

TEST(Statistics, TheSuggestedBarFollowsTheUsersAnswersAlone) {
  std::vector<Record> records(100, {"shell", "tool sync now", "allow", "judge-approved", 0.99});
  for (int percent = 1; percent < 50; ++percent) {
    records.push_back(
        {"shell", "tool run", percent >= 30 ? "accepted" : "rejected", "", percent / 100.0});
  }
  EXPECT_TRUE(Summarize(records).at("suggestedBar").is_null());

  records.push_back({"shell", "tool run", "accepted", "", 0.5});
  const JsonObject summary = Summarize(records);
  EXPECT_EQ(summary.at("suggestedBar"), 0.3);
  EXPECT_EQ(GetInteger(GetObject(GetObject(summary, "buckets"), "shell tool sync"), "allow"), 100);
  EXPECT_THAT(GetString(summary, "text").value_or(""),
              testing::HasSubstr("accepted 21 and rejected 29"));
}

}  // namespace
}  // namespace discern::approve
