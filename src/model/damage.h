#pragma once

#include <string_view>

#include "base/result.h"

namespace discern::model {

// The one wording for a model file that cannot be right.
[[nodiscard]] inline std::unexpected<Error> DamagedFile(std::string_view file,
                                                        std::string_view fault) {
  return Fail(ErrorCode::kCorrupt,
              "the model file {} is damaged ({}); `discern models pull` fetches it again", file,
              fault);
}

}  // namespace discern::model
