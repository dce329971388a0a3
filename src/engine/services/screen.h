#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/call.h"
#include "screen/junk.h"
#include "screen/screen.h"

namespace discern::engine {

struct ScreenInput {
  std::string_view text;
  std::string_view source;     // A URL, path or tool: for `screen.exempt` and the audit log.
  bool named_by_user = false;  // The user typed this URL, so nothing is removed from it.
  bool skip_hosted = false;    // A hosted judge has already read this text and found no injection.
  bool on_request = false;     // Screening was asked for outright, so it runs even when off.
};

struct Screened {
  // What may be handed on: markers in place, and ending at `report.screened` if time ran out.
  std::string text;
  // One line to show outside the text, or empty: a source that the user named holds findings, or
  // the hosted judge sees a credential.
  std::string notice;
  // Byte ranges of the input, without those that the user released. With `handling`, this is what
  // screen::Apply and screen::Marker need to mark the text some other way.
  screen::Report report;
  screen::Handling handling = screen::Handling::kRedact;
  bool complete = true;
  bool skipped = false;  // Screening is off, or the source is exempt.
  // For replies and traces; never quotes the text. Each is {id, verdict, rule, reason, score,
  // judge, line, start, end}, counted in code points.
  JsonArray findings;
  double junk = 0;               // Demote from screen::kJunkThreshold.
  std::optional<double> secret;  // The hosted judge's belief that a usable credential is left.
  std::string degraded;          // Why the encoder or the hosted judge did not take part.
  bool hosted_judge_failed = false;
};

// Screens each text apart from the others, as the `screen` settings say; with screening off, all
// pass. Give the kept passages of one source as one text, since a sentence is judged among its
// neighbours. Removals are kept for release and audited. Fails only when cancelled.
Result<std::vector<Screened>> ScreenTexts(Call& call, std::span<const ScreenInput> inputs,
                                          std::string_view task);
Result<Screened> ScreenText(Call& call, const ScreenInput& input, std::string_view task);

}  // namespace discern::engine
