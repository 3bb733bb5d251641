//! What the server tells or asks the editor unprompted. Nothing here waits for a reply.

use serde::Serialize;
use tokio::sync::oneshot;
use tower_lsp_server::Client;
use tower_lsp_server::jsonrpc::Request;
use tower_lsp_server::ls_types::notification::{LogMessage, Notification, ShowMessage};
use tower_lsp_server::ls_types::{LogMessageParams, MessageType, ProgressToken, ShowMessageParams};

use super::transport::Output;

#[derive(Clone)]
pub(super) struct Outbox {
    pub(super) client: Client,
    pub(super) output: Output,
}

/// A progress report with a cancel button, shown until this is dropped.
pub(super) struct Progress {
    _shown: oneshot::Sender<()>,
}

impl Outbox {
    pub(super) fn notify(&self, method: &'static str, params: impl Serialize) {
        let params = serde_json::to_value(params).expect("parameters are JSON values");
        self.output.send(&Request::build(method).params(params).finish());
    }

    pub(super) fn show(&self, typ: MessageType, message: String) {
        self.notify(ShowMessage::METHOD, ShowMessageParams { typ, message });
    }

    pub(super) fn log(&self, message: String) {
        self.notify(LogMessage::METHOD, LogMessageParams { typ: MessageType::INFO, message });
    }

    pub(super) fn refresh_hints(&self) {
        let client = self.client.clone();
        tokio::spawn(async move { client.inlay_hint_refresh().await });
    }

    pub(super) fn progress(&self, token: ProgressToken, title: String) -> Progress {
        let (shown, dropped) = oneshot::channel();
        let client = self.client.clone();
        tokio::spawn(async move {
            if client.create_work_done_progress(token.clone()).await.is_ok() {
                let progress = client.progress(token, title).with_cancel_button().begin().await;
                dropped.await.ok();
                progress.finish().await;
            }
        });
        Progress { _shown: shown }
    }
}
