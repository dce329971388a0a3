#pragma once

#include <functional>
#include <string>

#include "extract/page.h"
#include "extract/writer.h"

namespace discern::extract {

// One line a row, with every value under its own column. In Markdown a cell that spans rows is
// repeated, so that each row can be read alone. `write_cell` gives a cell's content on one line.
std::string WriteTable(const Page& page, NodeId table, Markup markup,
                       const std::function<std::string(NodeId)>& write_cell);

}  // namespace discern::extract
