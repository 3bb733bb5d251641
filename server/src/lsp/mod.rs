//! The language server: a thin layer over features that return plain data.
//!
//! - [`transport`] reads and writes messages, and [`backend`] forwards each to the [`owner`].
//! - The owner is the one thread that changes the `AnalysisHost`. It applies edits in order, and
//!   lends a [`snapshot`] to each request and background job.
//! - An edit cancels everything that holds a snapshot. Work that is still wanted starts again.

mod backend;
mod capabilities;
mod diagnostics;
mod documents;
mod event;
mod explain;
mod handlers;
mod jobs;
mod outbox;
mod owner;
mod poller;
mod publisher;
mod requests;
mod roots;
mod snapshot;
mod support;
#[cfg(test)]
mod tests;
mod transport;
mod uri;
mod worker;
mod workspace;

use std::process::ExitCode;

use tower_lsp_server::LspService;

use self::backend::Backend;

/// Serves one editor on standard input and output, until it says to exit or goes away.
pub(crate) fn serve() -> ExitCode {
    // Huge pages speed up a batch run, but double what a server with many threads keeps resident.
    #[cfg(target_os = "linux")]
    rustix::thread::disable_transparent_huge_pages(true).ok();

    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .thread_stack_size(worker::STACK_BYTES)
        .build()
        .expect("a runtime with no I/O driver needs nothing from the system");
    let (connection, output) = transport::Connection::on_stdio();
    let (service, socket) = LspService::build(|client| Backend::new(client, output))
        .custom_method("window/workDoneProgress/cancel", Backend::cancel_progress)
        .custom_method("problens/explain", Backend::explain)
        .custom_method("problens/whatIf", Backend::what_if)
        .finish();
    let status = runtime.block_on(connection.serve(service, socket));
    // Dropping the runtime would wait for inference that nobody wants any more.
    runtime.shutdown_background();
    status
}
