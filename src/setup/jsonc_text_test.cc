#include "setup/jsonc_text.h"

#include <gtest/gtest.h>

#include <random>

namespace discern::setup {
namespace {

// An object with a list, with comments and line breaks wherever they may stand.
std::string RandomFile(std::mt19937& random) {
  const std::vector<std::string_view> blanks = {"",       " ", "\n  ", "\r\n\t", " // note, ] \"\n",
                                                "/* } */"};
  const std::vector<std::string_view> values = {"1", "true", R"("a // b\" ]")", "[[], {}]",
                                                "{\n\"k\": null}"};
  const auto blank = [&] { return std::string(blanks[random() % blanks.size()]); };
  std::string text = blank() + "{" + blank() + "\"list\"" + blank() + ":" + blank() + "[" + blank();
  for (size_t count = random() % 4; count > 0; --count) {
    text += std::string(values[random() % values.size()]) + blank();
    if (count > 1 || random() % 2 == 0) text += "," + blank();
  }
  return text + "]" + blank() + "}" + blank();
}

size_t CommentsIn(std::string_view text) {
  size_t count = 0;
  for (const std::string_view comment : {"// note", "/* } */"}) {
    for (size_t at = 0; (at = text.find(comment, at)) != std::string_view::npos; ++at) ++count;
  }
  return count;
}

TEST(JsoncText, EditsKeepEveryOtherValueAndComment) {
  std::mt19937 random(5);
  for (int round = 0; round < 3000; ++round) {
    const std::string original = RandomFile(random);
    SCOPED_TRACE(original);
    JsoncText json = JsoncText::Parse(original).value();
    JsonArray expected = json.Get({"list"}).as_array();

    ASSERT_TRUE(json.Append({"list"}, JsonObject{{"new", 1}}));
    ASSERT_TRUE(json.Set({"a", "b"}, 2));
    expected.push_back(JsonObject{{"new", 1}});
    if (expected.size() > 1) {
      json.CommentOutItem({"list"}, random() % (expected.size() - 1), "(old)");
      ASSERT_EQ(ParseJson(json.text())->at("list").as_array().size(), expected.size() - 1);
      ASSERT_TRUE(json.Uncomment("(old)"));
    }
    const size_t index = random() % expected.size();
    json.RemoveItem({"list"}, index);
    expected.erase(expected.begin() + index);
    json.Remove({"a"});

    ASSERT_EQ(ParseJson(json.text()).value_or(Json()), Json(JsonObject{{"list", expected}}))
        << json.text();
    ASSERT_EQ(CommentsIn(json.text()), CommentsIn(original)) << json.text();
  }
}

}  // namespace
}  // namespace discern::setup
