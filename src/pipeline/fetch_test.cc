#include "pipeline/fetch.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace discern::pipeline {
namespace {

// Every name resolves to loopback, so whatever the guard decided, nothing could leave the machine.
FetchOptions WithStubResolver() {
  const auto resolve = [](const std::string&,
                          const Deadline&) -> Result<std::vector<net::Address>> {
    return std::vector{*net::Address::Parse("127.0.0.1")};
  };
  return {.guard = net::AddressGuard("read.allow", resolve), .timeout = Milliseconds(1000)};
}

TEST(Fetch, RefusesAPublicNameWithAPrivateAddressAndNamesTheSetting) {
  FetchOptions options = WithStubResolver();
  const auto loaded = FetchUrl("http://docs.example.test/", options, Deadline());
  ASSERT_FALSE(loaded);
  EXPECT_EQ(loaded.error().code, ErrorCode::kDenied);
  EXPECT_THAT(loaded.error().message, testing::HasSubstr("address range to read.allow"));
}

TEST(Fetch, KeepsTheSearchTextOfARefusedResultAndSkipsFiles) {
  WorkingSet set;
  set.Add({{.url = "notes/a.md", .text = "whole"},
           {.url = "http://docs.example.test/", .text = "snippet"}});
  FetchResults(set, 5, WithStubResolver(), Deadline());
  EXPECT_EQ(set.items[1].document.text, "snippet");
  EXPECT_TRUE(set.items[0].evidence.empty());
  EXPECT_EQ(set.stages.at(0).note, "0 pages read, 1 failed");
}

}  // namespace
}  // namespace discern::pipeline
