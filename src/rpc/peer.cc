#include "rpc/peer.h"

#include "base/descriptor.h"
#include "base/utf8.h"

namespace discern::rpc {

void Peer::Reply(const Json& id, Result<JsonObject> result) {
  if (!result) {
    const bool invalid = result.error().code == ErrorCode::kInvalid;
    ReplyError(id, invalid ? kInvalidParams : kServerError, result.error());
    return;
  }
  JsonObject message{{"id", id}};
  message["result"] = *std::move(result);
  Send(std::move(message));
}

void Peer::ReplyError(const Json& id, int number, const Error& error) {
  const JsonObject data{{"code", CodeName(error.code)}};
  Send({{"id", id},
        {"error", JsonObject{{"code", number}, {"message", error.message}, {"data", data}}}});
}

void Peer::Notify(std::string_view method, JsonObject params) {
  Send({{"method", method}, {"params", std::move(params)}});
}

Result<JsonObject> Peer::Ask(std::string_view method, JsonObject params, const Deadline& deadline) {
  std::unique_lock lock(mutex_);
  const auto slot = responses_.emplace(++last_id_, std::nullopt).first;
  lock.unlock();
  Send({{"id", slot->first}, {"method", method}, {"params", std::move(params)}});
  lock.lock();
  while (!slot->second && !deadline.Expired()) {
    delivered_.wait_for(lock, deadline.cancel_token(), deadline.Remaining() + Milliseconds(1),
                        [&] { return slot->second.has_value(); });
  }
  const std::optional<JsonObject> response = std::move(responses_.extract(slot).mapped());
  if (!response) return std::unexpected(deadline.Check("waiting for the host").error());
  if (!response->contains("error")) return GetObject(*response, "result");
  const auto message = GetString(GetObject(*response, "error"), "message");
  return Fail(ErrorCode::kUnavailable, "{}", OneLine(message.value_or("the host failed")));
}

void Peer::Deliver(const JsonObject& response) {
  const std::lock_guard lock(mutex_);
  const auto slot = responses_.find(GetInteger(response, "id").value_or(0));
  if (slot == responses_.end()) return;
  slot->second = response;
  delivered_.notify_all();
}

void Peer::Send(JsonObject message) {
  message["jsonrpc"] = "2.0";
  const std::string line = ToJson(message) + '\n';
  const std::lock_guard lock(output_mutex_);
  // A host that has gone closes the input too, which ends the server.
  WriteAll(output_, line);
}

}  // namespace discern::rpc
