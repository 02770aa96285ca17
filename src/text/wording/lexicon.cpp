#include <cstdint>
#include <ranges>
#include <set>
#include <unordered_map>

#include "support/text.hpp"
#include "support/time.hpp"
#include "text/wording/term.hpp"

namespace memoor::wording {
namespace {

/// Groups are separated by commas and spellings by `|`. A group's first spelling is its key, and `*` marks an English
/// word that takes the regular endings.
struct WordList {
  TermType type;
  std::string_view groups;
  Scale scale = Scale::none;
  Connector connector = Connector::none;
};

constexpr WordList kWords[] = {
    {TermType::article, "a|an,the,this|这个"},
    {TermType::filler, "please,now|currently|现在|目前,also|也,呢|啊|呀|哦|啦"},
    {TermType::emphasis, "always|总是|一律|一直|统一,really|very|很|非常,都"},
    {TermType::connector,
     "is|am|are|be|is called|are called|is named|name is|是|为|就是|叫|名字是|名字叫|设为|设置为|定为", Scale::none,
     Connector::be},
    {TermType::connector, "have|has|有", Scale::none, Connector::have},
    {TermType::connector, "'s|的", Scale::none, Connector::of},
    {TermType::connector, "在|位于|定在|定于", Scale::none, Connector::at},
    {TermType::first_person, "i|I|me|我,we|us|我们"},
    {TermType::negation, "not|no|never|do not|does not|don't|doesn't|不|不要|从不|请勿|请不要|勿"},
    {TermType::qualifier,
     "only|只|仅,must|必须,should|应该,can|能|可以|允许,may,might|可能,will,would,could,every|each|per|每|每个,"
     "at least|至少|最少,at most|最多|不超过,used to|曾经"},
    {TermType::preposition, "in,at,on,for,with,to,from|从,of,by,as,about,into"},
    {TermType::conjunction, "and|和|与|、,or|或|或者"},
    {TermType::ordering, "than|比,over,before|前|之前,after|后|之后,then|再|然后,先,rather than|instead of|而不是"},
    {TermType::attribute,
     "live*|住|居住,based,hosted|部署,default|默认,favourite|favorite|最喜欢|最爱,owner|负责人,manager|经理,"
     "boss|老板,address|地址,birthday|生日,version|版本,email|e-mail|email address|邮箱|邮箱地址,"
     "surname|last name|姓,phone number|电话|电话号码,手机号|手机号码,timezone|time zone|时区,"
     "due|deadline|due date|截止|截止日期|截止时间"},
    {TermType::change,
     "anymore|any more|any longer,instead,moved to|has moved to|changed to|has changed to|switched to|postponed to|"
     "rescheduled to|has been moved to|has been changed to|has been postponed to|has been rescheduled to|改到|改为|"
     "改成|换成|换到|变成|变为|推迟到|提前到|延长到|调整为|调整到"},
    {TermType::word,
     "like*|prefer*|喜欢|偏好|爱,hate*|讨厌,use*|用|使用|用的是,work*|工作,enable*|开启|启用,disable*|关闭|禁用,"
     "已经|已,without,was|were,did,"
     // Words in which a character from above means something else.
     "目的,的确,存在,在线,实在,成都,首都,都市,华为,行为,认为,作为,因为,为了,为什么,有机,有效,有限,有关,只有,所有,"
     "申请,邀请,请求,请假,请客,一起,一样,一定,一般,唯一,万一,前端,后端,前台,后台,功能,性能,智能,技能,比较,比赛,比例,"
     "先生,优先,费用,作用,应用,用户,信用"},
    {TermType::unit,
     "second*|sec*|秒|秒钟,minute*|mins|分钟,hour*|hr*|小时|个小时,day*|天,week*|周|星期|个星期|礼拜,month*|个月,"
     "year*|年,ms|millisecond*|毫秒",
     Scale::duration},
    {TermType::unit,
     "$|dollar*|USD|美元|美金,€|euro*|EUR|欧元,£|GBP|英镑,元|块|块钱|yuan,%|percent|per cent,"
     "km|kilometre*|kilometer*|公里|千米,metre*|meter*|米,cm|centimetre*|centimeter*|厘米,"
     "kg|kilo*|kilogram*|公斤|千克,mg|milligram*|毫克,mile*,degree*|度,KB|kilobyte*,MB|megabyte*,GB|gigabyte*,"
     "TB|terabyte*,years old|岁",
     Scale::amount},
    {TermType::time,
     "monday*|周一|星期一|礼拜一,tuesday*|周二|星期二|礼拜二,wednesday*|周三|星期三|礼拜三,"
     "thursday*|周四|星期四|礼拜四,friday*|周五|星期五|礼拜五,saturday*|周六|星期六|礼拜六,"
     "sunday*|周日|周天|星期日|星期天|礼拜天,weekend*|周末,weekday*|工作日,today|今天,tomorrow|明天,yesterday|昨天",
     Scale::weekday},
    {TermType::time,
     "morning*|早上|早晨|上午,凌晨,noon|midday|中午,afternoon*|下午,evening*|晚上,night*|夜里,a.m|AM,pm|p.m|PM",
     Scale::day_part},
    {TermType::number,
     "0|zero,1|one,2|two,3|three,4|four,5|five,6|six,7|seven,8|eight,9|nine,10|ten,11|eleven,12|twelve,13|thirteen,"
     "14|fourteen,15|fifteen,16|sixteen,17|seventeen,18|eighteen,19|nineteen,20|twenty,30|thirty,40|forty,50|fifty,"
     "60|sixty,70|seventy,80|eighty,90|ninety"},
    {TermType::number, "1|first,3|third,4|fourth,5|fifth,6|sixth,7|seventh,8|eighth,9|ninth,10|tenth", Scale::ordinal},
};

/// Spellings that stand for several terms, as `terms=spelling|spelling`.
constexpr std::string_view kContractions =
    "not can=cannot|can't|can not|不可以|禁止|严禁|不得|不准|不许|不可,not must=need not|needn't|不必|无需,"
    "must not=mustn't,should not=shouldn't,will not=won't,would not=wouldn't,could not=couldn't,did not=didn't,"
    "is not=isn't|aren't,was not=wasn't|weren't,"
    "have not=haven't|hasn't|do not have|does not have|don't have|doesn't have,not anymore=no longer|不再,"
    "not like=dislike|dislikes,i is=I'm|i'm,i have=I've|i've,i will=I'll|i'll,we is=we're,we have=we've,"
    "we will=we'll,it is=it's,he is=he's,she is=she's,that is=that's,there is=there's,they is=they're,you is=you're,"
    "i 's=my,we 's=our,every day=daily|每日,every week=weekly,every month=monthly|每月|每个月,"
    "every year=yearly|annually,every hour=hourly,every day night=nightly|every night|each night,"
    "every day morning=every morning|each morning,every day evening=every evening|each evening|每晚,not 用=别用,"
    "改为 用=改用|换用,改为 live=搬到|搬到了,1 time=once,2 times=twice";

/// A verb, then its irregular past forms.
constexpr std::string_view kIrregular =
    "begin|began|begun,break|broke|broken,bring|brought,build|built,buy|bought,choose|chose|chosen,come|came,"
    "drink|drank,feed|fed,feel|felt,wake|woke,drive|drove|driven,eat|ate|eaten,fly|flew|flown,get|got,"
    "give|gave|given,go|went,hold|held,keep|kept,know|knew|known,lead|led,lose|lost,make|made,meet|met,pay|paid,"
    "run|ran,see|saw|seen,sell|sold,send|sent,sleep|slept,speak|spoke|spoken,spend|spent,swim|swam,take|took|taken,"
    "teach|taught,tell|told,win|won,write|wrote|written";

/// Groups of antonyms and alternatives. Only one word of a group can be true in the same statement.
constexpr std::string_view kOpposites =
    "like|hate,tabs|spaces,love|hate,enable|disable,on|off,before|after,at least|at most,with|without,true|false,"
    "public|private,allow|forbid|block,required|optional,light|dark,more|less,faster|slower,include|exclude,"
    "accept|reject,ascending|descending,uppercase|lowercase,single|double,single|married|divorced,单|双,深|浅,快|慢,"
    "高|低,多|少,升|降,red|green|blue|yellow|black|white|grey|purple,红|绿|蓝|黄|黑|白|灰|紫";

struct TextHash {
  using is_transparent = void;
  size_t operator()(std::string_view text) const { return std::hash<std::string_view>{}(text); }
};

struct LexiconEntry {
  Terms terms;
  bool is_prefix = false;
};

bool is_vowel(char letter) { return std::string_view("aeiouy").contains(letter); }

class Lexicon {
 public:
  Lexicon() {
    for (const WordList& words : kWords) {
      for (const auto group : split(words.groups, ',')) add_group(words, split(group, '|'));
    }
    for (const std::string_view month : kMonthNames) {
      // `Mar`, `Jun` and `Jul` are not read as months.
      const bool has_short_form = month != "March" && month != "June" && month != "July";
      add_group({TermType::time, "", Scale::month}, {month, has_short_form ? month.substr(0, 3) : month});
    }
    add("Sept", terms_of("September"));
    for (const auto group : split(kIrregular, ',')) {
      const auto forms = split(group, '|');
      Term term = terms_of(forms[0]).front();
      term.form = WordForm::past;
      term.written.clear();
      for (const auto past : std::span(forms).subspan(1)) add(past, {term});
    }
    add("没", {{.type = TermType::negation, .key = "not", .form = WordForm::past}});
    add("没有", terms_of("没"));
    for (const auto group : split(kContractions, ',')) {
      const auto sides = split(group, '=');
      Terms terms;
      for (const auto word : split(sides[0], ' ')) terms.append_range(terms_of(word));
      for (const auto spelling : split(sides[1], '|')) add(spelling, terms);
    }
  }

