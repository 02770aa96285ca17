#include "transfer/importer.hpp"

#include "helpers/memory_fixture.hpp"
#include "transfer/markdown_export.hpp"

namespace memoor {
namespace {

struct TransferTest : MemoryTest {
  std::vector<ImportReceipt::Item> import_items(const access::Client& caller, std::vector<Result<ImportItem>> items) {
    return must(Importer(reader, pipeline, *registry).import_items(caller, ImportRequest{std::move(items)})).results;
  }

  const ImportItem tea{Record{.content = "Likes green tea."}};
};

TEST_F(TransferTest, ImportsAnItemOnceAndSkipsOnlyTheBadOne) {
  const auto results = import_items(owner, {fail(Code::invalid_request, "Wrong."), tea});
  EXPECT_EQ(results.at(0).outcome, ImportOutcome::skipped);
  EXPECT_EQ(record(results.at(1).id).content, "Likes green tea.");
  EXPECT_EQ(import_items(owner, {tea}).at(0).outcome, ImportOutcome::present);
}

TEST_F(TransferTest, TakesOnlyAdditionsFromOtherClients) {
  const auto results = import_items(propose_client, {tea, ImportItem{Transaction{.content = "Keeps bees."}}});
  EXPECT_EQ(results.at(0).cause.transform([](const Error& cause) { return cause.code; }), Code::forbidden);
  EXPECT_EQ(results.at(1).outcome, ImportOutcome::pending);
}

TEST_F(TransferTest, AuditsAnImportThatAPauseRefuses) {
  must(registry->set_paused(true));
  EXPECT_EQ(refusal(Importer(reader, pipeline, *registry).import_items(owner, ImportRequest{{tea}})).code,
            Code::writes_paused);
  const auto last = must(audit->find(owner, access::AuditLog::Search{.limit = 1})).at(0);
  EXPECT_EQ(last.operation + " " + last.result, "IMPORT writes_paused");
}

TEST_F(TransferTest, ExportsSensitiveNotesOnlyOnRequest) {
  add(owner, "Likes green tea.");
  add(owner, "Keeps bees.", {{"privacy", "sensitive"}});
  const auto exported = [&](const ListRequest& request) {
    std::string text;
    must(export_markdown(reads, owner, request, [&](std::string_view piece, std::span<const Memory>) {
      text += piece;
      return Result<>();
    }));
    return text;
  };
  EXPECT_TRUE(exported({}).contains("green tea"));
  EXPECT_FALSE(exported({}).contains("bees"));
  EXPECT_TRUE(exported({.privacy = Privacy::sensitive}).contains("bees"));
}

}  // namespace
}  // namespace memoor
