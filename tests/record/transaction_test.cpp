#include "record/transaction.hpp"

#include "helpers/testing.hpp"
#include "record/field_changes.hpp"
#include "record/submission.hpp"
#include "support/json.hpp"

namespace memoor {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kSupersede = R"({"operation": "SUPERSEDE", "target": "domains/projects.md",
    "record_id": "alpha", "new_value": "2026-10-22", "source": "user", "reason": "调整", "expected_revision": "8F21C4A"})";
constexpr const char* kAdd = R"({"operation": "add", "domain": "Notes", "content": "x", "source": "s", "reason": "r"})";

Json json(std::string_view text) { return must(parse_json(text)); }

/// `base` with members replaced. A null removes one.
Json with(std::string_view base, std::string_view changes) {
  Json object = json(base);
  object.merge_patch(json(changes));
  return object;
}

Result<Submission> read(const Json& body, Form form = Form::transaction) {
  return read_submission({.form = form, .record_id = "alpha"}, body);
}

Transaction one(const Json& body, Form form = Form::transaction) { return must(read(body, form)).transactions.at(0); }

TEST(Transaction, ReadsASupersession) {
  const Submission submission = must(read(json(kSupersede)));
  EXPECT_FALSE(submission.is_list);
  EXPECT_FALSE(submission.dry_run);
  const Transaction& transaction = submission.transactions.at(0);
  EXPECT_EQ(transaction.operation, Operation::supersede);
  EXPECT_EQ(transaction.target, "domains/projects.md");
  EXPECT_EQ(transaction.record_id, "alpha");
  EXPECT_EQ(transaction.expected_revision, "8f21c4a");
  EXPECT_EQ(must(revise_content("Project Alpha 的当前交付日期为 2026-10-15。", transaction)),
            "Project Alpha 的当前交付日期为 2026-10-22。");
}

TEST(Transaction, RefusalsNameTheirCause) {
  const std::vector<std::tuple<const char*, Code, const char*>> cases = {
      {R"({"operation": "DROP"})", Code::unknown_operation, "DROP"},
      {R"({"operation": null})", Code::invalid_request, "`operation`"},
      {R"({"target": null})", Code::invalid_request, "`target` or `domain`"},
      {R"({"target": "../x.md"})", Code::path_outside_vault, ""},
      {R"({"target": ".git"})", Code::path_outside_vault, ""},
      {R"({"target": "/etc"})", Code::path_outside_vault, ""},
      {R"({"target": "POLICY.md"})", Code::path_outside_vault, ""},
      {R"({"source": " "})", Code::source_required, "`source`"},
      {R"({"source": "a\nb"})", Code::invalid_request, "one line"},
      {R"({"reason": null})", Code::invalid_request, "`reason`"},
      {R"({"record_id": null})", Code::invalid_request, "`record_id`"},
      {R"({"expected_revision": null})", Code::revision_required, "`expected_revision`"},
      {R"({"expected_revision": "8f21c4"})", Code::invalid_request, "hex"},
      {R"({"expected_revision": "refs/heads/main"})", Code::invalid_request, "hex"},
      {R"({"new_value": null})", Code::invalid_request, "new text"},
      {R"({"new_value": " \n\u3000"})", Code::invalid_request, "blank"},
      {R"({"content": "other"})", Code::invalid_request, "both"},
      {R"({"new_value": null, "old_value": "x"})", Code::invalid_request, "`old_value`"},
      {R"({"operation": "UPDATE", "new_value": null})", Code::invalid_request, "changes nothing"},
      {R"({"operation": "ARCHIVE"})", Code::invalid_request, "Archiving"},
      {R"({"operation": "ARCHIVE", "new_value": null, "pinned": true})", Code::invalid_request, "Archiving"},
      {R"({"status": "archived"})", Code::invalid_request, "Archiving"},
      {R"({"status": "superseded"})", Code::invalid_request, "`superseded`"},
      {R"({"ttl": "30d", "expire_at": "2031-01-01"})", Code::invalid_request, "`ttl`"},
      {R"({"on_similar": "keep"})", Code::invalid_request, "`on_similar`"},
      {R"({"disposition": "discard"})", Code::invalid_request, "contradicts"},
      {R"({"disposition": "supersede", "operation": "UPDATE"})", Code::invalid_request, "contradicts"},
      {R"({"disposition": "session"})", Code::invalid_request, "another place"},
      {R"({"tags": ["a\nb"]})", Code::invalid_request, "`tags`"},
      {R"({"user_id": ""})", Code::invalid_request, "`user_id`"},
      {R"({"importance": 2})", Code::invalid_request, "`importance`"},
      {R"({"scop": "user"})", Code::invalid_request, "scop"},
  };
  for (const auto& [changes, code, cause] : cases) {
    SCOPED_TRACE(changes);
    const Error error = refusal(read(with(kSupersede, changes)));
    EXPECT_EQ(error.code, code);
    EXPECT_THAT(error.message, HasSubstr(cause));
  }
}

