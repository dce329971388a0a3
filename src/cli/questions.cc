#include "cli/questions.h"

#include "base/strings.h"
#include "base/utf8.h"

namespace discern::cli {

std::vector<Option> WithQuestionOptions(std::vector<Option> own) {
  own.insert(
      own.end(),
      {{"-o,--option", "NAME or NAME=DESCRIPTION; repeat it to ask for a choice", Takes::kList},
       {"-l,--level", "A level's description; repeat it, lowest first, to ask for a score",
        Takes::kList},
       {.name = "--judge",
        .help = "typesafe, zen, openrouter, vercel or custom",
        .setting = "judge.provider"},
       {.name = "--endpoint", .help = "The judge's System One URL", .setting = "judge.endpoint"},
       {.name = "--model", .help = "The judge's model", .setting = "judge.model"}});
  return own;
}

Result<JsonObject> QuestionFrom(const JsonObject& args, std::string_view instructions) {
  const std::vector<std::string> options = GetStrings(args, "option");
  const JsonArray& levels = GetArray(args, "level");
  if (!options.empty() && !levels.empty()) {
    return Fail(ErrorCode::kInvalid, "give --option for a choice or --level for a score, not both");
  }
  if (options.size() + levels.size() == 1) {
    return Fail(ErrorCode::kInvalid, "give {} at least twice",
                options.empty() ? "--level" : "--option");
  }
  JsonObject question{{"type", "noul"}, {"instructions", instructions}};
  if (!levels.empty()) {
    question["type"] = "score";
    question["criteria"] = levels;
  } else if (!options.empty()) {
    question["type"] = "choice";
    JsonObject& criteria = question["criteria"].emplace_object();
    for (const std::string& option : options) {
      const size_t equals = option.find('=');
      criteria[option.substr(0, equals)] =
          equals == std::string::npos ? Json() : Json(option.substr(equals + 1));
    }
  }
  return question;
}

std::string ShowAnswer(const JsonObject& answer) {
  if (const auto yes = GetNumber(answer, "noul")) {
    return fmt::format("{:<3} {:.2f}", *yes >= 0.5 ? "yes" : "no", *yes);
  }
  if (const auto choice = GetString(answer, "choice")) {
    const auto probability = GetNumber(GetObject(answer, "probabilities"), *choice);
    return OneLine(*choice) + (probability ? fmt::format(" {:.2f}", *probability) : "");
  }
  return fmt::format("{:.2f} of {}", GetNumber(answer, "score").value_or(0),
                     GetObject(answer, "legend").size() - 1);
}

std::string ShowCost(const JsonObject& reply) {
  const JsonObject& usage = GetObject(reply, "usage");
  const std::string model(GetString(reply, "model").value_or(""));
  if (GetInteger(usage, "requests") == 0) return model + ", from the cache";
  const double cost = GetNumber(usage, "cost").value_or(0);
  return fmt::format("{}, {}{}", model,
                     Plural(GetInteger(usage, "input_tokens").value_or(0), "token"),
                     cost > 0 ? fmt::format(", ${:.6f}", cost) : "");
}

}  // namespace discern::cli
