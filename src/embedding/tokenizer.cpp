#include "embedding/tokenizer.hpp"

#include <sentencepiece_processor.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>

#include <bit>
#include <cstring>

#include "support/text.hpp"

namespace memoor::embedding {
namespace {

/// No real text has more bytes a token than this, so a long text can be cut before it is tokenized.
constexpr size_t kMaxBytesPerToken = 32;

/// Maps each piece to its number, in the order of adding. It is an open-addressing hash table over one string.
class Vocabulary {
 public:
  void add(std::string_view piece) {
    text_ += piece;
    starts_.push_back(text_.size());
    longest_ = std::max(longest_, piece.size());
  }

  /// Call once, after the last `add`.
  void index() {
    text_.shrink_to_fit();
    slots_.assign(std::bit_ceil(2 * size() + 1), kEmpty);
    for (uint32_t number = 0; number < size(); ++number) slots_[slot_of(piece(number))] = number;
  }

  std::optional<uint32_t> find(std::string_view text) const {
    const uint32_t number = slots_[slot_of(text)];
    return number == kEmpty ? std::nullopt : std::optional(number);
  }

  size_t size() const { return starts_.size() - 1; }
  size_t longest() const { return longest_; }

 private:
  static constexpr uint32_t kEmpty = UINT32_MAX;

  std::string_view piece(uint32_t number) const {
    return std::string_view(text_).substr(starts_[number], starts_[number + 1] - starts_[number]);
  }

  size_t slot_of(std::string_view text) const {
    for (size_t slot = std::hash<std::string_view>()(text);; ++slot) {
      slot &= slots_.size() - 1;
      if (slots_[slot] == kEmpty || piece(slots_[slot]) == text) return slot;
    }
  }

  std::string text_;
  std::vector<uint32_t> starts_{0};
  std::vector<uint32_t> slots_;
  size_t longest_ = 0;
};

Tokens with_end_token(Tokens tokens, size_t limit, uint32_t end) {
  tokens.resize(std::min(tokens.size(), limit - 1));
  tokens.push_back(end);
  return tokens;
}

/// One field of a protocol buffer.
struct Field {
  uint64_t number = 0;
  uint64_t integer = 0;
  std::string_view bytes;
};

std::optional<uint64_t> take_varint(std::string_view& message) {
  uint64_t value = 0;
  for (int shift = 0; shift < 64 && !message.empty(); shift += 7) {
    const auto byte = static_cast<uint8_t>(message.front());
    message.remove_prefix(1);
    value |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return value;
  }
  return std::nullopt;
}

/// Gives nothing at the end of the message, and at a malformed field, which it leaves unread.
std::optional<Field> take_field(std::string_view& message) {
  constexpr uint64_t kInteger = 0, kBytes = 2, kFloat = 5;
  std::string_view rest = message;
  const auto tag = take_varint(rest);
  if (!tag) return std::nullopt;
  const uint64_t kind = *tag & 7;
  if (kind != kInteger && kind != kBytes && kind != kFloat) return std::nullopt;
  const auto value = kind == kFloat ? sizeof(float) : take_varint(rest);
  if (!value || (kind != kInteger && *value > rest.size())) return std::nullopt;
  const Field field{*tag >> 3, *value, rest.substr(0, kind == kInteger ? 0 : *value)};
  message = rest.substr(field.bytes.size());
  return field;
}

/// SentencePiece's unigram model: a Viterbi search for the likeliest pieces. The library only normalises the text, and
/// is given just the first few pieces so that it loads quickly. The header says why.
class Unigram final : public Tokenizer {
 public:
  Result<> load(const Path& file) {
    constexpr uint64_t kPiece = 1, kTrainer = 2, kNormalizer = 3;
    const std::string bytes = TRY(read_model_file(file));
    std::string_view rest = bytes;
    std::string small_model;
    size_t settings = 0;
    for (auto before = rest; const auto field = take_field(rest); before = rest) {
      if (field->number == kPiece) add_piece(field->bytes);
      if (field->number == kTrainer && !is_unigram(field->bytes))
        return unsupported(file, msg("model.not_unigram", "it is not a unigram model"));
      const bool is_setting = field->number == kTrainer || field->number == kNormalizer;
      settings += is_setting ? 1 : 0;
      if (is_setting || pieces_.size() <= kUnknown + 1) small_model += before.substr(0, before.size() - rest.size());
    }
    if (!rest.empty() || settings < 2 || !normalizer_.LoadFromSerializedProto(small_model).ok()) {
      return damaged(file, msg("model.bad_sentencepiece", "it is not a whole SentencePiece model"));
    }
    pieces_.index();
    unknown_score_ = std::ranges::min(scores_) - 10;
    return {};
  }

