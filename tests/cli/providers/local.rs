//! The local model. `scripts/test-local-model.sh` runs the tests that download it.

use crate::support::{World, assert_says};

#[test]
fn a_folder_without_a_model_is_refused() {
    let says = if cfg!(feature = "local-model") { "config.json: it is missing" } else { "--features local-model" };
    assert_says(World::new().engram(&["embeddings", "enable", "local", "--folder", "."]), &[says, "[exit 1]"]);
}

#[cfg(feature = "local-model")]
mod real_model {
    use std::path::Path;

    use serde_json::Value;

    use crate::support::{ENGRAM, World, assert_says, run, write};

    /// Downloads the model into the world, and returns its folder.
    fn enable(world: &World) -> String {
        let needed = |name: &str| {
            name == "HF_ENDPOINT"
                || name.starts_with("HF_HUB_")
                || name == "SSL_CERT_FILE"
                || name.to_lowercase().ends_with("_proxy")
        };
        let mut engram = world.command(ENGRAM);
        engram.envs(std::env::vars().filter(|(name, _)| needed(name))).args(["embeddings", "enable", "local"]);
        assert_eq!(run(&mut engram, b"").json()["dimensions"], 384);
        world.json(&["config", "set", "embeddings.deadline_ms", "120000"]);
        world.json(&["config", "get", "embeddings.folder"])["value"].as_str().unwrap().to_owned()
    }

    #[test]
    #[ignore = "downloads the model"]
    fn it_finds_rewordings_that_share_no_keyword() {
        let world = World::new();
        let rewordings_found = || {
            let score = &world.json(&["bench", "compare", "--system", "engram", "--part", "dev"])["systems"][0];
            let unrelated = score["groups"]["unrelated"]["share"].as_f64().unwrap();
            assert!(unrelated >= 0.95, "silent on only {unrelated} of the unrelated prompts");
            score["groups"]["no_keyword"]["count"].as_u64().unwrap()
        };
        let by_words = rewordings_found();
        enable(&world);
        let by_meaning = rewordings_found();
        assert!(by_meaning > by_words, "{by_meaning} with the model, {by_words} without");
    }

    #[test]
    #[ignore = "downloads the model"]
    fn its_vectors_are_those_of_sentence_transformers() {
        let world = World::new();
        let folder = enable(&world);
        let reference: Value = serde_json::from_str(include_str!("../../fixtures/minilm-vectors.json")).unwrap();
        for (row, case) in (1..).zip(reference["cases"].as_array().unwrap()) {
            world.json(&["retain", case["text"].as_str().unwrap()]);
            let own: Vec<u8> =
                world.sql().query_row("SELECT data FROM vectors WHERE memory = ?", [row], |row| row.get(0)).unwrap();
            let theirs: Vec<i8> = serde_json::from_value(case["vector"].clone()).unwrap();
            assert_eq!(own.len(), theirs.len());
            let furthest = own.iter().zip(theirs).map(|(own, theirs)| own.cast_signed().abs_diff(theirs)).max();
            assert!(furthest <= Some(1), "{furthest:?} apart for {}", case["text"]);
        }

        let other = World::new();
        assert_eq!(other.json(&["embeddings", "enable", "local", "--folder", &folder])["dimensions"], 384);
        let weights = std::fs::File::options().write(true).open(format!("{folder}/model.safetensors")).unwrap();
        weights.set_len(1 << 20).unwrap();
        let refuses = |why| assert_says(other.engram(&["embeddings", "rebuild"]), &[why, "--folder", "[exit 1]"]);
        refuses("model.safetensors: ");
        write(Path::new(&format!("{folder}/vocab.txt")), "[CLS]\n[SEP]\n");
        refuses("vocab.txt: it lacks [UNK]");
        let shape = Path::new(&folder).join("config.json");
        write(&shape, &std::fs::read_to_string(&shape).unwrap().replace("\"bert\"", "\"roberta\""));
        refuses("config.json: it does not describe a BERT");
    }
}
