#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/call.h"
#include "pipeline/working_set.h"
#include "search/provider.h"

namespace discern::engine {

// Sizes and offsets count code points.
struct PageRequest {
  size_t offset = 0;
  std::optional<size_t> budget;  // unset: just under what hosts show of a tool's output
  bool named_by_user = false;    // screening removes nothing
  std::string id;                // under which the whole text can be recalled, if it is stored
};

bool FitsOnePage(const Call& call, std::string_view text, std::optional<size_t> budget);

// One screened page of `document`, neither gated nor trimmed: a reply like that of `sift`, with
// `offset`, `total`, and `next` unless the page is the last. Pages end at a line where they can,
// and together are the whole text. `set` brings the notes and the stages so far.
Result<JsonObject> PageReply(Call& call, const search::Document& document,
                             const PageRequest& request, pipeline::WorkingSet set);

}  // namespace discern::engine
