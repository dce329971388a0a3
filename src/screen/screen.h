// Finds text that tries to direct the AI that reads it. A mitigation, not a security boundary.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/deadline.h"
#include "base/result.h"
#include "screen/units.h"
#include "screen/wording.h"

namespace discern::screen {

enum class Verdict : uint8_t { kPass, kFlagged, kUnsafe };

// "pass", "flagged" or "unsafe".
std::string_view VerdictName(Verdict verdict);

struct Finding {
  Range range;  // A whole passage, on character boundaries.
  Verdict verdict = Verdict::kFlagged;
  std::string rule;  // Such as "override" or "errand"; see Explain.
  double score = 0;  // 0 to 1.
  std::string judge;
};

// What a rule's name means, as a phrase that never quotes the text.
std::string_view Explain(std::string_view rule);

struct Report {
  std::vector<Finding> findings;  // In order, and disjoint.
  // Bytes from the start that were screened. Short of the text's size only when time ran out: the
  // rest must not be handed on, and screening can go on from here.
  size_t screened = 0;
  size_t sentences = 0;
  size_t doubts = 0;  // Sentences that the first stage could not settle.

  [[nodiscard]] Verdict verdict() const;
  // Adds findings in any order. Those that touch become one, named after the gravest.
  void Add(std::vector<Finding> more);
};

// The encoder. Called only when something is in doubt, so it can load its model on first use. On
// failure, other than for time, the first stage decides alone and flags its doubts.
using SecondStage =
    std::function<Result<std::vector<Intents>>(std::span<const std::string_view> sentences)>;

struct Options {
  std::string_view task;          // What the agent is doing, when known.
  SecondStage second_stage;       // May be empty.
  bool doubt_everything = false;  // Bypasses the cascade, to measure what it saves.
};

// One report a text, each judged apart from the others. Any bytes are valid. Safe to call from
// several threads. Past the deadline no further section is begun, but the first always is, so that
// a caller who goes on from `Report::screened` gets somewhere.
std::vector<Report> Screen(std::span<const std::string_view> texts, const Options& options,
                           const Deadline& deadline);

enum class Handling : uint8_t {
  kRedact,      // A marker replaces an unsafe passage; a warning precedes a flagged one.
  kAnnotate,    // A warning precedes both.
  kNoticeOnly,  // The text stays as it is; the caller shows Notice outside it.
};

// What stands in place of a removed passage or before a kept one. It holds no quotation mark or
// line break, so JSON and tables keep their shape.
std::string_view Marker(Verdict verdict, Handling handling);

// The screened part of `text`, fit to hand on.
std::string Apply(std::string_view text, const Report& report, Handling handling);

// One line for the agent about findings that were left in the text; empty if there are none.
std::string Notice(const Report& report);

}  // namespace discern::screen
