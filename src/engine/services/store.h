#pragma once

#include "engine/call.h"
#include "store/database.h"
#include "store/originals.h"

// None of these touches the disk: a database is opened by its first statement. They live as long as
// the engine.
namespace discern::engine {

// What must last: originals, the audit log, lab runs.
store::Database& StateDatabase(Engine& engine);
// What can be made again: answers, indexes.
store::Database& CacheDatabase(Engine& engine);

store::Originals& OriginalsOf(Engine& engine);

}  // namespace discern::engine
