#include "net/connection.h"

#include <algorithm>
#include <mutex>
#include <vector>

#include "base/curl.h"

namespace discern::net {
namespace {

constexpr size_t kMaxIdleConnections = 32;

struct Pool {
  Pool() { Curl().global_init(CURL_GLOBAL_DEFAULT); }

  std::mutex mutex;
  std::vector<std::unique_ptr<Connection>> idle;  // oldest first; guarded by `mutex`
};

Pool& SharedPool() {
  // Never destroyed: background threads may still be sending while the process exits.
  static Pool& pool = *new Pool;
  return pool;
}

}  // namespace

std::unique_ptr<Connection> Connection::Take(const std::string& route) {
  Pool& pool = SharedPool();
  const std::lock_guard lock(pool.mutex);
  const auto found = std::find_if(pool.idle.rbegin(), pool.idle.rend(),
                                  [&](const auto& each) { return each->route_ == route; });
  if (found == pool.idle.rend()) return std::make_unique<Connection>(route);
  auto connection = std::move(*found);
  pool.idle.erase(std::next(found).base());
  return connection;
}

void Connection::GiveBack(std::unique_ptr<Connection> connection) {
  Curl().easy_reset(connection->easy_);
  Pool& pool = SharedPool();
  std::unique_ptr<Connection> oldest;  // closed after the lock is released
  const std::lock_guard lock(pool.mutex);
  pool.idle.push_back(std::move(connection));
  if (pool.idle.size() > kMaxIdleConnections) {
    oldest = std::move(pool.idle.front());
    pool.idle.erase(pool.idle.begin());
  }
}

Connection::Connection(std::string route)
    : route_(std::move(route)), multi_(Curl().multi_init()), easy_(Curl().easy_init()) {}

Connection::~Connection() {
  Curl().easy_cleanup(easy_);
  Curl().multi_cleanup(multi_);
}

CURLcode Connection::Perform(const Deadline& deadline) {
  if (Curl().multi_add_handle(multi_, easy_) != CURLM_OK) return CURLE_FAILED_INIT;
  const std::stop_callback wake(deadline.cancel_token(), [this] { Curl().multi_wakeup(multi_); });
  CURLcode code = CURLE_ABORTED_BY_CALLBACK;
  while (!deadline.Expired()) {
    int count = 0;
    if (Curl().multi_perform(multi_, &count) != CURLM_OK) {
      code = CURLE_FAILED_INIT;
      break;
    }
    if (const CURLMsg* done = Curl().multi_info_read(multi_, &count)) {
      code = done->data.result;
      break;
    }
    Curl().multi_poll(multi_, nullptr, 0, static_cast<int>(deadline.Remaining().count()), nullptr);
  }
  Curl().multi_remove_handle(multi_, easy_);
  return code;
}

}  // namespace discern::net
