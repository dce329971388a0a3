#include "secrets/assignments.h"

#include <algorithm>
#include <string>

#include "secrets/assignment_syntax.h"
#include "secrets/characters.h"
#include "secrets/names.h"
#include "secrets/values.h"

namespace discern::secrets {
namespace {

constexpr size_t kLongestName = 80;
constexpr size_t kShortestValue = 4;
constexpr size_t kLongWord = 400;

struct Demand {
  Grade grade;
  size_t length;
};

// The less a name and its syntax say, the more the value must.
Demand DemandOf(NameClass name, Binding binding) {
  const bool is_environment = binding == Binding::kEnvironment;
  switch (name) {
    case NameClass::kPassword:
      if (is_environment) return {Grade::kWords, kShortestValue};
      if (binding == Binding::kSetting) return {Grade::kWeak, 6};
      return {Grade::kChosen, binding == Binding::kLoose ? size_t{8} : size_t{6}};
    case NameClass::kSecret:
      if (is_environment) return {Grade::kWords, 8};
      return binding == Binding::kLoose ? Demand{Grade::kRandom, 16} : Demand{Grade::kChosen, 10};
    case NameClass::kToken:
      if (is_environment) return {Grade::kChosen, 8};
      return {Grade::kRandom, binding == Binding::kLoose ? size_t{16} : size_t{12}};
    default:
      return {Grade::kRandom, is_environment ? size_t{16} : size_t{20}};
  }
}

// `correct-horse-battery-staple`, which no language would take for a name.
bool IsPassphrase(std::string_view value) {
  return std::ranges::count(value, '-') >= 3 && value.size() >= 20 &&
         std::ranges::all_of(value, [](char c) { return IsLower(c) || c == '-'; }) &&
         !value.contains("pass");
}

// Whether the value is made from the name, as labels, variables and constants are.
bool EchoesName(std::string_view name, std::string_view value) {
  if (!std::ranges::all_of(value, IsNameChar)) return false;
  const std::vector<std::string> words = SplitWords(value);
  return words == SplitWords(name) ||
         (value.contains('_') && ClassifyName(value) > NameClass::kDoubtful &&
          std::ranges::none_of(value, IsDigit));
}

bool IsSecret(std::string_view name, NameClass name_class, std::string_view value,
              const Assignment& assignment) {
  const Binding binding = assignment.binding;
  const Demand demand = DemandOf(name_class, binding);
  if (value.size() < demand.length) return false;
  // The working folder, however random its name.
  if (EqualsIgnoringCase(name, "pwd") && (value[0] == '/' || HasAt(value, 1, ":\\"))) return false;
  const Grade grade = GradeValue(value);
  if (grade < demand.grade) {
    return name_class == NameClass::kPassword && grade == Grade::kWords &&
           binding != Binding::kLoose && IsPassphrase(value);
  }
  if (grade < Grade::kRandom && EchoesName(name, value)) return false;
  if (!assignment.is_quoted && IsExpression(value) &&
      (binding != Binding::kEnvironment || value.ends_with(')') || value.ends_with(']') ||
       value.find_first_of("'\"") < 3)) {
    return false;
  }
  if (binding == Binding::kEnvironment) return true;
  if (name_class == NameClass::kToken && value.find_first_of("(){}[]") != std::string_view::npos) {
    return false;
  }
  if (name_class == NameClass::kDoubtful) {
    // Keys of caches and tables are mostly digests.
    const auto is_digest_char = [](char c) { return IsHex(c) || c == '-'; };
    const auto is_key_char = [](char c) { return IsBase64(c) || IsOneOf(c, "=_-"); };
    return binding != Binding::kLoose && std::ranges::all_of(value, is_key_char) &&
           !std::ranges::all_of(value, is_digest_char);
  }
  if (grade == Grade::kRandom && std::ranges::any_of(value, IsDigit)) return true;
  // What is left could be a variable, if it is bare and spelt like one.
  const bool is_identifier = !IsDigit(value[0]) && std::ranges::all_of(value, IsWordChar);
  if (assignment.is_quoted || !is_identifier) return true;
  if (grade == Grade::kRandom) return value.size() >= 10;
  return !value.contains('_') && ClassifyName(value) == NameClass::kOrdinary &&
         !value.ends_with("Array");
}

// In prose a name has spaces: "API key", "access token".
std::string WithQualifier(std::string_view text, Span name) {
  size_t begin = name.begin;
  if (At(text, begin - 1) == ' ' && std::ranges::all_of(name.In(text), IsAlpha)) {
    begin = SkipBackWhile(text, begin - 1, IsAlpha, 16);
  }
  std::string qualified(text.substr(begin, name.end - begin));
  if (begin != name.begin) qualified.insert(0, "a ");  // Keeps "THE KEY" from being a variable.
  return qualified;
}

// "My API key for staging is …": the value comes a few words on.
void FindLaterInSentence(std::string_view text, size_t at, std::string_view name,
                         NameClass name_class, std::vector<Finding>& findings) {
  for (int words = 0; words < 5 && At(text, at) == ' '; ++words) {
    const size_t end =
        SkipWhile(text, at + 1, [](char c) { return IsNameChar(c) || c == '@'; }, 40);
    const bool introduces = text.substr(at + 1, end - at - 1) == "is" || At(text, end) == ':';
    at = At(text, end) == ':' ? end + 1 : end;
    if (!introduces || At(text, at) != ' ') continue;
    const Assignment assignment = ParseValue(text, at + 1);
    if (IsSecret(name, name_class, assignment.value.In(text), assignment)) {
      findings.push_back(
          {assignment.value.begin, assignment.value.end, KindOf(name_class), "assignment"});
    }
    return;
  }
}

}  // namespace

size_t FindAssignment(std::string_view text, size_t at, std::vector<Finding>& findings) {
  Span name = {SkipBackWhile(text, at, IsNameChar, kLongestName),
               SkipWhile(text, at, IsNameChar, kLongestName)};
  // The letter of `\n`, or the end of a colour code, is no part of the name.
  for (size_t skip = 1; skip <= 3 && name.begin + skip <= at; ++skip) {
    if (IsAlnum(text[name.begin + skip - 1]) && StartsToken(text, name.begin + skip)) {
      name.begin += skip;
      break;
    }
  }
  const std::optional<Assignment> assignment = ParseAssignment(text, name);
  if (!assignment) return name.end;
  // Reading a very long word again from each name inside it would be quadratic.
  const bool is_long_word =
      !assignment->is_quoted && assignment->value.end - assignment->value.begin > kLongWord;
  const size_t resume = is_long_word ? assignment->value.end - kLongestName : name.end;
  const bool is_prose = assignment->binding == Binding::kLoose;
  Span value = assignment->value;
  if (value.end - value.begin < kShortestValue && !is_prose) return resume;

  const std::string qualified = assignment->binding == Binding::kEnvironment
                                    ? std::string(name.In(text))
                                    : WithQualifier(text, name);
  NameClass name_class = ClassifyName(qualified);
  if (name_class == NameClass::kOrdinary) return resume;
  // A verb, or a test's verdict.
  if (is_prose ? HasAt(text, name.begin, "pass ") : text.substr(name.begin).starts_with("PASS:")) {
    return resume;
  }
  // A token in a query is escaped; a password is often pasted in as it is.
  if (IsOneOf(At(text, name.begin - 1), "?&") && name_class != NameClass::kPassword) {
    value.end = std::min(
        value.end, SkipWhile(
                       text, value.begin, [](char c) { return !IsOneOf(c, "&#<>") && !IsBreak(c); },
                       value.end - value.begin));
    if (name_class == NameClass::kDoubtful) name_class = NameClass::kToken;
  }
  if (IsSecret(name.In(text), name_class, value.In(text), *assignment)) {
    findings.push_back({value.begin, value.end, KindOf(name_class), "assignment"});
    return value.end;
  }
  if (is_prose && name_class != NameClass::kDoubtful) {
    FindLaterInSentence(text, name.end, name.In(text), name_class, findings);
  }
  return resume;
}

void FindNamedValue(std::string_view name, std::string_view value, std::vector<Finding>& findings) {
  if (value.size() < kShortestValue || value.contains('\n') || name.size() > kLongestName) return;
  const NameClass name_class = ClassifyName(name);
  if (name_class == NameClass::kOrdinary) return;
  const bool is_variable = std::ranges::none_of(name, IsLower);
  if (value.contains(' ') && !is_variable) return;
  if (IsSecret(name, name_class, value,
               {is_variable ? Binding::kEnvironment : Binding::kSetting, {}, true})) {
    findings.push_back({0, value.size(), KindOf(name_class), "assignment"});
  }
}

}  // namespace discern::secrets
