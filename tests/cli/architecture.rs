//! House rules that the compiler cannot check.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::World;

const LAYERS: [&[&str]; 9] = [
    &["text", "error"],
    &["shell", "config", "atomic"],
    &["model"],
    &["agents", "store", "repo", "providers"],
    &["learn", "recall", "setup", "project"],
    &["transfer"],
    &["eval"],
    &["ops"],
    &["surface", "fuzzing"],
];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Each source file with its top-level module and its text.
fn sources() -> Vec<(PathBuf, String, String)> {
    fn files(path: PathBuf) -> Vec<PathBuf> {
        fs::read_dir(&path)
            .map_or(vec![path], |entries| entries.flat_map(|entry| files(entry.unwrap().path())).collect())
    }
    let src = root().join("src");
    let source = |path: PathBuf| {
        let module = path
            .strip_prefix(&src)
            .unwrap()
            .iter()
            .next()
            .unwrap()
            .to_str()
            .unwrap()
            .trim_end_matches(".rs")
            .to_owned();
        (path.clone(), module, fs::read_to_string(path).unwrap())
    };
    files(src.clone())
        .into_iter()
        .filter(|path| path.extension().unwrap() == "rs")
        .map(source)
        .filter(|(_, module, _)| module != "bin" && module != "lib")
        .collect()
}

#[test]
fn a_module_imports_only_from_lower_layers() {
    let layer = |module: &str| {
        LAYERS.iter().position(|layer| layer.contains(&module)).unwrap_or_else(|| panic!("`{module}` has no layer"))
    };
    for (path, module, text) in sources() {
        for used in text.split("crate::").skip(1) {
            let names =
                used.strip_prefix('{').map_or(used.split(|c: char| !c.is_alphanumeric()).next().unwrap(), |list| {
                    list.split('}').next().unwrap()
                });
            for name in names.split(',').map(str::trim) {
                assert!(name == module || layer(name) < layer(&module), "{} uses {name}", path.display());
            }
        }
    }
}

#[test]
fn each_power_stays_in_its_module() {
    let powers: [(&str, &[&str]); 6] = [
        ("own_reply", &["text", "model"]),
        ("from_store", &["text", "store"]),
        ("ureq", &["providers"]),
        ("save_memory(", &["store", "learn"]),
        ("env::var", &["config"]),
        ("rusqlite", &["store", "agents"]),
    ];
    for (path, module, text) in sources() {
        for (power, holders) in powers {
            assert!(!text.contains(power) || holders.contains(&module.as_str()), "{} uses {power}", path.display());
        }
        assert!(text.starts_with("//! "), "{} does not say what it owns", path.display());
    }
}

#[test]
fn the_reference_page_is_current() {
    let page = World::new().engram(&["reference"]).stdout;
    assert!(
        fs::read_to_string(root().join("docs/reference.md")).unwrap() == page,
        "run `cargo run -- reference > docs/reference.md`"
    );
}

#[test]
fn the_readme_shows_what_the_demo_prints() {
    let world = World::new();
    let demo = world.steady(world.engram(&["demo", "--format", "table"]));
    assert!(world.steady(fs::read_to_string(root().join("README.md")).unwrap()).contains(&demo), "{demo}");
    assert!(!world.store().exists());
}
