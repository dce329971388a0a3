#include "route/catalogue.h"

#include <cmath>
#include <tuple>

#include "base/strings.h"

namespace discern::route {
namespace {

constexpr double kYearMs = 365.25 * 24 * 3600 * 1000;
// A model counts as much as one that is a year older and 4.5 times the price.
constexpr double kLogPricePerYear = 1.5;
constexpr double kUsualCacheReadShare = 0.1;

bool Offers(const JsonObject& capabilities, std::string_view side, std::string_view kind) {
  const std::vector<std::string> kinds = GetStrings(capabilities, side);
  return kinds.empty() || std::ranges::count(kinds, kind) > 0;
}

void ReadPrices(const JsonArray& tiers, Model& model) {
  if (tiers.empty() || !tiers.front().is_object()) return;
  const JsonObject& cost = tiers.front().get_object();
  const double input = GetNumber(cost, "input").value_or(0);
  const double output = GetNumber(cost, "output").value_or(0);
  if (input <= 0 || output <= 0) return;
  const JsonObject& cache = GetObject(cost, "cache");
  const double read = GetNumber(cache, "read").value_or(0);
  model.priced = true;
  model.prices = {.input = input,
                  .output = output,
                  .cache_read = read > 0 ? read : input * kUsualCacheReadShare,
                  .cache_write = std::max(input, GetNumber(cache, "write").value_or(0))};
}

std::vector<Variant> ReadVariants(const JsonArray& listed) {
  std::vector<Variant> variants;
  for (const Json& entry : listed) {
    if (!entry.is_object()) continue;
    const auto id = GetString(entry.get_object(), "id");
    const JsonObject& settings = GetObject(entry.get_object(), "settings");
    auto level = ParseLevel(id);
    for (const std::string_view key : {"reasoningEffort", "thinkingLevel"}) {
      if (!level) level = ParseLevel(GetString(settings, key));
    }
    if (id && level) variants.push_back({std::string(*id), *level});
  }
  return variants;
}

Model ReadModel(const JsonObject& listed) {
  Model model;
  model.provider = GetString(listed, "providerID").value_or("");
  model.id = fmt::format("{}/{}", model.provider, GetString(listed, "id").value_or(""));
  const JsonObject& capabilities = GetObject(listed, "capabilities");
  model.usable = GetBool(listed, "enabled") != false &&
                 GetString(listed, "status") != "deprecated" &&
                 GetString(listed, "type").value_or("chat") == "chat" &&
                 GetBool(capabilities, "tools") != false && Offers(capabilities, "output", "text");
  model.images = Offers(capabilities, "input", "image");
  const JsonObject& limit = GetObject(listed, "limit");
  model.context = GetNumber(limit, "input").value_or(GetNumber(limit, "context").value_or(0));
  model.released_ms = GetNumber(GetObject(listed, "time"), "released").value_or(0);
  ReadPrices(GetArray(listed, "cost"), model);
  model.variants = ReadVariants(GetArray(listed, "variants"));
  return model;
}

void Fill(Json& value, std::string_view effort) {
  if (value.is_string()) {
    value = ReplaceAll(value.get_string(), "{effort}", effort);
  } else if (value.is_array()) {
    for (Json& item : value.get_array()) Fill(item, effort);
  } else if (value.is_object()) {
    for (auto& member : value.get_object()) Fill(member.value(), effort);
  }
}

}  // namespace

double Model::Strength() const {
  return std::log(prices.output) + (kLogPricePerYear * released_ms / kYearMs);
}

const Variant* Model::VariantFor(Level level, const Band& band) const {
  const auto best = std::ranges::min_element(variants, {}, [&](const Variant& variant) {
    return std::tuple(band.Clamp(variant.level) != variant.level,
                      std::abs(Rank(variant.level) - Rank(level)), -Rank(variant.level),
                      variant.id != NameOf(variant.level));
  });
  return best == variants.end() ? nullptr : &*best;
}

Catalogue::Catalogue(const JsonArray& listed) {
  std::vector<double> dates;
  for (const Json& entry : listed) {
    if (!entry.is_object()) continue;
    Model model = ReadModel(entry.get_object());
    if (model.provider == kEntryProvider) continue;
    if (model.released_ms > 0) dates.push_back(model.released_ms);
    models_.push_back(std::move(model));
  }
  // A model with no date, as the user's own are, counts as new, not as made in 1970.
  const double newest = dates.empty() ? 0 : std::ranges::max(dates);
  for (Model& model : models_) {
    if (model.released_ms <= 0) model.released_ms = newest;
  }
}

const Model* Catalogue::Find(std::string_view id) const {
  const auto found = std::ranges::find(models_, id, &Model::id);
  return found == models_.end() ? nullptr : &*found;
}

std::vector<std::string> PatternsFor(std::string_view id) {
  const size_t slash = std::min(id.find('/'), id.size());
  return {std::string(id), fmt::format("{}/*", id.substr(0, slash)),
          fmt::format("*{}", id.substr(slash)), "*"};
}

JsonObject FillTemplate(const JsonObject& templates, std::string_view id, Level level) {
  for (const std::string& pattern : PatternsFor(id)) {
    if (!templates.contains(pattern)) continue;
    Json options(GetObject(templates, pattern));
    Fill(options, NameOf(level));
    return options.get_object();
  }
  return {};
}

}  // namespace discern::route
