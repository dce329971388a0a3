#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace discern::find {

// What speaks for or against a file. Each is about 0 to 1, and a file's score is their weighted
// sum.
enum class Signal : uint8_t {
  kText,          // BM25 over the whole file
  kShare,         // its share of the shortlist's uses of the query's words
  kChunk,         // BM25 of its best chunk, where the names of the definition and file count extra
  kDefinitions,   // how well the names of its three best definitions fit
  kPhrase,        // one line holds a run of the query's words
  kOpening,       // matches in its first comments
  kName,          // how well the file's name fits
  kFolder,        // how much of its folder's name the query holds
  kSymbol,        // defines the name that is the whole query
  kNamedSymbol,   // defines names that the query mentions
  kNamedPath,     // the query mentions its path
  kUsedByLeader,  // the leading files refer to it
  kFlow,          // its size, when the query asks how something works
  kComments,      // the share of it that is comment
  kDepth,         // how many folders deeper it lies than is usual on the shortlist
  kDeclarations,  // only declares types or constants
  kTest,
  kExample,
  kProse,
  kData,
  kVendored,
  kMeaning,  // likeness to the query by the sentence encoder, among the leaders
  kJudge,    // the hosted judge's probability
  kCount,
};

class Signals {
 public:
  float& operator[](Signal signal) { return values_.at(static_cast<size_t>(signal)); }
  float operator[](Signal signal) const { return values_.at(static_cast<size_t>(signal)); }
  [[nodiscard]] float Score() const;

 private:
  std::array<float, static_cast<size_t>(Signal::kCount)> values_{};
};

// As traces show it.
std::string_view SignalName(Signal signal);

}  // namespace discern::find
