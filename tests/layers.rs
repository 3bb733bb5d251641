//! Holds the code to the order of modules in ARCHITECTURE.md, which rules out cycles.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

#[test]
fn each_module_uses_only_those_above_it() {
    let project = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let page = fs::read_to_string(project.join("ARCHITECTURE.md")).unwrap();
    for folder in ["engine/src", "analysis/src", "server/src"] {
        let (modules, folder) = (listed(&page, folder), project.join(folder));
        for entry in WalkDir::new(&folder) {
            let path = entry.unwrap().into_path();
            let top = path.strip_prefix(&folder).unwrap().iter().next().unwrap_or_default();
            let module = top.to_str().unwrap().trim_end_matches(".rs");
            if path.is_dir() || ["lib", "main"].contains(&module) || path.ends_with("tests.rs") {
                continue;
            }
            let rank = modules.iter().position(|it| *it == module);
            let rank = rank.unwrap_or_else(|| panic!("ARCHITECTURE.md lacks `{module}`"));
            let text = fs::read_to_string(&path).unwrap();
            let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
            for used in used(&code.collect::<String>()) {
                assert!(modules[..=rank].contains(&used), "{} uses `{used}`", path.display());
            }
        }
    }
}

/// The names in the first column of the table under a folder's heading.
fn listed<'a>(page: &'a str, folder: &str) -> Vec<&'a str> {
    let (_, rest) = page.split_once(&format!("### `{folder}`")).unwrap();
    let section = rest.lines().take_while(|line| !line.starts_with('#'));
    let cells = section.filter_map(|line| line.strip_prefix('|')?.split('|').next());
    cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect()
}

/// The modules named in `crate::a` and in `crate::{a, b}`.
fn used(code: &str) -> impl Iterator<Item = &str> {
    let paths = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => group.split('}').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths.map(|path| {
        path.trim().split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap()
    })
}
