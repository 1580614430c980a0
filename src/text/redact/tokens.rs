//! Secrets known by the prefix that their issuer gives them.

use std::ops::Range;

use super::entropy::{has_random_part, has_stray_digit, is_hex};
use crate::text::opens_with;

/// Prefixes that no ordinary word has, so they identify a token by themselves.
const DISTINCT: &[&str] = &[
    "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "gldt-", "glrt-", "glptt-", "glcbt-", "gloas-",
    "GR1348941", "sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_", "sk-ant-", "sk-proj-", "sk-svcacct-",
    "sk-or-v1-", "AIza", "ya29.", "GOCSPX-", "xoxa-", "xoxb-", "xoxc-", "xoxd-", "xoxe-", "xoxe.", "xoxp-", "xoxr-",
    "xoxs-", "xapp-", "pypi-Ag", "dop_v1_", "doo_v1_", "dor_v1_", "shpat_", "shpss_", "shpca_", "shppa_", "dckr_pat_",
    "dckr_oat_", "lin_api_", "sb_secret_", "AGE-SECRET-KEY-", "sq0atp-", "sq0csp-", "xkeysib-", "xsmtpsib-", "sntrys_",
    "sntryu_", "PMAK-", "NRAK-", "NRII-", "ATATT3", "ATCTT3", "pscale_tkn_", "pscale_pw_", "pscale_oauth_", "tskey-",
    "dp.pt.", "dp.st.", "dp.sa.", "dp.ct.", "glsa_", "glc_eyJ", "ops_eyJ", "lsv2_pt_", "lsv2_sk_", "CCIPAT_", "HRKU-",
    "LS0tLS1CRUdJTi",
];
/// Identifiers start like these too, so what follows must look generated.
const SHORT: &[&str] = &[
    "sk-", "sk_", "sk.", "npm_", "hf_", "gsk_", "r8_", "sbp_", "ntn_", "secret_", "pplx-", "xai-", "hvs.", "hvb.",
    "hvr.", "dapi", "SG.", "key-", "re_", "pul-", "rubygems_", "figd_", "fo1_", "fm2_", "nfp_", "rnd_", "phx_",
    "pcsk_", "tvly-", "nvapi-", "csk-", "fw_", "napi_", "npg_", "bkua_", "sgp_", "cio", "pat-", "sl.", "AKCp",
    "cmVmdGtu", "EAA", "LTAI", "oy2", "dt0c01.", "waka_", "api-", "vcp_", "AVNS_", "ABSK",
];
const SHORTEST: usize = 20;

pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut secrets: Vec<Range<usize>> = Vec::new();
    for run in long_runs(text.as_bytes()) {
        // A token may follow an escaped line break.
        let start = run.start + usize::from(text[..run.start].ends_with('\\'));
        let word = text[start..run.end].trim_end_matches('.');
        if secrets.last().is_some_and(|last| last.end > start) {
            continue;
        }
        if is_token(word) || is_bot_token(word, &text[..start]) {
            let rest = &text[start + word.len()..];
            let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"+=".contains(byte);
            let more = if rest.starts_with(['+', '=']) { rest.bytes().take_while(is_base64).count() } else { 0 };
            secrets.push(start..start + word.len() + more);
        }
    }
    secrets
}

/// Finds runs of at least `SHORTEST` token characters. Each window is read from its far end, which skips most of an
/// ordinary text.
fn long_runs(bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let in_token = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.');
    let mut start = 0;
    std::iter::from_fn(move || {
        while let Some(gap) = bytes.get(start..start + SHORTEST)?.iter().rposition(|byte| !in_token(byte)) {
            start += gap + 1;
        }
        let run = start..start + bytes[start..].iter().take_while(|byte| in_token(byte)).count();
        start = run.end;
        Some(run)
    })
}

fn is_token(word: &str) -> bool {
    let is_long_mix = |run: &str| run.len() >= 20 && (has_stray_digit(run) || has_random_part(run));
    let has_long_mix = || word.split(['_', '-', '.']).any(is_long_mix);
    let is_aws = opens_with(word, &["AKIA", "ASIA", "ABIA", "ACCA"])
        && word.len() == 20
        && word.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
    let is_twilio = word.len() == 34 && word.starts_with("SK") && is_hex(&word[2..]);
    let is_mailchimp = word.split_at_checked(32).is_some_and(|(key, rest)| rest.starts_with("-us") && is_hex(key));
    let is_jwt = word.starts_with("eyJ") && word.split('.').nth(1).is_some_and(|claims| claims.len() >= 8);
    let is_discord = word.starts_with(['M', 'N', 'O'])
        && matches!(word.split('.').map(str::len).collect::<Vec<_>>()[..], [24..=28, 6, 27..=40])
        && has_stray_digit(word);
    is_aws
        || is_twilio
        || is_mailchimp
        || is_jwt
        || is_discord
        || opens_with(word, DISTINCT)
        || (opens_with(word, SHORT) && has_long_mix() && crate::text::path::extension(word).is_none())
        || (word.starts_with("sk-") && (has_random_part(word) || has_stray_digit(word)))
        || word.contains(".atlasv1.")
}

/// Telegram's `123456789:AA…`.
fn is_bot_token(word: &str, before: &str) -> bool {
    let digits = |id: &str| id.bytes().rev().take(8).take_while(u8::is_ascii_digit).count();
    word.starts_with("AA") && word.len() >= 30 && before.strip_suffix(':').is_some_and(|id| digits(id) == 8)
}
