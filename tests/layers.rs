//! Holds the code to the layers that ARCHITECTURE.md describes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use walkdir::WalkDir;

const SOURCES: [&str; 5] =
    ["engine/src", "analysis/src", "server/src", "python/src", "editors/web/rust"];
const FRONT_END_CRATES: &[&str] = &[
    "tokio",
    "clap",
    "tower-lsp-server",
    "ls-types",
    "anstream",
    "annotate-snippets",
    "indicatif",
];

#[test]
fn each_module_uses_only_those_above_it() {
    let page = fs::read_to_string(project().join("ARCHITECTURE.md")).unwrap();
    for folder in SOURCES {
        let modules = listed(&page, folder);
        for (path, code) in sources(folder) {
            let module = stem(path.strip_prefix(folder).unwrap());
            if ["lib", "main"].contains(&module) {
                continue;
            }
            let rank = modules.iter().position(|it| *it == module);
            let rank = rank.unwrap_or_else(|| panic!("ARCHITECTURE.md lacks `{module}`"));
            for used in names_after("crate::", &code) {
                assert!(modules[..=rank].contains(&used), "{} uses `{used}`", path.display());
            }
        }
    }
}

#[test]
fn no_crate_depends_on_what_it_must_not_know() {
    let below_analysis = [FRONT_END_CRATES, &["salsa", "problens-analysis"]].concat();
    for (name, depth, forbidden) in [
        ("problens-syntax", "99", [&below_analysis[..], &["problens-engine"]].concat()),
        ("problens-engine", "99", [&below_analysis[..], &["problens-syntax", "rowan"]].concat()),
        ("problens-analysis", "99", FRONT_END_CRATES.to_vec()),
        ("problens", "1", vec!["salsa", "problens-engine"]),
        ("problens-python", "1", vec!["salsa", "problens-engine"]),
        ("problens-web", "1", vec!["salsa", "problens-engine"]),
        ("problens-web", "99", FRONT_END_CRATES.to_vec()),
    ] {
        let mut tree = Command::new(env!("CARGO"));
        tree.args(["tree", "--frozen", "--edges=normal", "--prefix=none", "--package", name]);
        let tree = tree.args(["--depth", depth]).current_dir(project()).output().unwrap();
        let listing = String::from_utf8(tree.stdout).unwrap();
        assert!(listing.starts_with(name), "{}", String::from_utf8_lossy(&tree.stderr));
        for used in listing.lines().filter_map(|line| line.split(' ').next()) {
            assert!(!forbidden.contains(&used), "{name} depends on {used}");
        }
    }
}

#[test]
fn the_libraries_print_nothing_and_reach_the_disk_in_one_file() {
    let banned =
        ["std::fs", " fs::", ".canonicalize(", ".is_symlink(", ".exists(", "println!", "stdout("];
    let folders = SOURCES.into_iter().filter(|it| *it != "server/src").chain(["syntax/src"]);
    for (path, code) in folders.flat_map(sources) {
        let found = banned.iter().find(|word| code.contains(**word));
        assert!(found.is_none() || path.ends_with("disk.rs"), "{} has {found:?}", path.display());
    }
}

/// A file may use its folder's `mod.rs`, which lists it, so only siblings count.
#[test]
fn the_files_of_a_module_do_not_import_each_other_in_a_circle() {
    let mut circles = Vec::new();
    for root in SOURCES {
        let files = sources(root);
        for index in files.keys().filter(|path| path.ends_with("mod.rs")) {
            let folder = index.parent().unwrap();
            let circle = in_circles(sibling_imports(&files, Path::new(root), folder));
            if !circle.is_empty() {
                circles.push(format!("{}: {circle:?}", folder.display()));
            }
        }
    }
    assert!(circles.is_empty(), "{}", circles.join("\n"));
}

type Imports<'a> = BTreeMap<&'a str, BTreeSet<&'a str>>;

/// For each file or folder within `folder`, the others that it uses.
fn sibling_imports<'a>(
    files: &'a BTreeMap<PathBuf, String>,
    root: &Path,
    folder: &Path,
) -> Imports<'a> {
    let inside =
        files.iter().filter_map(|(path, code)| Some((path.strip_prefix(folder).ok()?, code)));
    let inside: Vec<_> = inside.filter(|(path, _)| stem(path) != "mod").collect();
    // A name is a sibling's own, or one that `mod.rs` takes from a sibling.
    let mut owners = BTreeMap::new();
    for sibling in inside.iter().map(|(path, _)| stem(path)) {
        let index = &files[&folder.join("mod.rs")];
        let prefixes = [format!("use {sibling}::"), format!("use self::{sibling}::")];
        owners
            .extend(prefixes.iter().flat_map(|it| names_after(it, index)).map(|it| (it, sibling)));
    }
    // `circuit::Circuit` is in the file, although a function has its name too.
    owners.extend(inside.iter().map(|(path, _)| (stem(path), stem(path))));
    let module = folder.strip_prefix(root).unwrap().iter().map(|it| it.to_str().unwrap());
    let absolute = format!("crate::{}::", module.collect::<Vec<_>>().join("::"));
    let mut imports = Imports::new();
    for (path, code) in inside {
        let depth = path.iter().count() - usize::from(path.ends_with("mod.rs"));
        let relative = format!("use {}", "super::".repeat(depth));
        let names = names_after(&absolute, code).into_iter().chain(names_after(&relative, code));
        let used = names.filter_map(|name| owners.get(name)).filter(|it| **it != stem(path));
        imports.entry(stem(path)).or_default().extend(used);
    }
    imports
}

/// What is left once all that uses nothing, or that nothing uses, is peeled away.
fn in_circles(mut imports: Imports<'_>) -> Imports<'_> {
    loop {
        let before = imports.clone();
        imports.retain(|name, used| {
            used.retain(|it| before.contains_key(it));
            !used.is_empty() && before.values().any(|it| it.contains(name))
        });
        if imports == before {
            return imports;
        }
    }
}

fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The code of each file in a folder, without comments or tests, by its path in the project.
fn sources(folder: &str) -> BTreeMap<PathBuf, String> {
    let paths = WalkDir::new(project().join(folder)).into_iter().map(|it| it.unwrap().into_path());
    let read = |path: PathBuf| {
        let name = path.strip_prefix(project()).unwrap().to_owned();
        let is_test = name.with_extension("").iter().any(|part| part == "tests");
        let text = fs::read_to_string(&path).ok().filter(|_| !is_test)?;
        let lines = text.lines().take_while(|line| *line != "mod tests {");
        Some((name, lines.filter(|line| !line.trim_start().starts_with("//")).collect()))
    };
    paths.filter_map(read).collect()
}

/// `a` of both `a.rs` and `a/b.rs`.
fn stem(path: &Path) -> &str {
    path.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs")
}

/// The names in the first column of the table under a folder's heading.
fn listed<'a>(page: &'a str, folder: &str) -> Vec<&'a str> {
    let (_, rest) = page.split_once(&format!("### `{folder}`")).unwrap();
    let section = rest.lines().take_while(|line| !line.starts_with('#'));
    let cells = section.filter_map(|line| line.strip_prefix('|')?.split('|').next());
    cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect()
}

/// `a` of `PREFIXa::x`, and `a` and `b` of `PREFIX{a, b}`.
fn names_after<'a>(prefix: &str, code: &'a str) -> Vec<&'a str> {
    let paths = code.split(prefix).skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => group.split('}').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    let first =
        |path: &'a str| path.trim().split(|it: char| !it.is_alphanumeric() && it != '_').next();
    paths.filter_map(first).filter(|name| !name.is_empty()).collect()
}
