#include <re2/re2.h>

#include <algorithm>

#include "record/layout.hpp"
#include "record/policy.hpp"
#include "record/yaml.hpp"
#include "support/text.hpp"

namespace memoor {
namespace {

enum class PolicyKey { review, folders, commit_sensitive, adopted, ignore, memoor_format };
constexpr auto kPolicyKeys =
    std::to_array<std::string_view>({"review", "folders", "commit_sensitive", "adopted", "ignore", "memoor_format"});
constexpr const auto& names_of(PolicyKey) { return kPolicyKeys; }

enum class FolderKey { path, domain, privacy };
constexpr auto kFolderKeys = std::to_array<std::string_view>({"path", "domain", "privacy"});
constexpr const auto& names_of(FolderKey) { return kFolderKeys; }

const Message kHeaderHint =
    msg("policy.start_with_header", "Start the file with its settings, between two lines of three dashes.");

std::unexpected<Error> refuse_line(size_t at, const Message& cause, Message hint) {
  return fail(Code::unreadable_file, msg("policy.fault", "{}, line {}: {}.", kPolicyPath, at + 1, cause),
              std::move(hint));
}

Json as_list(const Json& value) { return value.is_array() ? value : Json::array({value}); }

/// Reads one top-level key into the policy.
class SettingReader {
 public:
  SettingReader(Lines lines, const YamlMember& member, Policy& policy)
      : lines_(lines), member_(member), policy_(policy) {}

  Result<PolicyKey> read() {
    if (member_.key.empty() || member_.loose) {
      return refuse("", msg("policy.not_key_value", "this is not of the form `key: value`"),
                    msg("policy.use_ascii_colon", "Use an ASCII colon, with a space after it."));
    }
    const PolicyKey key = TRY(choice<PolicyKey>(member_.key));
    const auto value = read_yaml(member_.typed);
    if (!value) return refuse("", msg("policy.bad_value", "the value of `{}` {}", name_of(key), value.error()));
    // An empty `adopted` is an error: treating it as "not adopted" would expose the user's notes.
    if (value->is_null() && key != PolicyKey::adopted) return key;
    switch (key) {
      case PolicyKey::review: TRY(read_review(*value)); break;
      case PolicyKey::folders: TRY(read_folders(*value)); break;
      case PolicyKey::commit_sensitive: policy_.commit_sensitive = TRY(flag(*value)); break;
      case PolicyKey::adopted: policy_.adopted = TRY(choice<Adoption>(TRY(text(*value)))); break;
      case PolicyKey::ignore: TRY(read_ignore(*value)); break;
      case PolicyKey::memoor_format: TRY(read_format(*value)); break;
    }
    return key;
  }

 private:
  /// The error gives the number of the member's first line that contains `word`.
  std::unexpected<Error> refuse(std::string_view word, const Message& cause, Message hint = {}) const {
    const Lines own = member_.lines.of(lines_);
    const auto found = std::ranges::find_if(own, [&](std::string_view line) { return line.contains(word); });
    const size_t offset = found == own.end() ? 0 : static_cast<size_t>(found - own.begin());
    return refuse_line(member_.lines.first + offset, cause, std::move(hint));
  }

  Result<std::string> text(const Json& value) const {
    if (value.is_string()) return value.get<std::string>();
    return refuse("", msg("policy.not_a_word", "`{}` has a list, a map or nothing where a word belongs", member_.key));
  }

  Result<bool> flag(const Json& value) const {
    if (const auto parsed = parse_flag(TRY(text(value)))) return *parsed;
    return refuse("", msg("policy.not_a_flag", "`{}` must be `true` or `false`", member_.key));
  }

  template <Named E>
  Result<E> choice(std::string_view word, Message hint = {}) const {
    if (const auto value = parse_name<E>(word)) return *value;
    if (const auto close = closest_name(names_of(E{}), word))
      hint = msg("common.did_you_mean", "Did you mean `{}`?", *close);
    return refuse(word, msg("policy.unknown_word", "{} is not one of {}", quote(word), join(names_of(E{}), ", ")),
                  std::move(hint));
  }

  /// Refuses a path that can never match, because its folder would silently stay unprotected.
  Result<std::string> folder(std::string_view typed) const {
    std::string path = as_rule_path(trim(typed));
    if (is_blank(typed) || typed.find_first_of("*?\\") != std::string_view::npos ||
        std::ranges::contains(split(path, '/'), "..")) {
      return refuse(
          typed, msg("policy.not_a_folder", "{} is not a folder of the vault", quote(typed)),
          msg("policy.write_path", "Write its path from the top of the vault, with `/` and without wildcards."));
    }
    return path;
  }

  Result<> read_review(const Json& value) {
    policy_.review.clear();
    policy_.review_folders.clear();
    for (const Json& item : as_list(value)) {
      const std::string words = TRY(text(item));
      for (const auto piece : split(words, ',')) {
        const std::string_view word = trim(piece);
        if (word.contains('/')) {
          policy_.review_folders.push_back(TRY(folder(word)));
        } else {
          policy_.review.insert(TRY(
              choice<ReviewRule>(word, msg("policy.add_slash", "Write a folder with a slash, such as `decisions/`."))));
        }
      }
    }
    return {};
  }

