#include "screen/screen.h"

#include <unordered_map>
#include <utility>

#include "screen/section.h"

namespace discern::screen {
namespace {

// Short texts share one run of the encoder; a long one is concluded piece by piece, so that
// running out of time loses little.
constexpr size_t kBatchBytes = 30'000;

class Cascade {
 public:
  Cascade(const Options& options, const Deadline& deadline)
      : options_(options), deadline_(deadline) {}

  // Returns false once time has run out.
  bool Read(std::string_view text, Report& report) {
    for (size_t begin = 0; begin < text.size();) {
      if (std::exchange(started_, true) && deadline_.Expired()) return false;
      const Section& section = waiting_.emplace_back(Section(text, begin, options_), &report).first;
      waiting_bytes_ += section.end() - begin;
      begin = section.end();
      if (waiting_bytes_ >= kBatchBytes && !Conclude()) return false;
    }
    return true;
  }

  // Settles the waiting sections in order, up to the first that time does not allow.
  bool Conclude() {
    const auto sections = std::exchange(waiting_, {});
    waiting_bytes_ = 0;
    std::vector<std::string_view> unread;
    std::unordered_map<std::string_view, size_t> places;
    for (const auto& [section, report] : sections) {
      for (const std::string_view doubt : section.Doubts()) {
        if (places.try_emplace(doubt, unread.size()).second) unread.push_back(doubt);
      }
    }
    Result<std::vector<Intents>> read;
    if (!unread.empty() && options_.second_stage) read = options_.second_stage(unread);
    const bool out_of_time = !read && (read.error().code == ErrorCode::kTimeout ||
                                       read.error().code == ErrorCode::kCancelled);
    for (const auto& [section, report] : sections) {
      std::vector<Intents> readings;
      for (const std::string_view doubt : section.Doubts()) {
        if (out_of_time) return false;
        if (read && !read->empty()) readings.push_back((*read)[places[doubt]]);
      }
      section.Conclude(readings, *report);
    }
    return true;
  }

 private:
  const Options& options_;
  const Deadline& deadline_;
  std::vector<std::pair<Section, Report*>> waiting_;
  size_t waiting_bytes_ = 0;
  bool started_ = false;
};

}  // namespace

std::vector<Report> Screen(std::span<const std::string_view> texts, const Options& options,
                           const Deadline& deadline) {
  std::vector<Report> reports(texts.size());
  Cascade cascade(options, deadline);
  for (size_t i = 0; i < texts.size(); ++i) {
    if (!cascade.Read(texts[i], reports[i])) break;
  }
  cascade.Conclude();
  return reports;
}

}  // namespace discern::screen
