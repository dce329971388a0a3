#include "secrets/names.h"

#include <algorithm>
#include <initializer_list>

#include "secrets/characters.h"

namespace discern::secrets {
namespace {

// Endings that leave the meaning alone: `SECRET_KEY_BASE`, `password_prod`.
constexpr std::string_view kQualifiers =
    " value val str string b base hex encoded prod production dev staging live local old new plain"
    " raw text data v confirmation ";
// Endings that make it a fact about a secret.
constexpr std::string_view kDescriptors =
    " name names id ids file filename path dir url uri endpoint host type kind length len size"
    " count limit field label prefix suffix header param format version ref arn hash digest sha md"
    " checksum fingerprint thumbprint etag uuid guid class pattern regex chars charset alphabet"
    " policy algorithm alg method mode provider helper store user username email expiry expires at"
    " time timeout ttl sock socket address commit revision rev error message hint env var index"
    " code identifier alias state scope domain link image icon input button form handle ";
constexpr std::string_view kSecretKeys =
    " api access private priv auth signing sign encryption encrypt crypt crypto master license"
    " licence app application client subscription account shared service admin root session jwt"
    " hmac aes fernet webhook consumer deploy write server storage security integration functions"
    " developer role preshared ingest ";
constexpr std::string_view kOrdinaryKeys =
    " public pub publishable site cache primary foreign sort partition row range hash idempotency"
    " object s file socket gpg pgp host ssh translation message map index routing dedup unique"
    " data query lookup group asset instrumentation anon search resource ";
constexpr std::string_view kOrdinaryTokens =
    " page next prev previous continuation pagination sync cancel cancellation csrf xsrf"
    " authenticity idempotency request resume change public lock verification forward backward"
    " sequence cursor starting contract ";

// What may be run together with "pass", and what before it gives the word another meaning.
constexpr std::string_view kPasswordOwners =
    " db pg user admin root ssh smtp mail mysql redis sql ftp ldap store key login master require"
    " bind vpn wifi ";
constexpr std::string_view kOtherPasses =
    " first second last render depth low high band proxy by to own result forward backward ";

bool EndsWithAny(std::string_view word, std::initializer_list<std::string_view> endings) {
  return std::ranges::any_of(endings, [&](std::string_view end) { return word.ends_with(end); });
}

// Names are often run together (`PGPASSWORD`, `apikey`), so this goes by how `word` ends.
NameClass ClassifyWord(std::string_view word, std::string_view previous) {
  if (EndsWithAny(word, {"password", "passwd", "passphrase", "passcode", "passwort", "pwd"})) {
    return word == "oldpwd" ? NameClass::kOrdinary : NameClass::kPassword;
  }
  if (word == "pw" || word == "psk" || word.ends_with("pass")) {
    const std::string_view stem = word.size() > 4 ? word.substr(0, word.size() - 4) : "";
    const bool is_other =
        (!stem.empty() && !IsListed(stem, kPasswordOwners)) || IsListed(previous, kOtherPasses);
    return is_other ? NameClass::kOrdinary : NameClass::kPassword;
  }
  if (word.ends_with("secret")) return NameClass::kSecret;
  if (word.ends_with("token")) {
    const std::string_view stem = word == "token" ? previous : word.substr(0, word.size() - 5);
    return stem.starts_with("csrf") || IsListed(stem, kOrdinaryTokens) ? NameClass::kOrdinary
                                                                       : NameClass::kToken;
  }
  if (word.ends_with("key")) {
    const std::string_view stem = word == "key" ? previous : word.substr(0, word.size() - 3);
    if (stem.ends_with("secret")) return NameClass::kSecret;
    if (stem.ends_with("api") || IsListed(stem, kSecretKeys)) return NameClass::kToken;
    if (word != "key" || IsListed(stem, kOrdinaryKeys)) return NameClass::kOrdinary;
    return NameClass::kDoubtful;
  }
  if (word == "auth" && IsListed(previous, " redis rediscli basic ")) return NameClass::kPassword;
  if (word == "pat") return previous.empty() ? NameClass::kDoubtful : NameClass::kToken;
  if (IsListed(word, " credential credentials creds authorization bearer ")) {
    return NameClass::kToken;
  }
  if (word == "keys" && previous == "api") return NameClass::kToken;
  return IsListed(word, " auth salt pepper secrets passwords ") ? NameClass::kDoubtful
                                                                : NameClass::kOrdinary;
}

}  // namespace

std::vector<std::string> SplitWords(std::string_view identifier) {
  std::vector<std::string> words;
  for (size_t i = 0; i < identifier.size(); ++i) {
    const char c = identifier[i];
    if (!IsAlpha(c)) continue;
    const char before = At(identifier, i - 1);
    if (!IsAlpha(before) || (IsUpper(c) && (IsLower(before) || IsLower(At(identifier, i + 1))))) {
      words.emplace_back();
    }
    words.back() += ToLower(c);
  }
  return words;
}

NameClass ClassifyName(std::string_view name) {
  std::vector<std::string> words = SplitWords(name);
  while (words.size() > 1 && IsListed(words.back(), kQualifiers)) words.pop_back();
  if (words.empty() || IsListed(words.back(), kDescriptors)) return NameClass::kOrdinary;
  const auto classify = [&](size_t i) {
    return ClassifyWord(words[i], i > 0 ? std::string_view(words[i - 1]) : "");
  };
  const NameClass last = classify(words.size() - 1);
  // `STRIPE_KEY` names a vendor where `entry_key` names a structure.
  if (last == NameClass::kDoubtful && words.size() > 1 && std::ranges::none_of(name, IsLower)) {
    return NameClass::kToken;
  }
  if (last != NameClass::kOrdinary) return last;
  for (size_t i = words.size() - std::min<size_t>(words.size(), 3); i + 1 < words.size(); ++i) {
    if (classify(i) > NameClass::kDoubtful) return NameClass::kDoubtful;
  }
  return NameClass::kOrdinary;
}

std::string_view KindOf(NameClass name) {
  if (name == NameClass::kPassword) return "password";
  return name == NameClass::kToken ? "token" : "secret";
}

}  // namespace discern::secrets
