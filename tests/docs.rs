//! Runs the examples in the manual and compares their output.
//!
//! A fence with `title="name"` defines a file for the rest of its page. In a `console` fence,
//! each `$ problens` line is followed by its standard error and then its standard output,
//! unless `> FILE` takes that.
//! The programs of `examples/` are at hand. `UPDATE_EXPECT=1` rewrites the outputs.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::command::Folder;

fn project() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().to_owned()
}

fn files_in(folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(project().join(folder)).unwrap();
    entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).collect()
}

fn pages() -> Vec<PathBuf> {
    let pages = [files_in("."), files_in("docs")].concat().into_iter();
    pages.filter(|path| path.extension().is_some_and(|it| it == "md")).collect()
}

#[test]
fn examples_in_the_manual_print_what_it_says() {
    let mut commands = 0;
    for page in pages() {
        let rerun = rerun(&fs::read_to_string(&page).unwrap());
        commands += rerun.matches("\n$ problens ").count();
        expect_test::expect_file![page].assert_eq(&rerun);
    }
    assert!(commands > 20, "only {commands} commands were found");
}

#[test]
fn links_in_the_manual_lead_somewhere() {
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let prose = text.split("```").step_by(2).flat_map(|it| it.split('`').step_by(2));
        for link in prose.flat_map(|it| it.split("](").skip(1)) {
            let link = link.split(')').next().unwrap();
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let exists = target.exists() && (anchor.is_empty() || has_heading(&target, anchor));
            assert!(exists || link.contains("://"), "{} links to {link}", page.display());
        }
    }
}

fn has_heading(page: &Path, anchor: &str) -> bool {
    let text = fs::read_to_string(page).unwrap().to_lowercase();
    let is_kept = |it: &char| it.is_alphanumeric() || "-_ ".contains(*it);
    let mut headings = text.lines().filter(|line| line.starts_with('#'));
    headings
        .any(|it| it.chars().filter(is_kept).collect::<String>().trim().replace(' ', "-") == anchor)
}

/// The page with the output that each of its commands gives now.
fn rerun(page: &str) -> String {
    let folder = Folder::with(&[]);
    let examples = walkdir::WalkDir::new(project().join("examples")).into_iter();
    for example in examples.map(|it| it.unwrap().into_path()).filter(|it| it.is_file()) {
        let name = example.strip_prefix(project()).unwrap().to_str().unwrap();
        folder.write(name, fs::read(&example).unwrap());
    }
    let (mut lines, mut rerun) = (page.split_inclusive('\n'), String::new());
    while let Some(line) = lines.next() {
        rerun += line;
        let Some(info) = line.strip_prefix("```") else { continue };
        let body: String = lines.by_ref().take_while(|it| !it.starts_with("```")).collect();
        if let Some(name) = info.split('"').nth(1) {
            folder.write(name, &body);
        }
        rerun += &if info.trim() == "console" { transcript(&folder, &body) } else { body };
        rerun += "```\n";
    }
    rerun
}

fn transcript(folder: &Folder, session: &str) -> String {
    let mut transcript = String::new();
    for command in session.lines().filter_map(|line| line.strip_prefix("$ ")) {
        let words = shlex::split(command).unwrap();
        assert_eq!(words[0], "problens", "only problens can be run: {command}");
        let mut halves = words[1..].split(|it| it == ">");
        let mut output =
            folder.problens(&halves.next().unwrap().iter().map(String::as_str).collect::<Vec<_>>());
        if let Some([file]) = halves.next() {
            assert!(
                output.status == 0 && !output.stdout.is_empty(),
                "{command}: {}",
                output.stderr
            );
            folder.write(file, std::mem::take(&mut output.stdout));
        }
        transcript += format!("$ {command}\n{}{}", output.stderr, output.stdout).trim_end();
        transcript += "\n";
    }
    transcript
}
