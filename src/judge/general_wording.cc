#include "judge/general_wording.h"

#include <algorithm>
#include <charconv>

#include "base/strings.h"

namespace discern::judge {
namespace {

bool IsOneOf(std::string_view word, std::string_view spaced_words) {
  return spaced_words.contains(' ' + ToLower(word) + ' ');
}

std::string Spaced(std::string_view name) { return ReplaceAll(name, "_", " "); }

void Render(const Json& value, std::string_view label, std::string& out) {
  if (const JsonObject* object = value.if_object()) {
    for (const auto& member : *object) Render(member.value(), Spaced(member.key()), out);
  } else if (const JsonArray* array = value.if_array()) {
    for (const Json& element : *array) Render(element, label, out);
  } else if (!value.is_null()) {
    if (!out.empty()) out += '\n';
    if (!label.empty()) out.append(label).append(": ");
    out += value.is_string() ? std::string(value.get_string()) : ToJson(value);
  }
}

std::string TextOf(const Json& value) {
  std::string text;
  Render(value, "", text);
  return std::string(Trim(text));
}

// Follows "results.r0" or "items[3]". Null if the state has no such part.
const Json* Follow(const Json& state, std::string_view path) {
  if (state.is_object() && state.get_object().contains(path)) return &state.at(path);
  const Json* value = &state;
  const std::string dotted = ReplaceAll(ReplaceAll(path, "[", "."), "]", "");
  for (const std::string_view step :
       Split(std::string_view(dotted).substr(dotted.starts_with('.') ? 1 : 0), '.')) {
    size_t index = 0;
    const bool is_index = std::from_chars(step.begin(), step.end(), index).ec == std::errc();
    if (value->is_object()) {
      value = value->get_object().if_contains(step);
    } else {
      value = value->is_array() && is_index ? value->get_array().if_contains(index) : nullptr;
    }
    // A question may name the whole of a state that has no name of its own.
    if (value == nullptr) return IsOneOf(path, " state item text input ") ? &state : nullptr;
  }
  return value;
}

// The model follows one sentence, and is misled by background around it.
std::string_view LastQuestion(std::string_view text) {
  const size_t end = text.rfind('?');
  if (end == std::string_view::npos) return text;
  size_t begin = 0;
  for (size_t i = 0; i + 2 < end; ++i) {
    const bool closes = text[i] == '.' || text[i] == '?' || text[i] == ':';
    if (closes && IsSpace(text[i + 1]) && (IsUpper(text[i + 2]) || IsSpace(text[i + 2])))
      begin = i + 1;
  }
  return Trim(text.substr(begin, end + 1 - begin));
}

// Finds the parts of the state that `text` names in back-ticks.
void CollectSubjects(const Json& state, std::string_view text, std::vector<Subject>& subjects) {
  const std::vector<std::string_view> pieces = Split(text, '`');
  for (size_t i = 1; i + 1 < pieces.size(); i += 2) {
    const Subject subject{.label = Spaced(pieces[i].substr(pieces[i].rfind('.') + 1)),
                          .value = Follow(state, pieces[i])};
    const bool is_new =
        std::ranges::find(subjects, subject.value, &Subject::value) == subjects.end();
    if (subject.value != nullptr && is_new) subjects.push_back(subject);
  }
}

// Replaces each path by the name that the premise gives it.
std::string Naming(const Json& state, std::string_view text, const std::vector<Subject>& subjects) {
  std::string named;
  const std::vector<std::string_view> pieces = Split(text, '`');
  for (size_t i = 0; i < pieces.size(); ++i) {
    const Json* value = i % 2 == 1 ? Follow(state, pieces[i]) : nullptr;
    const auto subject = std::ranges::find(subjects, value, &Subject::value);
    if (subject == subjects.end()) {
      named += pieces[i];
    } else {
      if (!ToLower(named).ends_with("the ")) named += "the ";
      named += subjects.size() == 1 ? "text" : subject->label;
    }
  }
  return named;
}

// The model says no to most negated statements, so "Is it not urgent?" is asked the other way
// round.
Statement NoulStatement(std::string asked) {
  constexpr std::string_view kNot = " not ";
  constexpr ptrdiff_t kLongestOpening = 3;  // spaces, as in "Is the last message"
  const size_t at = asked.find(kNot);
  const bool negated = at != std::string::npos && at == asked.rfind(kNot) &&
                       std::ranges::count(asked.substr(0, at), ' ') <= kLongestOpening &&
                       !asked.contains(" and ") && !asked.contains(" or ") &&
                       !asked.contains(" but ");
  if (negated) asked.replace(at, kNot.size(), " ");
  return {.text = AsStatement(asked), .outcome = negated ? 0U : 1U};
}

// "Determine whether it is urgent" and "True if it is urgent" give "it is urgent".
std::string_view WithoutCommand(std::string_view text) {
  if (!IsOneOf(
          text.substr(0, text.find(' ')),
          " answer assess check decide determine indicate judge return say tell true whether yes "))
    return text;
  const std::string spaced = ' ' + ToLower(text);
  for (const std::string_view link : {" whether or not ", " whether ", " if "}) {
    const size_t at = spaced.find(link);
    if (at != std::string::npos) return text.substr(at + link.size() - 1);
  }
  return text;
}

std::vector<std::string> OptionsOf(const Question& question) {
  std::vector<std::string> options;
  if (question.type == QuestionType::kScore) {
    for (const Json& level : question.criteria.as_array()) options.push_back(TextOf(level));
  } else {
    for (const auto& option : question.criteria.as_object()) {
      const std::string meaning = TextOf(option.value());
      options.push_back(Spaced(option.key()) + (meaning.empty() ? "" : " (" + meaning + ")"));
    }
  }
  for (std::string& option : options) {
    if (option.ends_with('.')) option.pop_back();
  }
  return options;
}

}  // namespace

std::string AsStatement(std::string_view question) {
  if (question.ends_with('?')) question.remove_suffix(1);
  std::vector<std::string> words;
  for (const std::string_view word : Split(question, ' ')) {
    if (!word.empty()) words.emplace_back(word);
  }
  const bool is_inverted =
      words.size() > 2 &&
      IsOneOf(
          words[0],
          " is are was were has have had can could will would should may might must do does did ");
  if (!is_inverted) return std::string(question) + (question.ends_with('.') ? "" : ".");

  const std::string verb = ToLower(words[0]);
  words.erase(words.begin());
  // "The text mention a price" is understood, and needs no guess at where the subject ends.
  if (!IsOneOf(verb, " do does did ")) {
    const bool has_noun =
        IsOneOf(words[0],
                " the a an any all every each some these those my our your their his her its ") ||
        (IsOneOf(words[0], " this that ") && words.size() > 2 &&
         IsOneOf(words[1],
                 " text message email comment review passage page document article sentence "
                 "line file code function command change commit issue ticket request question "
                 "answer reply result error item product user person customer "));
    words.insert(words.begin() + (has_noun ? 2 : 1), verb);
  }
  if (IsLower(words[0][0])) words[0][0] = static_cast<char>(words[0][0] - 'a' + 'A');
  return Join(words, " ") + '.';
}

Wording Reword(const Json& state, const Question& question) {
  Wording wording;
  const std::string instructions = TextOf(question.instructions);
  CollectSubjects(state, instructions, wording.subjects);
  const JsonObject* parts = question.instructions.if_object();
  const std::string main = parts != nullptr && parts->contains("question")
                               ? TextOf(parts->at("question"))
                               : instructions;
  const std::string asked = Naming(state, LastQuestion(main), wording.subjects);

  if (question.type == QuestionType::kNoul) {
    if (!asked.empty())
      wording.statements.push_back(NoulStatement(std::string(WithoutCommand(asked))));
    for (const size_t outcome : {0, 1}) {
      const JsonObject* criteria = question.criteria.if_object();
      const Json* meaning =
          criteria != nullptr ? criteria->if_contains(outcome == 1 ? "true" : "false") : nullptr;
      const std::string text =
          meaning != nullptr ? Naming(state, TextOf(*meaning), wording.subjects) : "";
      if (!text.empty()) wording.statements.push_back({AsStatement(text), outcome});
    }
  } else {
    // The first form is the one that the model was trained on; only the second knows the question.
    const std::vector<std::string> options = OptionsOf(question);
    for (size_t i = 0; i < options.size(); ++i) {
      wording.statements.push_back({fmt::format("This text is about {}.", options[i]), i});
      if (!asked.empty())
        wording.statements.push_back({fmt::format("{} {}.", asked, options[i]), i});
    }
  }
  if (wording.subjects.empty()) wording.subjects.push_back({.value = &state});
  return wording;
}

std::string Premise(const std::vector<Subject>& subjects) {
  std::string premise;
  for (const Subject& subject : subjects) {
    Render(*subject.value, subjects.size() == 1 ? "" : subject.label, premise);
  }
  return premise;
}

}  // namespace discern::judge
