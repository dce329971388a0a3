// The host's models, and how a level of effort is asked of each.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "route/level.h"

namespace discern::route {

// The provider under which a host lists the picker entries.
inline constexpr std::string_view kEntryProvider = "discern";

// US dollars per million tokens. The defaults stand in for a model with no known price.
struct Prices {
  double input = 3;
  double output = 15;
  double cache_read = 0.3;
  double cache_write = 3;
};

struct Variant {
  std::string id;
  Level level = Level::kMedium;
};

struct Model {
  std::string id;  // "provider/model"
  std::string provider;
  bool usable = true;  // an enabled chat model that takes tools and is not deprecated
  bool images = true;
  double context = 0;  // tokens of input; 0 when unknown
  double released_ms = 0;
  bool priced = false;
  Prices prices;
  std::vector<Variant> variants;  // those that stand for a level

  // Rises with price and with release date, which is all that a catalogue tells of strength.
  [[nodiscard]] double Strength() const;
  // The variant nearest to `level`, ties upward, within `band` if there is one. Null with none.
  [[nodiscard]] const Variant* VariantFor(Level level, const Band& band) const;
};

using Models = std::vector<const Model*>;

class Catalogue {
 public:
  // Takes models as OpenCode lists them, and leaves the picker entries out.
  explicit Catalogue(const JsonArray& listed);

  [[nodiscard]] const std::vector<Model>& all() const { return models_; }
  [[nodiscard]] const Model* Find(std::string_view id) const;

 private:
  std::vector<Model> models_;
};

// The keys that can stand for a model, most specific first: exact, "provider/*", "*/model", "*".
std::vector<std::string> PatternsFor(std::string_view id);

// The model's entry of `templates` with "{effort}" filled in, or nothing.
JsonObject FillTemplate(const JsonObject& templates, std::string_view id, Level level);

}  // namespace discern::route
