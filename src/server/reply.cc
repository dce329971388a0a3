#include "engine/operation.h"
#include "server/http_server.h"

namespace discern::server {
namespace {

int StatusFor(ErrorCode code) {
  switch (code) {
    case ErrorCode::kInvalid:
      return 400;
    case ErrorCode::kDenied:
      return 403;
    case ErrorCode::kNotFound:
      return 404;
    case ErrorCode::kTooLarge:
      return 413;
    case ErrorCode::kQuota:
      return 429;
    case ErrorCode::kUnavailable:
    case ErrorCode::kCancelled:
      return 503;
    case ErrorCode::kTimeout:
      return 504;
    default:
      return 500;
  }
}

}  // namespace

Reply ErrorReply(const Error& error, std::optional<int> status) {
  return {status.value_or(StatusFor(error.code)), ToJson(engine::ErrorReply(error))};
}

}  // namespace discern::server
