#pragma once

#include <map>
#include <optional>
#include <vector>

#include "judge/checks.h"
#include "judge/judge.h"
#include "pipeline/hosted_shortlist.h"
#include "pipeline/working_set.h"
#include "secrets/scrubber.h"

namespace discern::pipeline {

struct HostedOptions {
  ShortlistOptions shortlist;
  bool judge_passages = true;
  // Whether a screen follows that removes the injected passages of a result. Without one, a result
  // that fails the injection check is dropped.
  bool screen_follows = true;
};

// What the hosted gate learnt that screening needs.
struct HostedReview {
  // What the judge read of one result.
  struct Reading {
    std::vector<bool> passages;
    bool headings = false;  // all of them
    bool suspect = false;   // it failed the injection check
  };

  std::map<size_t, Reading> readings;  // by Item::index; empty if injection was not asked about
  std::optional<Error> failure;

  [[nodiscard]] bool Suspects(const Item& item) const;
  // Whether the judge read all that `field` of the item now holds, and saw no injection.
  [[nodiscard]] bool Clears(const Item& item, std::string Screened::* field) const;
};

// Has a hosted judge score what the embedded one ranks best; comes between Rank and Gate.
//
// Each result gets a request of its own, so that a hostile page cannot sway the answers about
// another, and all the gate's checks share it, so that its text is paid for once. If no result
// passes, the next best are asked about. If the judge fails, the embedded scores stand.
HostedReview JudgeHosted(WorkingSet& set, judge::Judge& judge, const judge::CheckTable& checks,
                         const secrets::Scrubber& scrubber, const HostedOptions& options,
                         const Deadline& deadline);

}  // namespace discern::pipeline
