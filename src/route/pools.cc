#include "route/pools.h"

namespace discern::route {
namespace {

// Catalogues keep old models at their old prices long after better ones have come.
constexpr double kMaxAgeMs = 548.0 * 24 * 3600 * 1000;
// Times the upper quartile's price: beyond it lie "pro" models, which nobody wants picked unasked.
constexpr double kMaxPriceRatio = 5;

// These may train on what they are sent.
bool NeedsNaming(const Model& model) {
  return model.id.contains("-free") || model.id.ends_with(":free") ||
         model.id.contains("-contributor");
}

double OutputPrice(const Model* model) { return model->prices.output; }
double StrengthOf(const Model* model) { return model->Strength(); }

std::string CurrentProvider(const Catalogue& catalogue, const Habits& habits) {
  for (const std::string& id : habits.recent) {
    if (const Model* model = catalogue.Find(id)) return model->provider;
  }
  for (const Model& model : catalogue.all()) {
    if (model.usable && !NeedsNaming(model)) return model.provider;
  }
  return "";
}

Models ModelsOf(const Catalogue& catalogue, const std::vector<std::string>& providers) {
  Models models;
  for (const Model& model : catalogue.all()) {
    const bool listed = std::ranges::count(providers, model.provider) > 0;
    if (listed && model.usable && !NeedsNaming(model)) models.push_back(&model);
  }
  std::ranges::stable_sort(models, std::greater(), StrengthOf);
  return models;
}

// The models that a cut chooses among.
Models Window(Models models, const Cut& cut) {
  const auto drop_unless_all = [&](auto unwanted) {
    if (!std::ranges::all_of(models, unwanted)) std::erase_if(models, unwanted);
  };
  drop_unless_all([&](const Model* m) { return m->context > 0 && m->context < cut.min_context; });
  if (models.empty()) return models;
  std::ranges::stable_sort(models, std::greater(), &Model::released_ms);
  const double oldest = models.front()->released_ms - kMaxAgeMs;
  std::erase_if(models, [&](const Model* m) { return m->released_ms < oldest; });
  models.resize(std::min(models.size(), cut.top_k));
  std::ranges::stable_sort(models, {}, OutputPrice);
  const double dearest = kMaxPriceRatio * OutputPrice(models[models.size() * 3 / 4]);
  std::erase_if(models, [&](const Model* m) { return OutputPrice(m) > dearest; });
  return models;
}

enum class Slot : uint8_t { kStrong, kCheap, kPopular };

// A pool that is being filled.
struct Draft {
  Pool pool;
  Models window;  // cheapest first
  std::vector<Slot> slots;

  [[nodiscard]] bool Reaches(const Model* model) const {
    return model == pool.fallback || Contains(pool.models, model);
  }

  static bool AnyReaches(const std::vector<const Draft*>& drafts, const Model* model) {
    return std::ranges::any_of(drafts, [&](const Draft* draft) { return draft->Reaches(model); });
  }

