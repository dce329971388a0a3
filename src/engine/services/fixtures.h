#pragma once

#include <string_view>

#include "base/files.h"

namespace discern::engine {

// Whether `file` is a test or a test's data, and git holds exactly this `content` of it. An edited
// file is not one: a real key may have been pasted in to try something.
bool IsCommittedFixture(const Path& file, std::string_view content);

}  // namespace discern::engine
