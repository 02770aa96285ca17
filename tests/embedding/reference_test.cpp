// Holds the tokenizers and the encoder to what sentence-transformers gives. The models come from the hub, once.

#include "embedding/embedder.hpp"
#include "embedding/tokenizer.hpp"
#include "helpers/testing.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace memoor::embedding {
namespace {

Vector unpack(const std::string& hex) {
  Vector vector;
  for (size_t start = 0; start < hex.size(); start += 4) {
    const auto value = static_cast<int16_t>(std::stoi(hex.substr(start, 4), nullptr, 16));
    vector.push_back(static_cast<float>(value) / INT16_MAX);
  }
  return vector;
}

class Reference : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() != kDefaultModel && !get_env("MEMOOR_TEST_LONG")) GTEST_SKIP() << "downloads another model";
  }

  std::string expected(size_t text, const char* what) const {
    return reference_.at("models").at(GetParam()).at(text).at(what);
  }

  Json reference_ = must(parse_json(must(read_model_file("embedding/reference.json"))));
  std::vector<std::string> texts_ = reference_.at("texts");
  Options options_{.model = GetParam()};
};

TEST_P(Reference, TokensAreTheSame) {
  const Path folder = must(fetch_model(options_));
  const auto config = must(read_config(folder));
  const auto tokenizer = must(load_tokenizer(folder, config));
  for (size_t i = 0; i < texts_.size(); ++i) {
    std::vector<std::string> tokens;
    for (const uint32_t token : tokenizer->encode(texts_[i], config.max_tokens)) {
      tokens.push_back(std::to_string(token));
    }
    EXPECT_EQ(join(tokens, " "), expected(i, "tokens")) << texts_[i];
  }
}

TEST_P(Reference, VectorsAreClose) {
  const auto embedder = must(make_embedder(options_));
  must(embedder->load({}));
  const auto vectors = must(embedder->embed(texts_, Urgency::background, {}));
  ASSERT_EQ(vectors.size(), texts_.size());
  double lowest = 1;
  for (size_t i = 0; i < texts_.size(); ++i) {
    const Vector reference = unpack(expected(i, "vector"));
    ASSERT_EQ(vectors[i].size(), reference.size());
    EXPECT_NEAR(dot(vectors[i], vectors[i]), 1, 1e-5);
    lowest = std::min(lowest, dot(vectors[i], reference));
  }
  std::cout << GetParam() << ": lowest cosine " << lowest << "\n";
  // The second model, which is here for WordPiece and mean pooling, loses more to int8.
  EXPECT_GE(lowest, GetParam() == kDefaultModel ? 0.995 : 0.98);
}

INSTANTIATE_TEST_SUITE_P(Models, Reference,
                         testing::Values(std::string(kDefaultModel), "sentence-transformers/all-MiniLM-L6-v2"));

}  // namespace
}  // namespace memoor::embedding
