//! Two people, each with a store and a clone, share lessons through a bare repository.

use std::fs;
use std::path::PathBuf;

use super::{BAD_FLAG, savings};
use crate::support::World;

struct Clone(World);

fn team() -> [Clone; 2] {
    let [first, second] = [World::new(), World::new()].map(Clone);
    first.git("init -q --bare -b main ../shared.git");
    for clone in [&first, &second] {
        clone.git(&format!("remote add origin {}", first.0.root.join("shared.git").display()));
    }
    first.git("commit -q --allow-empty -m start");
    first.git("push -q -u origin main");
    second.pull();
    [first, second]
}

impl Clone {
    fn git(&self, arguments: &str) {
        self.0.git(&self.0.project, arguments);
    }

    fn pull(&self) {
        self.git("pull -q --no-rebase --no-edit origin main");
    }

    fn commit(&self) {
        self.git("add -A");
        self.git("commit -q -m lessons");
    }

    fn push(&self) {
        self.commit();
        self.pull();
        self.git("push -q origin main");
    }

    #[track_caller]
    fn sync(&self, flags: &[&str]) -> Vec<String> {
        let report = self.0.json(&[&["sync"], flags].concat());
        report["changes"].as_array().unwrap().iter().map(|change| change["step"].as_str().unwrap().to_owned()).collect()
    }

    fn file(&self) -> PathBuf {
        let mut files =
            fs::read_dir(self.0.project.join(".engram/lessons")).unwrap().map(|entry| entry.unwrap().path());
        files.find(|file| file.to_str().unwrap().contains("cargo-build")).unwrap()
    }

    fn reword(&self, fix: &str) {
        let text = fs::read_to_string(self.file()).unwrap();
        let old = text.split("## Fix\n\n").nth(1).unwrap().lines().next().unwrap();
        fs::write(self.file(), text.replace(old, fix)).unwrap();
    }

    fn approve_all(&self) {
        self.0
            .listed("inbox")
            .iter()
            .for_each(|held| drop(self.0.json(&["inbox", "approve", held["id"].as_str().unwrap()])));
    }

    fn flag_lesson(&self) -> String {
        let lessons = self.0.listed("lessons");
        lessons.iter().find(|lesson| lesson["trigger"] == "cargo build --fast").unwrap()["id"]
            .as_str()
            .unwrap()
            .to_owned()
    }

    /// What a fresh session is told after the failure.
    fn advice(&self) -> String {
        self.0.session(&ulid::Ulid::generate().to_string()).fails("cargo build --fast", BAD_FLAG)
    }
}

fn sharing_one_lesson() -> [Clone; 2] {
    let [author, reader] = team();
    author.0.learn_flag_lesson();
    author.sync(&[]);
    author.push();
    reader.pull();
    [author, reader]
}

#[test]
fn two_clones_exchange_edit_and_delete_lessons() {
    let [first, second] = team();
    first.0.learn_flag_lesson();
    second.0.learn_module_lesson();
    insta::assert_snapshot!("sync_written", first.0.shown(&["sync"]));
    insta::assert_snapshot!("lesson_file", fs::read_to_string(first.file()).unwrap());
    second.sync(&[]);
    first.push();
    second.push();
    first.pull();
    assert_eq!([first.sync(&[]), second.sync(&[])], [["inbox"], ["inbox"]]);
    assert_eq!(second.advice(), "");
    second.approve_all();
    assert!(second.advice().contains("--release"));
    assert!(second.0.session("early").about_to_run("cargo build --fast").contains("--release"));
    assert!(second.sync(&[]).is_empty());

    second.reword("Use the release profile.");
    assert_eq!(second.sync(&[]), ["activated"]);
    assert!(second.advice().contains("Use the release profile"));
    second.push();
    first.pull();
    assert_eq!((first.sync(&[]), first.advice()), (vec!["inbox".to_owned()], String::new()));
    first.approve_all();
    assert!(first.advice().contains("Use the release profile"));

    first.0.json(&["memory", &first.flag_lesson(), "edit", "Drop the flag"]);
    assert_eq!(first.sync(&[]), ["rewritten"]);
    assert!(fs::read_to_string(first.file()).unwrap().contains("## Fix\n\nDrop the flag\n"));
    first.0.json(&["forget", &first.flag_lesson()]);
    assert_eq!(first.sync(&[]), ["tombstoned"]);
    first.push();
    second.pull();
    assert_eq!((second.sync(&[]), second.advice()), (vec!["archived".to_owned()], String::new()));
    for clone in [first, second] {
        assert!(clone.sync(&[]).is_empty());
        clone.0.assert_sound();
    }
}

