// The passages that screening removed or flagged, kept so that the user can see and release them.
#pragma once

#include <string>
#include <string_view>

#include "engine/call.h"
#include "screen/screen.h"

namespace discern::engine {

// The same for the same words, wherever they are met and however they are wrapped.
std::string FindingId(std::string_view passage);

// Drops from `report` the findings that the user has released, and keeps the others' passages.
// On failure `report` is unchanged.
Status RecordFindings(const Call& call, std::string_view text, std::string_view source,
                      screen::Report& report);

// Each finding is {id, source, verdict, rule, reason, time, released, text}; the list has no
// `text`.
Result<JsonObject> ReadFinding(const Call& call, std::string_view id);
Result<JsonArray> RecentFindings(const Call& call);

enum class Standing : uint8_t { kWithheld, kReleased };
// A released passage passes from now on, in every project.
Status SetStanding(const Call& call, std::string_view id, Standing standing);

}  // namespace discern::engine
