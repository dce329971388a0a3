#include "model/download.h"

namespace discern::model {

std::unexpected<Error> CannotWrite(const Path& path) {
  return Fail(ErrorCode::kIo, "cannot write {}", path.string());
}

Status Download(const std::string& /*url*/, const ModelFile& /*file*/, const Path& /*target*/,
                const HubOptions& /*options*/, const std::function<void(uint64_t)>& /*progress*/,
                const Deadline& /*deadline*/) {
  return Fail(ErrorCode::kUnavailable, "this build has no HTTP client");
}

}  // namespace discern::model
