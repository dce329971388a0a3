#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/call.h"
#include "search/provider.h"

// Stored texts to page through, so that a source that changes cannot shift under its offsets.
namespace discern::engine {

struct Snapshot {
  std::string id;             // for `recall`
  search::Document document;  // with its secrets masked
};

// The stored text with this id.
Result<Snapshot> RecallSnapshot(const Call& call, std::string_view id);

// Stores `document` as what `name` stands for in the caller's project and conversation.
Result<Snapshot> TakeSnapshot(Call& call, std::string_view name, const search::Document& document);
// The snapshot last taken under `name`, if it is recent.
std::optional<Snapshot> FindSnapshot(const Call& call, std::string_view name);
void ForgetSnapshot(const Call& call, std::string_view name);

}  // namespace discern::engine
