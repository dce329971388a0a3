#pragma once

#include <string>

#include "pipeline/working_set.h"

// The record of a run, for the user. None of it is sent to a model. docs/search.md has the format.
namespace discern::pipeline {

enum class TraceDetail {
  kScores,   // counts, times, reasons, and the scores of the passages that were in the running
  kVerbose,  // also every passage with its text, and a hosted judge's requests and answers
};

// Not yet scrubbed.
JsonObject TraceOf(const WorkingSet& set, TraceDetail detail);

// "8 found · 4 left out · 4 returned · 13.6k→2.7k chars (80% cut) · 41 ms"
std::string SummarizeTrace(const JsonObject& trace);
// The whole trace, laid out for a terminal.
std::string RenderTrace(const JsonObject& trace);

}  // namespace discern::pipeline