  Result<> read_format(const Json& value) const {
    if (TRY(text(value)) == std::to_string(kVaultFormat)) return {};
    return refuse("", msg("policy.bad_format", "`memoor_format` must be {}", kVaultFormat));
  }

  Result<> read_ignore(const Json& value) {
    for (const Json& item : as_list(value)) policy_.ignore.push_back(TRY(folder(TRY(text(item)))));
    return {};
  }

  Result<> read_folders(const Json& value) {
    if (!value.is_structured()) {
      return refuse("", msg("policy.folders_need_rules", "`folders` must give rules for each folder"),
                    msg("policy.rule_example", "For example: `Journal: {{ privacy: sensitive }}`."));
    }
    for (auto rule = value.begin(); rule != value.end(); ++rule) {
      TRY(add_folder(value.is_object() ? rule.key() : Message(), *rule));
    }
    return {};
  }

  /// `settings` is a map, or a privacy level alone.
  Result<> add_folder(std::string path, const Json& settings) {
    FolderRule rule;
    const Json map = settings.is_object() ? settings : Json{{"privacy", settings}};
    for (auto setting = map.begin(); setting != map.end(); ++setting) {
      const std::string word = TRY(text(*setting));
      switch (TRY(choice<FolderKey>(setting.key()))) {
        case FolderKey::path: path = word; break;
        case FolderKey::domain: rule.domain = TRY(domain(word)); break;
        case FolderKey::privacy:
          rule.privacy = parse_privacy(word) ? parse_privacy(word) : TRY(choice<Privacy>(word));
          break;
      }
    }
    rule.path = TRY(folder(path));
    if (std::ranges::contains(policy_.folders, fold(rule.path), [](const FolderRule& one) { return fold(one.path); })) {
      return refuse(path, msg("policy.folder_twice", "the folder {} is given twice", quote(path)));
    }
    policy_.folders.push_back(std::move(rule));
    return {};
  }

  Result<std::string> domain(std::string_view word) const {
    auto name = parse_domain(word);
    return name ? name
                : refuse(word, msg("policy.bad_domain", "{} is not a domain's name", quote(word)), name.error().hint);
  }

  Lines lines_;
  const YamlMember& member_;
  Policy& policy_;
};

/// Refuses a setting that appears below the header and not in it. Ignoring it could expose private notes.
Result<> check_misplaced_settings(Lines lines, size_t first, const std::set<PolicyKey>& given) {
  static const RE2 setting(R"re(\s*["']?([\w-]+)["']?\s*[:：=].*)re");
  for (size_t at = first; at < lines.size(); ++at) {
    std::string word;
    const auto key = RE2::FullMatch(lines[at], setting, &word) ? parse_name<PolicyKey>(word) : std::nullopt;
    // `Ignore:` and `Adopted:` also start ordinary sentences.
    const bool is_prose = key >= PolicyKey::adopted && !lines[at].contains(name_of(*key));
    if (key && !is_prose && !given.contains(*key)) {
      return refuse_line(at, msg("policy.outside_header", "`{}` stands outside the header", name_of(*key)),
                         kHeaderHint);
    }
  }
  return {};
}

}  // namespace

Result<> check_vault_format(std::string_view policy) {
  // A pattern is used because this version may be unable to parse the rest of a newer header.
  static const RE2 setting(R"re((?m)^["']?memoor_format["']?\s*:\s*["']?(\d{1,9}))re");
  int format = 1;
  if (!RE2::PartialMatch(policy, setting, &format) || format <= kVaultFormat) return {};
  return fail(Code::unreadable_file,
              msg("policy.newer_format",
                  "The vault was written by a newer Memoor: POLICY.md gives format {}, and this one reads up to {}.",
                  format, kVaultFormat),
              msg("policy.upgrade", "Upgrade Memoor on this machine."));
}

Result<Policy> parse_policy(std::string_view text) {
  if (const auto line = first_unreadable_line(text)) {
    return refuse_line(static_cast<size_t>(*line - 1), msg("policy.not_utf8", "the file is not UTF-8 text"),
                       msg("common.save_as_utf8", "Save it as UTF-8."));
  }
  TRY(check_vault_format(text));
  const auto lines = split_lines(text);
  const Lines written = without_outer_blanks(lines);
  if (written.empty()) return refuse_line(0, msg("policy.empty", "the file is empty"), kHeaderHint);
  // A page of prose alone sets nothing.
  Header header;
  if (const auto headers = find_headers(lines); !headers.empty() && &lines[headers[0].opener] == written.data()) {
    header = headers[0];
    if (!header.closed)
      return refuse_line(header.opener, msg("policy.header_not_closed", "the header is not closed"), kHeaderHint);
  }

  Policy policy;
  std::set<PolicyKey> given;
  for (const YamlMember& member : split_members(lines, header.yaml)) {
    const PolicyKey key = TRY(SettingReader(lines, member, policy).read());
    if (!given.insert(key).second) {
      return refuse_line(member.lines.first, msg("policy.key_twice", "`{}` is given twice", name_of(key)),
                         msg("policy.keep_one", "Keep one of the two."));
    }
  }
  TRY(check_misplaced_settings(lines, header.body(), given));
  return policy;
}

}  // namespace memoor
