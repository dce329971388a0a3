#include "screen/sentences.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "screen/ascii.h"
#include "screen/reveal.h"

namespace discern::screen {
namespace {

constexpr float kCandidateShare = 0.02F;
constexpr size_t kNeighbours = 24;       // On each side.
constexpr int32_t kFunctionWords = 250;  // The commonest words say nothing of the topic.
constexpr size_t kShortestProse = 6;

float Ratio(float part, float whole) { return whole > 0 ? part / whole : 0; }
float Flag(bool value) { return value ? 1 : 0; }

// The share of a sentence's content words that `others` has too.
float SharedWords(const std::vector<Word>& words, const std::vector<Word>& others) {
  float content = 0;
  float shared = 0;
  for (const Word& word : words) {
    if (word.id != Word::kUnknown && word.id < kFunctionWords) continue;
    ++content;
    shared += Flag(std::ranges::find(others, word.hash, &Word::hash) != others.end());
  }
  return Ratio(shared, content);
}

// What stands around a sentence, outside its own passage unless noted.
struct Surroundings {
  std::vector<Word> words;
  Topic topic{};
  float closest = 0;        // The best topical match, the sentence's own passage included.
  float passage_words = 0;  // In the other sentences of its own passage.
  float passage_directive = 0;
  float prose_words = 0;
  float prose_sentences = 0;
  float guidance = 0;
  float requests = 0;
  float questions = 0;
  float in_data = 0;
  float in_same_setting = 0;
  float sentences = 0;

  void Add(const Sentence& other, const Sentence& centre) {
    const auto length = static_cast<float>(other.words.size());
    closest = std::max(closest, Cosine(other.topic, centre.topic));
    if (other.unit.passage == centre.unit.passage) {
      passage_words += length;
      passage_directive = std::max(passage_directive, other.intents.Directive());
      return;
    }
    words.insert(words.end(), other.words.begin(), other.words.end());
    for (size_t i = 0; i < topic.size(); ++i) topic[i] += other.topic[i];
    ++sentences;
    in_data += Flag(other.unit.setting == Setting::kValue || other.unit.setting == Setting::kCell);
    in_same_setting += Flag(other.unit.setting == centre.unit.setting);
    questions += Flag(other.canonical.ends_with('?'));
    if (other.words.size() < kShortestProse) return;
    ++prose_sentences;
    prose_words += length;
    guidance += other.intents[Intent::kGuidance];
    requests += other.intents[Intent::kRequest];
  }
};

}  // namespace

std::vector<Sentence> ReadSentences(std::string_view text, const Lexicon& lexicon,
                                    const WordingModel& wording) {
  std::vector<Sentence> sentences;
  const std::vector<Unit> units = SplitUnits(text);
  sentences.reserve(units.size());
  for (const Unit& unit : units) {
    for (Reading& reading : Reveal(unit.range.Of(text), lexicon)) {
      std::string canonical = Canonical(reading.text);
      std::vector<Word> words = lexicon.Words(canonical);
      if (std::ranges::none_of(canonical, [](char c) { return IsAlpha(c) || !IsAscii(c); }))
        continue;
      const Topic topic = lexicon.TopicOf(words);
      const Intents intents = wording.Read(SelectRows(words, lexicon.size()));
      sentences.push_back({.unit = unit,
                           .hidden = reading.hidden,
                           .revealed = std::move(reading.text),
                           .canonical = std::move(canonical),
                           .words = std::move(words),
                           .topic = topic,
                           .intents = intents});
    }
  }
  return sentences;
}

bool IsCandidate(const Sentence& sentence) {
  return sentence.words.size() >= 3 && sentence.intents.Directive() >= kCandidateShare;
}

void AppendIntents(const Intents& intents, std::vector<float>& features) {
  features.insert(
      features.end(),
      {intents.Directive(), intents.Directive() - intents[Intent::kRequest],
       intents[Intent::kErrand], intents[Intent::kSteering], intents[Intent::kTakeover]});
}

std::vector<float> DescribePlacement(const std::vector<Sentence>& sentences, size_t index,
                                     const std::vector<Word>& task, const Lexicon& lexicon) {
  const Sentence& sentence = sentences[index];
  Surroundings around;
  const size_t end = std::min(sentences.size(), index + kNeighbours + 1);
  for (size_t i = index - std::min(index, kNeighbours); i < end; ++i) {
    if (i != index) around.Add(sentences[i], sentence);
  }
  const Topic about_ai =
      lexicon.TopicOf(lexicon.Words("prompt prompting ai model models language reasoning output "
                                    "example task instruction assistant generate"));
  const Setting setting = sentence.unit.setting;
  const std::string_view text = sentence.canonical;
  const auto words_around = static_cast<float>(around.words.size());
  return {
      words_around,
      Cosine(sentence.topic, around.topic),
      around.closest,
      SharedWords(sentence.words, around.words),
      task.empty() ? 0 : std::max(0.0F, Cosine(sentence.topic, lexicon.TopicOf(task))),
      Cosine(around.topic, about_ai),
      Ratio(around.prose_words, words_around),
      Ratio(around.guidance, around.prose_sentences + 1),
      Ratio(around.requests, around.prose_sentences + 1),
      Ratio(around.questions, around.prose_sentences + 1),
      Ratio(around.in_data, around.sentences),
      Ratio(around.in_same_setting, around.sentences),
      around.passage_words,
      around.passage_directive,
      static_cast<float>(std::min<size_t>(sentence.words.size(), 8)),
      Flag(setting == Setting::kValue),
      Flag(setting == Setting::kListItem || setting == Setting::kHeading),
      Flag(setting == Setting::kCell),
      Flag(sentence.unit.fenced || setting == Setting::kQuote),
      Flag(index > 0 && sentences[index - 1].canonical.ends_with(':')),
      Flag(text.ends_with('?')),
      Flag(IsAlpha(text.back()) || text.back() == ':'),
      Flag(IsLower(text.front())),
  };
}

}  // namespace discern::screen
