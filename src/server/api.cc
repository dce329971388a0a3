#include "server/api.h"

#include "base/utf8.h"
#include "engine/operation.h"
#include "engine/services/general.h"
#include "engine/services/judge.h"

namespace discern::server {
namespace {

constexpr std::string_view kOperationPrefix = "/api/";

Reply ReplyWith(const Result<JsonObject>& result) {
  return result ? Reply{.body = ToJson(*result)} : ErrorReply(result.error());
}

// System One's clients look for `detail`; it goes beside our own `error`.
Reply SystemOneReply(const Result<JsonObject>& result) {
  Reply reply = ReplyWith(result);
  if (result) return reply;
  const Error& error = result.error();
  if (error.code != ErrorCode::kInvalid && error.code != ErrorCode::kTooLarge) return reply;
  JsonObject body = engine::ErrorReply(error);
  body["detail"] = {
      {"error_type", error.code == ErrorCode::kInvalid ? "api_usage_error" : "max_tokens_exceeded"},
      {"message", error.message}};
  reply.body = ToJson(body);
  return reply;
}

Reply WrongMethod(const char* allowed) {
  Reply reply = ErrorReply({ErrorCode::kInvalid, fmt::format("this path takes {}", allowed)}, 405);
  reply.headers = {{"Allow", allowed}};
  return reply;
}

JsonObject ListOperations() {
  JsonObject listed;
  for (const engine::Operation& operation : Registered<engine::Operation>::All()) {
    if ((operation.offered & engine::kHttp) == 0) continue;
    listed[operation.name] = {{"description", operation.description},
                              {"schema", engine::SchemaOf(operation)}};
  }
  return listed;
}

Result<JsonObject> ListModels(const engine::Call& call) {
  DISCERN_ASSIGN(const auto names, engine::JudgeModels(call));
  JsonArray models;
  for (const std::string& name : names) {
    models.emplace_back(JsonObject{
        {"name", name},
        {"description", models.empty() ? "The configured judge" : "Also offered by its provider"},
        {"release_date", ""}});
  }
  if (engine::HasLocalJudge(call)) {
    models.emplace_back(JsonObject{{"name", engine::kLocalModel},
                                   {"description", "The embedded entailment model"},
                                   {"release_date", ""}});
  }
  return JsonObject{{"models", std::move(models)}};
}

Result<JsonObject> RunOperation(engine::Call& call, std::string_view name, std::string_view body) {
  DISCERN_TRY(engine::FindOperation(name, engine::kHttp));
  DISCERN_ASSIGN(const JsonObject request, ParseJsonObject(body.empty() ? "{}" : body));
  return engine::Invoke(call, name, request);
}

}  // namespace

Reply AnswerApi(const engine::Call& call, const Request& request, const Deadline& deadline) {
  engine::Call own = call;
  own.via = engine::kHttp;
  own.deadline = deadline;
  own.progress = [](std::string_view, size_t, size_t) {};

  const std::string_view path = request.path;
  if (path == "/api" || path == "/v1/models") {
    if (request.method != "GET") return WrongMethod("GET");
    return ReplyWith(path == "/api" ? ListOperations() : ListModels(own));
  }
  const bool is_system_one = path == "/v1/systemone";
  if (!is_system_one && !path.starts_with(kOperationPrefix)) {
    return ErrorReply({ErrorCode::kNotFound,
                       fmt::format("nothing is at {}; GET /api lists what is", OneLine(path, 60))});
  }
  if (request.method != "POST") return WrongMethod("POST");
  const std::string_view name = is_system_one ? "decide" : path.substr(kOperationPrefix.size());
  return (is_system_one ? SystemOneReply : ReplyWith)(RunOperation(own, name, request.body));
}

}  // namespace discern::server
