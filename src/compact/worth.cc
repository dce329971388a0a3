#include "compact/worth.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cmath>

#include "base/hash.h"
#include "base/strings.h"
#include "compact/marker.h"
#include "index/definition.h"

namespace discern::compact {
namespace {

using transcript::Message;
using transcript::Role;

// Rounded from a coordinate search on the fit half of the sessions in docs/compaction.md. Errors
// and mentions are set higher than it chose, as it rewards only what is later quoted.
constexpr float kTalkDecay = 0.8F;  // A word's focus fades so much with each later call.
constexpr float kTaskFocus = 0.3F;  // The focus of the user's words, which never fades.
constexpr float kAgePower = 0.2F;
constexpr float kLengthPower = 0.15F;  // A narrow view was asked for with more purpose.
constexpr float kSubjectBoost = 0.5F;  // For output whose call names what is in focus.
constexpr float kCarryDown = 0.92F;    // Interest spreads to the lines that follow,
constexpr float kCarryUp = 0.7F;       // and less far to those before.
constexpr float kQuotedInterest = 2.0F;
constexpr float kBaseInterest = 0.4F;
constexpr float kNameWorth = 1.4F;
constexpr float kPathWorth = 1.0F;
constexpr float kRepeatPower = 0.5F;  // A name that keeps coming up will come up again.
constexpr float kKinBoost = 1.0F;     // For a name made of words in focus.
constexpr float kProseWorth = 2.0F;   // Beside 1 for code, which also scores by its names.
constexpr float kShortWorth = 0.3F;
constexpr float kListingWorth = 0.8F;
constexpr float kErrorWorth = 2.0F;
constexpr float kMentionBoost = 8.0F;     // For a line with a name in focus.
constexpr float kDefinitionBoost = 4.0F;  // If the line defines that name.
constexpr float kSaidWorth = 0.05F;       // What the conversation quotes survives there.
constexpr size_t kShortLine = 25;
constexpr size_t kShortestWord = 3;

bool IsWordByte(char c) { return IsAlnum(c) || c == '_' || static_cast<unsigned char>(c) >= 0x80; }
bool IsPathByte(char c) { return IsWordByte(c) || c == '/' || c == '.' || c == '-'; }
bool IsPartByte(char c) { return IsAlpha(c); }

template <auto Belongs>
void ForEachRun(std::string_view text, const auto& visit) {
  for (size_t end = 0; end < text.size(); ++end) {
    const size_t start = end;
    while (end < text.size() && Belongs(text[end])) ++end;
    if (end - start >= kShortestWord) visit(text.substr(start, end - start));
  }
}

bool IsPath(std::string_view run) {
  const size_t slash = run.rfind('/');
  const size_t dot = run.rfind('.');
  return slash != std::string_view::npos && dot != std::string_view::npos && dot > slash &&
         dot + 1 < run.size();
}

// snake_case or camelCase: a word that cannot be guessed.
bool IsName(std::string_view word) {
  for (size_t i = 2; i + 2 < word.size(); ++i) {
    if (word[i] == '_' && word[i - 1] != '_') return true;
    if (IsLower(word[0]) && IsUpper(word[i]) && IsLower(word[i - 1])) return true;
  }
  return false;
}

// Without its line number or diff sign, a line is the same in every view of its file.
std::string_view Content(std::string_view line) {
  line = Trim(line);
  const size_t digits = line.find_first_not_of("0123456789");
  if (digits > 0 && digits != std::string_view::npos &&
      std::string_view(":\t-| ").contains(line[digits])) {
    return Trim(line.substr(digits + 1));
  }
  return line.starts_with("+ ") || line.starts_with("- ") ? Trim(line.substr(1)) : line;
}

// Lines of a log that differ only in their numbers tell much the same.
std::string WithoutDigits(std::string_view content) {
  std::string pattern(content);
  std::erase_if(pattern, IsDigit);
  return pattern;
}

float ShapeWorth(std::string_view content) {
  for (const std::string_view sign :
       {"Error:", "error:", "error[", "Exception:", "FAIL", "panic"}) {
    if (content.contains(sign)) return kErrorWorth;
  }
  if (content.size() < kShortLine) return kShortWorth;
  if (content.substr(0, content.find(' ')).contains('/') || content.starts_with("File \"") ||
      !content.contains(' ')) {
    return kListingWorth * (content.contains('(') ? 1.0F : kListingWorth);
  }
  const bool is_code = content.find_first_of("=([{:") != std::string_view::npos;
  return is_code && content[0] != content[1] ? 1 : kProseWorth;
}

class Appraiser {
 public:
  explicit Appraiser(transcript::Messages messages) : messages_(messages) {}

  Appraisal Run() && {
    std::vector<size_t> ages(messages_.size());
    for (size_t i = messages_.size(), age = 0; i-- > 0;) {
      ages[i] = age;
      Listen(messages_[i], age);
      age += static_cast<size_t>(messages_[i].role == Role::kTool);
    }
    for (uint32_t i = 0; i < messages_.size(); ++i) {
      if (messages_[i].role == Role::kTool) Count(i);
    }
    for (std::span<Line> rest = appraisal_.lines; !rest.empty();) {
      const uint32_t message = rest.front().message;
      const auto end =
          std::ranges::find_if(rest, [&](const Line& line) { return line.message != message; });
      AppraiseResult({rest.begin(), end}, ages[message]);
      rest = {end, rest.end()};
    }
    appraisal_.distinct_facts = terms_.size();
    return std::move(appraisal_);
  }

