#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "base/result.h"
#include "secrets/finding.h"
#include "secrets/scrubbed.h"

namespace discern::secrets {

class KnownValues;

// Replaces secrets with placeholders. Safe to use from several threads; copies are cheap and share
// their key and known values. Scrubbing text again changes nothing.
class Scrubber {
 public:
  struct CustomFormat {
    std::string kind;     // Lower-case letters, digits and underscores.
    std::string pattern;  // RE2 syntax. The first group, if there is one, is the secret part.
  };
  struct Options {
    // Called at most once, when the first placeholder is needed. Unset: a random key.
    std::function<std::string()> key;
    // Never masked: exact values, or `/patterns/` that match a whole value.
    std::vector<std::string> allow;
    std::vector<CustomFormat> formats;
  };

  // With default options, so its placeholders mean nothing to another process.
  Scrubber();
  // Fails if a pattern or kind is malformed.
  static Result<Scrubber> Create(Options options);

  [[nodiscard]] Scrubbed Scrub(std::string_view text) const;
  // `value` as one line of JSON, with each key and string scrubbed by itself. A string is also
  // judged by the key that it stands under.
  [[nodiscard]] Scrubbed ScrubJson(Json value) const;
  // The same, in place. Returns how many secrets were masked.
  size_t MaskJson(Json& value) const;

  // The secrets that give themselves away by shape or setting; in order, without overlaps. `name`
  // is that of the field or variable whose value `text` is, if any.
  [[nodiscard]] std::vector<Finding> Detect(std::string_view text,
                                            std::string_view name = {}) const;
  // `findings` from Detect, with every other occurrence of their values and of known ones.
  [[nodiscard]] std::vector<Finding> WithRepeats(std::string_view text,
                                                 std::vector<Finding> findings) const;
  // `text` with a placeholder for each of `findings`.
  [[nodiscard]] std::string Replace(std::string_view text,
                                    const std::vector<Finding>& findings) const;

  // The keyed hash in the placeholder of `value`.
  [[nodiscard]] Scrubbed IdOf(std::string_view value) const;
  // Makes `value` known, so that it is masked everywhere and can be restored. Returns whether it
  // is new.
  bool Learn(std::string_view value, std::string_view kind) const;  // NOLINT(*-use-nodiscard)
  [[nodiscard]] const KnownValues& known() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

// Calls `visit` for every string in `value`, with the name that it stands under: its key, or for
// `{"name": "TOKEN", "value": …}` that name.
void ForEachString(Json& value,
                   const std::function<void(boost::json::string&, std::string_view name)>& visit);

}  // namespace discern::secrets
