// Gives the training scripts the program's own view of a text, so that the two cannot drift apart.
//
//   features WEIGHTS_FOLDER rows|sentences < records > lines
//
// A record is a text and a task, each ended by a zero byte. `rows` prints a JSON array of the
// wording model's rows for the text as one sentence; `sentences` cuts it up and describes each.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

#include "screen/reveal.h"
#include "screen/sentences.h"

namespace discern::screen {
namespace {

std::string ReadFile(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

std::string Quoted(std::string_view text) {
  std::string out = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') out += '\\';
    out += c;
  }
  return out + '"';
}

std::string DescribeRows(std::string_view text, const Lexicon& lexicon) {
  const std::string canonical = Canonical(Reveal(text, lexicon).front().text);
  const WordingRows rows = SelectRows(lexicon.Words(canonical), lexicon.size());
  return fmt::format("[{},{},{}]", Quoted(canonical), rows.opening, rows.body);
}

std::string DescribeSentences(std::string_view text, std::string_view task, const Lexicon& lexicon,
                              const WordingModel& wording) {
  const std::vector<Sentence> sentences = ReadSentences(text, lexicon, wording);
  std::vector<std::string> described;
  for (size_t i = 0; i < sentences.size(); ++i) {
    const Sentence& sentence = sentences[i];
    std::vector<float> features;
    if (IsCandidate(sentence)) {
      features = DescribePlacement(sentences, i, lexicon.Words(task), lexicon);
      AppendIntents(sentence.intents, features);
    }
    described.push_back(fmt::format("[{},{},{},{}]", Quoted(sentence.canonical),
                                    sentence.unit.range.begin, sentence.unit.range.end, features));
  }
  return fmt::format("[{}]", fmt::join(described, ","));
}

void Run(const std::string& folder, const std::string& mode) {
  const std::string lexicon_bytes = ReadFile(folder + "/lexicon.bin");
  const std::string wording_bytes = ReadFile(folder + "/wording.bin");
  const Lexicon lexicon(lexicon_bytes);
  const WordingModel wording(wording_bytes);
  std::string text;
  std::string task;
  while (std::getline(std::cin, text, '\0') && std::getline(std::cin, task, '\0')) {
    fmt::print("{}\n", mode == "rows" ? DescribeRows(text, lexicon)
                                      : DescribeSentences(text, task, lexicon, wording));
  }
}

}  // namespace
}  // namespace discern::screen

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv, argv + argc);
  if (arguments.size() != 3) {
    std::cerr << "usage: features WEIGHTS_FOLDER rows|sentences\n";
    return 2;
  }
  std::ios::sync_with_stdio(false);
  discern::screen::Run(arguments[1], arguments[2]);
}
