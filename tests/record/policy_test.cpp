#include "record/policy.hpp"

#include "helpers/testing.hpp"
#include "record/layout.hpp"
#include "record/markdown.hpp"
#include "record/starter.hpp"

namespace memoor {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Policy policy_of(const std::string& settings) { return must(parse_policy("---\n" + settings + "\n---\n# Policy\n")); }

Privacy privacy_at(std::string_view path, const Policy& policy) { return apply_policy({}, path, policy).privacy; }

TEST(Policy, OfANewVaultAndOfProseAloneIsTheDefault) {
  const auto files = starter_files();
  const std::string starter =
      std::ranges::find_if(files, [](const auto& file) { return file.first == kPolicyPath; })->second;
  for (const std::string& text :
       {starter, "\uFEFF" + with_line_ends(starter, "\r\n"), std::string("# Policy\n\nBe brief.")}) {
    const Policy policy = must(parse_policy(text));
    EXPECT_EQ(policy.review, Policy{}.review);
    EXPECT_THAT(policy.review_folders, ElementsAre("decisions"));
    EXPECT_TRUE(policy.folders.empty());
    EXPECT_TRUE(policy.keeps_out_of_git(Privacy::sensitive));
  }
}

TEST(Policy, IsReadInEachForm) {
  const Policy policy = policy_of("Review: Pinned, /Work/\nCommit-Sensitive: Yes");
  EXPECT_THAT(policy.review, ElementsAre(ReviewRule::pinned));
  EXPECT_THAT(policy.review_folders, ElementsAre("Work"));
  EXPECT_FALSE(policy.keeps_out_of_git(Privacy::sensitive));
  EXPECT_TRUE(policy.keeps_out_of_git(Privacy::no_upload));
  for (const std::string rule :
       {"日记: sensitive", "./日记/: { privacy: Sensitive }", "- path: 日记\n    privacy: sensitive"}) {
    EXPECT_EQ(privacy_at("日记/a.md", policy_of("folders:\n  " + rule)), Privacy::sensitive) << rule;
  }
}

TEST(Policy, ThatIsNotUnderstoodIsRefusedWithItsLine) {
  const std::vector<std::array<const char*, 2>> cases = {
      {"", "line 1: the file is empty"},
      {"---\nreview: all\n\nProse.", "line 1: the header is not closed"},
      {"---\nreveiw: all\n---", "line 2: \"reveiw\" is not one of"},
      {"---\nreview: [all\n---", "line 2: the value of `review` is not valid YAML"},
      {"---\nreview: [decisions]\n---", "line 2: \"decisions\" is not one of"},
      {"---\nreview：all\n---", "line 2: this is not of the form"},
      {"---\nreview: all\nreview: []\n---", "line 3: `review` is given twice"},
      {"---\ncommit_sensitive: maybe\n---", "line 2: `commit_sensitive` must be"},
      {"---\nfolders:\n  A: public\n  B: secret\n---", "line 4: \"secret\" is not one of"},
      {"---\nfolders:\n  A: public\n  a/: sensitive\n---", "line 4: the folder \"a/\" is given twice"},
      {"---\nfolders:\n  Journal/*: sensitive\n---", "line 3: \"Journal/*\" is not a folder"},
      {"---\nfolders:\nJournal: sensitive\n---", "line 3: \"Journal\" is not one of"},
      {"---\n<<<<<<< HEAD\nreview: all\n=======\nreview: []\n>>>>>>> phone\n---", "line 2"},
      {"# Policy\n---\nreview: all\n---", "line 3: `review` stands outside the header"},
      {" ---\n review: all\n ---", "line 2: `review` stands outside"},
      {"+++\nreview = ['all']\n+++", "line 2: `review` stands outside"},
      {"---\nreview: all\n---\nfolders:\n  A: sensitive\n---", "line 4: `folders` stands outside"},
      {"---\n# \xB1\xB8\n---", "line 2: the file is not UTF-8"},
  };
  for (const auto& [text, cause] : cases) EXPECT_THAT(refusal(parse_policy(text)).message, HasSubstr(cause));
}

TEST(Policy, FailsClosed) {
  const Policy closed = fail_closed_policy(policy_of(
      "review: []\ncommit_sensitive: true\nfolders: {Work: internal, Diary: no-upload, domains/health: sensitive}"));
  const Record record;
  EXPECT_EQ(review_reason(closed, {"domains/notes.md", nullptr, &record}), "every write needs approval");
  EXPECT_TRUE(closed.keeps_out_of_git(Privacy::sensitive));
  EXPECT_EQ(privacy_at("domains/notes.md", closed), Privacy::internal);
  EXPECT_EQ(privacy_at("Diary/a.md", closed), Privacy::no_upload);
  for (const char* path : {"Work/a.md", "a.md", "domains/health/a.md"})
    EXPECT_EQ(privacy_at(path, closed), Privacy::sensitive) << path;
  EXPECT_EQ(privacy_at("domains/notes.md", fail_closed_policy(policy_of("folders: {/: no-upload}"))),
            Privacy::no_upload);
}

TEST(Placement, FollowsTheMostSpecificRuleAndNeverLowersPrivacy) {
  const Policy policy = policy_of("folders:\n  Café/Menu: internal\n  Café: {domain: People, privacy: sensitive}");
  EXPECT_EQ(privacy_at("CAFE\u0301/a.md", policy), Privacy::sensitive);
  EXPECT_EQ(privacy_at("Café/Menu/a.md", policy), Privacy::internal);
  EXPECT_EQ(privacy_at("Cafés/a.md", policy), Privacy::internal);
  EXPECT_EQ(apply_policy({.privacy = Privacy::no_upload}, "Café/Menu/a.md", policy).privacy, Privacy::no_upload);
  EXPECT_EQ(apply_policy({}, "Café/Menu/a.md", policy).domain, "people");
  EXPECT_NE(folder_rules_key(policy), folder_rules_key({}));
  EXPECT_EQ(folder_rules_key(policy_of("review: all")), folder_rules_key({}));
}

TEST(Placement, InAnAdoptedVaultClosesWhatNoRuleOpens) {
  const std::vector<std::string> closed = {"Sources", "sources", "domains/a: b.md"}, ignored = {"#模板", "a*", ""};
  const Policy held = must(parse_policy(adoption_policy(closed, ignored)));
  EXPECT_EQ(held.adopted, Adoption::held);
  EXPECT_THAT(held.ignore, ElementsAre("#模板"));
  for (const Policy& policy : {held, fail_closed_policy(held)}) {
    for (const char* path : {"a.md", "domains.md", "Work/a.md", "sources/a.md", "domains/a: b.md"}) {
      EXPECT_EQ(privacy_at(path, policy), Privacy::sensitive) << path;
    }
    EXPECT_EQ(privacy_at("domains/notes/a.md", policy), Privacy::internal);
  }
  const Policy opened = policy_of("Adopted: Released\nfolders: { Work: internal, Play: { domain: people } }");
  EXPECT_EQ(privacy_at("work/a.md", opened), Privacy::internal);
  EXPECT_EQ(privacy_at("Play/a.md", opened), Privacy::sensitive);
  for (const char* text : {"---\nadopted:\n---\n", "---\nadopted: yes\n---\n", "---\nreview:\n---\nadopted: held\n"}) {
    EXPECT_FALSE(parse_policy(text)) << text;
  }
  EXPECT_TRUE(parse_policy("# Policy\n\nIgnore: small talk.\n"));
}

TEST(Placement, FillsInTheDomainAndRetiresHistory) {
  EXPECT_EQ(apply_policy({.domain = "people"}, "domains/projects.md", {}).domain, "people");
  EXPECT_EQ(apply_policy({}, "domains/projects.md", {}).domain, "projects");
  EXPECT_EQ(apply_policy({.domain = "people"}, "sessions/a.md", {}).domain, "sessions");
  EXPECT_EQ(apply_policy({.kind = Kind::preference}, "a.md", {}).domain, "preferences");
  EXPECT_EQ(apply_policy({.scope = "project:x"}, "a.md", {}).domain, "projects");
  EXPECT_EQ(apply_policy({}, "a.md", {}).domain, "notes");
  EXPECT_EQ(apply_policy({}, "superseded/a.md", {}).status, Status::archived);
  EXPECT_EQ(apply_policy({.superseded_by = "b"}, "superseded/a.md", {}).status, Status::superseded);
}

TEST(Review, HoldsBackWhatThePolicyNames) {
  const Record plain, pinned{.pinned = true}, verified{.confidence = Confidence::verified};
  const Record open{.privacy = Privacy::open}, sensitive{.privacy = Privacy::sensitive},
      decision{.domain = "decisions"};
  const auto reason = [](const Record* before, const Record* after, std::string_view path = "a.md") {
    return review_reason({}, {path, before, after}).value_or("");
  };
  EXPECT_EQ(reason(nullptr, &plain), "");
  EXPECT_EQ(reason(&verified, &verified), "");
  const Record redated{.confidence = Confidence::verified, .effective_at = parse_timestamp("2030-01-01")};
  EXPECT_EQ(reason(&verified, &redated), "it changes when a verified record holds");
  EXPECT_EQ(reason(&plain, &verified), "it marks a record as verified");
  EXPECT_EQ(reason(&plain, &pinned), "it pins a record");
  EXPECT_EQ(reason(&pinned, nullptr), "it changes a pinned record");
  EXPECT_EQ(reason(nullptr, &sensitive), "it concerns a sensitive record");
  EXPECT_EQ(reason(&plain, &open), "it lowers a record's privacy");
  EXPECT_EQ(reason(nullptr, &plain, "Decisions/a.md"), "writes to decisions need approval");
  EXPECT_EQ(reason(nullptr, &decision), "writes to decisions need approval");
}

}  // namespace
}  // namespace memoor