  Tokens encode(std::string_view text, size_t limit) const override {
    const std::string normal = normalizer_.Normalize(truncate(text, limit * kMaxBytesPerToken));
    Tokens tokens{kStart};
    for (std::string_view rest = normal; !rest.empty() && tokens.size() < limit;) {
      const auto word = rest.substr(0, rest.find(kSpace, 1));
      add_word(word, tokens);
      rest.remove_prefix(word.size());
    }
    return with_end_token(std::move(tokens), limit, kEnd);
  }

  size_t size() const override { return pieces_.size() + 1; }

 private:
  /// XLM-RoBERTa numbers its special tokens first, which moves every piece up by one.
  static constexpr uint32_t kStart = 0, kEnd = 2, kUnknown = 3;
  static constexpr std::string_view kSpace = "▁";

  /// The best segmentation of a word up to some byte: its score and its last piece.
  struct Step {
    double score = -std::numeric_limits<double>::infinity();
    size_t start = 0;
    uint32_t token = kUnknown;
  };

  static bool is_unigram(std::string_view trainer) {
    constexpr uint64_t kModelType = 3, kUnigram = 1;
    while (const auto field = take_field(trainer)) {
      if (field->number == kModelType) return field->integer == kUnigram;
    }
    return true;
  }

  void add_piece(std::string_view message) {
    constexpr uint64_t kText = 1, kScore = 2, kType = 3, kNormal = 1;
    std::string_view text;
    float score = 0;
    bool is_special = false;
    while (const auto field = take_field(message)) {
      if (field->number == kText) text = field->bytes;
      if (field->number == kScore && field->bytes.size() == sizeof score) {
        std::memcpy(&score, field->bytes.data(), field->bytes.size());
      }
      if (field->number == kType) is_special = field->integer != kNormal;
    }
    pieces_.add(is_special ? "" : text);
    scores_.push_back(score);
  }

  void add_word(std::string_view word, Tokens& tokens) const {
    std::vector<Step> best(word.size() + 1);
    best[0].score = 0;
    for (size_t start = 0, next = 0; start < word.size(); start = next) {
      const auto offer = [&](size_t end, float score, uint32_t token) {
        if (best[start].score + score > best[end].score) best[end] = {best[start].score + score, start, token};
      };
      next_char(word, next);
      offer(next, unknown_score_, kUnknown);
      for (size_t end = start; end < word.size() && end - start < pieces_.longest();) {
        next_char(word, end);
        if (const auto piece = pieces_.find(word.substr(start, end - start))) offer(end, scores_[*piece], *piece + 1);
      }
    }
    Tokens backwards;
    for (size_t end = word.size(); end > 0; end = best[end].start) {
      const bool repeats_unknown = best[end].token == kUnknown && !backwards.empty() && backwards.back() == kUnknown;
      if (!repeats_unknown) backwards.push_back(best[end].token);
    }
    tokens.insert(tokens.end(), backwards.rbegin(), backwards.rend());
  }

  sentencepiece::SentencePieceProcessor normalizer_;
  Vocabulary pieces_;
  std::vector<float> scores_;
  float unknown_score_ = 0;
};

/// BERT's tokenizer: it cuts each word by greedy longest match.
class WordPiece final : public Tokenizer {
 public:
  explicit WordPiece(bool uncased) : uncased_(uncased) {}

