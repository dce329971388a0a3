#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <random>

#include "base/dates.h"
#include "base/descriptor.h"
#include "base/files.h"
#include "base/json_schema.h"
#include "base/line_reader.h"
#include "base/utf8.h"

namespace discern {
namespace {

TEST(Json, ReadsFilesAsPeopleSaveThem) {
  EXPECT_EQ(ToJson(*ParseJson("\xEF\xBB\xBF// note\r\n{\"a\": [1, 0.5,], /* b */}\r\n// end")),
            R"({"a":[1,0.5]})");
  EXPECT_EQ(ToJson(*ParseJson(std::string_view("\xFF\xFE[\0]\0", 6))), "[]");
}

TEST(Json, RepairsBrokenText) {
  EXPECT_EQ(*ParseJson(R"("\ud83d \ud83d\ude80 \\ud83d")"), "\uFFFD \U0001F680 \\ud83d");
  EXPECT_EQ(ToJson(Json("a\xFF")), "\"a\uFFFD\"");
}

TEST(Json, ErrorsNameThePlace) {
  EXPECT_EQ(ParseJson("{\n  \"a\": nope}").error().message.substr(0, 22), "invalid JSON at line 2");
  EXPECT_EQ(ParseJson(std::string(1000, '[')).error().code, ErrorCode::kTooLarge);
}

TEST(Json, AnyTextSurvivesWritingAndReading) {
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    std::string text;
    for (int i = 0; i < 20; ++i) AppendCodePoint(text, random() % (i % 2 == 0 ? 0x80 : 0x110000));
    EXPECT_EQ(*ParseJson(ToJson(Json(text))), Json(text));
  }
}

TEST(JsonSchema, NamesWhatIsWrong) {
  const JsonObject schema = *ParseJsonObject(R"({
    "additionalProperties": false, "required": ["query"],
    "properties": {"query": {"type": "string", "minLength": 1},
                   "counts": {"items": {"type": "integer", "maximum": 50}}}})");
  const auto complaint = [&](std::string_view request) {
    const Status status = CheckSchema(*ParseJson(request), schema);
    return status ? "" : status.error().message;
  };
  EXPECT_EQ(complaint(R"({"query": "q", "counts": null})"), "");
  EXPECT_EQ(complaint("{}"), "`query` is required");
  EXPECT_EQ(complaint(R"({"query": ""})"), "`query` must not be empty");
  EXPECT_EQ(complaint(R"({"query": null})"), "`query` must be of type string, not null");
  EXPECT_EQ(complaint(R"({"qeury": "q"})"), "unknown key `qeury`; did you mean `query`?");
  EXPECT_EQ(complaint(R"({"query": "q", "counts": [1, 51]})"), "`counts[1]` must be at most 50");
}

TEST(Dates, GivesTheUtcDay) {
  EXPECT_EQ(FormatDay(*ParseDay("2026-08-18T21:40:13.000Z")), "2026-08-18");
  EXPECT_EQ(FormatDay(*ParseDay("2026-08-18T23:40:13-02:00")), "2026-08-19");
  EXPECT_FALSE(ParseDay("2026-02-30"));
  for (const char* text : {"2026/03/01", "March 1, 2026", "Sun, 01 Mar 2026 10:00:00 GMT"}) {
    EXPECT_EQ(ParseDay(text), ParseDay("2026-03-01")) << text;
  }
  EXPECT_FALSE(ParseDay("01/03/2026"));
  EXPECT_FALSE(ParseDay("yesterday"));
  EXPECT_EQ(FormatTime(86'400'123), "1970-01-02T00:00:00.123Z");
}

TEST(Utf8, LabelsHoldNoControls) {
  EXPECT_EQ(OneLine(" a\n\n\x1B[2Jb\u009B c ", 100), "a [2Jb c");
  EXPECT_EQ(OneLine("設定の変更", 2), "設定…");
  EXPECT_EQ(OneLine("use key_0123456789 now", 12), "use …");
  EXPECT_EQ(OneLine("use key_0123456789 now", 18), "use key_0123456789…");
  EXPECT_EQ(OneLine("https://me:password@host", 16), "https://…");
  EXPECT_EQ(WithoutControls("a\r\n\tb\x1B\r"), "a\r\n\tb\uFFFD\uFFFD");
}

TEST(Files, ContainmentGoesByWholeNames) {
  EXPECT_TRUE(IsWithin("/a/b/c", "/a/b/"));
  EXPECT_TRUE(IsWithin("/a/b", "/a/b"));
  EXPECT_FALSE(IsWithin("/a/bc", "/a/b"));
  EXPECT_FALSE(IsWithin("/a/b/../c", "/a/b"));
}

TEST(Files, EndlessInputIsRefused) {
  EXPECT_EQ(ReadFile("/dev/zero", kMiB).error().message,
            "/dev/zero is larger than the limit of 1 MiB");
}

TEST(Files, OnlyAPlainFileIsReplaced) {
  const Path fifo = ::testing::TempDir() + "discern-fifo-" + std::to_string(getpid());
  ASSERT_EQ(mkfifo(fifo.c_str(), S_IRWXU), 0);
  EXPECT_FALSE(ReplaceFile(fifo, "text"));
  EXPECT_TRUE(std::filesystem::is_fifo(fifo));
  std::filesystem::remove(fifo);
}

TEST(LineReader, GoesOnAfterALongLine) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const Descriptor input(ends[0]);
  ASSERT_TRUE(WriteAll(Descriptor(ends[1]).get(), "one\n\nfar too long\nend"));
  LineReader reader(input.get(), 5);
  EXPECT_EQ(**reader.Next(), "one");
  EXPECT_EQ(**reader.Next(), "");
  EXPECT_EQ(reader.Next()->error().code, ErrorCode::kTooLarge);
  EXPECT_EQ(**reader.Next(), "end");
  EXPECT_FALSE(reader.Next());
}

}  // namespace
}  // namespace discern
