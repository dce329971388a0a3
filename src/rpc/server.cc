#include "rpc/server.h"

#include <charconv>

#include "base/json_schema.h"
#include "base/line_reader.h"
#include "base/strings.h"
#include "engine/activity.h"
#include "engine/operation.h"
#include "engine/toasts.h"

namespace discern::rpc {
namespace {

constexpr size_t kMaxRunning = 256;
constexpr size_t kMaxProjects = 4096;
constexpr Milliseconds kExitGrace{500};

constexpr std::string_view kOpenSchema = R"({
  "type": "object", "required": ["root"], "additionalProperties": false,
  "properties": {"root": {"type": "string"}, "options": {"type": "object"}}})";

// The numeric id at the start of a line that does not parse, so that its sender is not left
// waiting.
Json LeadingId(std::string_view line) {
  constexpr std::string_view kStart = R"({"jsonrpc":"2.0","id":)";
  if (!line.starts_with(kStart)) return nullptr;
  int64_t id = 0;
  const auto parsed = std::from_chars(line.begin() + kStart.size(), line.end(), id);
  return parsed.ec == std::errc() ? Json(id) : Json(nullptr);
}

// A mistake in one key must not take away the protections that the others, or the defaults, give.
JsonObject UsableOptions(const Path& root, const JsonObject& options, JsonArray& problems) {
  JsonObject usable;
  for (const auto& [key, value] : options) {
    const auto config = engine::Config::Load(root, JsonObject{{key, value}});
    if (config) {
      usable[key] = value;
    } else {
      problems.emplace_back(fmt::format("{} (`{}` is ignored)", config.error().message, key));
    }
  }
  return usable;
}

}  // namespace

Server::Server(engine::Engine& engine, std::shared_ptr<engine::Project> project, int output)
    : engine_(engine), peer_(std::make_shared<Peer>(output)) {
  Adopt(std::move(project));
}

void Server::Serve(int input) {
  LineReader lines(input, engine::kMaxRequestBytes);
  while (const auto line = lines.Next()) Receive(*line);
  if (workers_.AwaitIdle(kExitGrace)) return;
  {
    const std::lock_guard lock(mutex_);
    for (auto& [id, stop] : running_) stop.request_stop();
  }
  workers_.AwaitIdle(kExitGrace);
}

void Server::Receive(const Result<std::string>& line) {
  if (line && Trim(*line).empty()) return;
  auto message = line ? ParseJsonObject(*line) : std::unexpected(line.error());
  if (!message) {
    peer_->ReplyError(line ? LeadingId(*line) : Json(nullptr), kParseError, message.error());
    return;
  }
  if (message->contains("result") || message->contains("error")) {
    peer_->Deliver(*message);
    return;
  }

  const Json id = (*message)["id"];
  Json given = std::move((*message)["params"]);
  const std::string method(GetString(*message, "method").value_or(""));
  if (method.empty() || !(given.is_object() || given.is_null())) {
    peer_->ReplyError(id, kInvalidRequest,
                      {ErrorCode::kInvalid, "a request needs a `method`, and `params` by name"});
    return;
  }
  JsonObject params = given.is_object() ? std::move(given.get_object()) : JsonObject();

  if (id.is_null()) {
    if (method == "$/cancel") Cancel(params);
  } else if (method == "open") {
    peer_->Reply(id, Open(params));
  } else if (method == "close") {
    projects_.erase(GetInteger(params, "project").value_or(-1));
    peer_->Reply(id, JsonObject());
  } else if (const auto operation = engine::FindOperation(method, engine::kRpc); !operation) {
    peer_->ReplyError(id, kMethodNotFound, operation.error());
  } else if (const Status started = Start(id, method, std::move(params)); !started) {
    peer_->Reply(id, std::unexpected(started.error()));
  }
}

Result<JsonObject> Server::Open(const JsonObject& params) {
  DISCERN_TRY(CheckSchema(params, ParseJsonObject(kOpenSchema).value()));
  if (projects_.size() >= kMaxProjects) {
    return Fail(ErrorCode::kTooLarge, "{} projects are open; close one", kMaxProjects);
  }
  const Path root(GetString(params, "root").value_or(""));
  JsonArray problems;
  DISCERN_ASSIGN(
      auto project,
      engine::Project::Open(root, UsableOptions(root, GetObject(params, "options"), problems)));
  return JsonObject{{"project", Adopt(std::move(project))}, {"problems", std::move(problems)}};
}

int64_t Server::Adopt(std::shared_ptr<engine::Project> project) {
  const int64_t number = next_project_++;
  engine::SetToastSink(*project, [peer = peer_, number](JsonObject toast) {
    toast["project"] = number;
    peer->Notify("notice", std::move(toast));
  });
  projects_[number] = std::move(project);
  return number;
}

Status Server::Start(const Json& id, std::string method, JsonObject params) {
  DISCERN_ASSIGN(engine::Call call, MakeCall(id, GetObject(params, "_meta")));
  params.erase("_meta");
  {
    const std::lock_guard lock(mutex_);
    if (running_.size() >= kMaxRunning) {
      return Fail(ErrorCode::kQuota, "{} requests are running; wait for one", kMaxRunning);
    }
    const auto [slot, added] = running_.try_emplace(ToJson(id));
    if (!added) return Fail(ErrorCode::kInvalid, "a request with this id is still running");
    call.deadline = Deadline(slot->second.get_token());
  }
  workers_.Start([this, id, call = std::move(call), method = std::move(method),
                  params = std::move(params)]() mutable {
    Result<JsonObject> result = engine::Invoke(call, method, params);
    const bool served = result.has_value();
    {
      const std::lock_guard lock(mutex_);
      running_.erase(ToJson(id));
    }
    if (served) engine::NoteServed(call, method);
    peer_->Reply(id, std::move(result));
  });
  return {};
}

Result<engine::Call> Server::MakeCall(const Json& id, const JsonObject& meta) {
  const auto project = projects_.find(GetInteger(meta, "project").value_or(0));
  if (project == projects_.end()) {
    return Fail(ErrorCode::kNotFound, "`_meta.project` names no open project; call `open` first");
  }
  engine::Call call{.engine = engine_, .project = project->second, .via = engine::kRpc};
  call.session = GetString(meta, "conversation").value_or("");
  call.notify = [peer = peer_, number = project->first](std::string_view message) {
    peer->Notify(
        "notice",
        {{"project", number}, {"severity", "info"}, {"title", "discern"}, {"message", message}});
  };
  call.ask_host = [peer = peer_, id](std::string_view method, const JsonObject& params,
                                     const Deadline& deadline) {
    return peer->Ask(method, {{"call", id}, {"value", params}}, deadline);
  };
  return call;
}

void Server::Cancel(const JsonObject& params) {
  const Json* id = params.if_contains("id");
  if (id == nullptr) return;
  const std::lock_guard lock(mutex_);
  if (const auto found = running_.find(ToJson(*id)); found != running_.end()) {
    found->second.request_stop();
  }
}

}  // namespace discern::rpc
