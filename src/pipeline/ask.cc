#include "pipeline/ask.h"

#include <algorithm>
#include <map>

#include "base/cut.h"
#include "base/parallel.h"
#include "base/strings.h"
#include "base/utf8.h"

namespace discern::pipeline {
namespace {

using judge::Question;

constexpr size_t kConcurrentRequests = 8;

// A result, or one of its passages, as the judge sees it.
struct Subject {
  std::string key;
  Json content;
  size_t passage = 0;
};

struct Exchange {
  std::vector<Subject> subjects;
  Json state;
  std::vector<Question> questions;  // for each subject in turn, every question
  Result<judge::Judgment> judgment;
};

std::vector<Subject> SubjectsOf(const Item& item, const std::string& key,
                                const AskOptions& options) {
  const search::Document& document = item.document;
  if (!options.over_passages) {
    const std::string text = item.screened ? item.screened->text : item.KeptText();
    return {{key, JsonObject{{"title", document.title},
                             {"url", document.url},
                             {"text", FirstWholeWords(text, options.max_chars)}}}};
  }
  std::vector<Subject> subjects;
  const std::vector<text::Passage> passages = text::SplitPassages(document.text);
  for (size_t i = 0, read = 0; i < passages.size() && read < options.max_chars; ++i) {
    if (!passages[i].IsContent() || (!item.kept.empty() && !item.kept[i])) continue;
    const std::string_view text = passages[i].span.Of(document.text);
    read += CountCodePoints(text);
    subjects.push_back({fmt::format("{}p{}", key, i), Json(text), i});
  }
  return subjects;
}

// Whichever container the wording names, it gets the one that is sent.
Question Worded(Question question, std::string_view container, std::string_view key) {
  if (!key.empty()) question.id += fmt::format("_{}", key);
  if (const auto* wording = question.instructions.if_string()) {
    std::string text(*wording);
    for (const char* named : {"`results", "`passages"}) {
      text = ReplaceAll(text, named, fmt::format("`{}", container));
    }
    question.instructions = ReplaceAll(text, "<key>", key);
  }
  return question;
}

// One for each result, so that a page cannot sway the answers about another; then one for the set.
std::vector<Exchange> Prepare(const WorkingSet& set, const AskOptions& options) {
  const char* container = options.over_passages ? "passages" : "results";
  std::vector<Exchange> exchanges(set.items.size() + 1);
  Exchange& whole = exchanges.back();
  for (size_t i = 0; i < set.items.size(); ++i) {
    exchanges[i].subjects = SubjectsOf(set.items[i], "r", options);
    for (const Subject& subject : exchanges[i].subjects) {
      for (const Question& question : options.of_each) {
        exchanges[i].questions.push_back(Worded(question, container, subject.key));
      }
    }
    std::ranges::move(SubjectsOf(set.items[i], fmt::format("r{}", i), options),
                      std::back_inserter(whole.subjects));
  }
  for (const Question& question : options.of_set) {
    whole.questions.push_back(Worded(question, container, ""));
  }
  for (Exchange& exchange : exchanges) {
    JsonObject contents;
    for (const Subject& subject : exchange.subjects) contents[subject.key] = subject.content;
    exchange.state = JsonObject{{"query", set.query}, {container, std::move(contents)}};
  }
  return exchanges;
}

Json Column(const Question& question, const judge::Answer& answer) {
  return question.type == judge::QuestionType::kChoice ? Json(answer.choice)
                                                       : Json(Rounded(answer.value));
}

void Attach(Item& item, const Exchange& exchange, const AskOptions& options) {
  JsonObject answers = GetObject(item.evidence, "answers");
  JsonObject by_passage = GetObject(item.evidence, "passageAnswers");
  std::map<std::string, double> highest;
  auto answer = exchange.judgment->answers.begin();
  for (const Subject& subject : exchange.subjects) {
    const std::string passage = std::to_string(subject.passage);
    JsonObject own = GetObject(by_passage, passage);
    for (const Question& question : options.of_each) {
      own[question.id] = Column(question, *answer);
      if (!highest.contains(question.id) || answer->value > highest[question.id]) {
        highest[question.id] = answer->value;
        answers[question.id] = own[question.id];
      }
      ++answer;
    }
    by_passage[passage] = std::move(own);
  }
  item.evidence["answers"] = std::move(answers);
  if (options.over_passages) item.evidence["passageAnswers"] = std::move(by_passage);
}

}  // namespace

Status Ask(WorkingSet& set, judge::Judge& judge, const AskOptions& options,
           const Deadline& deadline) {
  const auto sorting = std::ranges::find(options.of_each, options.sort_by, &Question::id);
  if (!options.sort_by.empty() &&
      (sorting == options.of_each.end() || sorting->type == judge::QuestionType::kChoice)) {
    return Fail(ErrorCode::kInvalid,
                "sortBy must be the id of a noul or score asked of each result");
  }
  StageRecord stage(set, "jev");
  std::vector<Exchange> exchanges = Prepare(set, options);
  // Requests that queued for the local model would use up their time waiting.
  const size_t at_once = judge.Name().provider == "local" ? 1 : kConcurrentRequests;
  ParallelFor(exchanges.size(), at_once, [&](size_t i) {
    Exchange& exchange = exchanges[i];
    if (exchange.questions.empty()) return;
    exchange.judgment = judge.Ask(exchange.state, exchange.questions, deadline);
  });

  judge::Usage usage;
  size_t asked = 0;
  JsonArray& record = stage->verbose["exchanges"].emplace_array();
  for (size_t i = 0; i < exchanges.size(); ++i) {
    const Exchange& exchange = exchanges[i];
    if (exchange.questions.empty()) continue;
    DISCERN_TRY(exchange.judgment);
    usage += exchange.judgment->usage;
    asked += exchange.questions.size();
    record.emplace_back(JsonObject{{"state", exchange.state},
                                   {"questions", ToWire(exchange.questions)},
                                   {"reply", ToWire(exchange.questions, *exchange.judgment)}});
    if (i < set.items.size()) Attach(set.items[i], exchange, options);
  }
  JsonObject of_set;
  for (size_t i = 0; i < options.of_set.size(); ++i) {
    of_set[options.of_set[i].id] = Column(options.of_set[i], exchanges.back().judgment->answers[i]);
  }
  if (!options.sort_by.empty()) {
    std::ranges::stable_sort(set.items, std::greater(), [&](const Item& item) {
      return GetNumber(GetObject(item.evidence, "answers"), options.sort_by);
    });
  }
  stage->note = fmt::format("{} answered {}", judge.Name().model, Plural(asked, "question"));
  stage->details = {{"judge", judge.Name().provider}, {"usage", ToWire(usage)}, {"scores", of_set}};
  return {};
}

}  // namespace discern::pipeline