  const LexiconEntry& find(std::string_view text) const {
    static const LexiconEntry missing;
    const auto found = entries_.find(text);
    return found == entries_.end() ? missing : found->second;
  }

  Terms terms_of(std::string_view word) const {
    const Terms& known = find(word).terms;
    return known.empty() ? Terms{stem_word(word)} : known;
  }

 private:
  void add(std::string_view spelling, Terms terms) {
    entries_[std::string(spelling)].terms = std::move(terms);
    for (size_t end = 0; end < spelling.size();) {
      const bool chinese = is_cjk(next_char(spelling, end));
      if (end < spelling.size() && (chinese || spelling[end] == ' ')) {
        entries_[std::string(spelling.substr(0, end))].is_prefix = true;
      }
    }
  }

  void add_group(const WordList& words, const std::vector<std::string_view>& spellings) {
    const auto bare = [](std::string_view spelling) { return std::string(spelling.substr(0, spelling.find('*'))); };
    const Term term{.type = words.type, .key = bare(spellings[0]), .connector = words.connector, .scale = words.scale};
    for (const auto spelling : spellings) {
      add(bare(spelling), {term});
      if (spelling.ends_with('*')) add_endings(bare(spelling), term);
    }
  }

  void add_endings(const std::string& word, Term term) {
    const auto put = [&](const std::string& spelling, WordForm form) {
      term.form = form;
      add(spelling, {term});
    };
    const std::string cut = word.substr(0, word.size() - 1);
    const bool y_to_i = word.ends_with('y') && !is_vowel(cut.back());
    put(y_to_i ? cut + "ies" : word + (word.ends_with("sh") ? "es" : "s"), WordForm::s);
    if (term.type == TermType::time || term.type == TermType::unit) return;
    for (const std::string& stem : {word.ends_with('e') ? cut : word, word + word.back()}) {
      put(y_to_i ? cut + "ied" : stem + "ed", WordForm::past);
      put(stem + "ing", WordForm::ing);
    }
  }

