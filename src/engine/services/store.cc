#include "engine/services/store.h"

#include <memory>

namespace discern::engine {
namespace {

struct Stores {
  store::Database state{StateFolder() / "state.db", store::Durability::kState};
  store::Database cache{CacheFolder() / "cache.db", store::Durability::kCache};
  store::Originals originals{state};
};

Stores& StoresOf(Engine& engine) {
  return *engine.services.Get<Stores>([] { return std::make_shared<Stores>(); }).value();
}

}  // namespace

store::Database& StateDatabase(Engine& engine) { return StoresOf(engine).state; }

store::Database& CacheDatabase(Engine& engine) { return StoresOf(engine).cache; }

store::Originals& OriginalsOf(Engine& engine) { return StoresOf(engine).originals; }

}  // namespace discern::engine
