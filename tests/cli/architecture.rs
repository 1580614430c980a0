//! House rules that the compiler cannot check.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::World;

const LAYERS: [&[&str]; 10] = [
    &["text", "error"],
    &["toolchains"],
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
    let direct = find(r"(?-u:\b)std::(\{[^;]*)?(?-u:\b)env(?-u:\b)|(?-u:\b)xdg::|(?-u:\b)etcetera::", text);
    let by_name = find(r"(?-u:\b)config::(\{[^;]*)?((?-u:\b)var(?-u:\b)|\*)", text);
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
        let outside_tests = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        assert_eq!(reads_environment(&file, outside_tests), None, "{file}");
    }
}

/// The programs that the toolchains' files list, without those whose names are ordinary words too. Git and the
/// system's own programs are left out, since they are used beside every toolchain.
fn programs_of_toolchains() -> Vec<String> {
    let of_a_language = |(path, module, _): &(PathBuf, String, String)| {
        module == "toolchains" && !["git.rs", "shell.rs"].iter().any(|file| path.ends_with(file))
    };
    let text: String = sources().into_iter().filter(of_a_language).map(|(.., text)| text).collect();
    let listed = |lists: &str| -> Vec<String> {
        let list = regex::bytes::Regex::new(&format!(r"(?-u)\(\s*(?:{lists}),\s*&\[([^\]]*)\]")).unwrap();
        let entries = list.captures_iter(text.as_bytes()).map(|found| String::from_utf8(found[1].to_vec()).unwrap());
        entries.flat_map(|it| it.split('"').skip(1).step_by(2).map(str::to_owned).collect::<Vec<_>>()).collect()
    };
    let mut programs = listed(
        "Testers|Linters|Formatters|CheckSuites|Compilers|Interpreters|PackageManagers|WithSubcommands|Known|RemoteClients",
    );
    let words = listed("AlsoWords");
    programs.retain(|program| !words.contains(program));
    programs
}

#[test]
fn a_toolchains_programs_are_named_only_in_its_file() {
    // In these files the words name a topic, a language, a file system and a folder.
    const OTHER_MEANINGS: [(&str, &str); 4] = [
        ("learn/claims.rs", "docker"),
        ("learn/rules/triggers/commands.rs", "python"),
        ("doctor/mounts.rs", "rclone"),
        ("risk/places.rs", "gcloud"),
    ];
    let programs = programs_of_toolchains();
    let named_in = |text: &str| -> Vec<&String> {
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let code: String = code.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        programs.iter().filter(|program| code.contains(&format!("\"{program}\""))).collect()
    };
    assert_eq!(named_in(r#"matches!(program, "pnpm" | "go")"#), ["pnpm"]);
    // `text` lies below the toolchains, and knows such names as file endings and as kinds of token.
    let is_checked =
        |path: &Path, module: &str| !matches!(module, "toolchains" | "text") && !path.ends_with("tests.rs");
    for (path, _, text) in sources().into_iter().filter(|(path, module, _)| is_checked(path, module)) {
        let mut named = named_in(&text.replace("\r\n", "\n"));
        named.retain(|program| !OTHER_MEANINGS.iter().any(|(file, word)| path.ends_with(file) && program == word));
        assert!(named.is_empty(), "{} names {named:?}; ask `toolchains` instead", path.display());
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
