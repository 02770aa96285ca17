// What the engine does while an embedder loads, fails or changes. The embedder stands in for a hosted service.

#include "search/fixture.hpp"
#include "support/text.hpp"

namespace memoor::search {
namespace {

using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// Gives each topic an axis of its own, and all other text the axis after those.
struct Service {
  std::atomic<bool> down = false;
  std::atomic<size_t> dimensions = 8;
  /// Turns the axes, which makes another model of the same size.
  std::atomic<size_t> turn = 0;
  /// How many more passages it embeds before it stops answering.
  std::atomic<int> allowance = 1'000'000;

  std::unique_ptr<embedding::Embedder> connect();

  embedding::Vector vector_of(const std::string& text) {
    const std::scoped_lock lock(mutex_);
    seen_.push_back(text);
    const size_t axis = text.contains("kiln") || text.contains("oven")        ? 0
                        : text.contains("sieve") || text.contains("strainer") ? 1
                                                                              : 2;
    embedding::Vector vector(dimensions);
    vector[(axis + turn) % vector.size()] = 1;
    return vector;
  }
  std::vector<std::string> take_seen() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(seen_, {});
  }

 private:
  std::mutex mutex_;
  std::vector<std::string> seen_;
};

class Connection final : public embedding::Embedder {
 public:
  explicit Connection(Service& service) : service_(service) {}

  Result<> load(std::stop_token) override { return {}; }
  bool needs_download() const override { return false; }
  std::string key() const override { return fmt("service-{}", service_.turn.load()); }
  Privacy ceiling() const override { return Privacy::internal; }

  Result<std::vector<embedding::Vector>> embed(std::span<const std::string> texts, embedding::Urgency,
                                               std::stop_token stop) override {
    std::vector<embedding::Vector> vectors;
    for (const std::string& text : texts) {
      if (text.contains("kiln") && --service_.allowance < 0) Index::eventually([&] { return stop.stop_requested(); });
      if (service_.down || stop.stop_requested() || text.contains("refused")) {
        return fail(Code::upstream_failed, "The service answered 500.");
      }
      vectors.push_back(service_.vector_of(text));
    }
    return vectors;
  }

 private:
  Service& service_;
};

std::unique_ptr<embedding::Embedder> Service::connect() { return std::make_unique<Connection>(*this); }

TEST(Embedding, AWriteIsFoundByMeaningAtOnce) {
  Service service;
  Index index(service.connect());
  index.add("sieve is 80 mesh");
  const Key key = index.add("the kiln is called Heron");
  const Results found = index.search("oven");
  ASSERT_EQ(found.hits.size(), 1);
  EXPECT_EQ(found.hits[0].key, key);
  EXPECT_NEAR(found.hits[0].similarity.value(), 1, 0.01);
  EXPECT_EQ(found.health.state, IndexState::fresh);
}

TEST(Embedding, AnOutageLeavesKeywordsAndIsMadeUpFor) {
  Service service;
  Index index(service.connect());
  const Key kiln = index.add("the kiln is called Heron");
  ASSERT_TRUE(index.becomes(IndexState::fresh));
  service.down = true;
  index.reopen(service.connect());
  const Key sieve = index.add("sieve is 80 mesh");
  const Results found = index.search("sieve");
  EXPECT_EQ(found.hits.at(0).key, sieve);
  EXPECT_FALSE(found.hits.at(0).similarity);
  EXPECT_EQ(found.health.state, IndexState::degraded);
  EXPECT_THAT(found.health.detail, HasSubstr("answered 500"));

  service.down = false;
  ASSERT_TRUE(index.becomes(IndexState::fresh));
  EXPECT_THAT(index.keys("strainer"), ElementsAre(sieve));

  service.dimensions = 12;
  EXPECT_EQ(index.first("heron"), kiln);
  ASSERT_TRUE(index.becomes(IndexState::fresh));
  EXPECT_THAT(index.keys("oven"), ElementsAre(kiln));
}

TEST(Embedding, ModelsNeverMixAndARebuildResumes) {
  Service service;
  Index index(service.connect());
  const Key sieve = index.add("sieve is 80 mesh");
  for (int count = 0; count < 400; ++count) index.add(Record{.content = fmt("kiln {}", count)});
  ASSERT_TRUE(index.becomes(IndexState::fresh));
  index.close();

  // The new model puts kilns where the old one put sieves.
  service.turn = 1;
  service.allowance = 100;
  index.reopen(service.connect());
  ASSERT_TRUE(Index::eventually([&] { return service.allowance < 0; }));
  const Results halfway = index.search("oven");
  EXPECT_EQ(halfway.health.state, IndexState::stale);
  EXPECT_GT(halfway.health.pending, 0);
  EXPECT_THAT(halfway.hits, Not(IsEmpty()));
  EXPECT_THAT(index.keys({.text = "oven", .filter = index.filter, .limit = 500}), Not(Contains(sieve)));
  index.close();

  service.allowance = 1'000;
  index.reopen(service.connect());
  ASSERT_TRUE(index.becomes(IndexState::fresh));
  EXPECT_EQ(1'000 - service.allowance, halfway.health.pending - 1);
  EXPECT_EQ(index.first("strainer"), sieve);
}

TEST(Embedding, ATextIsEmbeddedOnce) {
  Service service;
  Index index(service.connect());
  const Record record{.content = "the kiln is called Heron"};
  must(index.engine->neighbours(record, index.filter, 3, Engine::By::words_and_meaning));
  index.remove(index.add(record));
  const Key key = index.add(record);
  ASSERT_TRUE(index.becomes(IndexState::fresh));
  index.reopen(service.connect());
  EXPECT_THAT(index.keys("oven"), ElementsAre(key));
  EXPECT_THAT(service.take_seen(), Contains(record.content).Times(1));
}

TEST(Embedding, TextAboveTheCeilingIsNeverSent) {
  Service service;
  Index index(service.connect());
  index.filter.ceiling = Privacy::no_upload;
  const Record record{.content = "the safe is behind the zither", .privacy = Privacy::no_upload};
  const Key key = index.add(record);
  EXPECT_EQ(must(index.engine->neighbours(record, index.filter, 1, Engine::By::words_and_meaning)).at(0).key, key);
  ASSERT_TRUE(index.becomes(IndexState::fresh));
  EXPECT_THAT(index.keys("safe"), ElementsAre(key));
  EXPECT_THAT(service.take_seen(), Each(Not(HasSubstr("zither"))));
}

TEST(Embedding, OneRefusedTextDoesNotHoldUpTheRest) {
  Service service;
  Index index;
  for (const char* content : {"the kiln is called Heron", "this one is refused", "sieve is 80 mesh"})
    index.add(content);
  index.reopen(service.connect());
  ASSERT_TRUE(Index::eventually([&] { return index.health().pending == 1; }));
  index.remove(2);
  EXPECT_TRUE(index.becomes(IndexState::fresh));
}

TEST(Embedding, SearchesAndWritesRunSideBySide) {
  Service service;
  Index index(service.connect());
  const Key sieve = index.add("sieve is 80 mesh");
  const auto ask = [&] {
    for (int round = 0; round < 100; ++round) EXPECT_THAT(index.keys("strainer"), ElementsAre(sieve));
  };
  const std::array readers = {std::jthread(ask), std::jthread(ask)};
  for (int round = 0; round < 100; ++round) {
    const Key key = index.add(Record{.content = fmt("kiln {}", round)});
    if (round % 2 == 0) index.remove(key);
  }
}

}  // namespace
}  // namespace memoor::search
