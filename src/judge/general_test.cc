#include "judge/general.h"

#include <gmock/gmock.h>

#include "judge/general_wording.h"

namespace discern::judge {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Json Parsed(std::string_view text) { return ParseJson(text).value(); }

TEST(GeneralWordingTest, TurnsQuestionsIntoStatements) {
  for (const auto& [question, statement] : std::vector<std::pair<const char*, const char*>>{
           {"Is the review positive?", "The review is positive."},
           {"is this spam", "This is spam."},
           {"Is this message urgent?", "This message is urgent."},
           {"Is this code?", "This is code."},
           {"Are there failing tests?", "There are failing tests."},
           {"Does the text mention a price?", "The text mention a price."},
           {"The API has a limit.", "The API has a limit."},
           {"Urgent?", "Urgent."},
           {"Is it?", "Is it."}}) {
    EXPECT_EQ(AsStatement(question), statement);
  }
}

// The premise, then each statement.
std::vector<std::string> Reworded(std::string_view state, std::string_view question) {
  const Json parsed = Parsed(state);
  const Wording wording = Reword(parsed, ParseQuestion("q", Parsed(question)).value());
  std::vector<std::string> texts{Premise(wording.subjects)};
  for (const Statement& statement : wording.statements) texts.push_back(statement.text);
  return texts;
}

std::vector<std::string> Asked(std::string_view instructions) {
  return Reworded(
      R"({"a.b": "dot", "mail": {"sent_by": "Ann", "lines": ["Hi", "Bye"], "size": 2}})",
      ToJson(JsonObject{{"type", "noul"}, {"instructions", instructions}}));
}

TEST(GeneralWordingTest, ReadsOnlyThePartsThatAreNamed) {
  EXPECT_THAT(Asked("Is `mail.lines[1]` rude?"), ElementsAre("Bye", "The text is rude."));
  EXPECT_THAT(Asked("Is the `a.b` rude?"), ElementsAre("dot", "The text is rude."));
  EXPECT_THAT(Asked("Did `mail.sent_by` write `mail.lines`?"),
              ElementsAre("sent by: Ann\nlines: Hi\nlines: Bye", "The sent by write the lines."));
  EXPECT_THAT(Asked("Look at `mail.size`. Be strict. Is it large? Say no if unsure."),
              ElementsAre("2", "It is large."));
}

TEST(GeneralWordingTest, OtherBackTicksAreWords) {
  EXPECT_THAT(Asked("Does it call `mail.lines[9]`?"),
              ElementsAre("a.b: dot\nsent by: Ann\nlines: Hi\nlines: Bye\nsize: 2",
                          "It call mail.lines[9]."));
  EXPECT_THAT(Reworded(R"("Hi")", R"({"type": "noul", "instructions": "Is `item` rude?"})"),
              ElementsAre("Hi", "The text is rude."));
}

TEST(GeneralWordingTest, DropsCommandsAndTurnsNegationsRound) {
  EXPECT_EQ(Asked("Determine whether or not the mail is rude.").back(), "the mail is rude.");
  EXPECT_EQ(Asked("True if it is rude").back(), "it is rude.");
  const Statement negated = Reword("Hi", Noul("q", "Is the mail not rude?")).statements.front();
  EXPECT_EQ(negated.text, "The mail is rude.");
  EXPECT_EQ(negated.outcome, 0U);
  EXPECT_EQ(Reword("Hi", Noul("q", "Is it not rude but blunt?")).statements.front().outcome, 1U);
}

TEST(GeneralWordingTest, UsesCriteria) {
  EXPECT_THAT(
      Reworded(R"("Hi")",
               R"({"type": "noul", "criteria": {"true": "It is rude", "false": "It is kind"}})"),
      ElementsAre("Hi", "It is kind.", "It is rude."));
  EXPECT_THAT(
      Reworded(R"("Hi")", R"({"type": "choice", "criteria": {"small_talk": "Chat"},
                           "instructions": {"goal": "Sort mail.", "question": "What kind?"}})"),
      ElementsAre("Hi", "This text is about small talk (Chat).", "What kind? small talk (Chat)."));
}

// Its weights are random, so only the mechanics can be tested with it.
Result<Judgment> AskTiny(const std::string& text, std::string_view questions,
                         Milliseconds timeout = std::chrono::minutes(1)) {
  static const auto model = std::make_shared<const model::CrossEncoder>(
      model::CrossEncoder::Load("../model/testdata/tiny-deberta").value());
  return General(model, "tiny", timeout)
      .Ask(Json(text), ParseQuestions(Parsed(questions)).value(), {});
}

constexpr std::string_view kNoul = R"({"q": {"type": "noul", "instructions": "Is it tea?"}})";

std::string Repeated(std::string_view text, size_t times) {
  std::string repeated;
  while (times-- > 0) repeated += text;
  return repeated;
}

TEST(GeneralTest, AnswersEachTypeAndNamesItsModel) {
  const Judgment judgment = AskTiny("The kettle boils.", R"({
      "n": {"type": "noul", "instructions": "Is it hot?"},
      "c": {"type": "choice", "criteria": {"tea": null, "train": null}},
      "s": {"type": "score", "criteria": ["cold", "warm", "hot"]}})")
                                .value();
  EXPECT_EQ(judgment.model, "tiny");
  EXPECT_THAT(judgment.answers[1].choice, testing::AnyOf("tea", "train"));
  const std::vector<double>& levels = judgment.answers[2].probabilities;
  EXPECT_NEAR(judgment.answers[2].value, levels[1] + 2 * levels[2], 0.03);
}

TEST(GeneralTest, ReadsAllOfALongText) {
  constexpr size_t kWords = 3000;
  EXPECT_GT(AskTiny(Repeated("the ", kWords), kNoul).value().usage.input_tokens, kWords * 4 / 3);
  EXPECT_TRUE(AskTiny("", kNoul));
}

TEST(GeneralTest, RefusesWhatItCannotFinishWithAnEstimate) {
  std::string options;
  for (int i = 0; i < 250; ++i) options += fmt::format("\"option {}\": null,", i);
  const Error error = AskTiny(Repeated("the ", 50'000),
                              R"({"q": {"type": "choice", "criteria": {)" + options + "}}}",
                              std::chrono::seconds(3))
                          .error();
  EXPECT_EQ(error.code, ErrorCode::kTooLarge);
  EXPECT_THAT(error.message, testing::ContainsRegex("would need about [0-9.]+ s"));
}

TEST(GeneralTest, RefusesAQuestionThatWouldBeCut) {
  const std::string question =
      R"({"q": {"type": "noul", "instructions": ")" + Repeated("tea ", 200) + "\"}}";
  EXPECT_THAT(AskTiny("Hi", question).error().message, HasSubstr("too long for the local model"));
}

}  // namespace
}  // namespace discern::judge
