#include "secrets/carriers.h"

#include <algorithm>
#include <array>
#include <string>

#include "secrets/assignment_syntax.h"
#include "secrets/characters.h"
#include "secrets/private_keys.h"
#include "secrets/values.h"

namespace discern::secrets {
namespace {

constexpr size_t kLongestLine = 4096;

struct PasswordFlag {
  std::string_view program;
  std::string_view flag;  // With its trailing space, unless the value is attached.
  bool has_user = false;  // The value is `user:password`.
};

constexpr auto kPasswordFlags = std::to_array<PasswordFlag>({
    {"curl", " -u ", true},
    {"curl", " --user ", true},
    {"curl", " --proxy-user ", true},
    {"mysql", " -p"},
    {"mariadb", " -p"},
    {"sshpass", " -p "},
    {"redis-cli", " -a "},
    {"mongo", " -p "},
    {"login", " -p "},
    {"sqlcmd", " -P "},
    {"ldap", " -w "},
});

bool IsLoopback(std::string_view host) {
  return host == "localhost" || host.starts_with("127.") || host == "0.0.0.0" ||
         host.starts_with('[') || host == "host.docker.internal";
}

// A password as trivial as `postgres` is a secret only for a host that others can reach.
Grade DemandFor(std::string_view host) {
  const bool is_documentation = host.contains("example") || !host.contains('.');
  if (IsLoopback(host)) return Grade::kChosen;
  return is_documentation ? Grade::kWeak : Grade::kWords;
}

void AddPassword(std::string_view text, Span password, Grade demand, std::string_view rule,
                 std::vector<Finding>& findings) {
  if (password.end >= password.begin + 4 && GradeValue(password.In(text)) >= demand) {
    findings.push_back({password.begin, password.end, "password", rule});
  }
}

void AddIfGenerated(std::string_view text, Span token, size_t shortest, std::string_view rule,
                    std::vector<Finding>& findings) {
  if (token.end >= token.begin + shortest && GradeValue(token.In(text)) == Grade::kRandom) {
    findings.push_back({token.begin, token.end, "token", rule});
  }
}

size_t TokenEnd(std::string_view text, size_t at) {
  size_t end = SkipWhile(text, at, [](char c) { return IsNameChar(c) || IsOneOf(c, "+/=~%|:"); });
  while (end > at && IsOneOf(text[end - 1], ".:")) --end;
  return end;
}

std::string_view HostAt(std::string_view text, size_t at) {
  const auto is_host_char = [](char c) { return IsNameChar(c) || c == '['; };
  return text.substr(at, SkipWhile(text, at, is_host_char, 255) - at);
}

// The end of the line, which a backslash continues.
size_t CommandEnd(std::string_view text, size_t at) {
  const size_t limit = std::min(text.size(), at + kLongestLine);
  while (at < limit && (text[at] != '\n' || text[at - 1] == '\\')) ++at;
  return at;
}

}  // namespace

size_t FindUrlPassword(std::string_view text, size_t at, std::vector<Finding>& findings) {
  const size_t user = at + 3;
  const size_t user_end =
      SkipWhile(text, user, [](char c) { return IsNameChar(c) || IsOneOf(c, "%+@${}"); }, 256);
  const std::string_view user_name = text.substr(user, user_end - user);
  const size_t port_end = SkipWhile(text, user_end + 1, IsDigit, 5);
  const bool has_port =
      port_end > user_end + 1 && (IsBreak(At(text, port_end)) || IsOneOf(text[port_end], "/?,\"'"));
  if (At(text, user_end) != ':' || has_port) {
    const size_t sign = user_name.find('@');
    if (sign != std::string_view::npos && user_name[0] != '%') {
      AddIfGenerated(text, {user, user + sign}, 20, "url", findings);
    }
    return user;
  }
  // People leave `@`, `/` and `#` in passwords unescaped, so the last `@` before a host ends it.
  size_t sign = 0;
  for (size_t i = user_end + 1; i < user_end + 256 && !IsBreak(At(text, i)); ++i) {
    if (IsOneOf(text[i], "\"`") || HasAt(text, i, "://")) break;
    if (sign != 0 && IsOneOf(text[i], "/',\\") && HostAt(text, sign + 1).contains('.')) break;
    if (text[i] == '@' && (IsAlnum(At(text, i + 1)) || IsOneOf(At(text, i + 1), "[${/<"))) sign = i;
  }
  if (sign == 0) return user;
  const Span password = {user_end + 1, sign};
  if (password.In(text) == "x-oauth-basic" || password.begin == password.end) {
    AddIfGenerated(text, {user, user_end}, 20, "url", findings);
  } else {
    Grade demand = DemandFor(HostAt(text, sign + 1));
    // `admin:admin` is a real and common choice, where `user:password` only shows the syntax.
    if (demand == Grade::kWords && password.In(text) == user_name) demand = Grade::kTrivial;
    AddPassword(text, password, demand, "url", findings);
  }
  return sign;
}

size_t FindSignedUrl(std::string_view text, size_t at, std::vector<Finding>& findings) {
  const size_t value = text.find('=', at) + 1;
  const bool is_signature = (IsOneOf(At(text, at - 1), "?&;") && HasAt(text, at, "sig=")) ||
                            HasAt(text, at - 6, "x-amz-") || HasAt(text, at - 7, "x-goog-");
  if (!is_signature) return value;
  const size_t end = TokenEnd(text, value);
  AddIfGenerated(text, {value, end}, 40, "url", findings);
  return end;
}

size_t FindDsnPassword(std::string_view text, size_t at, std::vector<Finding>& findings) {
  const auto is_word = [](char c) { return !IsBreak(c) && !IsQuote(c); };
  const size_t word = SkipBackWhile(text, at, is_word, 200);
  const size_t end = SkipWhile(text, at, is_word, 200);
  const std::string_view before = text.substr(word, at - word);
  const std::string_view after = text.substr(at, end - at);
  if (text[at] == '@') {
    const size_t colon = before.find(':', before.find("://") + 3);
    if (colon == std::string_view::npos) return end;
    AddPassword(text, {word + colon + 1, at}, DemandFor(HostAt(text, at + 5)), "url", findings);
  } else if (IsDigit(text[at + 1])) {
    const std::vector<std::string_view> fields = Split(after, ':');
    if (fields.size() != 5 || !IsLineEnd(At(text, end))) return at + 1;
    AddPassword(text, {end - fields[4].size(), end}, Grade::kChosen, "url", findings);
  } else if (const size_t sign = after.rfind('@'); sign != std::string_view::npos) {
    const size_t slash = after.find('/');
    if (slash < sign)
      AddPassword(text, {at + slash + 1, at + sign}, Grade::kWords, "url", findings);
  }
  return end;
}

size_t FindAuthorization(std::string_view text, size_t at, std::vector<Finding>& findings) {
  if (!StartsToken(text, at)) return at + 1;
  size_t scheme = at;
  const bool is_header = HasAt(text, at, "authorization");
  if (is_header) {
    scheme = SkipWhile(text, at + 13, [](char c) { return IsOneOf(c, "\\\"':=,>[] "); }, 12);
  }
  const size_t scheme_end =
      SkipWhile(text, scheme, [](char c) { return IsAlpha(c) || c == '-'; }, 16);
  if (At(text, scheme_end) != ' ') return at + 1;
  const Span token = {scheme_end + 1, TokenEnd(text, scheme_end + 1)};
  if (HasAt(text, scheme, "basic ")) {
    const std::string pair = DecodeBase64(token.In(text));
    const size_t colon = pair.find(':');
    const auto is_printable = [](char c) { return c >= ' ' && c <= '~'; };
    if (colon != std::string::npos && std::ranges::all_of(pair, is_printable)) {
      const bool is_real = GradeValue(pair.substr(colon + 1)) >= Grade::kWords ||
                           GradeValue(pair.substr(0, colon)) == Grade::kRandom;
      if (is_real && !IsStandIn(token.In(text))) {
        findings.push_back({token.begin, token.end, "token", "header"});
      }
      return token.end;
    }
  }
  if (is_header || HasAt(text, scheme, "bearer ")) {
    AddIfGenerated(text, token, is_header ? 10 : 16, "header", findings);
  }
  return token.end;
}

size_t FindCookies(std::string_view text, size_t at, std::vector<Finding>& findings) {
  size_t name = SkipWhile(text, at + 6, [](char c) { return IsOneOf(c, "\\\"': "); }, 8);
  if (!text.substr(at, name - at).contains(':')) return at + 1;
  while (true) {
    const size_t name_end = SkipWhile(text, name, IsNameChar, 80);
    if (At(text, name_end) != '=') return name_end;
    const size_t end = TokenEnd(text, name_end + 1);
    const std::string lower = ToLower(text.substr(name, name_end - name));
    if (lower.contains("sess") || lower.ends_with("sid") || lower.contains("auth") ||
        lower.contains("jwt") || lower.contains("remember")) {
      AddIfGenerated(text, {name_end + 1, end}, 16, "header", findings);
    }
    if (At(text, end) != ';') return end;
    name = SkipBlanks(text, end + 1);
  }
}

size_t FindSqlPassword(std::string_view text, size_t at, std::vector<Finding>& findings) {
  const size_t words_end =
      SkipWhile(text, at, [](char c) { return IsWordChar(c) || c == ' '; }, 60);
  if (HasAt(text, words_end - 4, " by ") && IsQuote(At(text, words_end))) {
    AddPassword(text, ParseValue(text, words_end).value, Grade::kWeak, "command", findings);
  }
  return words_end;
}

size_t FindAuthPair(std::string_view text, size_t at, std::vector<Finding>& findings) {
  const Assignment user = ParseValue(text, text.find('(', at) + 1);
  const size_t comma = user.value.end + 1;
  if (!user.is_quoted || At(text, comma) != ',') return user.value.end;
  const Assignment password = ParseValue(text, SkipBlanks(text, comma + 1));
  if (password.is_quoted) AddPassword(text, password.value, Grade::kChosen, "header", findings);
  return comma;
}

size_t FindCommandPassword(std::string_view text, size_t at, std::vector<Finding>& findings) {
  if (!StartsToken(text, at) || At(text, SkipWhile(text, at, IsNameChar, 20)) != ' ') return at + 1;
  const size_t end = CommandEnd(text, at);
  // The detector calls this once a line, so every program on the line is looked for.
  const std::string_view line = text.substr(0, end);
  for (const PasswordFlag& entry : kPasswordFlags) {
    const size_t program = line.find(entry.program, at);
    for (size_t flag = line.find(entry.flag, program); flag != std::string_view::npos;
         flag = line.find(entry.flag, flag + 1)) {
      Span value = ParseValue(line, flag + entry.flag.size()).value;
      if (entry.has_user) {
        const size_t colon = value.In(line).find(':');
        if (colon == std::string_view::npos) continue;
        if (value.begin + colon + 1 == value.end) {
          AddIfGenerated(line, {value.begin, value.end - 1}, 16, "command", findings);
        }
        value.begin += colon + 1;
      }
      // `-p 3306:3306` publishes a port.
      const auto is_port_char = [](char c) { return IsDigit(c) || IsOneOf(c, ":."); };
      if (std::ranges::all_of(value.In(line), is_port_char)) continue;
      AddPassword(line, value, Grade::kWeak, "command", findings);
    }
  }
  return end;
}

size_t FindAwsSecret(std::string_view text, size_t at, std::vector<Finding>& findings) {
  constexpr size_t kIdLength = 20;
  constexpr size_t kSecretLength = 40;
  const size_t id_end = SkipWhile(text, at, [](char c) { return IsUpper(c) || IsDigit(c); }, 21);
  if (id_end != at + kIdLength || !StartsToken(text, at)) return at + 1;
  for (size_t begin = id_end; begin < std::min(text.size(), id_end + 80);) {
    const size_t end = SkipWhile(text, begin, IsBase64, 2 * kSecretLength);
    const std::string_view run = text.substr(begin, end - begin);
    if (run.size() == kSecretLength && !std::ranges::all_of(run, IsHex) &&
        GradeValue(run) == Grade::kRandom) {
      findings.push_back({begin, end, "aws_secret_key", "format"});
      break;
    }
    begin = end + 1;
  }
  return id_end;
}

}  // namespace discern::secrets