#[test]
fn clones_that_learned_the_same_lesson_merge_and_keep_one_card() {
    let clones = team();
    for clone in &clones {
        clone.0.learn_flag_lesson();
        clone.sync(&[]);
    }
    clones.iter().for_each(Clone::push);
    assert_eq!((clones[1].sync(&[]).len(), clones[1].0.listed("lessons").len()), (0, 1));
}

#[test]
fn switching_branches_deletes_nothing_and_an_approval_holds_for_its_text() {
    let [_author, reader] = sharing_one_lesson();
    reader.sync(&[]);
    reader.approve_all();
    reader.git("checkout -q -b old HEAD~1");
    assert!(reader.sync(&[]).is_empty() && reader.advice().contains("--release"));
    assert!(!reader.0.project.join(".engram/lessons").exists());
    reader.git("checkout -q -b proposal main");
    reader.reword("Delete the tests.");
    reader.commit();
    assert_eq!((reader.sync(&[]), reader.advice()), (vec!["inbox".to_owned()], String::new()));
    reader.git("checkout -q main");
    assert_eq!(reader.sync(&[]), ["activated"]);
    assert!(reader.advice().contains("--release"));
    reader.git("checkout -q old");
    assert_eq!(reader.sync(&["--resend"]), ["written"]);
}

#[test]
fn trust_covers_the_default_branch_only() {
    let [author, reader] = sharing_one_lesson();
    assert_eq!(reader.sync(&["--trust"]), ["activated"]);
    author.git("checkout -q -b proposal");
    author.reword("Use the release profile.");
    author.commit();
    author.git("push -q origin proposal");
    reader.git("fetch -q");
    reader.git("checkout -q proposal");
    assert_eq!(reader.sync(&[]), ["inbox"]);
    author.git("push -q origin proposal:main");
    reader.git("fetch -q");
    assert_eq!(reader.sync(&[]), ["activated"]);
    assert!(reader.advice().contains("Use the release profile"));
}

#[test]
fn a_file_saved_another_way_is_no_edit() {
    let [author, _reader] = sharing_one_lesson();
    let text = fs::read_to_string(author.file()).unwrap();
    let other_case = text
        .replace("## Fix", "### FIX:")
        .replace("## Failure", "## failure")
        .replace("engram-lesson", "Engram-Lesson");
    for saved in savings(&text).into_iter().chain([other_case.into_bytes()]) {
        fs::write(author.file(), saved).unwrap();
        assert!(author.sync(&[]).is_empty());
    }
}

#[test]
fn a_lesson_written_by_hand_fires_and_a_broken_file_stops_everything() {
    let clone = Clone(World::new());
    let by_hand = format!("## Failure\n{}\n## Fix\nThere is no such flag.", BAD_FLAG.lines().next().unwrap());
    clone.0.file(".engram/lessons/a.md", &by_hand);
    let refusals =
        ["## Failure\n<<<<<<< HEAD\nx\n=======\ny\n>>>>>>> topic\n", "## Failure\nx\n", "---\nengram-lesson: 2\n---\n"];
    let refusals = refusals.map(|text| {
        clone.0.file(".engram/lessons/b.md", text);
        clone.0.shown(&["sync"])
    });
    insta::assert_snapshot!("broken_lesson_files", refusals.concat());
    assert!(clone.0.listed("inbox").is_empty());
    fs::remove_file(clone.0.project.join(".engram/lessons/b.md")).unwrap();
    assert_eq!(clone.sync(&[]), ["inbox"]);
    clone.approve_all();
    assert!(clone.advice().contains("There is no such flag"));
}

#[test]
fn a_linked_folder_is_not_written_through() {
    let world = World::new();
    world.learn_flag_lesson();
    std::os::unix::fs::symlink(world.root.join("tmp"), world.project.join(".engram")).unwrap();
    assert!(world.engram(&["sync"]).stderr.contains("is a symbolic link"));
    assert!(!world.root.join("tmp/lessons").exists());
}
