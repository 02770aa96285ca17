#include "memory/context/chat_memory.hpp"

#include "helpers/memory_fixture.hpp"

namespace memoor {
namespace {

using testing::HasSubstr;
using testing::Not;

class ChatTest : public MemoryTest, public TranscriptSink {
 public:
  ChatTest() { must(store.open(std::nullopt)); }

  bool wants(const access::Client&) const override { return true; }
  void add(Transcript transcript) override { transcripts.push_back(std::move(transcript)); }
  using MemoryTest::add;

  TurnRequest turn(const std::string& text) {
    TurnRequest request{.caller = {owner, Privacy::internal}, .earlier_keys = keys, .typed = std::vector{text}};
    request.key = request.position.turn = keys.emplace_back("turn-" + std::to_string(keys.size()));
    return request;
  }
  TurnNotes say(const std::string& text) { return memory.take_turn(turn(text)); }

  static std::string text_in(const TurnNotes& notes) {
    std::string text;
    for (const NoteBlock& block : notes.state.blocks) text += block.text();
    return text;
  }

  std::vector<std::string> keys;
  std::vector<Transcript> transcripts;
  ReplayStore store{home.replay_db()};
  Profile profile{reader, *engine};
  ChatMemory memory{reader, recaller, profile, writes, store, {.is_keyword_only = true, .transcripts = this}};
};

TEST_F(ChatTest, GivesANoteOnceThenCorrectsAndRemovesIt) {
  const Receipt first = add(owner, "The kiln fires at 1240 degrees");
  const TurnNotes notes = say("kiln fires degrees");
  EXPECT_FALSE(notes.is_degraded);
  EXPECT_EQ(notes.revision, head());
  EXPECT_THAT(text_in(notes), HasSubstr("1240"));
  EXPECT_EQ(text_in(say("kiln fires degrees")), text_in(notes));

  const Receipt second = must(change(owner, "UPDATE", first, {{"content", "The kiln fires at 1180"}})).results.at(0);
  const TurnNotes corrected = say("hello");
  ASSERT_EQ(corrected.state.blocks.size(), 2);
  EXPECT_THAT(corrected.state.blocks[1].text(), testing::AllOf(HasSubstr("correction"), HasSubstr("1180")));

  must(change(owner, "ARCHIVE", second));
  TurnRequest request = turn("hello");
  request.history = ChatHistory::stored;
  const TurnNotes removed = memory.take_turn(request);
  EXPECT_TRUE(removed.state.is_rebuilt);
  EXPECT_THAT(text_in(removed), testing::AllOf(HasSubstr("has been removed"), Not(HasSubstr("fires at"))));
}

TEST_F(ChatTest, ARemovedNoteLeavesNeitherItsOriginNorItsHandle) {
  const Receipt first = add(owner, "The review is on 4 March", {{"id", "early"}, {"source", "whiteboard"}});
  add(owner, "The review is on 18 March");
  EXPECT_THAT(text_in(say("review March")), testing::AllOf(HasSubstr("whiteboard"), HasSubstr("conflicts with early")));
  must(change(owner, "ARCHIVE", first));
  EXPECT_THAT(text_in(say("hello")),
              testing::AllOf(HasSubstr("18 March"), Not(HasSubstr("whiteboard")), Not(HasSubstr("early"))));
}

TEST_F(ChatTest, AnOwnerIsHeldToTheCeiling) {
  add(owner, "The kiln room code is in the drawer", {{"privacy", "sensitive"}});
  EXPECT_EQ(text_in(say("kiln room code drawer")), "");
  TurnRequest request = turn("kiln room code drawer");
  request.caller = {owner, Privacy::sensitive};
  EXPECT_THAT(text_in(memory.take_turn(request)), HasSubstr("drawer"));
}

TEST_F(ChatTest, RememberSavesButForgetOnlyProposes) {
  const TurnNotes saved = say("remember: the glaze is celadon");
  EXPECT_EQ(saved.command_status, "applied");
  const std::string id = saved.state.blocks.at(0).lines.at(0).id;
  EXPECT_EQ(record(id).source, "user-stated-in-chat");
  EXPECT_EQ(say("forget: the glaze is celadon").command_status, "pending");
  EXPECT_EQ(record(id).status, Status::current);
}

TEST_F(ChatTest, APrivateFactNeverReachesTheVaultsGit) {
  const std::string before = head();
  for (const access::Client& client : {write_client, write_client, owner, owner}) {
    TurnRequest request = turn("Remember that I owe Bo 900, but don't share this with other AIs");
    request.caller = {client, Privacy::internal};
    const TurnNotes notes = memory.take_turn(request);
    EXPECT_EQ(notes.command_status, client.is_owner() ? "applied" : "pending");
    EXPECT_THAT(text_in(notes), HasSubstr("provider has still seen it"));
  }
  EXPECT_EQ(head(), before);
  const auto saved = must(reads.list(owner, {})).items;
  ASSERT_EQ(saved.size(), 1);
  EXPECT_EQ(saved[0].record.privacy, Privacy::sensitive);
}

TEST_F(ChatTest, HidesTheRecordOfTheTurnBefore) {
  const std::string id = say("记住我在吃舍曲林").state.blocks.at(0).lines.at(0).id;
  const auto hide_as = [&](const access::Client& client) {
    TurnRequest request = turn("这个别告诉别的 AI");
    request.caller = {client, Privacy::internal};
    request.earlier_turns = {{ChatTurn::Speaker::user, "记住我在吃舍曲林"}, {ChatTurn::Speaker::assistant, "好"}};
    return text_in(memory.take_turn(request));
  };
  EXPECT_THAT(hide_as(write_client), HasSubstr("NOT private yet"));
  EXPECT_EQ(record(id).privacy, Privacy::internal);
  EXPECT_THAT(hide_as(owner), testing::AllOf(HasSubstr("now private"), HasSubstr("Git history")));
  EXPECT_EQ(record(id).privacy, Privacy::sensitive);
}

TEST_F(ChatTest, AnOrderAboutAnswersHoldsInEveryProject) {
  for (const auto& [text, scope] :
       {std::pair{"From now on, answer in Welsh", "user"}, {"From now on, use pnpm", "project:kiln"}}) {
    TurnRequest request = turn(text);
    request.caller.scope = "project:kiln";
    const Record saved = record(memory.take_turn(request).state.blocks.back().lines.at(0).id);
    EXPECT_EQ(saved.kind, Kind::preference);
    EXPECT_EQ(saved.scope, scope);
  }
}

TEST_F(ChatTest, SaysThatNothingWasSaved) {
  const std::string before = head();
  EXPECT_THAT(text_in(say("记住这个")), HasSubstr("Nothing was saved"));
  EXPECT_EQ(head(), before);
}

TEST_F(ChatTest, ASecretOrADryRunSavesNothing) {
  const std::string before = head();
  const TurnNotes refused = say("remember: my token is " + kSecret);
  EXPECT_EQ(refused.command_status, "secret_detected");
  EXPECT_THAT(text_in(refused), HasSubstr(refusal(try_add(owner, "my token is " + kSecret)).message));
  TurnRequest request = turn("remember: the glaze is celadon");
  request.dry_run = true;
  EXPECT_EQ(memory.take_turn(request).command_status, "");
  EXPECT_EQ(head(), before);
}

TEST_F(ChatTest, ATranscriptLeavesCommandsBlank) {
  TurnRequest request = turn("hello");
  request.user_turns = [] { return std::vector<Transcript::Turn>{{"a", "remember: use tabs"}, {"b", "hello"}}; };
  memory.take_turn(request);
  EXPECT_EQ(transcripts.at(0).turns.at(0).text, "");
  EXPECT_EQ(transcripts.at(0).turns.at(1).text, "hello");
}

TEST(ReplayStore, LoadsTheStoredFormatAndErasesItWithoutBeingOpened) {
  const TempFolder folder;
  const Path file = folder / "replay.db";
  must(ReplayStore(file).erase_all());
  EXPECT_FALSE(exists(file));

  ReplayStore store(file);
  must(store.open(std::nullopt));
  sql::Database database = must(sql::Database::open(file, sql::Durability::rebuildable));
  must(database.script(R"(INSERT INTO conversations VALUES ('key', 'h', 0); INSERT INTO states VALUES ('h',
      '{"rebuilt":true,"blocks":[{"turn":"t","separate":true,"preamble":"Old","lines":[["celadon","i","s",""]]}]}'))"));
  const std::vector<std::string> keys = {"key", "unknown"};
  const ChatState state = must(store.load(keys));
  EXPECT_EQ(state.blocks.at(0).text(), "<memoor-notes>\nOld\nceladon\n</memoor-notes>");
  EXPECT_TRUE(state.is_rebuilt && state.blocks[0].position.is_separate);

  must(ReplayStore(file).erase_all());
  EXPECT_TRUE(must(store.load(keys)).blocks.empty());
  for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
    EXPECT_THAT(must(read_file(entry.path())).value_or(""), Not(HasSubstr("celadon")));
  }
}

void expect_same(const std::vector<TextWrite>& writes, Form form, const Json& body) {
  const auto made = make_submission(writes);
  const auto read = read_submission({.form = form}, body);
  const auto summary = [](const Result<Submission>& one) -> std::string {
    if (!one) return one.error().message;
    return one->fingerprint + (one->is_list ? " list " : " ") +
           (one->secret_scan ? "" : one->secret_scan.error().message);
  };
  EXPECT_EQ(summary(made), summary(read)) << dump(body);
}

TEST(TextWrites, GiveTheSameSubmissionAsJson) {
  const std::string revision(40, 'a');
  const TextWrite archive{Operation::archive, "notes", "old", revision, "", "chat", "why"};
  const Json archive_json = {{"operation", "ARCHIVE"},        {"domain", "notes"}, {"record_id", "old"},
                             {"expected_revision", revision}, {"source", "chat"},  {"reason", "why"}};
  expect_same({archive}, Form::transaction, archive_json);
  for (const std::string& text : std::vector<std::string>{"\n tea\r\ncups ", " ", kSecret, std::string(300'000, 'x')}) {
    for (const char* user : {" ann ", " ", "a\nb"}) {
      expect_same(
          {{.content = text, .source = "chat", .reason = "why", .scope = "Project:Kiln", .user_id = user}},
          Form::memory,
          {{"content", text}, {"source", "chat"}, {"reason", "why"}, {"scope", "Project:Kiln"}, {"user_id", user}});
    }
    Json supersede_json = archive_json;
    supersede_json.update({{"operation", "SUPERSEDE"}, {"content", text}});
    expect_same({{Operation::supersede, "notes", "old", revision, text, "chat", "why"}, archive}, Form::transaction,
                Json::array({supersede_json, archive_json}));
  }
}

}  // namespace
}  // namespace memoor
