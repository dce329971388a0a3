#include "judge/question.h"

#include <gmock/gmock.h>

#include "judge/checks.h"

namespace discern::judge {
namespace {

using ::testing::HasSubstr;

constexpr const char* kNoul = R"({"type":"noul","instructions":"Is it?"})";
constexpr const char* kChoice = R"({"type":"choice","criteria":{"x":null,"y":"why","z":null}})";
constexpr const char* kScore = R"({"type":"score","criteria":["low","middle","high"]})";

Result<Answer> Answered(const char* question, const char* answer) {
  return ParseAnswer(*ParseQuestion("q", *ParseJson(question)), *ParseJson(answer));
}

Result<CheckTable> Table(const char* checks) {
  return CheckTable::With(ParseJson(checks)->get_array());
}

TEST(Question, RefusesWhatServicesRefuse) {
  for (const auto& [questions, fault] : std::vector<std::pair<const char*, const char*>>{
           {"{}", "at least one"},
           {R"({"a":{"type":"box"}})", "type must be"},
           {R"({"a":{"type":"noul","instructions":" "}})", "needs instructions"},
           {R"({"a":{"type":"noul","instructions":7}})", "must be a string"},
           {R"({"a":{"type":"noul","instruction":"x"}})", "unknown field"},
           {R"({"a":{"type":"noul","instructions":"x","criteria":{"yes":"y"}}})", "\"true\""},
           {R"({"a":{"type":"choice","criteria":["x"]}})", "an object of 1 to 255"},
           {R"({"a":{"type":"score","criteria":["x",null]}})", "described levels"},
           {R"([{"type":"noul"}])", "needs an id"},
           {R"([{"id":"a","type":"noul","instructions":"x"},{"id":"a"}])", "used twice"}}) {
    const auto parsed = ParseQuestions(*ParseJson(questions));
    ASSERT_FALSE(parsed) << questions;
    EXPECT_THAT(parsed.error().message, HasSubstr(fault));
  }
}

TEST(Answer, ConfidenceFollowsJevWhateverTheServerStates) {
  const auto choice = Answered(
      kChoice, R"({"choice":"y","confidence":0.1,"probabilities":{"z":0.12,"y":0.74,"x":0.14}})");
  EXPECT_NEAR(choice->confidence, 0.61, 1e-9);
  EXPECT_THAT(choice->probabilities, ::testing::ElementsAre(0.14, 0.74, 0.12));
  const auto score =
      Answered(kScore, R"({"score":0.16,"probabilities":{"0":0.84,"1":0.16,"2":0}})");
  EXPECT_NEAR(score->confidence, 0.76, 1e-9);
  EXPECT_EQ(Answered(kNoul, R"({"noul":0})")->confidence, 1);
}

TEST(Answer, AcceptsRoundingAndLeanGateways) {
  EXPECT_TRUE(Answered(kChoice, R"({"choice":"x","probabilities":{"x":0.33,"y":0.33,"z":0.33}})"));
  EXPECT_EQ(Answered(kChoice, R"({"type":"choice","choice":"z"})")->confidence, 0);
  EXPECT_EQ(Answered(kScore, R"({"score":2,"confidence":0.9})")->confidence, 0.9);
}

TEST(Answer, RefusesWhatIsMissingOrOutOfRange) {
  for (const auto& [question, answer] : std::vector<std::pair<const char*, const char*>>{
           {kNoul, "null"},
           {kNoul, "{}"},
           {kNoul, R"({"noul":1.2})"},
           {kNoul, R"({"noul":-0.1})"},
           {kNoul, R"({"noul":"0.4"})"},
           {kNoul, R"({"type":"score","noul":0.4})"},
           {kChoice, R"({"choice":"w"})"},
           {kChoice, R"({"choice":"x","confidence":4})"},
           {kChoice, R"({"choice":"x","probabilities":{"x":0.5,"w":0.5}})"},
           {kScore, R"({"score":2.5})"},
           {kScore, R"({"score":1,"probabilities":{"0":-1,"1":1,"2":1}})"}}) {
    EXPECT_FALSE(Answered(question, answer)) << answer;
  }
}

TEST(Checks, EveryBuiltInCheckSaysWhyItExists) {
  ASSERT_NE(CheckTable::BuiltIn().Find("relevant"), nullptr);
  for (const Check& check : CheckTable::BuiltIn().all()) EXPECT_NE(check.why, "") << check.id;
}

TEST(Checks, UsersAddAndChangeChecks) {
  const auto table = Table(R"([
    {"id":"advert","instructions":"Is `results.<key>` an advert?","keep":{"max":0.6},"precedence":5},
    {"id":"relevant","keep":{"min":0.2}},
    {"id":"passage","enabled":false}])");
  ASSERT_TRUE(table) << table.error().message;
  const auto gate = table->Of("gate");
  ASSERT_EQ(gate.size(), 3);
  EXPECT_EQ(gate[1]->About("r2").instructions, "Is `results.r2` an advert?");
  EXPECT_TRUE(gate[1]->BoundsFor(kHostedJudge).Admits(0.6));
  EXPECT_FALSE(gate[1]->BoundsFor(kHostedJudge).Admits(0.61));
  EXPECT_EQ(gate[2]->BoundsFor(kHostedJudge).min, 0.2);
  EXPECT_EQ(gate[2]->question.instructions,
            CheckTable::BuiltIn().Find("relevant")->question.instructions);
}

TEST(Checks, ABadEntryIsNamed) {
  for (const auto& [checks, fault] : std::vector<std::pair<const char*, const char*>>{
           {R"([{"id":"My_check","instructions":"`results.<key>`?"}])", "lower-case"},
           {R"([{"id":"advert"}])", "needs instructions"},
           {R"([{"id":"advert","instructions":"Is it an advert?"}])", "`results.<key>`"},
           {R"([{"id":"relevant","keep":{"min":0.8,"max":0.2}}])", "min is above max"},
           {R"([{"id":"relevant","keep":{"min":45}}])", "keep.min"},
           {R"([{"id":"relevant","scope":"query"}])", "keeps its scope"},
           {R"([{"id":"relevant","instruction":"x"}])", "instructions"},
           {R"([{"id":"relevant"},{"id":"relevant"}])", "used twice"}}) {
    const auto table = Table(checks);
    ASSERT_FALSE(table) << checks;
    EXPECT_THAT(table.error().message, HasSubstr("gate.checks["));
    EXPECT_THAT(table.error().message, HasSubstr(fault));
  }
}

}  // namespace
}  // namespace discern::judge
