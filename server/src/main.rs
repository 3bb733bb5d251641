use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let (name, value) = problens_analysis::ENVIRONMENT;
    // SAFETY: no other thread has started, so none can be reading the environment.
    #[expect(unsafe_code, reason = "the BDD library takes its stack size from nowhere else")]
    unsafe {
        std::env::set_var(name, value);
    }
    problens::cli::main(std::env::args_os())
}
