#include "base/version.h"

namespace discern {

std::string_view Version() { return DISCERN_VERSION; }

}  // namespace discern
