//! Mistakes: how they are reported and mended, and what stays live around them.

mod cases;
mod grounding;
mod left_out;
mod loading;
mod mistakes;
mod tables;

#[test]
fn the_manual_shows_each_code_in_its_own_section() {
    let manual = include_str!("../../docs/diagnostics.md");
    for code in problens_analysis::Code::ALL.iter().map(|code| code.name()) {
        let section = manual.split("\n## ").find(|section| section.starts_with(code));
        assert!(section.is_some_and(|it| it.contains(&format!("[{code}]: "))), "{code}");
    }
}
