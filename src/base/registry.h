#pragma once

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

namespace discern {

// A table whose entries are defined where their code is, as constants at namespace scope:
//   const Registered<Verb> kSearch({.name = "search", ...});
// The table is complete, and never changes, once main has begun.
template <typename Entry>
class Registered {
 public:
  explicit Registered(Entry entry) {
    std::vector<Entry>& entries = Entries();
    const auto later = std::ranges::upper_bound(entries, entry.name, {}, &Entry::name);
    entries.insert(later, std::move(entry));
  }

  // In order of name.
  static const std::vector<Entry>& All() { return Entries(); }

  static const Entry* Find(std::string_view name) {
    const auto found = std::ranges::find(All(), name, &Entry::name);
    return found == All().end() ? nullptr : &*found;
  }

 private:
  static std::vector<Entry>& Entries() {
    static std::vector<Entry> entries;
    return entries;
  }
};

}  // namespace discern
