#pragma once

#include <string>
#include <vector>

#include "extract/page.h"
#include "extract/writer.h"

namespace discern::extract {

// Writes the blocks of `page` that `kept` marks. Links are made absolute against `base_url`.
std::string Render(const Page& page, const std::vector<bool>& kept, Markup markup,
                   const std::string& base_url);

}  // namespace discern::extract
