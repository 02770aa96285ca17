#include "record/personal_details.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "support/text.hpp"

namespace memoor {
namespace {

// Each pattern is a list of alternatives, tried on folded text: small letters, and ASCII digits and punctuation.
// A word that software and work also use, such as "diagnosis" or "balance", counts only in a phrase or with an amount.

constexpr std::string_view kHealthInEnglish =
    // Conditions
    R"(diabet\w+|prediabet\w+|cancer|tumou?rs?|leuka?emia|lymphoma|\w*(?:carcin|melan|sarc|myel|glauc)oma|asthma\w*|)"
    R"(epilep\w+|seizures?|migraines?|hypertensi\w+|hyp(?:er|o)thyroid\w*|thyroid|an(?:a)?emi[ac]|[a-z]{3,}itis|)"
    R"((?:scler|fibr|endometri|osteopor|cirrh|scoli|psych|tubercul|thromb|sten)osis|fibromyalgia|psoriasis|eczema|gout|)"
    R"(lupus|crohn\w*|c(?:o)?eliac|parkinson['’]s|alzheimer\w*|dementia|hiv|herpes|hpv|long covid|copd|pcos|ibs|gerd|)"
    R"(arrhythmia|fibrillation|pneumonia|apno?ea|insomnia|tinnitus|ulcers?|hernia\w*|concussion|disease|lactose intoleran\w+|)"
    R"(heart (?:attack|failure|condition|murmur)|had a stroke|kidney stones?|chronic (?:\w+ )?(?:pain|illness|fatigue)|)"
    R"(allerg(?:y|ies|ic)|anaphyla\w+|disability|wheelchair|hearing aids?|pacemaker|)"
    R"(syndrome|disorder|[a-z]{3,}(?:ectomy|plasty|lepsy|plegi[ac]|[aeo]penia|ycemia|idemia)|(?:neur|my|arthr)algia|)"
    R"((?:neur|my|retin|nephr)opathy|hashimoto['’]s|tourette\w*|cerebral palsy|sickle cell|sciatica|vertigo|cysts?|)"
    R"(fibroids?|gallstones?|ha?emorrhoids?|cataracts?|rosacea|acne|shingles|acid reflux|emphysema|aneurysm|obes\w+|)"
    R"(ha[sd] (?:covid|the flu)|chlamydia|syphilis|(?:an?|has) st[di]|immunocompromised|autoimmune|deaf|hearing loss|)"
    R"(colou?r-?blind\w*|(?:legally|is|am) blind|visually impaired|(?:iron|b12|vitamin \w+) deficien\w+|cramps|)"
    R"((?:medical|health) (?:condition|problem|issue|history)s?|)"
    // A part of the body with a complaint
    R"((?:bad|sore|broken?|fractured|sprained|torn|tore|injured|slipped|dislocated) (?:(?:my|his|her|a|an|left|right) )*)"
    R"((?:back|knees?|hip|ankle|wrist|shoulder|leg|neck|rib|disc|acl|meniscus|ligament|tendon)|)"
    R"((?:back|knee|hip|neck|shoulder|joint|chest|stomach|heart|kidney|liver|lung|skin|ear|sinus|nerve|brain) )"
    R"((?:pain|injury|problems?|trouble|infections?|damage|condition)|)"
    // Mental health
    R"(depress(?:ion|ive|ed)|anxiety|panic attacks?|bipolar|schizo\w+|adhd|autis\w+|ptsd|ocd|dyslexi\w+|anorexi\w+|)"
    R"(bulimi\w+|(?:eating|personality|mood|sleep) disorder|suicid\w+|self-harm|alcoholism|recovering alcoholic|)"
    R"(addiction|in rehab|sober (?:since|for)|mental (?:health|illness)|)"
    // Pregnancy
    R"(pregnan\w+|miscarri\w+|abortion|ivf|infertil\w+|fertility|menopaus\w+|birth control|contracepti\w+|)"
    // Care
    R"(diagnosed (?:(?:\w+ ){0,3}with|as|in \d{4}|at \d\d)|(?:my|his|her) diagnosis|suffers? from|tested positive|in remission|surgery|biopsy|)"
    R"(chemo(?:therapy)?|radiotherapy|dialysis|hospitali[sz]ed|(?:kidney|liver|heart|lung) transplant|)"
    R"((?:hip|knee) replacement|(?:colon|end)oscopy|mri|ct scan|(?:physio|psycho)?therap(?:y|ist)|)"
    R"(psychiatr\w+|(?:onc|cardi|neur|endocrin|dermat|rheumat|ur|gyna?ec|gastroenter)ologist|)"
    R"(blood (?:pressure|sugar|glucose|tests?|type)|cholesterol|(?:hb)?a1c|)"
    R"(in (?:the )?hospital|in (?:the )?icu|chiropract\w+|cpap|mammogram|triglycerides|ldl|tsh|bmi|sick leave|)"
    R"(c-section|ca?esarean|stents?|(?:heart|gastric|triple) bypass|glucose|cbt|emdr|(?:speech|developmental) delay|)"
    R"((?:sees?|seeing|saw) (?:a|an|the|my|his|her) (?:\w+ )?(?:counsell?or|psychologist|specialist|doctor|dietitian)|)"
    R"((?:in|grief|couples|marriage) counsell?ing|trying to conceive|postpartum|relapsed?|flare-?ups?|(?:aa|na) meetings?|)"
    // Medicines: by how they are taken, by name, and by the endings of their classes
    R"(tak(?:es?|ing) [a-z]{5,} (?:daily|nightly|as needed|at bedtime|(?:once|twice) (?:a day|daily)|for (?:sleep|mood|pain))|)"
    R"((?:tak(?:es?|ing)|on) (?:lithium|steroids|testosterone|o?estrogen|the pill)|(?:tak(?:es?|ing)|sleeping) (?:\w+ )?pills?|)"
    R"(painkillers?|tak(?:es?|ing) (?:\w+ )?(?:units|tablets?|capsules?|doses?) of|opioids?|ibuprofen|paracetamol|acetaminophen|aspirin|naproxen|melatonin|tramadol|morphine|methadone|)"
    R"(albuterol|salbutamol|montelukast|cetirizine|loratadine|allopurinol|\w*thiazide|furosemide|spironolactone|finasteride|)"
    R"(tamoxifen|isotretinoin|trazodone|buspirone|pregabalin|zolpidem|aripiprazole|risperidone|amitriptyline|sildenafil|)"
    R"(lipitor|synthroid|wellbutrin|concerta|ambien|valium|humira|eliquis|mounjaro|accutane|viagra|truvada|suboxone|)"
    R"(medications?|meds|prescri(?:ptions?|bed)|anti(?:depressant|biotic|histamine|psychotic|coagulant)s?|insulin|)"
    R"(inhaler|epi-?pen|ssris?|statins?|(?:beta|puberty)[ -]blockers?|blood thinners?|hrt|\d+ ?(?:mg|mcg|μg|iu)|)"
    R"(metformin|warfarin|sertraline|bupropion|gabapentin|methotrexate|levothyroxine|methylphenidate|lamotrigine|)"
    R"(adderall|ritalin|vyvanse|prozac|zoloft|lexapro|xanax|ozempic|wegovy|)"
    R"([a-z]{2,}(?:statin|opril|april|ipril|sartan|olol|dipine|prazole|oxetine|alopram|faxine|azepam|zolam|apine|cillin|)"
    R"(mycin|floxacin|glutide|gliptin|gliflozin|triptan|[uix]mab|tinib|[io]vir|nisone|solone|codone|xaban))";

constexpr std::string_view kHealthInChinese =
    // Conditions
    R"(癌|肿瘤|[纤维肌管巴]瘤|结节|囊肿|结石|溃疡|哮喘|癫痫|痛风|中风|[脑心]梗|脑[出溢]血|瘫痪在|腰间盘|房颤|贫血|湿疹|甲[亢减]|甲状腺|[乙丙]肝|脂肪肝|)"
    R"(肝硬化|艾滋|梅毒|结核|红斑狼疮|帕金森|阿尔[茨兹]海默|痴呆|偏头痛|失眠|骨折|骨质疏松|椎间盘|过敏|不耐受|残疾|助听器|起搏器|)"
    R"((?:糖尿|心脏|冠心|白血|慢性|精神|遗传|传染|皮肤|银屑|颈椎|胃|肾|肝|肺)病|(?:肺|肝|肾|胃|肠|鼻|咽|皮|腺|关节|气管|心肌)炎|)"
    R"(综合[征症]|后遗症|并发症|症状|多囊|肌瘤|息肉|(?:乳腺|骨质|前列腺)增生|血栓|痔疮|疱疹|荨麻疹|白内障|青光眼|近视|色盲|耳鸣|耳聋|痛经|便秘|三高|腰突|风湿|)"
    R"(幽门螺|心衰|心律不齐|尿毒|[感得]染?了?新冠|生病|病假|)"
    // A part of the body with a complaint
    R"((?:腰|膝盖?|颈椎|肩膀?|胃|心脏|肝|肾|肺|关节|半月板|韧带)(?:一直|经常|有点|功能)?(?:不太?好|[疼痛]|受伤|损伤|撕裂|有问题|不全)|)"
    // Mental health
    R"(抑郁|躁郁|双相|精神分裂|(?:焦虑|强迫|自闭|孤独|多动|厌食|暴食|恐惧)症|(?:焦虑|睡眠|进食|应激|人格)障碍|惊恐发作|自杀|自残|)"
    R"(酒瘾|毒瘾|戒[酒毒]|心理(?:咨询|医生|治疗)|)"
    // Pregnancy
    R"(怀孕|孕期|孕\d+周|预产期|产检|流产|不孕|备孕|剖[腹宫]产|产后|月经|试管婴儿|避孕|更年期|)"
    // Care
    R"(确诊|被诊断|诊断[为出]|患有|(?:康复|药物|靶向|接受)治疗|看(?:中医|医生|病)|患上|罹患|得了\p{Han}{1,6}[病症]|病[史历情]|[复就]诊|[住出]院|手术|[化放]疗|透析|切除|心脏(?:支架|搭桥)|(?:肾|肝|骨髓)移植|理疗|针灸|活检|[胃肠]镜|体检(?:报告|结果|查出|发现)|)"
    R"((?:精神|肿瘤|内分泌|心内|妇产?|泌尿)科|血[压糖脂型]|胆固醇|尿酸|转氨酶|)"
    // Medicines, by name and by the endings of their classes
    R"(服用|[服吃停用]药|处方|(?:降[压糖脂]|安眠|止痛|消炎|中)药|胰岛素|抗生素|\d ?毫克|二甲双胍|阿司匹林|华法林|舍曲林|优甲乐|)"
    R"(布洛芬|褪黑素|叶酸|氯雷他定|非布司他|[滴眼]药水|药[片物丸]|胶囊剂|[每早晚][天晚上]要?[吃服][半一两三\d][片粒]|头孢|霉素|[莫苄]西林|他汀|沙坦|洛尔|[氯苯]地平|拉唑|西汀|普兰|西泮|唑仑|[硫氮]平|鲁肽|替尼|单抗)";

constexpr std::string_view kHealthLabels =
    R"((?:my |physical |mental )?(?:health|medical)(?:(?: and| &|,) \w+| (?:history|info\w*|conditions?|notes|records?|issues))?|)"
    R"(medicines?|diagnos[ei]s|(?:我的|个人)?(?:健康|医疗|身体)(?:状况|情况|信息|记录|[与和]\p{Han}{2})?|诊断|药物|药品|疾病|就医|体检)";

constexpr std::string_view kMoneyInEnglish =
    R"(credit (?:score|rating)|net worth|bankrupt\w*|foreclos\w+|in debt|(?:card|student|medical|gambling) debts?|)"
    R"((?:student|car|personal|payday|home) loans?|mortgage|alimony|child support|back taxes|overdra(?:ft|wn)|)"
    R"(401\(?k|roth ira|(?:bank|savings|checking|brokerage|retirement) account|life savings|unemployment benefits?|)"
    R"(food stamps|paycheck to paycheck|behind on (?:\w+ )?(?:rent|bills|payments)|)"
    R"(\d ?(?:btc|eth)|(?:is|am|i['’]m) (?:broke|unemployed)|can(?:not|['’]t) afford (?:\w+ )?(?:rent|bills)|)"
    R"((?:my|his|her|user['’]s) (?:salary|income|savings|debts?|pension|inheritance|investments))";

constexpr std::string_view kMoneyInChinese =
    R"([房车网还]贷|助学贷款|消费贷|负债|欠[债款钱]|外债|破产|征信|净资产|月供|赡养费|抚养费|低保|失业|积蓄|信用卡(?:逾期|欠)|(?:银行|证券|股票)账户|)"
    R"([我他她]的?(?:工资|收入|存款|积蓄|年薪|月薪))";

/// These words count only in a sentence that also has an amount.
constexpr std::string_view kMoneyWithAmount =
    R"(\b(?:salary|wages?|income|earn(?:s|ed|ing|ings)?|take[- ]home|(?:gets?|am|is) paid|paycheck|compensation|savings?|(?:put|puts|set|sets) aside|after tax|)"
    R"(debts?|owe[sd]?|loans?|borrowed|lent|rent|pension|inherit\w+|invest(?:ed|ments?)|stocks|rsus?|down payment|emergency fund|)"
    R"(index funds?|etfs?|bitcoin|crypto|in the bank|tax (?:bill|refund)|mak(?:es?|ing) (?:about |around )?\S+ (?:a|per) )"
    R"((?:year|month|hour))\b|工资|[年月时底]薪|薪[水资酬]|收入|[月年]入|到手|税[前后]|年终奖|奖金|存款|存了|攒了|积蓄|余额|欠|花呗|借呗|白条|[卡户]里|账上|资产|买房|名下|生活费|借[了给]|贷款|)"
    R"(房租|租金|公积金|养老金|退休金|遗产|股票|股市|炒股|定投|基金|理财|期权|持仓|比特币|首付|[赚挣亏])";

/// These have other uses, and count only beside an amount that names its currency or is in thousands.
constexpr std::string_view kMoneyWithCurrency =
    R"(\b(?:saved|saves|mak(?:es?|ing) (?:about |around )?\W\d+(?:,?\d{3}|k)|balance|bonus|raise|portfolio|shares|equity|accounts?|isa|ira|(?:hourly|day|freelance) rate|credit cards?|bought (?:\w+ )?(?:house|flat|home|apartment))\b)";

constexpr std::string_view kAmountWithCurrency =
    R"([$€£¥₹] ?\d|\b(?:usd|eur|gbp|rmb|cny) ?\d|\d ?(?:usd|eur|gbp|rmb|cny|grand)\b|\d\dk\b|\b(?:dollars|euros|pounds|yuan|bucks)\b)";

constexpr std::string_view kOtherAmount =
    R"(\d ?(?:[kw]\d?|thousand|million)\b|\d,\d{3}\b|six figures|\d{3} ?(?:a|per|/) ?(?:year|month|week)|)"
    R"((?:\b(?:salary|income|pay|rent|savings|earns?|owes?)\b[a-z :]{0,12}|(?:薪|工资|收入|存款|房租|余额|到手|欠|呗|金|费)[^\d,]{0,6})\d{4}|)"
    R"([\d一二两三四五六七八九十百几] ?多?(?:[万千元块]|美[元金]|欧元|英镑))";

constexpr std::string_view kMoneyLabels =
    R"((?:my |personal )?(?:financ(?:es?|ials?)|money)(?:(?: and| &|,) \w+| (?:situation|info\w*|details))?|)"
    R"(income|salary|debts|savings|investments|(?:我的|个人|家庭)?(?:财务|收入|资产|理财|经济)(?:状况|情况|信息)?)";

/// Phrases that contain a keyword but are not about health or money.
constexpr std::string_view kFiguresOfSpeech =
    R"(great depression|tropic of cancer|(?:sign is|am a|['’]m a|is a) cancer\b|cancer (?:sign|zodiac)|retail therapy|)"
    R"((?:impost[eo]r|nih|second[- ]system|shiny object) syndrome|tone[- ]deaf|deaf ears|(?:plant|crop) disease|)"
    R"(tak(?:es?|ing) (?:notes|photos|pictures|walks|breaks|coffee|showers|backups|snapshots)|[万千] ?[行次条人字步个]|)"
    R"(bipolar (?:junction|transistor|stepper)|range anxiety|(?:tech|technical) debt|prescribed (?:by the|format|order)|)"
    R"(ivf[-_ ]?(?:pq|flat|index)|allergic to (?:meetings|jargon|buzzwords)|(?:代码|排版|格式)强迫症|手术刀|)"
    R"((?:主|潮|物|交|客)流产|[记抓守]住院|(?:好|坏|到|之|何)处方|(?:衣|舒|克|说|客)服用|[通超不经]过敏|总结节|总结核|技术[负欠]债|)"
    R"(欠[缺佳]|幸亏|多亏|挣扎|[248]k ?(?:屏|显示器|视频|monitor|display|video))";

constexpr size_t kExcerptBytes = 200;

std::string either_language(std::string_view english, std::string_view chinese) {
  return fmt(R"(\b(?:{})\b|{})", english, chinese);
}

std::optional<PersonalTopic> topic_of_sentence(std::string_view sentence) {
  static const RE2 health(either_language(kHealthInEnglish, kHealthInChinese)),
      money(either_language(kMoneyInEnglish, kMoneyInChinese));
  static const RE2 figures(kFiguresOfSpeech), with_amount(kMoneyWithAmount), with_currency(kMoneyWithCurrency),
      currency(kAmountWithCurrency), other_amount(kOtherAmount);
  std::string text = fold(sentence);
  RE2::GlobalReplace(&text, figures, " ");
  const auto has = [&](const RE2& pattern) { return RE2::PartialMatch(text, pattern); };
  if (has(health)) return PersonalTopic::health;
  if (has(money)) return PersonalTopic::money;
  if (has(with_amount) && (has(currency) || has(other_amount))) return PersonalTopic::money;
  if (has(with_currency) && has(currency)) return PersonalTopic::money;
  return std::nullopt;
}

std::optional<PersonalTopic> topic_of_label(std::string_view label) {
  static const RE2 health(kHealthLabels), money(kMoneyLabels);
  const std::string text = fold(trim(label));
  if (RE2::FullMatch(text, health)) return PersonalTopic::health;
  if (RE2::FullMatch(text, money)) return PersonalTopic::money;
  return topic_of_sentence(label);
}

std::string excerpt_from(std::string_view text) {
  text = trim(text);
  return std::string(truncate(text.substr(0, text.find('\n')), kExcerptBytes));
}

}  // namespace

std::optional<PersonalDetail> find_personal_detail(const Record& record, std::string_view path) {
  // A full stop ends a sentence only before a space, so that `2.5 mg` stays whole.
  static const RE2 next_sentence(R"(((?:[^\n.。！？]|\.\S)+))");
  absl::string_view rest = record.content;
  for (absl::string_view sentence; RE2::FindAndConsume(&rest, next_sentence, &sentence);) {
    if (const auto topic = topic_of_sentence(sentence)) return PersonalDetail{*topic, excerpt_from(sentence)};
  }
  std::vector<std::string> labels = record.tags;
  labels.insert(labels.end(), {record.title, record.domain});
  for (const std::string_view folder : split(path.substr(0, path.rfind('/') + 1), '/')) labels.emplace_back(folder);
  // As in `Health: …`
  const size_t colon = std::min(record.content.find(':'), record.content.find("："));
  if (colon < kExcerptBytes) labels.push_back(record.content.substr(0, colon));
  for (const std::string& label : labels) {
    if (const auto topic = topic_of_label(label)) return PersonalDetail{*topic, excerpt_from(record.content)};
  }
  return std::nullopt;
}

}  // namespace memoor
