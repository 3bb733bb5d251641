//! The protocol's methods. Each passes its message on before it first waits, which keeps the order.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::*;
use tower_lsp_server::{Client, LanguageServer};

use super::capabilities::Support;
use super::event::{Event, Events};
use super::outbox::Outbox;
use super::snapshot::Snapshot;
use super::transport::Output;
use super::{explain, handlers, owner, requests};
use crate::settings::Settings;
use crate::source::File;

const SECTION: &str = "problens";

pub(super) struct Backend {
    outbox: Outbox,
    session: OnceLock<Session>,
    last_request: AtomicU64,
    last_explained: explain::LastExplained,
}

/// What exists once the editor has introduced itself.
struct Session {
    events: Events,
    support: Support,
}

/// Answers a request about an open program.
type Handler<Params, T> = fn(&Snapshot, File, &Params) -> Result<Option<T>>;

impl Backend {
    pub(super) fn new(client: Client, output: Output) -> Self {
        let outbox = Outbox { client, output };
        Self {
            outbox,
            session: OnceLock::new(),
            last_request: AtomicU64::new(0),
            last_explained: Default::default(),
        }
    }

    pub(super) async fn cancel_progress(&self, params: WorkDoneProgressCancelParams) {
        if let ProgressToken::Number(job) = params.token {
            self.send(Event::StopJob(job));
        }
    }

    pub(super) async fn explain(&self, params: explain::ExplainParams) -> Result<Option<Value>> {
        let last = self.last_explained.clone();
        self.read(params.uri.clone(), (params, last), explain::explanation).await
    }

    pub(super) async fn what_if(&self, params: explain::WhatIfParams) -> Result<Option<Value>> {
        let last = self.last_explained.clone();
        self.read(params.uri.clone(), (params, last), explain::what_if).await
    }

    /// Runs `handler` on a snapshot. The result is null if `uri` is not an open program.
    pub(super) async fn read<Params: Send + 'static, T: Send + 'static>(
        &self,
        uri: Uri,
        params: Params,
        handler: Handler<Params, T>,
    ) -> Result<Option<T>> {
        self.ask(Some(uri.clone()), false, on_program(uri, params, handler)).await
    }

    async fn ask<T: Send + 'static>(
        &self,
        document: Option<Uri>,
        waits_for_inference: bool,
        work: impl Fn(&Snapshot) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let session = self.session.get().ok_or_else(Error::invalid_request)?;
        let id = self.last_request.fetch_add(1, Ordering::Relaxed);
        requests::ask(&session.events, id, document, waits_for_inference, work).await
    }

    fn send(&self, event: Event) {
        self.session.get().map(|session| session.events.send(event));
    }

    fn supports(&self, feature: impl Fn(&Support) -> bool) -> bool {
        self.session.get().is_some_and(|session| feature(&session.support))
    }

    /// Applies settings. Null leaves them as they are.
    fn configure(&self, settings: &Value) {
        match Option::<Settings>::deserialize(settings) {
            Ok(Some(settings)) => self.send(Event::Configure(settings)),
            Ok(None) => {}
            Err(error) => {
                let message = format!("The problens settings were not applied: {error}");
                self.outbox.show(MessageType::WARNING, message);
            }
        }
    }
}

fn on_program<Params, T>(
    uri: Uri,
    params: Params,
    handler: Handler<Params, T>,
) -> impl Fn(&Snapshot) -> Result<Option<T>> {
    move |snapshot| {
        snapshot.documents.program(&uri).map_or(Ok(None), |file| handler(snapshot, file, &params))
    }
}

impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let support = Support::of(&params.capabilities);
        self.session.get_or_init(|| Session {
            events: owner::spawn(self.outbox.clone(), support),
            support,
        });
        self.configure(&params.initialization_options.unwrap_or_default());
        let version = Some(env!("CARGO_PKG_VERSION").to_owned());
        Ok(InitializeResult {
            capabilities: support.server_capabilities(),
            server_info: Some(ServerInfo { name: "problens".to_owned(), version }),
            ..Default::default()
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        if self.supports(|support| support.file_watching) {
            let pattern = "**/*.{pl,problog,pbl,plp,csv}";
            let registration = Registration {
                id: "consulted-files".to_owned(),
                method: "workspace/didChangeWatchedFiles".to_owned(),
                register_options: Some(json!({"watchers": [{"globPattern": pattern}]})),
            };
            self.outbox.client.register_capability(vec![registration]).await.ok();
        }
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.send(Event::Open(params.text_document));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.send(Event::Change(params));
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.send(Event::Close(params.text_document.uri));
    }

    async fn did_save(&self, _: DidSaveTextDocumentParams) {
        self.send(Event::DiskChanged);
    }

    async fn did_change_watched_files(&self, _: DidChangeWatchedFilesParams) {
        self.send(Event::DiskChanged);
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        if let Some(settings) = params.settings.get(SECTION) {
            self.configure(settings);
        } else if self.supports(|support| support.configuration) {
            let item = ConfigurationItem { scope_uri: None, section: Some(SECTION.to_owned()) };
            let pulled = self.outbox.client.configuration(vec![item]).await.unwrap_or_default();
            self.configure(pulled.first().unwrap_or(&Value::Null));
        }
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        let uri = params.text_document.uri;
        self.ask(Some(uri.clone()), true, on_program(uri, params.range, handlers::hints)).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.read(params.text_document.uri, (), explain::lenses).await
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let at = params.text_document_position_params;
        self.read(at.text_document.uri, at.position, handlers::hover).await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        self.read(params.text_document.uri, (), |_, _, ()| Ok(None)).await
    }
}
