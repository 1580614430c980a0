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
    let powers: [(&str, &[&str]); 5] = [
        ("own_reply", &["text", "model"]),
        ("from_store", &["text", "store"]),
        ("ureq", &["providers"]),
        ("save_memory(", &["store", "learn"]),
        ("rusqlite", &["store", "agents"]),
    ];
    for (path, module, text) in sources() {
        for (power, holders) in powers {
            assert!(!text.contains(power) || holders.contains(&module.as_str()), "{} uses {power}", path.display());
        }
        assert!(text.starts_with("//! "), "{} does not say what it owns", path.display());
    }
}

/// Those that may ask `config::var` for a variable of their own: an agent's folder, a service's key, the terminal's width.
const OWNERS_OF_VARIABLES: [&str; 7] = [
    "config/", "agents/", "providers/", "setup/manifests.rs", "surface/cli/terminal.rs", "surface/http/options.rs",
    "surface/mcp/workspace.rs",
];

/// How a source file gets at the environment without leave, if it does.
fn reads_environment(file: &str, text: &str) -> Option<String> {
    let find = |pattern: &str, text: &str| Some(regex::Regex::new(pattern).unwrap().find(text)?.as_str().to_owned());
    // `tempfile` looks the temporary folder up by itself, so naming that folder adds no input.
    let text = &text.replace("std::env::consts", "").replace("std::env::temp_dir", "");
    let direct = find(r"\bstd::(\{[^;]*)?\benv\b|\bxdg::|\betcetera::", text);
    let by_name = find(r"\bconfig::(\{[^;]*)?(\bvar\b|\*)", text);
    let owns_variables = OWNERS_OF_VARIABLES.iter().any(|owner| file.starts_with(owner));
    direct.filter(|_| file != "config/environment.rs").or(by_name.filter(|_| !owns_variables))
}

#[test]
fn the_environment_is_read_in_one_file() {
    for planted in
        ["use std::{env, fs};", "std::env::home_dir()", "use crate::config::{Config,\nvar};", "config::var(NAME)"]
    {
        assert!(reads_environment("learn/cards.rs", planted).is_some(), "{planted}");
    }
    for (path, _, text) in sources() {
        let file = path.strip_prefix(root().join("src")).unwrap().to_str().unwrap().replace('\\', "/");
        assert_eq!(reads_environment(&file, &text), None, "{file}");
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
