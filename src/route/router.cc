#include "route/router.h"

#include "base/strings.h"
#include "route/switching.h"

namespace discern::route {
namespace {

constexpr double kBytesPerToken = 3;
// What a model must hold beyond the conversation, for the turn's own work.
constexpr double kHeadroomTokens = 8000;

class Router {
 public:
  Router(const Settings& settings, const Catalogue& catalogue, const Turn& turn)
      : settings_(settings),
        catalogue_(catalogue),
        turn_(turn),
        profile_(settings.ProfileOf(turn.agent)),
        previous_(catalogue.Find(turn.previous_model)),
        pinned_(!turn.variant.empty() && turn.variant != "default" &&
                GetBool(settings.effort(), "respectExplicitVariant") != false) {}

  Decision Run(const Assessor& assess) && {
    decision_.entry = settings_.EntryOf(turn_.selected);
    if (decision_.entry != nullptr) {
      RouteEntry(assess);
    } else if (profile_.mode == Mode::kAlways && !pinned_) {
      RouteHandPicked(assess);
    }
    return std::move(decision_);
  }

 private:
  void RouteHandPicked(const Assessor& assess) {
    const Model* model = catalogue_.Find(turn_.selected);
    if (model == nullptr) {
      decision_.problems.push_back(
          fmt::format("{} is not in the host's catalogue", turn_.selected));
      return;
    }
    if (model->variants.empty() && Template(*model, Level::kMedium).empty()) return;
    decision_.model = model;
    SetEffort(Judge({}, assess));
  }

  void RouteEntry(const Assessor& assess) {
    const std::vector<Pool> pools = BuildPools(settings_, catalogue_, turn_.habits);
    const Pool& pool = *std::ranges::find(pools, decision_.entry, &Pool::entry);
    for (const std::string& id : pool.unknown) {
      decision_.problems.push_back(fmt::format("{} is not a usable model of the host", id));
    }
    const Models candidates = Candidates(pool);
    if (candidates.empty()) {
      decision_.problems.push_back(fmt::format(
          "{} has no model to run on; name some in `routes`, or pick a model", pool.entry->name));
      return;
    }
    const Stance stance =
        profile_.stance.value_or(pool.entry->review ? Stance::kReview : Stance::kDefault);
    const Effort& effort = Judge({.candidates = candidates,
                                  .current = previous_,
                                  .entry = pool.entry,
                                  .stance = stance,
                                  .criteria = profile_.criteria},
                                 assess);
    decision_.model = Choose(pool, candidates, stance, effort);
    const bool can_stay =
        Contains(candidates, previous_) || (previous_ == pool.fallback && CanRun(previous_));
    if (can_stay && decision_.model->Strength() <= previous_->Strength() &&
        decision_.model != previous_ && !MoveDownPays(effort.level, previous_->id)) {
      decision_.model = previous_;
    }
    if (profile_.mode != Mode::kOff || pinned_) SetEffort(effort);
  }

  const Effort& Judge(const Inquiry& inquiry, const Assessor& assess) {
    const auto pinned = pinned_ ? ParseLevel(turn_.variant) : std::nullopt;
    const Effort& effort = decision_.effort.emplace(
        DecideEffort(settings_, profile_, turn_.task, pinned, inquiry, assess));
    (effort.source == Source::kFailed ? decision_.problems : decision_.reasons)
        .push_back(effort.reason);
    return effort;
  }

  [[nodiscard]] bool HasQuota(const Model* model) const {
    return std::ranges::count(turn_.exhausted, model->id) == 0;
  }

  [[nodiscard]] bool CanRun(const Model* model) const {
    const double needed = turn_.tokens + kHeadroomTokens +
                          (static_cast<double>(turn_.task.prompt.size()) / kBytesPerToken);
    return model != nullptr && HasQuota(model) && (model->images || !turn_.images) &&
           (model->context == 0 || model->context >= needed);
  }

  // The models to choose among, weakest first.
  Models Candidates(const Pool& pool) {
    if (turn_.running && previous_ != nullptr && HasQuota(previous_)) return {previous_};
    Models models;
    for (const Model* model : pool.models) {
      if (CanRun(model)) {
        models.push_back(model);
      } else {
        decision_.reasons.push_back(
            fmt::format("{} {}", model->id,
                        HasQuota(model) ? "cannot take this conversation" : "is out of quota"));
      }
    }
    const auto drop_unless_all = [&](auto unwanted) {
      if (!std::ranges::all_of(models, unwanted)) std::erase_if(models, unwanted);
    };
    if (turn_.signed_reasoning && previous_ != nullptr) {
      drop_unless_all([&](const Model* model) { return model->provider != previous_->provider; });
    }
    drop_unless_all([&](const Model* model) {
      return Contains(pool.cut, model) && model->context > 0 &&
             model->context < profile_.min_context;
    });
    if (!models.empty()) return models;
    const Model* last_resort = LastResort(pool);
    return last_resort == nullptr ? Models() : Models{last_resort};
  }