  Result<> load(const Path& file) {
    const std::string text = TRY(read_model_file(file));
    for (const auto line : split(trim(text), '\n')) pieces_.add(trim(line));
    pieces_.index();
    for (const auto& [special, token] : {std::pair{"[CLS]", &start_}, {"[SEP]", &end_}, {"[UNK]", &unknown_}}) {
      const auto found = pieces_.find(special);
      if (!found) return damaged(file, msg("model.lacks_file", "it has no {}", special));
      *token = *found;
    }
    return {};
  }

  Tokens encode(std::string_view text, size_t limit) const override {
    const std::string spaced = space_words(truncate(text, limit * kMaxBytesPerToken));
    Tokens tokens{start_};
    for (const auto word : split(spaced, ' ')) {
      if (tokens.size() < limit) std::ranges::copy(cut_word(word), std::back_inserter(tokens));
    }
    return with_end_token(std::move(tokens), limit, end_);
  }

  size_t size() const override { return pieces_.size(); }

 private:
  static constexpr int kMaxWordLength = 100;

  static bool is_own_word(UChar32 character) {
    return u_ispunct(character) || (character < 128 && !u_isalnum(character)) ||
           (u_hasBinaryProperty(character, UCHAR_IDEOGRAPHIC) && character >= 0x3400);
  }

  /// The text with a space at every word boundary, without control characters, and without case if so set.
  std::string space_words(std::string_view text) const {
    auto wide = icu::UnicodeString::fromUTF8(text);
    UErrorCode status = U_ZERO_ERROR;
    if (uncased_) wide = icu::Normalizer2::getNFDInstance(status)->normalize(wide, status);
    const uint32_t dropped = U_GC_CC_MASK | U_GC_CF_MASK | U_GC_CO_MASK | (uncased_ ? U_GC_MN_MASK : 0);
    std::string spaced;
    for (int32_t offset = 0; offset < wide.length(); offset = wide.moveIndex32(offset, 1)) {
      const UChar32 character = wide.char32At(offset);
      if (u_isUWhiteSpace(character)) {
        spaced += ' ';
      } else if ((U_GET_GC_MASK(character) & dropped) == 0 && character != 0xfffd) {
        const std::string_view gap = is_own_word(character) ? " " : "";
        append_char(spaced += gap, uncased_ ? u_tolower(character) : character);
        spaced += gap;
      }
    }
    return spaced;
  }

  Tokens cut_word(std::string_view word) const {
    if (icu::UnicodeString::fromUTF8(word).countChar32() > kMaxWordLength) return {unknown_};
    Tokens tokens;
    while (!word.empty()) {
      const std::string prefix = tokens.empty() ? "" : "##";
      std::optional<uint32_t> piece;
      size_t length = std::min(word.size(), pieces_.longest());
      for (; length > 0; --length) {
        piece = pieces_.find(prefix + std::string(word.substr(0, length)));
        if (piece) break;
      }
      if (!piece) return {unknown_};
      tokens.push_back(*piece);
      word.remove_prefix(length);
    }
    return tokens;
  }

  bool uncased_;
  Vocabulary pieces_;
  uint32_t start_ = 0;
  uint32_t end_ = 0;
  uint32_t unknown_ = 0;
};

template <class Kind>
Result<std::unique_ptr<Tokenizer>> load(std::unique_ptr<Kind> tokenizer, const Path& file, const ModelConfig& config) {
  TRY(tokenizer->load(file));
  if (tokenizer->size() > config.vocabulary)
    return damaged(file, msg("model.too_many_tokens", "it has more tokens than the model"));
  return tokenizer;
}

}  // namespace

Result<std::unique_ptr<Tokenizer>> load_tokenizer(const Path& folder, const ModelConfig& config) {
  std::error_code ignored;
  if (exists(folder / kSentencePieceFile, ignored)) {
    return load(std::make_unique<Unigram>(), folder / kSentencePieceFile, config);
  }
  if (exists(folder / kWordPieceFile, ignored)) {
    return load(std::make_unique<WordPiece>(config.uncased), folder / kWordPieceFile, config);
  }
  return unsupported(folder,
                     msg("model.lacks_tokenizer", "it has neither {} nor {}", kSentencePieceFile, kWordPieceFile));
}

}  // namespace memoor::embedding
