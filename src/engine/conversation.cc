#include "engine/conversation.h"

#include <algorithm>
#include <list>
#include <set>

#include "base/cut.h"
#include "base/strings.h"
#include "base/utf8.h"
#include "net/url.h"

namespace discern::engine {
namespace {

constexpr size_t kConversationsKept = 256;
constexpr size_t kAddressesKept = 256;
constexpr size_t kMaxAddressBytes = 2000;
constexpr size_t kPromptChars = 600;

struct Conversation {
  std::string key;
  std::mutex asking;  // held while the user is asked, so that parallel fetches ask once
  std::mutex mutex;   // guards the members below
  std::string prompt;
  std::set<std::string> urls;
  std::set<std::string> origins;
};

struct Conversations {
  std::mutex mutex;  // guards `recent`
  std::list<std::shared_ptr<Conversation>> recent;
};

std::shared_ptr<Conversation> ConversationOf(const Call& call) {
  const auto all = call.engine.services.Get<Conversations>(std::make_shared<Conversations>).value();
  const std::string key = fmt::format("{}\n{}", call.project->root.native(), call.session);
  const std::lock_guard lock(all->mutex);
  auto& recent = all->recent;
  const auto found = std::ranges::find(recent, key, &Conversation::key);
  if (found != recent.end()) {
    recent.splice(recent.begin(), recent, found);
  } else {
    recent.emplace_front(std::make_shared<Conversation>())->key = key;
    if (recent.size() > kConversationsKept) recent.pop_back();
  }
  return recent.front();
}

void Keep(std::set<std::string>& addresses, std::string address) {
  if (addresses.size() >= kAddressesKept) addresses.clear();
  addresses.insert(std::move(address));
}

// A word as people type an address: with a scheme, as "host:port", or as "name.with.dots/path".
std::vector<net::Url> AddressesIn(std::string_view word) {
  word = word.substr(0, word.find_last_not_of(".,:;!?") + 1);
  if (word.size() > kMaxAddressBytes) return {};
  std::vector<std::string> spellings;
  const std::string_view authority = word.substr(0, word.find('/'));
  if (word.contains("://")) {
    spellings = {std::string(word)};
  } else if ((authority.contains(':') && IsDigit(authority.back())) ||
             (authority.contains('.') && word.contains('/'))) {
    spellings = {fmt::format("http://{}", word), fmt::format("https://{}", word)};
  }
  std::vector<net::Url> urls;
  for (const std::string& spelling : spellings) {
    if (auto url = net::ParseUrl(spelling)) urls.push_back(*std::move(url));
  }
  return urls;
}

}  // namespace

void NotePrompt(const Call& call, std::string_view text) {
  const auto conversation = ConversationOf(call);
  const std::lock_guard lock(conversation->mutex);
  conversation->prompt = FirstWholeWords(text, kPromptChars);
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find_first_of(" \t\r\n\"'`<>()", start), text.size());
    for (const net::Url& url : AddressesIn(text.substr(start, end - start))) {
      Keep(conversation->urls, url.text);
      Keep(conversation->origins, url.Origin());
    }
    start = end + 1;
  }
}

std::string LastPrompt(const Call& call) {
  const auto conversation = ConversationOf(call);
  const std::lock_guard lock(conversation->mutex);
  return conversation->prompt;
}

bool UserNamed(const Call& call, std::string_view url) {
  const auto parsed = net::ParseUrl(url);
  const auto conversation = ConversationOf(call);
  const std::lock_guard lock(conversation->mutex);
  return parsed && conversation->urls.contains(parsed->text);
}

Status AllowPrivateOrigin(const Call& call, std::string_view url) {
  DISCERN_ASSIGN(const net::Url parsed, net::ParseUrl(url));
  const std::string origin = parsed.Origin();
  const auto conversation = ConversationOf(call);
  const std::lock_guard asking(conversation->asking);
  std::unique_lock lock(conversation->mutex);
  if (conversation->origins.contains(origin)) return {};
  lock.unlock();

  if (!call.ask_host) {
    return Fail(ErrorCode::kDenied, "{} is on a private network, and the user cannot be asked",
                origin);
  }
  const std::string question =
      fmt::format("Let the agent read {}, on this machine or a private network?", origin);
  DISCERN_TRY(call.ask_host("confirm", {{"question", question}}, call.deadline));
  lock.lock();
  Keep(conversation->origins, origin);
  return {};
}

}  // namespace discern::engine
