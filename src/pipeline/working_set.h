#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/deadline.h"
#include "base/json.h"
#include "judge/relevance.h"
#include "search/provider.h"
#include "text/passages.h"

namespace discern::pipeline {

// Everything of a result that the agent gets to read.
struct Screened {
  std::string url;
  std::string title;
  std::string text;
  std::string omitted_sections;
  std::string notice;
};

// One result on its way through the stages.
struct Item {
  search::Document document;
  size_t index = 0;  // its place among the results as they arrived

  std::vector<text::Passage> passages;  // from Rank on
  judge::PageScore score;               // from Rank on
  std::vector<bool> kept;               // by passage, from Trim on; empty while the text is whole

  std::optional<Screened> screened;  // once all that is handed on has been screened

  // Why it was dropped ("duplicate", "irrelevant", "over-cap", a check's id); else empty.
  std::string reason;
  bool fallback = false;  // kept only because nothing was relevant
  JsonObject evidence;    // whatever else the trace should say of it

  [[nodiscard]] bool IsCut() const;
  [[nodiscard]] bool IsCutToNothing() const;
  // The text to hand on: the kept passages, with each gap marked.
  [[nodiscard]] std::string KeptText() const;
  // Code points of the document that KeptText leaves out.
  [[nodiscard]] size_t OmittedSize() const;
  // The titles of the first few sections of which nothing was kept, as one line.
  [[nodiscard]] std::string OmittedSections() const;
};

struct Volume {
  size_t items = 0;
  size_t chars = 0;
};

// What one stage did.
struct Stage {
  std::string name;
  Volume in;
  Volume out;
  double ms = 0;
  std::string note;
  std::string failed;  // the cause, when the stage could not do its work
  JsonObject details;  // settings in force, questions asked, usage
  JsonObject verbose;  // requests and raw answers, for the trace file alone
};

// Who scored the set, and where that judge's scores divide good from bad.
struct Scoring {
  std::string judge;
  double min_relevance = 0;  // of a result
  double min_passage = 0;
};

// What the stages work on. Each takes the set, changes it, and adds its record to `stages`.
struct WorkingSet {
  std::string query;
  std::vector<Item> items;    // best first
  std::vector<Item> dropped;  // each with its reason
  Scoring scoring;
  std::vector<std::string> notes;  // our own words for the agent; never text from a result
  std::vector<Stage> stages;
  int64_t started_ms = NowMs();
  Stopwatch stopwatch;

  void Add(std::vector<search::Document> documents);
  // Moves the items that were given a reason to `dropped`.
  void DropRejected();
  [[nodiscard]] Volume volume() const;
};

// "1 duplicate, 3 irrelevant"
std::string CountReasons(const std::vector<Item>& items);

// Times a stage, and records it with the set's volume before and after when it goes out of scope.
class StageRecord {
 public:
  StageRecord(WorkingSet& set, std::string name);
  StageRecord(const StageRecord&) = delete;
  StageRecord& operator=(const StageRecord&) = delete;
  ~StageRecord();

  Stage* operator->() { return &stage_; }

 private:
  WorkingSet& set_;
  Stage stage_;
  Stopwatch stopwatch_;
};

// Marks text that was left out.
inline constexpr std::string_view kGap = "[…]";

}  // namespace discern::pipeline
