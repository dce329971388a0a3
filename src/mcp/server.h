#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <stop_token>
#include <string>

#include "base/workers.h"
#include "engine/call.h"
#include "mcp/protocol.h"

namespace discern::mcp {

// Serves the agent's tools to one MCP client, a message a line.
class Server {
 public:
  // Each tool call is a copy of `call`.
  Server(engine::Call call, int output) : call_(std::move(call)), output_(output) {}

  // Serves until `input` ends, then gives running calls a moment and cancels the rest. One that
  // ignores that is still running on return, and the destructor would wait for it.
  void Serve(int input);

 private:
  using Respond = std::function<void(JsonObject response)>;

  void ReceiveLine(const Result<std::string>& line);
  void ReceiveBatch(const JsonArray& messages);
  void Receive(const Json& message, const Respond& respond);
  Answer<JsonObject> AnswerAtOnce(std::string_view method, const JsonObject& params);
  Answer<void> StartCall(const Json& id, const JsonObject& params, const Respond& respond);
  void ReportProgress(engine::Call& call, const Json& token, const std::stop_token& ended);
  void Cancel(const JsonObject& params);
  void Send(const Json& message);

  engine::Call call_;
  const int output_;
  std::string legacy_version_;  // set by the handshake; only the thread in Serve uses it

  std::mutex output_mutex_;  // keeps lines whole
  std::mutex mutex_;         // guards `running_`, and orders a call's progress before its end
  std::map<std::string, std::stop_source> running_;  // by request id, as JSON
  Workers workers_;
};

}  // namespace discern::mcp