  // Fills the next `count` slots with models that none of `rivals` reaches.
  void Fill(size_t count, const std::vector<const Draft*>& rivals) {
    std::erase_if(window, [&](const Model* model) {
      return Contains(pool.models, model) || AnyReaches(rivals, model);
    });
    for (; count > 0 && !slots.empty() && !window.empty(); --count) {
      auto pick = window.begin();
      if (slots.front() == Slot::kStrong) pick = std::ranges::max_element(window, {}, StrengthOf);
      // A catalogue has no usage figures, so the middle price stands in for popularity.
      if (slots.front() == Slot::kPopular) pick += std::ssize(window) / 2;
      pool.models.push_back(*pick);
      pool.cut.push_back(*pick);
      window.erase(pick);
      slots.erase(slots.begin());
    }
  }
};

Draft StartDraft(const Entry& entry, const Catalogue& catalogue, const Habits& habits) {
  Draft draft{.pool = {.entry = &entry}};
  Pool& pool = draft.pool;
  const auto usable = [&](const std::string& id) {
    const Model* model = catalogue.Find(id);
    if (model != nullptr && model->usable) return model;
    pool.unknown.push_back(id);
    return static_cast<const Model*>(nullptr);
  };
  const auto add = [&](const Model* model) {
    if (model != nullptr && model->usable && !Contains(pool.models, model))
      pool.models.push_back(model);
  };
  for (const Candidate& candidate : entry.candidates) add(usable(candidate.id));
  if (entry.favorites) {
    for (const std::string& id : habits.favorites) add(catalogue.Find(id));
  }
  if (!entry.fallback.empty()) pool.fallback = usable(entry.fallback);
  const Cut cut = entry.cut.value_or(Cut());
  pool.spare =
      ModelsOf(catalogue, cut.providers.empty() ? std::vector{CurrentProvider(catalogue, habits)}
                                                : cut.providers);
  if (!pool.spare.empty()) pool.last = pool.spare.front();
  if (!entry.cut) return draft;
  draft.window = Window(pool.spare, cut);
  draft.slots.insert(draft.slots.end(), cut.strong, Slot::kStrong);
  draft.slots.insert(draft.slots.end(), cut.cheap, Slot::kCheap);
  draft.slots.insert(draft.slots.end(), cut.popular, Slot::kPopular);
  return draft;
}

// Turns to the other providers when `rivals` have left nothing of the current one. A user who has
// listed an entry's providers has ruled the others out.
void LookElsewhere(Draft& draft, const Catalogue& catalogue,
                   const std::vector<const Draft*>& rivals) {
  Pool& pool = draft.pool;
  if (pool.entry == nullptr || pool.fallback != nullptr) return;
  const Cut cut = pool.entry->cut.value_or(Cut());
  if (!pool.models.empty() || !pool.spare.empty() || !cut.providers.empty()) return;
  std::vector<std::string> providers;
  for (const Model& model : catalogue.all()) {
    if (std::ranges::count(providers, model.provider) == 0) providers.push_back(model.provider);
  }
  pool.spare = ModelsOf(catalogue, providers);
  std::erase_if(pool.spare, [&](const Model* model) { return Draft::AnyReaches(rivals, model); });
  draft.window = Window(pool.spare, cut);
  draft.Fill(draft.slots.size(), rivals);
}

// Review gets the first pick and Auto the next ones, so that Auto too has a strong model.
void ShareOut(Draft& automatic, const std::vector<Draft*>& reviews) {
  for (Draft* review : reviews) {
    std::erase_if(review->pool.models, [&](const Model* m) { return automatic.Reaches(m); });
    if (automatic.Reaches(review->pool.fallback)) review->pool.fallback = nullptr;
    if (automatic.window.size() != 1) review->Fill(1, {&automatic});
  }
  automatic.Fill(automatic.slots.size(), {reviews.begin(), reviews.end()});
  for (Draft* review : reviews) {
    review->Fill(review->slots.size(), {&automatic});
    std::erase_if(review->pool.spare, [&](const Model* m) { return automatic.Reaches(m); });
    std::erase_if(automatic.pool.spare, [&](const Model* m) { return review->Reaches(m); });
  }
}

}  // namespace

std::vector<Pool> BuildPools(const Settings& settings, const Catalogue& catalogue,
                             const Habits& habits) {
  std::vector<Draft> drafts;
  for (const Entry& entry : settings.entries())
    drafts.push_back(StartDraft(entry, catalogue, habits));
  Draft absent;
  Draft* automatic = &absent;
  std::vector<Draft*> reviews;
  for (Draft& draft : drafts) {
    if (draft.pool.entry->id == kAutoEntry) {
      automatic = &draft;
    } else if (draft.pool.entry->review) {
      reviews.push_back(&draft);
    } else {
      draft.Fill(draft.slots.size(), {});
    }
  }
  ShareOut(*automatic, reviews);
  LookElsewhere(*automatic, catalogue, {reviews.begin(), reviews.end()});
  for (Draft* review : reviews) LookElsewhere(*review, catalogue, {automatic});
  std::vector<Pool> pools;
  for (Draft& draft : drafts) {
    std::ranges::stable_sort(draft.pool.models, {}, StrengthOf);
    pools.push_back(std::move(draft.pool));
  }
  return pools;
}

}  // namespace discern::route
