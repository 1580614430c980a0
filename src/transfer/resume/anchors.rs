//! Compares the branch and HEAD that a session left with those of now, and sums all checks up in a verdict.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Account, files};
use crate::model::Body;
use crate::repo::{HeadMove, Repo};
use crate::text::{Redacted, count};

/// What a client records if it reads the HEAD file of a reftable repository.
const NO_BRANCH: &str = ".invalid";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema, strum::Display)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub enum Verdict {
    /// All is as the session left it.
    Green,
    /// The repository has only moved ahead, or something cannot be checked.
    Yellow,
    /// The repository conflicts with the session's account, or the account asks for something irreversible.
    Red,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Anchor {
    /// `tree`, `branch`, `head`, `dirty_files`, `file` or `narrative`.
    pub kind: &'static str,
    pub verdict: Verdict,
    pub finding: Redacted,
}

impl Anchor {
    pub(super) fn new(kind: &'static str, (verdict, finding): (Verdict, String)) -> Self {
        Self { kind, verdict, finding: finding.into() }
    }
}

/// The git state in which the session ended, as far as anything records it.
#[derive(Default)]
struct Left {
    branch: Option<String>,
    head: Option<String>,
}

impl Left {
    fn by(account: &Account, moves: &[HeadMove], branch_now: Option<&str>) -> Self {
        let text = |name: &Option<Redacted>| name.as_deref().filter(|name| *name != NO_BRANCH).map(str::to_owned);
        if let Some(git) = account.noted_anchors().and_then(|noted| noted.git.as_ref()) {
            return Self { branch: text(&git.branch), head: text(&git.head) };
        }
        let checkpoint = account.events.iter().rev().find_map(|(at, body)| match body {
            Body::Report(report) => Some((*at, Some(report.git.as_ref()?))),
            _ => None,
        });
        let first_at = account.events.first().map_or(account.summary.last_at, |(at, _)| *at);
        let (began_at, began) = checkpoint.unwrap_or((first_at, account.git.as_ref()));
        let (before, after) = moves.split_at(moves.partition_point(|moved| moved.at <= account.summary.last_at));
        let during = &before[before.partition_point(|moved| moved.at < began_at)..];
        let began = began.map(|git| Self { branch: text(&git.branch), head: text(&git.head) });
        let began = began.unwrap_or_default();
        let entered = during.iter().rev().find_map(HeadMove::branches).map(|[_, to]| to.map(str::to_owned));
        let by_reflog =
            || before.last().and(after.iter().find_map(HeadMove::branches).map_or(branch_now, |[from, _]| from));
        let head = |moves: &[HeadMove]| moves.last().map(|moved| moved.to.clone());
        Self {
            branch: account
                .last_branch
                .clone()
                .filter(|name| name != NO_BRANCH)
                .or(entered.unwrap_or(began.branch))
                .or_else(|| by_reflog().map(str::to_owned)),
            head: head(during).or(began.head).or(head(before)),
        }
    }
}

/// `moves` are those of HEAD in the session's own work tree.
pub fn check(account: &Account, repo: &Repo, moves: &[HeadMove]) -> Vec<Anchor> {
    if !repo.is_git() {
        return files::check_without_git(account, repo);
    }
    let Some(now) = repo.git_state_in_any_format() else {
        return vec![Anchor::new("branch", (Verdict::Yellow, "git cannot read the branch and HEAD".to_owned()))];
    };
    let tree = account.tree.as_ref().unwrap_or(repo);
    let left = Left::by(account, moves, tree.git_state_in_any_format().and_then(|git| git.branch).as_deref());
    let branch = match (left.branch.as_deref(), now.branch.as_deref()) {
        (Some(then), Some(now)) if then == now => (Verdict::Green, format!("still on branch {now}")),
        (Some(then), Some(now)) => (Verdict::Red, format!("the session was on branch {then}, and this is {now}")),
        (Some(then), None) => (Verdict::Red, format!("the session was on branch {then}, and HEAD is now detached")),
        (None, None) => (Verdict::Green, "HEAD is still detached".to_owned()),
        (None, Some(now)) => (Verdict::Yellow, format!("nothing records the session's branch; this is {now}")),
    };
    let head = match (left.head.as_deref(), now.head.as_deref()) {
        (None, None) => (Verdict::Green, "there is still no commit".to_owned()),
        (None, Some(now)) => (Verdict::Yellow, format!("nothing records the session's HEAD; it is now {now:.7}")),
        (Some(then), Some(now)) if then == now => (Verdict::Green, format!("HEAD is still {now:.7}")),
        (Some(then), _) => match repo.distance_from(then) {
            Some((0, gained)) => {
                (Verdict::Yellow, format!("HEAD has moved {} ahead of {then:.7}", count(gained, "commit")))
            }
            Some((lost, _)) => {
                let lost = count(lost, "commit");
                (Verdict::Red, format!("history was rewritten or left: HEAD lacks {lost} of the session's {then:.7}"))
            }
            None => (Verdict::Yellow, format!("the session's commit {then:.7} cannot be found in this clone")),
        },
    };
    let is_same_head = head.0 == Verdict::Green;
    let mut anchors = vec![Anchor::new("branch", branch), Anchor::new("head", head)];
    anchors.extend(files::check_in_git(account, repo, is_same_head));
    anchors
}

/// Where the session's work may be, if this work tree conflicts with its account and is not the one that it started in.
pub fn other_tree(account: &Account, repo: &Repo, checked: &[Anchor]) -> Option<Anchor> {
    let tree = account.tree.as_ref().filter(|tree| tree.root != repo.root && tree.main_root() == repo.main_root())?;
    let finding =
        format!("the session started in another work tree ({}), and its work may be there", tree.root.display());
    checked.iter().any(|it| it.verdict == Verdict::Red).then(|| Anchor::new("tree", (Verdict::Red, finding)))
}

pub fn irreversible(request: String) -> Anchor {
    let finding =
        format!("the session asks for something irreversible, so confirm it with the user first: \"{request}\"");
    Anchor::new("narrative", (Verdict::Red, finding))
}

/// The worst finding decides, and the findings of that colour are the reason.
pub fn verdict(anchors: &[Anchor]) -> (Verdict, String) {
    const REASONS: usize = 3;
    let worst = anchors.iter().map(|anchor| anchor.verdict).max().unwrap_or(Verdict::Yellow);
    let findings = anchors.iter().filter(|anchor| anchor.verdict == worst).map(|anchor| anchor.finding.as_str());
    (worst, findings.take(REASONS).collect::<Vec<_>>().join("; "))
}
