#include "mcp/server.h"

#include "base/descriptor.h"
#include "base/line_reader.h"
#include "base/strings.h"
#include "base/utf8.h"
#include "engine/operation.h"
#include "mcp/tools.h"

namespace discern::mcp {
namespace {

constexpr size_t kMaxRunning = 64;
constexpr size_t kMaxBatch = 256;
constexpr Milliseconds kExitGrace{750};

bool IsId(const Json* id) {
  return id != nullptr && (id->is_string() || id->is_int64() || id->is_uint64());
}

bool IsObjectOrAbsent(const JsonObject& object, std::string_view key) {
  const Json* value = object.if_contains(key);
  return value == nullptr || value->is_null() || value->is_object();
}

}  // namespace

void Server::Serve(int input) {
  LineReader lines(input, engine::kMaxRequestBytes);
  while (const auto line = lines.Next()) ReceiveLine(*line);
  if (workers_.AwaitIdle(kExitGrace)) return;
  {
    const std::lock_guard lock(mutex_);
    for (auto& [id, stop] : running_) stop.request_stop();
  }
  workers_.AwaitIdle(kExitGrace);
}

void Server::ReceiveLine(const Result<std::string>& line) {
  if (line && Trim(*line).empty()) return;
  const Result<Json> message = line ? ParseJson(*line) : std::unexpected(line.error());
  if (!message) {
    Send(Response(nullptr, Refuse(kParseError, message.error().message)));
  } else if (message->is_array() && HasBatches(legacy_version_)) {
    ReceiveBatch(message->get_array());
  } else {
    Receive(*message, [this](JsonObject response) { Send(std::move(response)); });
  }
}

void Server::ReceiveBatch(const JsonArray& messages) {
  if (messages.empty() || messages.size() > kMaxBatch) {
    Send(Response(nullptr,
                  Refuse(kInvalidRequest, fmt::format("a batch has 1 to {} messages", kMaxBatch))));
    return;
  }
  // Sent when the last call that could add to it lets go.
  const std::shared_ptr<JsonArray> responses(new JsonArray, [this](JsonArray* finished) {
    const std::unique_ptr<JsonArray> owned(finished);
    if (!owned->empty()) Send(std::move(*owned));
  });
  const Respond gather = [this, responses](JsonObject response) {
    const std::lock_guard lock(mutex_);
    responses->emplace_back(std::move(response));
  };
  for (const Json& message : messages) Receive(message, gather);
}

void Server::Receive(const Json& message, const Respond& respond) {
  const JsonObject none;
  const JsonObject& fields = message.is_object() ? message.get_object() : none;
  const auto method = GetString(fields, "method");
  // No request is ever sent to the client, so a response answers nothing.
  if (!method && (fields.contains("result") || fields.contains("error"))) return;
  const Json* id = fields.if_contains("id");
  if (!method || GetString(fields, "jsonrpc") != "2.0" || (id != nullptr && !IsId(id))) {
    respond(Response(IsId(id) ? *id : Json(nullptr),
                     Refuse(kInvalidRequest,
                            "a request is an object with `jsonrpc` \"2.0\", a `method`, and a "
                            "string or integer `id`")));
    return;
  }
  const JsonObject& params = GetObject(fields, "params");
  if (id == nullptr) {
    if (method == "notifications/cancelled") Cancel(params);
  } else if (!IsObjectOrAbsent(fields, "params")) {
    respond(Response(*id, Refuse(kInvalidParams, "`params` must be an object")));
  } else if (method != "tools/call") {
    respond(Response(*id, AnswerAtOnce(*method, params)));
  } else if (const Answer<void> started = StartCall(*id, params, respond); !started) {
    respond(Response(*id, std::unexpected(started.error())));
  }
}

Answer<JsonObject> Server::AnswerAtOnce(std::string_view method, const JsonObject& params) {
  if (method == "initialize") {
    DISCERN_ASSIGN(JsonObject result, Initialize(params));
    legacy_version_ = GetString(result, "protocolVersion").value_or("");
    return result;
  }
  if (method == "ping" && EraOf(params, true) == Era::kLegacy) return JsonObject();
  if (method == "server/discover") {
    DISCERN_TRY(EraOf(params, false));
    return Discover();
  }
  if (method == "tools/list") {
    DISCERN_ASSIGN(const Era era, EraOf(params, !legacy_version_.empty()));
    return Cacheable({{"tools", ListTools(call_)}}, era);
  }
  return Refuse(kMethodNotFound, fmt::format("there is no method `{}`", OneLine(method, 60)));
}

Answer<void> Server::StartCall(const Json& id, const JsonObject& params, const Respond& respond) {
  DISCERN_ASSIGN(const Era era, EraOf(params, !legacy_version_.empty()));
  const std::string name(GetString(params, "name").value_or(""));
  if (!IsTool(name)) {
    return Refuse(kInvalidParams, fmt::format("there is no tool `{}`", OneLine(name, 60)));
  }
  if (!IsObjectOrAbsent(params, "arguments")) {
    return Refuse(kInvalidParams, "`arguments` must be an object");
  }

  std::stop_source cancel;
  {
    const std::lock_guard lock(mutex_);
    if (running_.size() >= kMaxRunning) {
      return Refuse(kBusy, fmt::format("{} calls are running; wait for one", kMaxRunning));
    }
    if (!running_.try_emplace(ToJson(id), cancel).second) {
      return Refuse(kInvalidRequest, "a request with this id is still running");
    }
  }
  engine::Call call = call_;
  call.deadline = Deadline(cancel.get_token());
  std::stop_source ended;
  if (const Json* token = GetObject(params, "_meta").if_contains("progressToken"); IsId(token)) {
    ReportProgress(call, *token, ended.get_token());
  }
  workers_.Start([this, id, era, name, respond, ended, call = std::move(call),
                  arguments = GetObject(params, "arguments")]() mutable {
    call.progress(name, 0, 0);
    JsonObject result = CallTool(call, name, arguments);
    {
      const std::lock_guard lock(mutex_);
      ended.request_stop();
      running_.erase(ToJson(id));
    }
    if (!call.deadline.Cancelled()) respond(Response(id, Complete(std::move(result), era)));
  });
  return {};
}

void Server::ReportProgress(engine::Call& call, const Json& token, const std::stop_token& ended) {
  // A download goes on reporting after the call that began it has ended.
  call.progress = [this, token, ended, deadline = call.deadline, next = std::make_shared<size_t>()](
                      std::string_view activity, size_t done, size_t total) {
    const std::lock_guard lock(mutex_);
    if (ended.stop_requested() || deadline.Cancelled() || done < *next) return;
    *next = done + 1;
    JsonObject params{{"progressToken", token}, {"progress", done}, {"message", activity}};
    if (total > 0) params["total"] = total;
    Send(JsonObject{{"jsonrpc", "2.0"}, {"method", "notifications/progress"}, {"params", params}});
  };
}

void Server::Cancel(const JsonObject& params) {
  const Json* id = params.if_contains("requestId");
  if (id == nullptr) return;
  const std::lock_guard lock(mutex_);
  if (const auto found = running_.find(ToJson(*id)); found != running_.end()) {
    found->second.request_stop();
  }
}

void Server::Send(const Json& message) {
  const std::string line = ToJson(message) + '\n';
  const std::lock_guard lock(output_mutex_);
  // A client that has gone closes the input too, which ends the server.
  WriteAll(output_, line);
}

}  // namespace discern::mcp