  std::unordered_map<std::string, LexiconEntry, TextHash, std::equal_to<>> entries_;
};

const Lexicon& lexicon() {
  static const Lexicon built;
  return built;
}

/// `kOpposites`, as keys.
const std::vector<std::vector<std::string>>& opposites() {
  static const auto groups = [] {
    std::vector<std::vector<std::string>> all;
    for (const auto group : split(kOpposites, ',')) {
      all.emplace_back();
      for (const auto word : split(group, '|')) all.back().push_back(lexicon().terms_of(word).front().key);
    }
    return all;
  }();
  return groups;
}

std::optional<int64_t> value_of(char32_t character) {
  constexpr std::array kValues = {0, 0, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9, 10, 100, 1000, 10'000};
  const size_t found = std::u32string_view(U"零〇一二两三四五六七八九十百千万").find(character);
  return found < kValues.size() ? std::optional(kValues[found]) : std::nullopt;
}

/// Adds up digits and the powers of ten after them.
std::optional<int64_t> sum_of(std::span<const int64_t> values) {
  int64_t total = 0, digit = 0, power = 100'000, last_place = 1;
  if (values[0] > 10) return std::nullopt;
  for (const int64_t value : values) {
    if (value < 10) {
      if (digit != 0) return std::nullopt;
      digit = value;
      if (value == 0) last_place = 1;
      continue;
    }
    if (value == 10'000 && total < value) {
      total = (total + digit) * value;
    } else if (value < power) {
      total += (digit == 0 ? 1 : digit) * value;
    } else {
      return std::nullopt;
    }
    digit = 0;
    power = value;
    last_place = value / 10;  // 一千五 is 1,500.
  }
  return total + digit * last_place;
}

}  // namespace

Phrase look_up(std::string_view text) { return lexicon().find(text).terms; }

Term month_term(int month) { return look_up(kMonthNames.at(month - 1)).front(); }

bool is_phrase_prefix(std::string_view text) { return lexicon().find(text).is_prefix; }

Term stem_word(std::string_view word) {
  Term term{.key = std::string(word), .written = std::string(word)};
  std::string& key = term.key;
  const auto strip = [&](std::string_view ending, WordForm form) {
    if (!key.ends_with(ending) || key.size() < ending.size() + 3) return false;
    key.resize(key.size() - ending.size());
    term.form = form;
    return true;
  };
  if (key.size() < 3 || static_cast<unsigned char>(key.back()) >= 0x80) return term;
  if (!key.ends_with("ss") && !key.ends_with("eed") && !strip("s", WordForm::s) && !strip("ing", WordForm::ing)) {
    strip("ed", WordForm::past);
  }
  if (key.ends_with('e')) key.pop_back();
  if (key.ends_with('y')) key.back() = 'i';
  if (key.size() > 3 && key.back() == key[key.size() - 2]) key.pop_back();
  return term;
}

bool are_opposites(std::string_view one, std::string_view other) {
  return one != other && std::ranges::any_of(opposites(), [&](const auto& keys) {
           return std::ranges::contains(keys, one) && std::ranges::contains(keys, other);
         });
}

bool has_opposite(std::string_view key) {
  static const auto keys = std::ranges::to<std::set<std::string, std::less<>>>(std::views::join(opposites()));
  return keys.contains(key);
}

Numeral read_chinese_numeral(std::string_view text) {
  std::vector<int64_t> values;
  std::string spelt;
  size_t length = 0;
  for (size_t next = 0; next < text.size(); length = next) {
    const auto value = value_of(next_char(text, next));
    if (!value) break;
    values.push_back(*value);
    if (*value < 10) spelt += std::to_string(*value);
  }
  if (values.empty()) return {};
  if (spelt.size() == values.size() && spelt.size() >= 4) return {spelt, length};  // 二〇二六
  const auto sum = sum_of(values);
  return {sum ? std::to_string(*sum) : std::string(text.substr(0, length)), length};
}

}  // namespace memoor::wording
