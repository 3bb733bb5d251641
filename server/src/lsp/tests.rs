//! What cannot be provoked from outside.

use tower_lsp_server::jsonrpc::ErrorCode;
use tower_lsp_server::ls_types::{
    DidOpenTextDocumentParams, InitializeParams, TextDocumentItem, Uri,
};
use tower_lsp_server::{LanguageServer, LspService};

use super::backend::Backend;
use super::transport::Output;

#[test]
fn a_panic_in_a_request_becomes_an_error_and_the_server_lives() {
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    let (service, _socket) = LspService::new(|client| Backend::new(client, Output::unread()));
    let (backend, uri): (_, Uri) = (service.inner(), "untitled:m".parse().unwrap());
    let (failed, next) = runtime.block_on(async {
        backend.initialize(InitializeParams::default()).await.unwrap();
        let text_document = TextDocumentItem::new(uri.clone(), "problog".into(), 1, "a.".into());
        backend.did_open(DidOpenTextDocumentParams { text_document }).await;
        let failed: Result<Option<()>, _> =
            backend.read(uri.clone(), (), |_, _, ()| panic!("oh no")).await;
        (
            failed,
            backend.read(uri, (), |it, file, ()| Ok(Some(it.analysis.text(file).to_owned()))).await,
        )
    });
    runtime.shutdown_background();
    let error = failed.unwrap_err();
    assert_eq!(
        (error.code, &*error.message),
        (ErrorCode::InternalError, "problens has a bug: oh no")
    );
    assert_eq!(next.unwrap().as_deref(), Some("a."));
}