TEST(Transaction, AStrayControlCharacterCostsOnlyItself) {
  const Transaction read = one(with(kAdd, R"({"content": "a\u0000b", "source": "a\u001b[0m\tb"})"));
  EXPECT_EQ(read.content, "a\uFFFDb");
  EXPECT_EQ(read.source, "a\uFFFD[0m b");
}

TEST(Transaction, DomainLocatesARecordUnlessSomethingElseDoes) {
  EXPECT_EQ(one(json(kAdd)).fields.domain, "notes");
  for (const char* changes :
       {R"({"target": null, "domain": "people"})", R"({"target": "People"})", R"({"target": "domains/people/"})"}) {
    const Transaction located = one(with(kSupersede, changes));
    EXPECT_EQ(located.target_domain, "people") << changes;
    EXPECT_EQ(located.target, "");
    EXPECT_EQ(located.fields.domain, std::nullopt);
  }
  EXPECT_EQ(one(with(kSupersede, R"({"domain": "people"})")).fields.domain, "people");
  EXPECT_EQ(one(with(kSupersede, R"({"target": null, "domain": "people"})"), Form::change).fields.domain, "people");
  EXPECT_THAT(refusal(read(with(kAdd, R"({"target": "people"})"))).message, HasSubstr("different domains"));
}

TEST(Transaction, DispositionsChooseTheOperation) {
  const Transaction discarded = one(json(R"({"disposition": "discard", "reason": "a guess", "content": "x"})"));
  EXPECT_EQ(discarded.disposition, Disposition::discard);
  EXPECT_EQ(discarded.content, std::nullopt);
  EXPECT_EQ(one(with(kSupersede, R"({"operation": null, "disposition": "supersede"})")).operation,
            Operation::supersede);
  const Transaction unnamed = one(with(kAdd, R"({"operation": null, "disposition": "supersede"})"));
  EXPECT_EQ(unnamed.operation, Operation::add);
  EXPECT_EQ(unnamed.on_similar, OnSimilar::supersede);
  EXPECT_EQ(one(with(kAdd, R"({"operation": null, "domain": null, "disposition": "session"})")).fields.domain,
            "sessions");
}

TEST(Transaction, KeysAndFingerprints) {
  const Json keyed = with(kAdd, R"({"id": "k1", "dry_run": true, "operation": "ADD"})");
  EXPECT_EQ(must(read_submission({.key = "k1"}, keyed)).key, "k1");
  EXPECT_THAT(refusal(read_submission({.key = "k2"}, keyed)).message, HasSubstr("differ"));
  const std::string plain = must(read(json(kAdd))).fingerprint;
  EXPECT_EQ(plain.size(), 32);
  EXPECT_EQ(must(read(keyed)).fingerprint, plain);
  for (const char* changes : {R"({"content": "y"})", R"({"tags": []})", R"({"ttl": 5})", R"({"pinned": false})"}) {
    EXPECT_NE(must(read(with(kAdd, changes))).fingerprint, plain) << changes;
  }

  const Json other = with(kAdd, R"({"id": "k2"})");
  const Submission list = must(read(Json::array({keyed, other})));
  EXPECT_TRUE(list.is_list && list.dry_run);
  EXPECT_NE(list.key, "");
  EXPECT_EQ(must(read({{"transactions", {keyed, other}}})).key, list.key);
  EXPECT_EQ(must(read({{"id", "outer"}, {"transactions", {keyed, other}}})).key, "outer");
  EXPECT_EQ(must(read(Json::array({keyed, json(kAdd)}))).key, "");
}

// Commits store fingerprints, so a request that is retried after an upgrade must give the same value.
TEST(Transaction, FingerprintsNeverChange) {
  constexpr const char* kAllSet = R"({"title": "Kiln", "scope": "project:kiln", "user_id": "ann", "supersedes": "a",
      "superseded_by": "b", "source_client": "cli", "model": "m1", "status": "executed", "confidence": "verified",
      "privacy": "private", "kind": "preference", "importance": 0.25, "pinned": true, "recorded_at": "2026-01-02T00:00Z",
      "updated_at": "2026-02-03T04:05:06Z", "effective_at": "2026-03-04T00:00Z", "expire_at": "2031-04-05T00:00Z",
      "session_at": "2026-05-06T07:08:09Z", "depends_on": ["c"], "distinct_from": ["d", "e"], "tags": ["陶艺"],
      "aliases": ["f"]})";
  constexpr const char* kAllCleared = R"({"expected_revision": "8f21c4a", "title": null, "domain": null, "scope": null,
      "user_id": null, "supersedes": null, "superseded_by": null, "source_client": null, "model": null, "status": null,
      "confidence": null, "privacy": null, "kind": null, "importance": null, "pinned": null, "recorded_at": null,
      "updated_at": null, "effective_at": null, "expire_at": null, "session_at": null, "ttl": null, "depends_on": null,
      "distinct_from": null, "tags": null, "aliases": null, "client": null})";
  EXPECT_EQ(must(read(json(kAdd))).fingerprint, "4726baddee02fff7132ed0450127a66c");
  EXPECT_EQ(must(read(with(kAdd, kAllSet))).fingerprint, "3ab8a999a1d21ef24587c05b99c1f0ed");
  EXPECT_EQ(must(read(json(kAllCleared), Form::patch)).fingerprint, "2c50edc31c39a806f17eadd72544323f");
  const Json list = {json(kSupersede), with(kAdd, R"({"ttl": "30d", "client": "cli", "id": "k1"})")};
  EXPECT_EQ(must(read(list)).fingerprint, "deedb1d7268e127df72f97cb254a6ad7");
  EXPECT_EQ(must(read(Json::array({list[1]}))).key, "list-1f23e76c4a0436f730c7a2aa081f2e04");
}

