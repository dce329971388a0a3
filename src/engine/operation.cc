#include "engine/operation.h"

#include "base/json_schema.h"
#include "base/strings.h"
#include "base/utf8.h"

namespace discern::engine {

Result<const Operation*> FindOperation(std::string_view name, Interface via) {
  std::vector<std::string> offered;
  for (const Operation& operation : Registered<Operation>::All()) {
    if ((operation.offered & via) == 0) continue;
    if (operation.name == name) return &operation;
    offered.emplace_back(operation.name);
  }
  return Fail(ErrorCode::kNotFound, "no operation `{}` is offered here; there are: {}",
              OneLine(name, 40), Join(offered, ", "));
}

const JsonObject& SchemaOf(const Operation& operation) {
  static std::mutex mutex;
  static std::map<const Operation*, JsonObject> parsed;
  const std::lock_guard lock(mutex);
  JsonObject& schema = parsed[&operation];
  if (schema.empty()) schema = ParseJsonObject(operation.schema).value();
  return schema;
}

Result<JsonObject> Invoke(Call& call, std::string_view name, const JsonObject& request) {
  try {
    DISCERN_ASSIGN(const Operation* operation, FindOperation(name, call.via));
    DISCERN_TRY(CheckSchema(request, SchemaOf(*operation)));
    return operation->handler(call, request);
  } catch (const std::exception& exception) {
    return Fail(ErrorCode::kInternal, "`{}` failed: {}", name, OneLine(exception.what()));
  }
}

JsonObject ErrorReply(const Error& error) {
  return {{"error", JsonObject{{"code", CodeName(error.code)}, {"message", error.message}}}};
}

}  // namespace discern::engine
