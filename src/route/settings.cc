#include "route/settings.h"

#include "base/strings.h"
#include "route/catalogue.h"

namespace discern::route {
namespace {

Candidate ReadCandidate(const Json& value) {
  if (value.is_string()) return {std::string(value.get_string()), ""};
  const JsonObject& fields = value.as_object();
  return {fmt::format("{}/{}", GetString(fields, "providerID").value_or(""),
                      GetString(fields, "modelID").value_or(GetString(fields, "id").value_or(""))),
          std::string(GetString(fields, "label").value_or(""))};
}

Cut ReadCut(const JsonObject& fields, bool review) {
  Cut cut;
  if (review) cut = {.cheap = 0, .popular = 1, .strong = 2, .min_context = 0};
  const auto read = [&](std::string_view key, size_t& count) {
    if (const auto given = GetInteger(fields, key)) count = static_cast<size_t>(*given);
  };
  read("cheap", cut.cheap);
  read("popular", cut.popular);
  read("strong", cut.strong);
  read("topK", cut.top_k);
  cut.min_context = GetNumber(fields, "minContext").value_or(cut.min_context);
  cut.providers = GetStrings(fields, "providers");
  return cut;
}

Entry ReadEntry(std::string_view key, const JsonObject& fields) {
  Entry entry{.id = std::string(key), .name = std::string(key)};
  if (key == "default") entry = {.id = std::string(kAutoEntry), .name = "Auto"};
  if (key == "review") entry = {.id = "auto-review", .name = "Auto Review"};
  if (const auto name = GetString(fields, "name")) entry.name = *name;
  entry.aliases = GetStrings(fields, "aliases");
  entry.review = GetString(fields, "kind").value_or(key) == "review";
  for (const Json& candidate : GetArray(fields, "candidates")) {
    entry.candidates.push_back(ReadCandidate(candidate));
  }
  entry.favorites = GetBool(fields, "favorites").value_or(false);
  const bool names_models = !entry.candidates.empty() || entry.favorites;
  if (GetBool(fields, "pool").value_or(fields.contains("pool") || !names_models)) {
    entry.cut = ReadCut(GetObject(fields, "pool"), entry.review);
  }
  entry.fallback = GetString(fields, "fallback").value_or("");
  entry.min_confidence = GetNumber(fields, "minConfidence").value_or(entry.min_confidence);
  return entry;
}

Mode ReadMode(const JsonObject& fields, Mode otherwise) {
  const auto mode = GetString(fields, "mode");
  if (!mode) return otherwise;
  if (mode == "off") return Mode::kOff;
  return mode == "always" ? Mode::kAlways : Mode::kPair;
}

void ReadCriteria(std::string_view criteria, Profile& profile) {
  profile.stance.reset();
  if (criteria == "@review") profile.stance = Stance::kReview;
  if (criteria == "@plan") profile.stance = Stance::kPlan;
  if (criteria == "@explore") profile.stance = Stance::kExplore;
  if (!profile.stance && criteria != "@default" && criteria != "@build")
    profile.criteria = criteria;
}

void ReadProfile(std::string_view agent, const JsonObject& fields, Profile& profile) {
  if (agent == "plan") {
    profile.stance = Stance::kPlan;
    profile.min_context = 200'000;
    profile.band.min = Level::kMedium;
  } else if (agent == "explore") {
    profile.stance = Stance::kExplore;
    profile.band = {Level::kLow, Level::kMedium};
  }
  if (const auto criteria = GetString(fields, "criteria")) ReadCriteria(*criteria, profile);
  profile.min_context = GetNumber(fields, "minContext").value_or(profile.min_context);
  if (GetBool(fields, "effort") == false) profile.band = {};
  const JsonObject& effort = GetObject(fields, "effort");
  auto floor = ParseLevel(GetString(fields, "effort"));
  if (!floor) floor = ParseLevel(GetString(effort, "min"));
  if (floor) profile.band = {*floor, std::max(*floor, profile.band.max)};
  profile.band.max = ParseLevel(GetString(effort, "max")).value_or(profile.band.max);
  profile.mode = ReadMode(effort, profile.mode);
}

bool Lists(const std::vector<std::string>& agents, std::string_view agent) {
  return std::ranges::any_of(
      agents, [&](const std::string& listed) { return EqualsIgnoringCase(listed, agent); });
}

}  // namespace

Settings::Settings(const JsonObject& config)
    : effort_(&GetObject(config, "effort")), agents_(&GetObject(config, "agents")) {
  JsonObject routes{{"default", true}, {"review", true}};
  for (const auto& [key, value] : GetObject(config, "routes")) routes[key] = value;
  // These keys are the ids of the built-in entries, and so take their places.
  if (routes.contains(kAutoEntry)) routes["default"] = false;
  if (routes.contains("auto-review")) routes["review"] = false;
  if (GetBool(routes, "enabled") == false) return;
  for (const auto& [key, value] : routes) {
    if (key != "enabled" && value != false)
      entries_.push_back(ReadEntry(key, GetObject(routes, key)));
  }
}

Level Settings::default_level() const {
  return ParseLevel(GetString(effort(), "defaultEffort")).value_or(Level::kMedium);
}

const Entry* Settings::EntryOf(std::string_view model) const {
  const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
    return model == fmt::format("{}/{}", kEntryProvider, entry.id);
  });
  return found == entries_.end() ? nullptr : &*found;
}

Profile Settings::ProfileOf(std::string_view agent) const {
  Profile profile{.mode = ReadMode(effort(), Mode::kPair)};
  if (GetBool(*agents_, "enabled") != false && GetBool(*agents_, agent) != false) {
    ReadProfile(agent, GetObject(*agents_, agent), profile);
  }
  const Level cap = ParseLevel(GetString(effort(), "maxEffort")).value_or(Level::kXhigh);
  profile.band.max = std::min(profile.band.max, cap);
  const std::vector<std::string> included = GetStrings(effort(), "includeAgents");
  if (GetBool(effort(), "enabled") == false ||
      Lists(GetStrings(effort(), "excludeAgents"), agent) ||
      (!included.empty() && !Lists(included, agent))) {
    profile.mode = Mode::kOff;
  }
  return profile;
}

}  // namespace discern::route