  // An entry cannot run by itself, so any real model is better than none.
  const Model* LastResort(const Pool& pool) {
    if (CanRun(pool.fallback)) return pool.fallback;
    Models own;
    for (const std::string& id : turn_.habits.recent) {
      if (const Model* model = catalogue_.Find(id)) own.push_back(model);
    }
    own.resize(std::min<size_t>(own.size(), 1));
    Models roomiest = pool.models;
    std::ranges::stable_sort(roomiest, std::greater(), &Model::context);
    const auto first = [](const Models& models, auto wanted) {
      const auto found = std::ranges::find_if(models, wanted);
      return found == models.end() ? nullptr : *found;
    };
    const auto runs = [&](const Model* model) { return CanRun(model); };
    const auto has_quota = [&](const Model* model) { return HasQuota(model); };
    const auto any = [](const Model* /*model*/) { return true; };
    const auto own_spare = [&](const Model* m) { return CanRun(m) && Contains(pool.spare, m); };
    // With every candidate out of quota, the user has allowed nothing dearer in their place.
    const bool all_exhausted = !roomiest.empty() && std::ranges::none_of(roomiest, has_quota);
    for (const Model* model : {all_exhausted ? roomiest.front() : nullptr, first(own, own_spare),
                               first(roomiest, has_quota), first(pool.spare, runs),
                               first(pool.spare, any), first(own, any), pool.last}) {
      if (model == nullptr) continue;
      decision_.problems.push_back(fmt::format(
          "no candidate of {} can run this turn, so it uses {}", pool.entry->name, model->id));
      return model;
    }
    return nullptr;
  }

  const Model* Choose(const Pool& pool, const Models& candidates, Stance stance,
                      const Effort& effort) {
    if (candidates.size() == 1) return candidates.front();
    const Assessment judged = effort.assessment.value_or(Assessment());
    const double bar = pool.entry->min_confidence;
    if (judged.model != nullptr && judged.model_confidence >= bar) {
      decision_.reasons.push_back(fmt::format("the judge picks {} (confidence {:.2f})",
                                              judged.model->id, judged.model_confidence));
      return judged.model;
    }
    if (!profile_.criteria.empty() && judged.model == nullptr) {
      decision_.reasons.emplace_back("the agent's criteria need a hosted judge");
    }
    const bool told = effort.source == Source::kKeyword || effort.source == Source::kPinned;
    const bool sure = effort.source == Source::kJudge && judged.confidence >= bar;
    const bool leans = stance == Stance::kPlan || stance == Stance::kExplore;
    if (judged.model == nullptr && effort.source != Source::kFailed &&
        (told || sure || leans || effort.high_stakes)) {
      return ByLevel(candidates, stance, effort.level);
    }
    if (CanRun(pool.fallback)) {
      decision_.reasons.emplace_back("no model is clearly right, so the fallback is chosen");
      return pool.fallback;
    }
    const Model* usual = ByLevel(candidates, stance, std::max(effort.level, Level::kMedium));
    const bool stays =
        Contains(candidates, previous_) &&
        (effort.source == Source::kFailed || previous_->Strength() > usual->Strength());
    return stays ? previous_ : usual;
  }

  static const Model* ByLevel(const Models& candidates, Stance stance, Level level) {
    if (stance == Stance::kPlan) return candidates.back();
    if (stance == Stance::kReview) level = LevelAt(Rank(level) + 1);
    if (level >= Level::kHigh) return candidates.back();
    if (stance == Stance::kExplore || level <= Level::kLow) return candidates.front();
    return candidates[candidates.size() / 2];
  }

  // Whether to leave the previous turn's setup for `level` on the chosen model.
  bool MoveDownPays(Level level, std::string_view kept) {
    const double lifetime = 60 * GetNumber(settings_.effort(), "cacheMinutes").value_or(0);
    if (turn_.tokens == 0 || turn_.idle_seconds >= lifetime) return true;
    const Level before = std::max(level, turn_.previous_level.value_or(settings_.default_level()));
    const Tradeoff tradeoff =
        WeighMoveDown({previous_->prices, before}, {decision_.model->prices, level}, turn_.tokens);
    if (tradeoff.Pays()) return true;
    decision_.reasons.push_back(fmt::format(
        "{} stays: moving down would save about ${:.2f}, and re-reading {} cached tokens "
        "cost ${:.2f}",
        kept, std::max(tradeoff.saving, 0.0), ShortCount(static_cast<size_t>(turn_.tokens)),
        tradeoff.reread));
    return false;
  }

  [[nodiscard]] bool KeepsCacheAcrossEfforts(const Model& model) const {
    const std::vector<std::string> safe = GetStrings(settings_.effort(), "cacheSafe");
    return std::ranges::find_first_of(safe, PatternsFor(model.id)) != safe.end();
  }

  [[nodiscard]] JsonObject Template(const Model& model, Level level) const {
    return FillTemplate(GetObject(settings_.effort(), "optionTemplates"), model.id, level);
  }

  void SetEffort(const Effort& effort) {
    if (effort.source == Source::kFailed) return;
    const Model& model = *decision_.model;
    const Band band = pinned_ ? Band() : profile_.band;
    std::optional<Level> level = effort.level;
    const Level before = turn_.previous_level.value_or(settings_.default_level());
    const bool goes_down =
        effort.level < before || (effort.level == before && !turn_.previous_level);
    if (&model == previous_ && !pinned_ && goes_down && band.Clamp(before) == before &&
        !KeepsCacheAcrossEfforts(model) && !MoveDownPays(effort.level, "the effort")) {
      level = turn_.previous_level;
    }
    if (!level) return;
    if (const Variant* variant = model.VariantFor(*level, band)) {
      decision_.level = variant->level;
      decision_.variant = variant->id;
      return;
    }
    decision_.options = Template(model, *level);
    if (!decision_.options.empty()) decision_.level = level;
  }

  const Settings& settings_;
  const Catalogue& catalogue_;
  const Turn& turn_;
  const Profile profile_;
  const Model* const previous_;
  const bool pinned_;
  Decision decision_;
};

}  // namespace

Decision Route(const Settings& settings, const Catalogue& catalogue, const Turn& turn,
               const Assessor& assess) {
  return Router(settings, catalogue, turn).Run(assess);
}

}  // namespace discern::route
