// The model in process, with the default model's files. Downloads and services are tested end to end.

#include <sentencepiece_processor.h>

#include <fstream>
#include <future>
#include <random>

#include "embedding/embedder.hpp"
#include "embedding/service.hpp"
#include "embedding/source.hpp"
#include "embedding/tokenizer.hpp"
#include "helpers/testing.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace memoor::embedding {
namespace {

using testing::HasSubstr;
using Texts = std::vector<std::string>;

const Path& default_folder() {
  static const Path folder = must(fetch_model({}));
  return folder;
}

std::unique_ptr<Embedder> loaded(const std::string& model = "") {
  auto embedder = must(make_embedder({.model = model}));
  must(embedder->load({}));
  return embedder;
}

Vector vector_of(Embedder& embedder, const std::string& text) {
  return must(embedder.embed({&text, 1}, Urgency::interactive, {})).at(0);
}

std::string repeated(const std::string& text, size_t times) { return join(Texts(times, text), " "); }

TEST(LocalModel, PutsATranslationNearerThanAnUnrelatedText) {
  const auto embedder = loaded();
  const Vector question = vector_of(*embedder, "Where are the circuit board drawings kept?");
  EXPECT_GT(dot(question, vector_of(*embedder, "电路板图纸存放在服务器上")),
            dot(question, vector_of(*embedder, "The cat is fed at seven")) + 0.1);
}

TEST(LocalModel, GivesATextTheSameVectorInAnyCompany) {
  const auto embedder = loaded();
  const Texts texts = {"备份", repeated("a long note", 20), "", "bad \xb1\xb8 bytes", std::string("a\0b", 3)};
  const auto vectors = must(embedder->embed(texts, Urgency::background, {}));
  for (size_t i = 0; i < texts.size(); ++i) EXPECT_EQ(vectors.at(i), vector_of(*embedder, texts[i])) << i;
  EXPECT_TRUE(must(embedder->embed({}, Urgency::background, {})).empty());
}

TEST(LocalModel, CutsOffALongText) {
  const auto embedder = loaded();
  EXPECT_EQ(vector_of(*embedder, repeated("窑温 glaze", 100'000)), vector_of(*embedder, repeated("窑温 glaze", 600)));
}

TEST(LocalModel, AnswersAQuestionDuringALongBatchWhichCanBeStopped) {
  const auto embedder = loaded();
  const Texts backlog(20'000, repeated("glaze", 100));
  std::stop_source stop;
  auto batch =
      std::async(std::launch::async, [&] { return embedder->embed(backlog, Urgency::background, stop.get_token()); });
  for (int i = 0; i < 10; ++i) EXPECT_EQ(vector_of(*embedder, "Which glaze?").size(), 384);
  stop.request_stop();
  EXPECT_EQ(refusal(batch.get()).code, Code::unavailable);
}

TEST(LocalModel, IsUnavailableUntilLoaded) {
  const auto embedder = must(make_embedder({}));
  EXPECT_EQ(embedder->ceiling(), Privacy::no_upload);
  EXPECT_EQ(refusal(embedder->embed(Texts{"early"}, Urgency::interactive, {})).code, Code::unavailable);
}

TEST(Tokenizer, AgreesWithTheSentencePieceLibrary) {
  sentencepiece::SentencePieceProcessor library;
  ASSERT_TRUE(library.Load((default_folder() / kSentencePieceFile).string()).ok());
  const auto tokenizer = must(load_tokenizer(default_folder(), must(read_config(default_folder()))));
  const Texts odd = {" ",     "  ",   "\n",         "\t",     "<s>", "</s>",
                     "<unk>", "\xff", "\U0010fffd", "\u0301", "Ａ",  "👩‍💻"};
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 2'000; ++round) {
    std::string text;
    for (size_t count = random() % 20; count > 0; --count) {
      const auto piece = static_cast<int>(random() % library.GetPieceSize());
      text += random() % 4 == 0 ? odd[random() % odd.size()] : library.IdToPiece(piece);
    }
    Tokens expected{0};
    for (const int piece : library.EncodeAsIds(text)) expected.push_back(piece == 0 ? 3 : piece + 1);
    expected.push_back(2);
    ASSERT_EQ(tokenizer->encode(text, 512), expected) << text;
  }
}

TEST(Tokenizer, CutsWordsIntoTheLongestKnownPieces) {
  const TempFolder folder;
  must(write_file(folder / kWordPieceFile, "[UNK]\r\n[CLS]\r\n[SEP]\r\ncafe\r\n##s\r\nca\r\n,\r\n窑\r\n", Sync::no));
  const auto uncased = must(load_tokenizer(folder.path(), {.vocabulary = 8}));
  EXPECT_EQ(uncased->encode("Cafés,窑窑 cab", 512), (Tokens{1, 3, 4, 6, 7, 7, 0, 2}));
  EXPECT_EQ(uncased->encode("Cafés,窑窑 cab", 4), (Tokens{1, 3, 4, 2}));
  const auto cased = must(load_tokenizer(folder.path(), {.vocabulary = 8, .uncased = false}));
  EXPECT_EQ(cased->encode("Cafe cafe", 512), (Tokens{1, 0, 3, 2}));
}

/// A folder of links to the default model's files, any of which a test may replace.
class ModelFolder : public testing::Test {
 protected:
  void SetUp() override {
    must(make_folders((folder_ / kPoolingFile).parent_path()));
    for (const auto name : {kConfigFile, kPoolingFile, kSentencePieceFile, kWeightsFile}) restore(name);
  }

  void restore(std::string_view name) {
    remove(folder_ / name);
    create_symlink(default_folder() / name, folder_ / name);
  }

  void replace(std::string_view name, std::string_view bytes) { must(write_file(folder_ / name, bytes, Sync::no)); }

  void configure(const char* name, const Json& value) {
    Json config = must(parse_json(must(read_model_file(default_folder() / kConfigFile))));
    config[name] = value;
    replace(kConfigFile, dump(config));
  }

  static std::string start_of(std::string_view name, size_t count) {
    std::string bytes(count, '\0');
    std::ifstream(default_folder() / name, std::ios::binary).read(bytes.data(), std::ssize(bytes));
    return bytes;
  }

  std::string complaint() { return refusal(embedder_->load({})).message; }

  TempFolder folder_;
  std::unique_ptr<Embedder> embedder_ = must(make_embedder({.model = folder_.path()}));
};

TEST_F(ModelFolder, GivesTheSameVectorsAsTheCache) {
  EXPECT_FALSE(embedder_->needs_download());
  must(embedder_->load({}));
  EXPECT_EQ(vector_of(*embedder_, "备份"), vector_of(*loaded(), "备份"));
}

TEST_F(ModelFolder, HasAnotherKeyOnlyWhenItsVectorsChange) {
  must(embedder_->load({}));
  EXPECT_EQ(loaded(folder_.path())->key(), embedder_->key());
  replace(kPoolingFile, R"({"pooling_mode_mean_tokens": true})");
  const auto averaging = loaded(folder_.path());
  EXPECT_NE(averaging->key(), embedder_->key());
  EXPECT_NE(vector_of(*averaging, "备份"), vector_of(*embedder_, "备份"));
}

TEST_F(ModelFolder, NamesADamagedFileAndLoadsOnceItIsMended) {
  const std::vector<std::pair<std::string_view, std::string>> faults = {
      {kConfigFile, "<html>"},
      {kSentencePieceFile, ""},
      {kSentencePieceFile, start_of(kSentencePieceFile, 100'000)},
      {kWeightsFile, ""},
      {kWeightsFile, start_of(kWeightsFile, 100'000)},
      {kWeightsFile, "version https://git-lfs.github.com/spec/v1\n"},
  };
  for (const auto& [name, bytes] : faults) {
    replace(name, bytes);
    EXPECT_THAT(complaint(), HasSubstr(fmt("{} is damaged", name)));
    restore(name);
  }
  must(embedder_->load({}));
}

TEST_F(ModelFolder, NamesWhatIsMissing) {
  for (const auto name : {kWeightsFile, kSentencePieceFile, kConfigFile}) {
    remove(folder_ / name);
    EXPECT_THAT(complaint(), HasSubstr(name));
  }
  remove_all(folder_.path());
  EXPECT_THAT(complaint(), HasSubstr("There is no model folder"));
}

TEST_F(ModelFolder, RefusesWhatItWouldRunWrongly) {
  configure("model_type", "mpnet");
  EXPECT_THAT(complaint(), HasSubstr("mpnet"));
  configure("hidden_act", "relu");
  EXPECT_THAT(complaint(), HasSubstr("relu"));
  configure("hidden_size", 768);
  EXPECT_THAT(complaint(), HasSubstr("by 768"));
  restore(kConfigFile);
  replace(kPoolingFile, R"({"pooling_mode_max_tokens": true})");
  EXPECT_THAT(complaint(), HasSubstr("max_tokens"));
  replace(kModulesFile, R"([{"type": "sentence_transformers.models.Dense"}])");
  EXPECT_THAT(complaint(), HasSubstr("Dense"));
}

TEST(HubModel, ReadsNamesThatStayInsideTheCache) {
  EXPECT_EQ(HubModel::parse(kDefaultModel)->revision.size(), 40);
  EXPECT_EQ(HubModel::parse("studio/kiln-1.5")->revision, "main");
  EXPECT_EQ(HubModel::parse("studio/kiln@v2")->revision, "v2");
  for (const char* text : {"kiln", "../kiln", "studio/..", "a/b/c", "/a/b", "a/b@..", "a/b@c/d", "a/b?c"}) {
    EXPECT_FALSE(HubModel::parse(text)) << text;
  }
}

TEST(Service, TakesAnAddressAsPeopleWriteIt) {
  for (const char* path : {"", "/", "/v1", "/v1/", "/v1/embeddings", "/v1/embeddings/ "}) {
    EXPECT_EQ(must(embeddings_url(fmt("http://127.0.0.1:9{}", path))), "http://127.0.0.1:9/v1/embeddings");
  }
  EXPECT_EQ(must(embeddings_url("https://a.test/api/v4?version=2")), "https://a.test/api/v4/embeddings?version=2");
  EXPECT_EQ(refusal(embeddings_url("127.0.0.1:9")).code, Code::invalid_request);
}

TEST(Service, IsNeverTrustedWithNoUploadText) {
  EXPECT_EQ(must(make_embedder({.url = "http://127.0.0.1:9"}))->ceiling(), Privacy::internal);
  EXPECT_EQ(must(make_embedder({.url = "http://127.0.0.1:9", .privacy = Privacy::no_upload}))->ceiling(),
            Privacy::sensitive);
}

}  // namespace
}  // namespace memoor::embedding
