#include "secrets/values.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <string>

#include "secrets/characters.h"
#include "secrets/formats.h"
#include "secrets/names.h"

namespace discern::secrets {
namespace {

// For each letter, those that often follow it in English words and identifiers. About half of all
// pairs are here, so a run of random letters soon meets one that is not.
constexpr std::array<std::string_view, 26> kFollowers = {"bcdfgiklmnprstuvwxyz",
                                                         "abeijlorsuy",
                                                         "acehiklorstuy",
                                                         "abdegilorsuy",
                                                         "abcdefgilmnopqrstuvwxy",
                                                         "aefilortuy",
                                                         "aeghilmnorsu",
                                                         "aeimortuy",
                                                         "abcdefgklmnoprstvxz",
                                                         "aeosu",
                                                         "aeins",
                                                         "adefilopstuvy",
                                                         "abeilmopsuy",
                                                         "acdefgiklnopstuvy",
                                                         "abcdefgiklmnoprstuvwxy",
                                                         "aehiloprstuy",
                                                         "lu",
                                                         "acdefgiklmnoprstuvy",
                                                         "acehiklmopqstuwy",
                                                         "acehilmoprstuwy",
                                                         "abcdefgilmnprst",
                                                         "aeio",
                                                         "aehinors",
                                                         "aceipt",
                                                         "eilmnopst",
                                                         "aeio"};

// Words that people type when the value does not matter.
constexpr std::array<std::string_view, 84> kFillers = {
    "password", "passwd", "passphrase", "pass",   "pwd",      "pw",         "secret",   "sekret",
    "sekrit",   "token",  "key",        "api",    "auth",     "access",     "refresh",  "client",
    "private",  "bearer", "credential", "test",   "testing",  "foo",        "bar",      "baz",
    "my",       "some",   "new",        "old",    "the",      "a",          "other",    "another",
    "user",     "name",   "admin",      "root",   "guest",    "db",         "dev",      "local",
    "default",  "demo",   "value",      "string", "str",      "wrong",      "bad",      "invalid",
    "valid",    "abc",    "xyz",        "qwerty", "postgres", "postgresql", "mysql",    "mariadb",
    "redis",    "mongo",  "rabbitmq",   "minio",  "docker",   "app",        "true",     "false",
    "yes",      "no",     "none",       "null",   "nil",      "undefined",  "required", "optional",
    "empty",    "hidden", "set",        "not",    "unset",    "enabled",    "disabled", "mock",
    "scott",    "tiger",  "hello",      "world"};

constexpr std::string_view kTopFolders =
    " home Users root tmp var etc run opt usr mnt srv private ";

bool IsVowel(char c) { return IsOneOf(ToLower(c), "aeiouy"); }

bool IsPronounceable(std::string_view letters) {
  size_t rare = 0;
  for (size_t i = 1; i < letters.size(); ++i) {
    if (!kFollowers.at(ToLower(letters[i - 1]) - 'a').contains(ToLower(letters[i]))) ++rare;
  }
  return rare <= letters.size() / 6 && std::ranges::any_of(letters, IsVowel);
}

// The end of the word that starts at `begin`: `lower`, `Capital` or `UPPER`.
size_t WordEnd(std::string_view value, size_t begin) {
  const size_t capitals = SkipWhile(value, begin, IsUpper);
  if (capitals - begin <= 1) return SkipWhile(value, capitals, IsLower);
  return IsLower(At(value, capitals)) ? capitals - 1 : capitals;
}

// The share of the letters that lie in words.
double WordShare(std::string_view value) {
  size_t in_words = 0;
  size_t total = 0;
  for (size_t i = 0; i < value.size();) {
    if (!IsAlpha(value[i])) {
      // A digit amid letters is what generators make; people put theirs at the end of a word.
      if (IsDigit(value[i]) && IsAlpha(At(value, i + 1))) ++total;
      ++i;
      continue;
    }
    const size_t end = WordEnd(value, i);
    const std::string_view word = value.substr(i, end - i);
    const auto parts = [](char c) { return IsOneOf(c, "_-./: ") || c == '\0'; };
    const bool is_abbreviation =
        word.size() <= 4 && parts(At(value, i - 1)) && parts(At(value, end));
    if (is_abbreviation || (word.size() >= 3 && IsPronounceable(word))) in_words += word.size();
    total += word.size();
    i = end;
  }
  return total == 0 ? 0 : static_cast<double>(in_words) / static_cast<double>(total);
}

bool IsMadeOfFillers(std::string_view letters) {
  if (letters.empty()) return true;
  return letters.size() <= 40 && std::ranges::any_of(kFillers, [&](std::string_view filler) {
           return letters.starts_with(filler) && IsMadeOfFillers(letters.substr(filler.size()));
         });
}

// The letters of `value` in lower case, reading `p@ssw0rd` as `password`.
std::string PlainLetters(std::string_view value) {
  constexpr std::string_view kLeet = "@40$53";
  constexpr std::string_view kPlain = "aaosse";
  std::string letters;
  for (size_t i = 0; i < value.size(); ++i) {
    const size_t leet = kLeet.find(value[i]);
    if (IsAlpha(value[i])) {
      letters += ToLower(value[i]);
    } else if (leet != std::string_view::npos && !letters.empty() && !IsDigit(value[i - 1]) &&
               (IsAlpha(At(value, i + 1)) || At(value, i + 1) == '$')) {
      letters += kPlain[leet];
    }
  }
  return letters;
}

// `abcdef123456`, `aaaabbbb`: most characters follow from the one before.
bool IsKeyboardRun(std::string_view value) {
  size_t predictable = 0;
  for (size_t i = 1; i < value.size(); ++i) {
    const int step = ToLower(value[i]) - ToLower(value[i - 1]);
    if (step == 0 || step == 1 || step == -1) ++predictable;
  }
  return predictable * 10 >= value.size() * 7;
}

bool IsHexadecimal(std::string_view value) {
  if (value.starts_with("0x")) value.remove_prefix(2);
  return value.size() >= 12 && std::ranges::any_of(value, IsDigit) &&
         std::ranges::any_of(value, IsAlpha) &&
         std::ranges::all_of(value, [](char c) { return IsHex(c) || c == '-'; });
}

// With `%40`, `\u0040` and `\n` decoded roughly, lest their digits pass for randomness.
std::string Unescaped(std::string_view value) {
  std::string plain;
  for (size_t i = 0; i < value.size(); ++i) {
    size_t digits = value[i] == '%' ? i + 1 : 0;
    if (HasAt(value, i, "\\u")) digits = i + 4;
    unsigned code = 0;
    if (digits != 0 && SkipWhile(value, digits, IsHex, 2) == digits + 2) {
      std::from_chars(&value[digits], &value[digits] + 2, code, 16);
      plain += static_cast<char>(code);
      i = digits + 1;
    } else if (value.substr(i).starts_with("\\n")) {
      plain += ' ';
      ++i;
    } else {
      plain += value[i];
    }
  }
  return plain;
}

// `localhost:9000`, `10.0.0.7:80`.
bool IsAddress(std::string_view value) {
  const size_t colon = SkipWhile(value, 0, [](char c) { return IsNameChar(c) && !IsUpper(c); });
  return At(value, colon) == ':' && SkipWhile(value, colon + 1, IsDigit, 5) == value.size();
}

// `^7.1.3`, `0x0B96`.
bool IsVersionOrConstant(std::string_view value) {
  const auto is_version_char = [](char c) { return IsDigit(c) || IsOneOf(c, ".^~<>=|x* "); };
  return (value.contains('.') && std::ranges::all_of(value, is_version_char)) ||
         (value.starts_with("0x") && value.size() <= 10);
}

// Generated passwords have brackets too, but few, and no words beside them.
bool HasCodeBrackets(std::string_view value) {
  if (value.find_first_of("(){}[]") == std::string_view::npos) return false;
  const auto marks = std::ranges::count_if(value, [](char c) { return IsOneOf(c, "(){}[];,=."); });
  const auto is_word = [](const std::string& word) {
    return word.size() >= 5 && IsPronounceable(word);
  };
  return marks >= 5 || (marks >= 3 && value.contains('.')) ||
         std::ranges::any_of(SplitWords(value), is_word);
}

bool IsWrapped(std::string_view value, char open, char close) {
  const auto is_label = [](char c) { return IsNameChar(c) || IsOneOf(c, " :/!{}[]<>%$()'\""); };
  return value.starts_with(open) && value.ends_with(close) &&
         std::ranges::all_of(value, is_label) && (value.size() < 8 || ReadsAsWords(value));
}

// Whether `value` says where the secret is to be found.
bool IsReference(std::string_view value) {
  for (const std::string_view start :
       {"${", "$(", "{{", "#{", "%(", "{%", "<%", "ENC[", "arn:", "~/", "./", "../"}) {
    if (value.starts_with(start)) return true;
  }
  if ((value.contains("${") && value.contains('}')) || value.contains("://")) return true;
  if (value[0] == '/' && IsListed(value.substr(1, value.find('/', 1) - 1), kTopFolders))
    return true;
  if (IsAddress(value) || IsVersionOrConstant(value) || value.starts_with("&lt;")) return true;
  if (IsWrapped(value, '<', '>') || IsWrapped(value, '{', '}') || IsWrapped(value, '[', ']') ||
      IsWrapped(value, '%', '%') || IsWrapped(value, '(', ')')) {
    return true;
  }
  const bool is_variable =
      IsOneOf(value[0], "$*&!:@%\\") && std::ranges::all_of(value.substr(1), [](char c) {
        return IsNameChar(c) || IsOneOf(c, "$:/!");
      });
  const bool is_path = IsOneOf(value[0], "/~.") || value.substr(1).starts_with(":\\") ||
                       (value.contains('/') && value.contains('.'));
  const bool is_template = value.contains("%s") || (value.contains('{') && value.contains('}'));
  if ((is_variable || is_path || is_template) && ReadsAsWords(value)) return true;
  const size_t dot = value.rfind('.');
  return dot != std::string_view::npos &&
         IsListed(value.substr(dot + 1), " pem key json txt p12 pfx jks crt yml yaml py js html ");
}

}  // namespace

bool ReadsAsWords(std::string_view value) {
  return !IsHexadecimal(value) && WordShare(value) >= 0.7;
}

bool IsStandIn(std::string_view value) {
  for (const std::string_view mark : {"EXAMPLE", "example", "Example", "xxxxx", "XXXXX", "****",
                                      "0000000000", "...", "…", "•••", "MASKED_", "REDACTED"}) {
    if (value.contains(mark)) return true;
  }
  return IsPublishedExample(value);
}

bool IsExpression(std::string_view value) {
  if (HasCodeBrackets(value)) return true;
  if (IsOneOf(At(value, 0), "([{") &&
      value.substr(0, 3).find_first_of("'\"") != std::string_view::npos) {
    return true;
  }
  const size_t begin = SkipWhile(value, 0, [](char c) { return IsOneOf(c, "$@&*!(["); }, 2);
  const size_t end = SkipWhile(value, begin, IsWordChar);
  const std::string_view head = value.substr(begin, end - begin);
  const std::string_view rest = value.substr(end);
  if (head.empty() || IsDigit(head[0])) return false;
  const bool continues = rest.starts_with("->") || rest.starts_with("::") ||
                         rest.starts_with("?.") || IsOneOf(At(rest, 0), ".([<,|");

  if (!continues) return false;
  if (rest[0] == '(' && rest.ends_with(')') && head.size() >= 3 && IsLower(head[1]) &&
      ReadsAsWords(head))
    return true;
  return ReadsAsWords(head) ? head.size() >= 5 || WordShare(value) >= 0.5 : ReadsAsWords(value);
}

Grade GradeValue(std::string_view value) {
  const std::string unescaped = Unescaped(value);
  value = unescaped;
  if (value.size() < 3 || IsStandIn(value) || IsReference(value)) return Grade::kNone;
  if (std::ranges::none_of(value, IsAlnum)) return Grade::kNone;
  const double word_share = IsHexadecimal(value) ? 0 : WordShare(value);
  if (word_share >= 0.5) {
    for (const std::string& word : SplitWords(value)) {
      if (word.starts_with("your") || word.starts_with("change") ||
          IsListed(word,
                   " here placeholder dummy fake sample replace insert enter todo tbd xxx"
                   " redacted masked removed filtered ")) {
        return Grade::kNone;
      }
    }
  }
  const auto digits = std::ranges::count_if(value, IsDigit);
  const auto symbols = std::ranges::count_if(
      value, [](char c) { return IsAscii(c) && !IsNameChar(c) && !IsOneOf(c, " /:,'"); });
  const std::string letters = PlainLetters(value);
  if (IsKeyboardRun(value) && value.size() >= 16 && digits > 0) return Grade::kChosen;
  if (IsMadeOfFillers(letters) || IsKeyboardRun(value)) {
    if (symbols > 0 && digits >= 3 && !value.contains("123")) return Grade::kChosen;
    return digits + symbols > 0 && value.size() >= 6 ? Grade::kWeak : Grade::kTrivial;
  }
  const bool is_prose = value.contains(' ') || !std::ranges::all_of(value, IsAscii);
  if (is_prose && (digits == 0 || word_share >= 0.7)) return Grade::kWords;
  const bool is_long_mix = value.size() >= 20 && digits >= 3 && !value.contains('_') &&
                           !value.contains('-') && !value.contains('.');
  if (!is_prose && value.size() >= 8 && word_share < (is_long_mix ? 0.75 : 0.55)) {
    return Grade::kRandom;
  }
  if (digits + symbols == 0) return Grade::kWords;
  const bool has_both_cases =
      std::ranges::any_of(value, IsUpper) && std::ranges::any_of(value, IsLower);
  const bool is_chosen = (digits > 0 && symbols > 0) ||
                         (value.size() >= 8 && (digits >= 2 || (digits > 0 && has_both_cases)));
  return is_chosen && value.size() >= 6 ? Grade::kChosen : Grade::kWeak;
}

}  // namespace discern::secrets
