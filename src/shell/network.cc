#include "shell/network.h"

#include <fmt/core.h>

#include "shell/catalog.h"

namespace discern::shell {
namespace {

constexpr auto kNone = std::string_view::npos;

std::string HostOf(std::string_view url) {
  if (const std::size_t scheme = url.find("://"); scheme != kNone && scheme < url.find('?')) {
    url.remove_prefix(scheme + 3);
  }
  url = url.substr(0, url.find_first_of("/?#"));
  url.remove_prefix(url.rfind('@') + 1);
  // An unknown port may go on as `@elsewhere`.
  if (url.contains(kAnything)) return {kAnything};
  return ToLower(url.substr(0, url.starts_with('[') ? url.find(']') + 1 : url.find(':')));
}

bool IsLoopback(std::string_view host) {
  return IsOneOf(host, {"localhost", "[::1]", "0.0.0.0"}) ||
         (host.starts_with("127.") && host.find_first_not_of("0123456789.") == kNone);
}

bool IsRemote(std::string_view word) {
  const std::size_t colon = word.find(':');
  return colon != kNone && colon > 0 && colon < word.find('/');
}

}  // namespace

void Network::AddUrl(const Value& url) {
  if (ToLower(url.text).starts_with("file:")) {
    std::string_view path = std::string_view(url.text).substr(5);
    if (path.starts_with("//")) path.remove_prefix(std::min(path.size(), path.find('/', 2)));
    step_.Touch(Action::kRead, url.With(path));
    if (path.find_first_of("%{[") != kNone) step_.Unknown("reads a file whose name is encoded");
    read_local_url_ = true;
    return;
  }
  hosts_.push_back(HostOf(url.text));
  // Other protocols can give orders even to a service on this machine.
  if (url.text.contains("://") && !ToLower(url.text).starts_with("http") &&
      IsLoopback(hosts_.back()))
    sends_ = true;
  if (url.origin.secret) uploads_.emplace_back("credentials");
  if (MatchesAny(WordList("credential-host"), hosts_.back())) {
    step_.Warn(Harm::kDangerous, "reveals",
               "asks the cloud's metadata service, which hands out credentials");
  }
}

void Network::AddUpload(const Value& file) {
  sends_ = true;
  if (IsOneOf(file.text, {"-", ".", "/dev/stdin"})) return;
  step_.Touch(Action::kRead, file);
  uploads_.push_back(step_.state().paths.Brief(step_.Resolve(file.text)));
}

void Network::AddData(const Value& data) {
  sends_ = true;
  if (data.origin.secret) uploads_.emplace_back("credentials");
  const std::string_view text = data.text;
  const std::size_t sign = text.find_first_of("@<");
  if (sign == kNone) return;
  const std::string_view field = text.substr(0, sign);
  if (!field.ends_with('=') && !std::ranges::all_of(field, IsNameCharacter)) return;
  for (const std::string_view file :
       Fields(text.substr(sign + 1, text.find(';', sign) - sign - 1), ",\"")) {
    AddUpload(data.With(file));
  }
}

bool Network::AddRemoteSource(const Value& word) {
  if (!IsRemote(word.text)) return false;
  hosts_.push_back(HostOf(word.text));
  return true;
}

bool Network::AddRemoteDestination(const Value& word, const Words& sources) {
  if (!AddRemoteSource(word)) return false;
  sends_ = true;
  for (const Value& source : sources) uploads_.push_back(Display(source.text));
  if (uploads_.empty()) uploads_.emplace_back("files");
  return true;
}

void Network::Finish(std::string_view verb, const Input& input) {
  const bool sends = sends_ || verb == "sends";
  if (hosts_.empty()) {
    if (!sends && (verb != "fetches" || read_local_url_)) return;
    hosts_.emplace_back();
  }
  for (const std::string& host : hosts_) {
    const bool is_local = IsLoopback(host);
    step_.Add(sends ? Action::kSend : (is_local ? Action::kQuery : Action::kFetch), host);
    if (is_local) continue;
    const std::string whom = host.empty() ? "another machine" : Display(host);
    if (!uploads_.empty()) {
      step_.Warn(Harm::kDangerous, "upload",
                 fmt::format("sends {} to {}", Join(uploads_, ", "), whom));
    } else if (step_.origin.file || (input && (input->origin.secret ||
                                               (sends && Display(input->text) != input->text)))) {
      step_.Warn(Harm::kDangerous, "upload",
                 fmt::format("sends data from this machine to {}", whom));
    }
    step_.origin.downloaded = true;
    step_.state().has_downloaded = true;
  }
}

}  // namespace discern::shell