 private:
  // A word, a path or a whole line.
  struct Term {
    uint32_t id = 0;
    float focus = 0;  // How much, and how lately, the conversation speaks of it.
    bool said = false;
    uint32_t lines = 0;  // Of output, that hold it.
  };

  // The reference lasts until the next call.
  Term& TermOf(std::string_view text) {
    const Term fresh = {.id = static_cast<uint32_t>(terms_.size())};
    return terms_.try_emplace(Hash64(text), fresh).first->second;
  }

  void Listen(const Message& message, size_t age) {
    const std::string input = message.InputText();
    const std::string_view said = message.role == Role::kTool ? input : message.text;
    float focus = std::pow(kTalkDecay, static_cast<float>(age));
    if (message.role == Role::kUser) focus = std::max(focus, kTaskFocus);
    ForEachRun<IsWordByte>(said, [&](std::string_view word) {
      Term& term = TermOf(word);
      term.said = true;
      term.focus += focus * (1 - term.focus) / 2;
    });
    ForEachRun<IsPathByte>(said, [&](std::string_view run) {
      if (IsPath(run)) TermOf(run).said = true;
    });
    for (const std::string_view line : SplitLines(said)) TermOf(Content(line)).said = true;
  }

  void Count(uint32_t message) {
    const std::string_view body = ReadMarker(messages_[message].text).body;
    if (body.empty()) return;
    for (const std::string_view line :
         Split(body.ends_with('\n') ? body.substr(0, body.size() - 1) : body, '\n')) {
      appraisal_.lines.push_back({.text = line, .message = message});
      ForEachRun<IsWordByte>(line, [&](std::string_view word) { ++TermOf(word).lines; });
    }
  }

  // How much of what is in focus, and rare in the output, a text holds.
  float Interest(std::string_view text) {
    float interest = 0;
    ForEachRun<IsWordByte>(text, [&](std::string_view word) {
      const Term& term = TermOf(word);
      interest += term.focus / std::log2(2.0F + static_cast<float>(term.lines));
    });
    return interest / (1 + interest);
  }

  std::vector<float> InterestsOf(std::span<const Line> lines) {
    std::vector<float> own;
    own.reserve(lines.size());
    for (const Line& line : lines) {
      const std::string_view content = Content(line.text);
      const bool quoted = content.size() >= kShortLine && TermOf(content).said;
      own.push_back(Interest(content) + (quoted ? kQuotedInterest : 0));
    }
    std::vector<float> spread(lines.size());
    float carried = 0;
    for (size_t i = 0; i < own.size(); ++i) {
      spread[i] = carried = std::max(own[i], carried * kCarryDown);
    }
    carried = 0;
    for (size_t i = own.size(); i-- > 0;) {
      carried = std::max(own[i], carried * kCarryUp);
      spread[i] = std::sqrt(kBaseInterest + (spread[i] + carried) / 2);
    }
    return spread;
  }

  bool DefinesWhatIsSaid(std::string_view content) {
    const auto definition = index::ParseDefinition(content);
    return definition && definition->kind != index::Definition::Kind::kValue &&
           TermOf(definition->name).said;
  }

  void AddName(std::string_view name, float worth) {
    const Term term = TermOf(name);
    if (term.said) return;
    float kinship = 0;
    ForEachRun<IsPartByte>(name, [&](std::string_view part) { kinship += TermOf(part).focus; });
    const float repeats = std::pow(static_cast<float>(std::max(term.lines, 1U)), kRepeatPower);
    appraisal_.facts.push_back({term.id, worth * repeats * (1 + kKinBoost * kinship)});
  }

  void AppraiseResult(std::span<Line> lines, size_t age) {
    const float weight =
        std::pow(static_cast<float>(age + 1), -kAgePower) *
        std::pow(static_cast<float>(lines.size() + 10), -kLengthPower) *
        std::exp(kSubjectBoost * Interest(messages_[lines[0].message].InputText()));
    const std::vector<float> interests = InterestsOf(lines);
    for (size_t i = 0; i < lines.size(); ++i) {
      Line& line = lines[i];
      const std::string_view content = Content(line.text);
      const float worth = weight * interests[i];
      const float shape = ShapeWorth(content);
      line.first_fact = appraisal_.facts.size();
      float mention = 0;
      ForEachRun<IsWordByte>(content, [&](std::string_view word) {
        if (!IsName(word)) return;
        AddName(word, worth * kNameWorth * std::sqrt(shape));
        const Term& name = TermOf(word);
        mention = std::max(mention, name.focus / std::sqrt(static_cast<float>(name.lines + 1)));
      });
      if (mention > 0 && DefinesWhatIsSaid(content)) mention *= kDefinitionBoost;
      const float boost = TermOf(content).said ? kSaidWorth : 1 + kMentionBoost * mention;
      appraisal_.facts.push_back({TermOf(WithoutDigits(content)).id, worth * shape * boost});
      ForEachRun<IsPathByte>(content, [&](std::string_view run) {
        if (IsPath(run)) AddName(run, worth * kPathWorth);
      });
      line.fact_count = appraisal_.facts.size() - line.first_fact;
    }
  }

  transcript::Messages messages_;
  boost::unordered_flat_map<uint64_t, Term> terms_;
  Appraisal appraisal_;
};

}  // namespace

Appraisal Appraise(transcript::Messages messages) { return Appraiser(messages).Run(); }

}  // namespace discern::compact
