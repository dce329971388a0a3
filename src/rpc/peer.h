#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>

#include "base/deadline.h"
#include "base/json.h"

namespace discern::rpc {

// The sending half of a JSON-RPC connection, one message a line. Safe to use from several threads.
class Peer {
 public:
  explicit Peer(int output) : output_(output) {}

  void Reply(const Json& id, Result<JsonObject> result);
  void ReplyError(const Json& id, int number, const Error& error);
  void Notify(std::string_view method, JsonObject params);

  // Sends a request and waits until its response is handed to Deliver.
  Result<JsonObject> Ask(std::string_view method, JsonObject params, const Deadline& deadline);
  // Ignores a response that nobody waits for any more.
  void Deliver(const JsonObject& response);

 private:
  void Send(JsonObject message);

  const int output_;
  std::mutex output_mutex_;  // keeps lines whole

  std::mutex mutex_;  // guards every member below
  std::condition_variable_any delivered_;
  int64_t last_id_ = 0;
  std::map<int64_t, std::optional<JsonObject>> responses_;
};

// The error numbers of JSON-RPC 2.0.
inline constexpr int kParseError = -32700;
inline constexpr int kInvalidRequest = -32600;
inline constexpr int kMethodNotFound = -32601;
inline constexpr int kInvalidParams = -32602;
inline constexpr int kServerError = -32000;

}  // namespace discern::rpc
