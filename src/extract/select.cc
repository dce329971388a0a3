#include "extract/select.h"

#include <algorithm>

namespace discern::extract {

std::vector<bool> SelectContent(const Page& page, const Metadata& /*metadata*/) {
  const Dom& dom = page.dom;
  std::vector<double> prose(dom.size());
  for (const Block& block : page.blocks) prose[block.holder] += block.chars - block.link_chars;
  for (NodeId node = dom.size(); node-- > 1;) prose[dom.parent(node)] += prose[node];
  std::vector<bool> chrome(dom.size());
  for (NodeId node = 1; node < dom.size(); ++node) {
    chrome[node] = chrome[dom.parent(node)] ||
                   ((page.hints[node] & kChrome) != 0 && prose[node] < prose[0] / 2);
  }
  std::vector<bool> kept;
  for (const Block& block : page.blocks) kept.push_back(!chrome[block.box]);
  if (std::ranges::count(kept, true) == 0) kept.flip();
  return kept;
}

}  // namespace discern::extract
