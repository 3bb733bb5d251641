#![no_main]

#[path = "../../../syntax/tests/laws/mod.rs"]
mod laws;

libfuzzer_sys::fuzz_target!(|text: &str| laws::check(problens_syntax::Dialect::Probalog, text));
