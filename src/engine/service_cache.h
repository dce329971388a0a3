#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <typeindex>

#include "base/result.h"

namespace discern::engine {

// Long-lived objects, each made on first use, so that a call pays only for what it needs. Safe to
// use from several threads; making one service never delays the users of another.
class ServiceCache {
 public:
  // The one `Service` kept under `key`. `make` returns a std::shared_ptr<Service> or a Result of
  // one, and may get other services. A failure is not remembered.
  template <typename Service, typename Make>
  Result<std::shared_ptr<Service>> Get(Make make, const std::string& key = "") {
    Slot& slot = SlotFor(typeid(Service), key);
    const std::lock_guard lock(slot.mutex);
    if (!slot.service) {
      DISCERN_ASSIGN(auto made, Result<std::shared_ptr<Service>>(make()));
      slot.service = std::const_pointer_cast<std::remove_const_t<Service>>(std::move(made));
    }
    return std::static_pointer_cast<Service>(slot.service);
  }

 private:
  struct Slot {
    std::mutex mutex;  // guards `service`
    std::shared_ptr<void> service;
  };

  Slot& SlotFor(std::type_index type, const std::string& key) {
    const std::lock_guard lock(mutex_);
    return slots_[{type, key}];
  }

  std::mutex mutex_;  // guards the shape of `slots_`
  std::map<std::pair<std::type_index, std::string>, Slot> slots_;
};

}  // namespace discern::engine
