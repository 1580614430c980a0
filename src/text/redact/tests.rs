//! Redaction against lists of made-up secrets and of ordinary text.

use super::Redacted;

/// One sample a line. `⏎` is a line break, and `¦` parts a made-up token so that no scanner takes it for a real one.
fn samples(list: &str) -> impl Iterator<Item = String> {
    list.lines().filter(|line| !line.is_empty()).map(|line| line.replace('⏎', "\n").replace('¦', ""))
}

#[test]
fn exactly_the_marked_secret_is_hidden() {
    let mut wrong = Vec::new();
    for sample in samples(include_str!("../../../tests/fixtures/safety/secrets.txt")) {
        let pieces = sample.split(['«', '»']).enumerate();
        let expected: String = pieces.map(|(at, piece)| if at % 2 == 0 { piece } else { "[redacted]" }).collect();
        let hidden = Redacted::new(&sample.replace(['«', '»'], ""));
        if *hidden != expected || Redacted::new(&hidden) != hidden {
            wrong.push(format!("{sample:?} gave {hidden:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn ordinary_text_stays_whole_even_when_it_leaves() {
    let samples = samples(include_str!("../../../tests/fixtures/safety/ordinary.txt"));
    let changed = samples.filter(|text| *Redacted::strict(text) != *text);
    assert_eq!(changed.map(|text| Redacted::strict(&text)).collect::<Vec<_>>(), []);
}

#[test]
fn only_the_strict_pass_hides_what_has_no_name() {
    for (text, expected) in [
        ("ZORK=Zq7wX9kLm2Pa make", "ZORK=[redacted] make"),
        ("got 0123456789abcdef0123456789abcdef", "got [redacted]"),
        ("GET /hooks/00000000-aaaa-4bbb-8ccc-000000000000/run", "GET /hooks/[redacted]/run"),
        ("x Zq7wX9/kLm2PaZq7wX9+kLm2Pa", "x [redacted]"),
    ] {
        assert_eq!(&*Redacted::new(text), text);
        assert_eq!(&*Redacted::strict(text), expected);
    }
}

#[test]
fn a_secret_longer_than_what_is_judged_goes_whole() {
    let long = "Zq7w".repeat(500);
    for shape in ["TOKEN={} x", "password: '{}' x", "redis-cli -a {} x", "the token we use here {} x"] {
        assert_eq!(*Redacted::new(&shape.replace("{}", &long)), shape.replace("{}", "[redacted]"));
    }
}

#[test]
fn samples_cut_and_joined_anywhere_cause_no_panic() {
    let all: Vec<String> = samples(include_str!("../../../tests/fixtures/safety/secrets.txt")).collect();
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..5000 {
        let mut text = String::new();
        for _ in 0..4 {
            let sample = &all[random.usize(..all.len())];
            let (head, tail) = sample.split_at(sample.floor_char_boundary(random.usize(..sample.len())));
            text += if random.bool() { head } else { tail };
        }
        Redacted::strict(&text);
    }
}

#[test]
fn private_passages_are_dropped() {
    assert_eq!(&*Redacted::new("a <private>b <PRIVATE>c</private> d</private>e"), "a e");
    assert_eq!(&*Redacted::new("a <private>never closed"), "a ");
}

#[test]
fn deserialising_redacts() {
    assert!(Redacted::json_from_store::<Redacted>("7").is_err());
    let text: Redacted = serde_json::from_str(r#""API_TOKEN=hunter2""#).unwrap();
    assert_eq!(&*text, "API_TOKEN=[redacted]");
}

/// These samples were written without seeing the patterns, so hiding more than the marked secret is allowed.
#[test]
fn no_secret_of_the_blind_list_is_stored_or_shared() {
    let mut leaks = Vec::new();
    for sample in samples(include_str!("../../../tests/fixtures/safety/blind/secrets.txt")) {
        let (secret, text) = (sample.split(['«', '»']).nth(1).unwrap(), sample.replace(['«', '»'], ""));
        for (pass, hidden) in [("stored", Redacted::new(&text)), ("shared", Redacted::strict(&text))] {
            if secret.split_whitespace().any(|piece| hidden.matches(piece).count() == text.matches(piece).count()) {
                leaks.push(format!("{pass}: {hidden:?}"));
            }
        }
    }
    assert!(leaks.is_empty(), "{}", leaks.join("\n"));
}
