#pragma once

#include <string_view>
#include <unordered_set>

#include "extract/dom.h"

namespace discern::extract {

// Whether CSS declarations, such as a `style` attribute, put text out of sight.
bool DeclarationsConceal(std::string_view declarations);

// The classes and ids that a page's own <style> elements always hide. Only selectors of one class
// or id are read, and a name that any other rule displays again is taken to be toggled, not hidden.
class ConcealingRules {
 public:
  // `dom` must outlive this.
  explicit ConcealingRules(const Dom& dom);

  [[nodiscard]] bool HidesClass(std::string_view name) const { return classes_.contains(name); }
  [[nodiscard]] bool HidesId(std::string_view name) const { return ids_.contains(name); }

 private:
  std::unordered_set<std::string_view> classes_;
  std::unordered_set<std::string_view> ids_;
};

}  // namespace discern::extract
