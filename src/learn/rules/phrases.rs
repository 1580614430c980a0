//! The phrases by which rules are known. All are in lower case.
//!
//! Only English is parsed. In other languages these words decide when to ask the agent, which does understand them.

use crate::model::stance::EVERYWHERE;

/// Words that limit a sentence to the present task, or express doubt.
pub const PASSING: &[&str] = &[
    "for now", "this time", "this once", "today", "tonight", "yet", "right now", "at the moment", "this session",
    "this task", "this pr", "this branch", "this change", "this commit", "this one", "this case", "never mind",
    "nevermind", "maybe", "might", "perhaps", "probably", "i wonder", "i guess", "not sure", "until i",
    "for the moment", "temporarily",
];

pub const FROM_NOW_ON_ABROAD: &[&str] = &[
    "a partir de ahora", "de ahora en adelante", "desde ahora", "a partir de agora", "de agora em diante",
    "daqui para frente", "daqui pra frente", "désormais", "dorénavant", "à partir de maintenant", "à l'avenir",
    "ab jetzt", "ab sofort", "von nun an", "künftig", "zukünftig", "d'ora in poi", "d'ora in avanti", "da ora in poi",
    "voortaan", "vanaf nu", "od teraz", "från och med nu", "hädanefter", "bundan sonra", "bundan böyle",
    "mulai sekarang", "từ giờ", "từ nay", "отныне", "впредь", "с этого момента", "відтепер", "надалі", "今後は",
    "これからは", "次回から", "以後は", "从现在开始", "从现在起", "從現在開始", "從現在起", "从今以后", "以后都",
    "以後都", "以后请", "以後請", "以后不要", "以後不要", "앞으로는", "이제부터", "अब से", "من الآن", "מעכשיו",
    "ตั้งแต่นี้ไป",
];
pub const ALWAYS_ABROAD: &[&str] = &[
    "siempre", "nunca", "jamás", "recuerda", "sempre", "lembre", "toujours", "jamais", "souviens", "immer", "nie",
    "niemals", "merk dir", "merke dir", "in zukunft", "mai", "ricorda", "altijd", "nooit", "onthoud", "zawsze",
    "nigdy", "pamiętaj", "alltid", "aldrig", "vždy", "nikdy", "her zaman", "asla", "daima", "selalu", "jangan pernah",
    "luôn", "không bao giờ", "всегда", "никогда", "запомни", "завжди", "ніколи", "常に", "必ず", "絶対に", "いつも",
    "毎回", "今後", "二度と", "覚えて", "基本的に", "总是", "總是", "始终", "始終", "永远", "永遠", "一律", "每次",
    "以后", "以後", "今后", "记住", "記住", "記得", "记得", "务必", "務必", "항상", "절대", "반드시", "앞으로",
    "기억해", "हमेशा", "कभी", "دائما", "دائمًا", "أبدا", "أبدًا", "תמיד", "לעולם", "เสมอ",
];
pub const DO_NOT_ABROAD: &[&str] = &[
    "no uses", "no hagas", "no utilices", "deja de", "en vez de", "en lugar de", "evita", "não use", "não faça",
    "pare de", "em vez de", "evite", "n'utilise", "n'utilisez", "ne fais", "ne pas", "arrête", "au lieu de",
    "plutôt que", "évite", "nicht", "kein", "keine", "statt", "anstatt", "hör auf", "non usare", "non fare",
    "invece di", "smetti", "niet", "geen", "in plaats van", "zamiast", "inte", "istället", "yerine", "kullanma",
    "yapma", "jangan", "đừng", "thay vì", "не используй", "не делай", "не надо", "не нужно", "нельзя", "вместо",
    "перестань", "не використовуй", "замість", "ないで", "禁止", "やめて", "ではなく", "じゃなく", "べき", "すること",
    "ほうがいい", "方がいい", "不要", "别再", "別再", "别用", "別用", "不许", "不准", "不能", "而不是", "应该", "應該",
    "也要", "지 마", "지마", "말고", "대신", "금지", "मत", "لا تستخدم", "بدلا من", "אל", "במקום", "อย่า", "ห้าม",
];
const EVERYWHERE_ABROAD: &[&str] = &[
    "todos los proyectos", "todos mis proyectos", "todos os projetos", "todos os meus projetos", "tous les projets",
    "tous mes projets", "allen projekten", "alle projekte", "allen meinen projekten", "tutti i progetti",
    "alle projecten", "wszystkich projektach", "всех проектах", "всех проектов", "すべてのプロジェクト",
    "全てのプロジェクト", "全プロジェクト", "所有项目", "所有專案", "모든 프로젝트",
];

const NEGATIONS: &[&str] = &[
    "never", "not", "no", "don't", "dont", "doesn't", "shouldn't", "mustn't", "can't", "cannot", "avoid", "stop",
    "instead", "rather than", "without", "forbidden", "banned", "nunca", "jamás", "jamais", "nie", "niemals", "mai",
    "nooit", "nigdy", "никогда", "не", "não", "pas", "non", "절대", "絶対に",
];

pub fn is_negative(text: &str) -> bool {
    let lower = lowered(text);
    says(&lower, NEGATIONS) || says(&lower, DO_NOT_ABROAD)
}

/// Whether it says that it holds in every project.
pub fn is_for_all_projects(text: &str) -> bool {
    let lower = lowered(text);
    says(&lower, EVERYWHERE) || says(&lower, EVERYWHERE_ABROAD)
}

pub fn lowered(text: &str) -> String {
    text.to_lowercase().replace('’', "'")
}

/// Whether a text in lower case holds one of the phrases. In scripts that put spaces between words, it must be whole.
pub fn says(lower: &str, phrases: &[&str]) -> bool {
    position(lower, phrases).is_some()
}

/// Where the earliest of them starts.
pub fn position(lower: &str, phrases: &[&str]) -> Option<usize> {
    // From Thai on, scripts run words together or join particles to them.
    let joins = |c: char| (c.is_alphanumeric() && c < '\u{e00}') || matches!(c, '_' | '-' | '\'');
    let text = crate::text::Haystack::new(lower);
    let is_whole = |(at, phrase): &(usize, &str)| {
        let joins_before = phrase.starts_with(joins) && lower[..*at].ends_with(joins);
        let joins_after = phrase.ends_with(joins) && lower[at + phrase.len()..].starts_with(joins);
        !joins_before && !joins_after
    };
    let present = phrases.iter().copied().filter(|phrase| text.contains(phrase));
    present.filter_map(|phrase| lower.match_indices(phrase).find(is_whole)).map(|(at, _)| at).min()
}

/// Whether it is in English, going by its script and its commonest words.
pub fn is_english(text: &str) -> bool {
    const COMMON: &[&str] = &[
        "the", "to", "and", "of", "it", "this", "that", "you", "we", "is", "are", "for", "with", "not", "don't", "use",
        "please", "can", "should", "never", "always", "let's", "what", "why", "how", "yes", "be", "on", "my", "from",
    ];
    let lower = lowered(text);
    let letters = lower.chars().filter(|c| c.is_alphabetic());
    let (foreign, all) = letters.fold((0, 0), |(foreign, all), c| (foreign + usize::from(!c.is_ascii()), all + 1));
    let is_too_short_to_tell = foreign == 0 && lower.split_whitespace().count() < 5;
    foreign * 12 <= all && (says(&lower, COMMON) || is_too_short_to_tell)
}
