#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "base/result.h"
#include "judge/question.h"

namespace discern::judge {

// The scores that pass a check. Both ends are inclusive; with neither, the check only observes.
struct Bounds {
  std::optional<double> min;
  std::optional<double> max;

  [[nodiscard]] bool Admits(double score) const {
    return score >= min.value_or(score) && score <= max.value_or(score);
  }
};

// The names under which a check keeps its bounds.
inline constexpr std::string_view kLocalJudge = "local";
inline constexpr std::string_view kHostedJudge = "hosted";

// A named question with a threshold for each judge.
//
// The built-in ones are in checks/<feature>.json, each file a list of
//   {id, why, scope?, type?, instructions, criteria?, precedence?, enabled?,
//    thresholds?: {<judge>: {min?, max?}}}
// where <judge> is "local", "hosted" or a name of the feature's own, such as "hosted-unsafe".
struct Check {
  std::string id;
  std::string feature;  // "gate" for a check that the user added
  std::string scope;    // what it is asked of; the gate knows "result", "passage" and "query"
  std::string why;
  Question question;     // "<key>" stands for the subject's key in the state
  int precedence = 100;  // of several failed checks, the lowest is given as the reason
  bool enabled = true;
  bool built_in = true;  // false once the user has added or changed it
  std::vector<std::pair<std::string, Bounds>> thresholds;

  // No bounds when the check has none for that judge.
  [[nodiscard]] Bounds BoundsFor(std::string_view judge) const;
  // The question about one subject: "<key>" is filled in, and its id is "<id>_<key>".
  [[nodiscard]] Question About(std::string_view key) const;
  // An answer on the scale of the bounds, from 0 to 1: a score is divided by its top level.
  [[nodiscard]] double Scale(const Answer& answer) const;
};

class CheckTable {
 public:
  static const CheckTable& BuiltIn();
  // The built-in table with the user's `gate.checks` applied. An entry with a known id changes the
  // fields that it has; any other adds a check to the gate. `keep` is short for thresholds.hosted.
  static Result<CheckTable> With(const JsonArray& user_checks);

  // Moves the ends that `bounds` has, for every judge of the check.
  void Override(std::string_view id, const Bounds& bounds);

  [[nodiscard]] const std::vector<Check>& all() const { return checks_; }
  // Null for an unknown id. A built-in id is always found, enabled or not.
  [[nodiscard]] const Check* Find(std::string_view id) const;
  // The enabled checks of a feature, by precedence.
  [[nodiscard]] std::vector<const Check*> Of(std::string_view feature) const;

 private:
  Status Apply(const Json& entry, std::string_view feature, const std::string& place);

  std::vector<Check> checks_;
};

JsonObject ToWire(const Check& check);

}  // namespace discern::judge
