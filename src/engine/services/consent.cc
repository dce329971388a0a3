#include "engine/services/consent.h"

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

#include "base/dates.h"
#include "engine/services/secrets.h"
#include "engine/services/store.h"
#include "secrets/characters.h"

namespace discern::engine {
namespace {

using secrets::Scrubbed;

constexpr Milliseconds kKeptFor = std::chrono::days(30);
// More than this many pairs is a pasted log or file, not a request.
constexpr size_t kMostPairsInMessage = 32;

constexpr std::array<store::Literal, 1> kSteps = {R"(
    CREATE TABLE secret_consents(
      conversation TEXT NOT NULL, secret TEXT NOT NULL, recipient TEXT NOT NULL,
      given_ms INTEGER NOT NULL, PRIMARY KEY(conversation, secret, recipient)) WITHOUT ROWID;
)"};
constexpr store::Schema kSchema = {"secret_consents", kSteps};

Scrubbed ConversationKey(const Call& call) {
  return Scrubbed::Digest(call.project->root.native() + '\n' + call.session);
}

// `deploy.sh` and `README.md` are possible hosts too, so those count only in a URL.
std::set<std::string> HostsNamedIn(std::string_view text) {
  const auto is_host_char = [](char c) { return IsAlnum(c) || c == '-' || c == '.'; };
  std::set<std::string> hosts;
  for (size_t begin = 0; begin < text.size();) {
    const size_t end = secrets::SkipWhile(text, begin, is_host_char);
    std::string word = ToLower(text.substr(begin, end - begin));
    while (word.ends_with('.')) word.pop_back();
    const size_t dot = word.rfind('.');
    const bool is_dotted =
        dot != std::string::npos && dot > 0 &&
        !secrets::IsListed(word.substr(dot + 1), " sh md py rs pl ps cc tf zip mov env json ");
    const bool is_in_url = text.substr(0, begin).ends_with("://") && !word.empty();
    if (is_dotted || is_in_url || word == "localhost") hosts.insert(std::move(word));
    begin = end + 1;
  }
  return hosts;
}

}  // namespace

void RememberConsent(const Call& call, const Scrubbed& secret_id, std::string_view recipient) {
  store::Database& state = StateDatabase(call.engine);
  // If this fails, the user is only asked again.
  if (call.session.empty() || !state.Migrate(kSchema)) return;
  const int64_t now = NowMs();
  std::ignore =
      state.Execute("DELETE FROM secret_consents WHERE given_ms < ?", {now - kKeptFor.count()});
  std::ignore = state.Execute("REPLACE INTO secret_consents VALUES(?, ?, ?, ?)",
                              {ConversationKey(call), secret_id, Scrubbed::Digest(recipient), now});
}

bool HasConsent(const Call& call, const Scrubbed& secret_id, std::string_view recipient) {
  store::Database& state = StateDatabase(call.engine);
  if (call.session.empty() || !state.Migrate(kSchema)) return false;
  const Result<int64_t> found = state.QueryInteger(
      "SELECT 1 FROM secret_consents WHERE conversation = ? AND secret = ? AND recipient = ?",
      {ConversationKey(call), secret_id, Scrubbed::Digest(recipient)});
  return found.value_or(0) != 0;
}

Status NotePastedSecrets(const Call& call, std::string_view message) {
  DISCERN_ASSIGN(const secrets::Scrubber scrubber, ScrubberOf(call));
  const std::vector<secrets::Finding> findings =
      scrubber.WithRepeats(message, scrubber.Detect(message));
  if (findings.empty()) return {};
  std::set<std::string_view> values;
  for (const secrets::Finding& finding : findings) {
    scrubber.Learn(finding.In(message), finding.kind);
    values.insert(finding.In(message));
  }
  const std::set<std::string> hosts = HostsNamedIn(scrubber.Replace(message, findings));
  if (values.size() * hosts.size() > kMostPairsInMessage) return {};
  for (const std::string_view value : values) {
    for (const std::string& host : hosts) RememberConsent(call, scrubber.IdOf(value), host);
  }
  return {};
}

}  // namespace discern::engine