TEST(Transaction, AnUnknownFieldIsAnsweredWithTheKnownOnes) {
  EXPECT_THAT(refusal(read(with(kAdd, R"({"zzz": 1})"))).hint,
              HasSubstr("on_similar, title, domain, scope, user_id, supersedes, superseded_by, source_client, model, "
                        "status, confidence, privacy, kind, importance, pinned, recorded_at, updated_at, effective_at, "
                        "expire_at, session_at, ttl, depends_on, distinct_from, tags, aliases"));
}

TEST(Transaction, MemoriesAndBatches) {
  const Transaction memory =
      one(json(R"({"content": "\r\na\r\nb \n", "id": "007", "client": "cli", "tags": "a, b,a"})"), Form::memory);
  EXPECT_EQ(memory.content, "a\nb");
  EXPECT_EQ(memory.record_id, "007");
  EXPECT_EQ(memory.fields.source_client, "cli");
  EXPECT_THAT(*memory.fields.tags, ElementsAre("a", "b"));
  for (const std::string& id : {std::string(" a"), std::string("a\nb"), std::string(1'001, 'a')}) {
    EXPECT_THAT(refusal(read({{"content", "x"}, {"id", id}}, Form::memory)).message, HasSubstr("`id`"));
  }

  Json batch =
      json(R"({"on_similar": "keep", "memories": [{"content": "a"}, {"content": "b", "on_similar": "auto"}]})");
  const auto items = must(read(batch, Form::batch)).transactions;
  EXPECT_EQ(items.at(0).on_similar, OnSimilar::keep);
  EXPECT_EQ(items.at(1).on_similar, OnSimilar::automatic);
  batch["memories"].push_back(5);
  EXPECT_THAT(refusal(read(batch, Form::batch)).message, HasSubstr("Item 3 of 3"));
  while (batch["memories"].size() <= kMaxTransactions) batch["memories"].push_back(5);
  EXPECT_EQ(refusal(read(batch, Form::batch)).code, Code::too_large);
  EXPECT_THAT(refusal(read(json(R"({"memories": []})"), Form::batch)).message, HasSubstr("empty"));
}

TEST(Transaction, PatchesAndRemovals) {
  constexpr const char* kPatch = R"({"expected_revision": "8f21c4a"})";
  EXPECT_EQ(refusal(read(json(R"({"pinned": true})"), Form::patch)).code, Code::revision_required);
  EXPECT_THAT(refusal(read(json(kPatch), Form::patch)).message, HasSubstr("changes nothing"));
  EXPECT_EQ(one(with(kPatch, R"({"source": "minutes"})"), Form::patch).operation, Operation::update);
  const Transaction archived = one(with(kPatch, R"({"status": "archived"})"), Form::patch);
  EXPECT_EQ(archived.operation, Operation::archive);
  EXPECT_TRUE(archived.fields == FieldChanges{});
  const Transaction removal = one(Json(), Form::removal);
  EXPECT_EQ(removal.operation, Operation::archive);
  EXPECT_EQ(removal.record_id, "alpha");
}

TEST(Transaction, FieldsThatAreNotNamedCarryOverAndNullClears) {
  const Instant time{std::chrono::days(20'000)};
  Record record{.title = "t", .importance = 0.9, .effective_at = Timestamp{time}, .tags = {"a"}, .aliases = {"b"}};
  const Json patch = json(R"({"expected_revision": "8f21c4a", "title": null, "tags": null, "effective_at": null,
                              "scope": "Project:Kiln", "ttl": "1h"})");
  apply_fields(one(patch, Form::patch).fields, record, time);
  EXPECT_TRUE(record == (Record{.scope = "project:kiln",
                                .importance = 0.9,
                                .expire_at = Timestamp{time + std::chrono::hours(1)},
                                .aliases = {"b"}}));
}

TEST(Transaction, RefusesBadBytesAndLongTextWithoutEchoingIt) {
  EXPECT_THAT(refusal(read({{"content", "\xB1\xB8"}}, Form::memory)).message, HasSubstr("UTF-8"));
  EXPECT_THAT(refusal(read_submission({.form = Form::removal, .record_id = "\xff"}, Json())).message,
              HasSubstr("UTF-8"));
  EXPECT_THAT(refusal(read_submission({.key = "\xff"}, json(kAdd))).message, HasSubstr("UTF-8"));
  EXPECT_TRUE(read({{"content", std::string(kMaxContentBytes, 'z')}}, Form::memory));
  const Error error = refusal(read({{"content", std::string(kMaxContentBytes + 1, 'z')}}, Form::memory));
  EXPECT_EQ(error.code, Code::too_large);
  EXPECT_THAT(error.message, Not(HasSubstr("zz")));
}

TEST(Revise, ABareDateOrNumberReplacesTheOnlyOne) {
  const std::vector<std::array<const char*, 3>> cases = {
      {"评审定在 3 月 4 日，共 5 人", "3 月 18 日", "评审定在 3 月 18 日，共 5 人"},
      {"评审定在三月四号", "2026年3月18日", "评审定在2026年3月18日"},
      {"The review is on March 4th, 2026.", "March 18", "The review is on March 18."},
      {"Dentist on 3 March at 14:00", "10 March", "Dentist on 10 March at 14:00"},
      {"Due 2026-10-15T08:00Z", "2026-10-22", "Due 2026-10-22T08:00Z"},
      {"report-2026-01-02.md is due 2026-10-15.", "2026-10-22", "report-2026-01-02.md is due 2026-10-22."},
      {"上传上限是20MB", "200", "上传上限是200MB"},
      {"From 2026-10-15 v2.4.1 on s3 costs $1,200.50.", "980", "From 2026-10-15 v2.4.1 on s3 costs $980."},
      {"3月4日起限额50元", "80", "3月4日起限额80元"},
      {"The freezer is at -18 °C", "-20", "The freezer is at -20 °C"},
      {"We offer a 30-day trial", "14", "We offer a 14-day trial"},
  };
  for (const auto& [current, value, revised] : cases) {
    EXPECT_EQ(revise_content(current, {.new_value = value}).value_or("refused"), revised);
  }
}

TEST(Revise, AWholeStatementReplacesTheText) {
  const std::vector<std::array<const char*, 2>> cases = {
      {"评审定在 3 月 4 日", "评审改到 3 月 18 日"},
      {"代码里统一用双引号", "偏好单引号"},
      {"我每天都吃很多牛肉", "我吃素"},
      {"The team indents all code with spaces.", "Use tabs"},
      {"Meeting on Tuesday", "Meeting on Thursday"},
      {"batch size 12", "batch size 16"},
      {"Tuesday", "Thursday"},
  };
  for (const auto& [current, value] : cases) {
    EXPECT_EQ(revise_content(current, {.new_value = value}).value_or("refused"), value);
  }
}

TEST(Revise, RefusesToGuess) {
  const std::vector<std::array<const char*, 2>> cases = {
      {"From 2026-10-01 to 2026-10-15", "2026-10-22"},
      {"The launch is on Tuesday", "2026-10-22"},
      {"Retry 5 times, 10-20 s apart", "7"},
      {"Due on 2026-10-15", "2027"},
      {"The release goes out on Tuesday.", "Thursday"},
      {"The release goes out on Tuesday.", "next Thursday at 3 pm"},
      {"Project Alpha is led by the Lisbon team.", "Project Beta"},
      {"I live in Leeds", "New York"},
      {"发布窗口是周二上午", "周四"},
      {"发布窗口是周二上午", "下周四下午三点"},
      {"上传上限是 20 MB", "200 MB"},
      {"我住在北京朝阳区", "上海浦东新区"},
  };
  for (const auto& [current, value] : cases) {
    SCOPED_TRACE(value);
    const auto revised = revise_content(current, {.new_value = value});
    ASSERT_FALSE(revised);
    EXPECT_THAT(revised.error().hint, testing::AllOf(HasSubstr("`content`"), HasSubstr("`old_value`")));
  }
}

TEST(Revise, OldValueMustOccurOnce) {
  EXPECT_EQ(must(revise_content("周二发布", {.new_value = "周四", .old_value = "周二"})), "周四发布");
  EXPECT_EQ(must(revise_content("tea and cake", {.new_value = "", .old_value = " and cake"})), "tea");
  EXPECT_EQ(must(revise_content("tea", {})), "tea");
  EXPECT_THAT(refusal(revise_content("tea", {.new_value = "x", .old_value = "jam"})).message, HasSubstr("not in"));
  EXPECT_THAT(refusal(revise_content("aaa", {.new_value = "x", .old_value = "aa"})).message, HasSubstr("more than"));
  EXPECT_THAT(refusal(revise_content("tea", {.new_value = "", .old_value = "tea"})).message, HasSubstr("blank"));
}

}  // namespace
}  // namespace memoor
