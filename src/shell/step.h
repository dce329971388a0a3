#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "shell/state.h"

namespace discern::shell {

enum class Reach : std::uint8_t { kOne, kTree };

// Records one part of the analysis, and follows the data that passes through it.
class Step {
 public:
  Step(State& state, std::string_view text, std::span<const Value> words = {});

  [[nodiscard]] State& state() const { return state_; }
  // Good only until another step begins.
  [[nodiscard]] Part& part() const { return state_.analysis.parts[index_]; }

  void Add(Action action, std::string_view target = "", Place place = Place::kNone);
  void Warn(Harm harm, std::string_view rule, std::string loss, bool stopped_by_sandbox = false);
  void Unknown(std::string_view why) { Add(Action::kUnknown, why); }

  // Lists, reads, writes, deletes or runs the path `word`, with every hazard that this holds.
  // Returns the resolved paths.
  std::vector<std::string> Touch(Action action, const Value& word, Reach reach = Reach::kOne);
  // `word` may be a path, which the program may open.
  void Mention(const Value& word);
  // What is known of the content of a file that the command wrote.
  [[nodiscard]] Value ContentOf(const Value& word) const;
  [[nodiscard]] std::string Resolve(std::string_view path) const;

  // Notes that the files written hold `content`, and everything that this step took in.
  void Finish(const Value& content);

  std::vector<std::string> directories;
  Origin origin;  // Of all that the step has taken in.

 private:
  void TouchPath(Action action, const std::string& path, Reach reach);
  void CheckSecret(Action action, const std::string& path);
  void CheckChange(Action action, const std::string& path, Reach reach);
  void CheckTreeChange(Action action, const std::string& path);
  [[nodiscard]] Place PlaceFor(Action action, const std::string& path) const;

  State& state_;
  std::size_t index_;
  std::vector<std::string> written_;
};

}  // namespace discern::shell
