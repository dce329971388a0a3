#include <algorithm>
#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parse.hpp>

#include "base/files.h"
#include "base/json.h"
#include "model/damage.h"
#include "model/tokenizer.h"

namespace discern::model {
namespace {

constexpr size_t kMaxFileBytes = 64 * kMiB;

Status CheckPart(const Path& path, const JsonObject& root, std::string_view part,
                 std::string_view type) {
  if (GetString(GetObject(root, part), "type") == type) return {};
  return Fail(ErrorCode::kInvalid, "{} is not supported: its {} must be {}", path.string(), part,
              type);
}

}  // namespace

bool Tokenizer::ReadWordPieces(const JsonObject& root) {
  const JsonObject& normalizer = GetObject(root, "normalizer");
  lowercase_ = GetBool(normalizer, "lowercase").value_or(true);
  strip_accents_ = GetBool(normalizer, "strip_accents").value_or(lowercase_);
  split_ideographs_ = GetBool(normalizer, "handle_chinese_chars").value_or(true);

  const JsonObject& model = GetObject(root, "model");
  max_word_characters_ = static_cast<size_t>(
      std::clamp<int64_t>(GetInteger(model, "max_input_chars_per_word").value_or(100), 1, 1000));
  const std::string_view prefix = GetString(model, "continuing_subword_prefix").value_or("##");
  const JsonObject& pieces = GetObject(model, "vocab");
  starts_ = Vocabulary(pieces.size());
  continuations_ = Vocabulary(pieces.size());
  for (const auto& entry : pieces) {
    const int64_t* id = entry.value().if_int64();
    if (id == nullptr || *id < 0 || *id > std::numeric_limits<TokenId>::max()) return false;
    const std::string_view piece = entry.key();
    if (piece.size() > prefix.size() && piece.starts_with(prefix)) {
      continuations_.Add(piece.substr(prefix.size()), static_cast<TokenId>(*id));
    } else {
      starts_.Add(piece, static_cast<TokenId>(*id));
    }
    size_ = std::max(size_, static_cast<size_t>(*id) + 1);
  }
  return true;
}

bool Tokenizer::ReadUnigrams(const JsonObject& root) {
  const JsonArray& pieces = GetArray(GetObject(root, "model"), "vocab");
  starts_ = Vocabulary(pieces.size());
  for (const Json& entry : pieces) {
    const JsonArray* pair = entry.if_array();
    if (pair == nullptr || pair->size() != 2 || !pair->front().is_string()) return false;
    starts_.Add(pair->front().get_string(), static_cast<TokenId>(size_++));
    // Special tokens have a score of 0. Made impossible, they cannot be spelt in a text.
    const double score = AsNumber(pair->back()).value_or(0);
    log_probabilities_.push_back(score < 0 ? static_cast<float>(score)
                                           : -std::numeric_limits<float>::infinity());
  }
  return true;
}

Result<Tokenizer> Tokenizer::Load(const Path& tokenizer_json) {
  DISCERN_ASSIGN(const std::string text, ReadFile(tokenizer_json, kMaxFileBytes));
  // Parsed into an arena: allocating for each of 30,000 pieces would double the time to load.
  boost::json::monotonic_resource arena;
  boost::json::error_code error;
  const Json parsed = boost::json::parse(text, error, &arena);
  if (!parsed.is_object()) return DamagedFile(tokenizer_json.string(), "it is not a JSON object");
  const JsonObject& root = parsed.get_object();
  const bool is_unigram = GetString(GetObject(root, "model"), "type") == "Unigram";
  if (!is_unigram) {
    DISCERN_TRY(CheckPart(tokenizer_json, root, "model", "WordPiece"));
    DISCERN_TRY(CheckPart(tokenizer_json, root, "normalizer", "BertNormalizer"));
    DISCERN_TRY(CheckPart(tokenizer_json, root, "pre_tokenizer", "BertPreTokenizer"));
  }
  Tokenizer tokenizer;
  if (!(is_unigram ? tokenizer.ReadUnigrams(root) : tokenizer.ReadWordPieces(root))) {
    return DamagedFile(tokenizer_json.string(), "its vocabulary is malformed");
  }

  const auto unknown =
      tokenizer.starts_.Find(GetString(GetObject(root, "model"), "unk_token").value_or("[UNK]"));
  if (!unknown) return DamagedFile(tokenizer_json.string(), "it has no unknown token");
  tokenizer.unknown_ = *unknown;
  // Vocabularies of static embeddings may have dropped these two.
  tokenizer.classifier_ = tokenizer.starts_.Find("[CLS]").value_or(*unknown);
  tokenizer.separator_ = tokenizer.starts_.Find("[SEP]").value_or(*unknown);
  return tokenizer;
}

}  // namespace discern::model
