#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "route/level.h"

namespace discern::route {

enum class Mode : uint8_t { kPair, kAlways, kOff };

// Which end of a pool an entry or an agent leans to.
enum class Stance : uint8_t { kDefault, kReview, kPlan, kExplore };

// How a pool is cut from the catalogue.
struct Cut {
  size_t cheap = 1;
  size_t popular = 1;
  size_t strong = 1;
  size_t top_k = 18;
  double min_context = 128'000;
  std::vector<std::string> providers;  // none for the user's current one
};

struct Candidate {
  std::string id;
  std::string label;  // for a hosted judge
};

// A line of the host's model picker.
struct Entry {
  std::string id;
  std::string name;
  std::vector<std::string> aliases;
  bool review = false;
  std::vector<Candidate> candidates;
  bool favorites = false;
  std::optional<Cut> cut;
  std::string fallback;
  double min_confidence = 0.45;
};

inline constexpr std::string_view kAutoEntry = "auto";

// What applies to one agent's turns.
struct Profile {
  std::optional<Stance> stance;
  std::string criteria;  // free text, which only a hosted judge can follow
  double min_context = 0;
  Band band;  // with `maxEffort` applied
  Mode mode = Mode::kPair;
};

// A view of the `effort`, `routes` and `agents` keys of a complete configuration, which must
// outlive it.
class Settings {
 public:
  explicit Settings(const JsonObject& config);

  [[nodiscard]] const JsonObject& effort() const { return *effort_; }
  [[nodiscard]] Level default_level() const;
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  // The entry that a "provider/model" names, or null for a real model.
  [[nodiscard]] const Entry* EntryOf(std::string_view model) const;
  [[nodiscard]] Profile ProfileOf(std::string_view agent) const;

 private:
  const JsonObject* effort_;
  const JsonObject* agents_;
  std::vector<Entry> entries_;
};

}  // namespace discern::route
