#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "base/workers.h"
#include "engine/call.h"
#include "rpc/peer.h"

namespace discern::rpc {

// Serves the table of operations as JSON-RPC to one host with many projects. docs/rpc.md has the
// protocol.
class Server {
 public:
  // `project` serves the requests that name none.
  Server(engine::Engine& engine, std::shared_ptr<engine::Project> project, int output);

  // Serves until `input` ends, then gives running requests a moment and cancels the rest. One that
  // ignores that is still running on return, and the destructor would wait for it.
  void Serve(int input);

 private:
  void Receive(const Result<std::string>& line);
  Result<JsonObject> Open(const JsonObject& params);
  int64_t Adopt(std::shared_ptr<engine::Project> project);
  Status Start(const Json& id, std::string method, JsonObject params);
  Result<engine::Call> MakeCall(const Json& id, const JsonObject& meta);
  void Cancel(const JsonObject& params);

  engine::Engine& engine_;
  const std::shared_ptr<Peer> peer_;  // shared with notices that outlive their call
  // Only the thread in Serve uses these two.
  std::map<int64_t, std::shared_ptr<engine::Project>> projects_;
  int64_t next_project_ = 0;

  std::mutex mutex_;                                 // guards `running_`
  std::map<std::string, std::stop_source> running_;  // by request id, as JSON
  Workers workers_;
};

}  // namespace discern::rpc
