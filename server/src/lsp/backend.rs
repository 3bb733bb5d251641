//! The protocol's methods. Each passes its message on before it first waits, which keeps the order.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use problens_analysis::{self as library, FileId, Settings};
use serde::Deserialize;
use serde_json::Value;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::*;
use tower_lsp_server::{Client, LanguageServer};

use super::event::{Events, Need, ServerEvent};
use super::handlers::{actions, lenses, live, navigation, structure, symbols, tokens, typing};
use super::outbox::Outbox;
use super::snapshot::Snapshot;
use super::support::Support;
use super::transport::Output;
use super::{explain, owner, requests};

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
type Handler<Params, T> = fn(&Snapshot, FileId, &Params) -> library::Result<Option<T>>;

/// The answer to a request, which may be null.
type RpcReply<T> = Result<Option<T>>;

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
            self.send(ServerEvent::StopJob(job));
        }
    }

    pub(super) async fn explain(&self, params: explain::ExplainParams) -> Result<Option<Value>> {
        let last = self.last_explained.clone();
        self.read(params.uri.clone(), (params, last), explain::explanation).await
    }

    pub(super) async fn what_if(
        &self,
        params: explain::WhatIfParams,
    ) -> Result<Option<explain::WhatIfReply>> {
        let last = self.last_explained.clone();
        self.read_with(Need::LoadedFiles, params.uri.clone(), (params, last), explain::what_if)
            .await
    }

    /// Runs `handler` on a snapshot. The result is null if `uri` is not an open program.
    pub(super) async fn read<Params: Send + 'static, T: Send + 'static>(
        &self,
        uri: Uri,
        params: Params,
        handler: Handler<Params, T>,
    ) -> RpcReply<T> {
        self.read_with(Need::Text, uri, params, handler).await
    }

    async fn read_at<T: Send + 'static>(
        &self,
        at: TextDocumentPositionParams,
        handler: Handler<Position, T>,
    ) -> RpcReply<T> {
        self.read(at.text_document.uri, at.position, handler).await
    }

    async fn read_with<Params: Send + 'static, T: Send + 'static>(
        &self,
        need: Need,
        uri: Uri,
        params: Params,
        handler: Handler<Params, T>,
    ) -> RpcReply<T> {
        self.ask(need, Some(uri.clone()), move |snapshot| {
            snapshot.program(&uri).map_or(Ok(None), |file| handler(snapshot, file, &params))
        })
        .await
    }

    async fn ask<T: Send + 'static>(
        &self,
        need: Need,
        document: Option<Uri>,
        work: impl Fn(&Snapshot) -> library::Result<T> + Send + 'static,
    ) -> Result<T> {
        let session = self.session.get().ok_or_else(Error::invalid_request)?;
        let id = self.last_request.fetch_add(1, Ordering::Relaxed);
        requests::ask(&session.events, id, document, need, work).await
    }

    fn send(&self, event: ServerEvent) {
        if let Some(session) = self.session.get() {
            session.events.send(event).ok();
        }
    }

    fn supports(&self, feature: impl Fn(&Support) -> bool) -> bool {
        self.session.get().is_some_and(|session| feature(&session.support))
    }

    /// The editor's reports make a change show at once. Polling finds the changes that it misses.
    async fn watch_files(&self) {
        if self.supports(|support| support.file_watching) {
            let glob_pattern = "**/*.{pl,problog,pbl,plp,csv,tsv,bif,examples}".to_owned().into();
            let watchers = vec![FileSystemWatcher { glob_pattern, kind: None }];
            let options = DidChangeWatchedFilesRegistrationOptions { watchers };
            let registration = Registration {
                id: "consulted-files".to_owned(),
                method: "workspace/didChangeWatchedFiles".to_owned(),
                register_options: serde_json::to_value(options).ok(),
            };
            self.outbox.client.register_capability(vec![registration]).await.ok();
        }
    }

    async fn pull_settings(&self) -> Option<Value> {
        if !self.supports(|support| support.configuration) {
            return None;
        }
        let item = ConfigurationItem { scope_uri: None, section: Some(SECTION.to_owned()) };
        self.outbox.client.configuration(vec![item]).await.ok()?.pop()
    }

    /// Applies settings. Null leaves them as they are.
    fn configure(&self, settings: &Value) {
        match Option::<Settings>::deserialize(settings) {
            Ok(Some(settings)) => self.send(ServerEvent::Configure(settings)),
            Ok(None) => {}
            Err(error) => {
                let message = format!("The problens settings were not applied: {error}");
                self.outbox.show(MessageType::WARNING, message);
            }
        }
    }
}

impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let support = Support::of(&params);
        self.session.get_or_init(|| Session {
            events: owner::spawn(self.outbox.clone(), support),
            support,
        });
        self.configure(&params.initialization_options.unwrap_or_default());
        #[expect(deprecated, reason = "an editor with one folder may send only this")]
        let root = params.root_uri;
        let folders = params.workspace_folders.into_iter().flatten().map(|folder| folder.uri);
        let added: Vec<_> = folders.collect();
        let added = if added.is_empty() { root.into_iter().collect() } else { added };
        self.send(ServerEvent::Folders { added, removed: Vec::new() });
        let version = Some(env!("CARGO_PKG_VERSION").to_owned());
        Ok(InitializeResult {
            capabilities: support.server_capabilities(),
            server_info: Some(ServerInfo { name: "problens".to_owned(), version }),
            ..Default::default()
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        let configure = async {
            // An editor with no settings may answer `{}`, which must not undo the initial options.
            let is_set = |settings: &Value| settings.as_object().is_none_or(|it| !it.is_empty());
            if let Some(settings) = self.pull_settings().await.filter(is_set) {
                self.configure(&settings);
            }
        };
        tokio::join!(configure, self.watch_files());
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.send(ServerEvent::Open(params.text_document));
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.send(ServerEvent::Change(params));
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.send(ServerEvent::Close(params.text_document.uri));
    }

    async fn did_save(&self, _: DidSaveTextDocumentParams) {
        self.send(ServerEvent::DiskChanged);
    }

    async fn did_change_watched_files(&self, _: DidChangeWatchedFilesParams) {
        self.send(ServerEvent::DiskChanged);
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        if let Some(settings) = params.settings.get(SECTION).filter(|it| !it.is_null()) {
            self.configure(settings);
        } else if let Some(settings) = self.pull_settings().await {
            self.configure(&settings);
        }
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let uris = |folders: Vec<WorkspaceFolder>| folders.into_iter().map(|it| it.uri).collect();
        self.send(ServerEvent::Folders {
            added: uris(params.event.added),
            removed: uris(params.event.removed),
        });
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.read(params.text_document.uri, (), lenses::lenses).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> RpcReply<Vec<InlayHint>> {
        self.read_with(Need::Inference, params.text_document.uri, params.range, live::hints).await
    }

    async fn hover(&self, params: HoverParams) -> RpcReply<Hover> {
        self.read_at(params.text_document_position_params, live::hover).await
    }

    async fn completion(&self, params: CompletionParams) -> RpcReply<CompletionResponse> {
        self.read_at(params.text_document_position, typing::completion).await
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> RpcReply<SignatureHelp> {
        self.read_at(params.text_document_position_params, typing::signature_help).await
    }

    async fn goto_definition(
        &self,
        params: GotoDefinitionParams,
    ) -> RpcReply<GotoDefinitionResponse> {
        self.read_at(params.text_document_position_params, navigation::definition).await
    }

    async fn references(&self, params: ReferenceParams) -> RpcReply<Vec<Location>> {
        let at = params.text_document_position;
        let asked = (at.position, params.context);
        self.read_with(Need::Workspace, at.text_document.uri, asked, navigation::references).await
    }

    async fn document_highlight(
        &self,
        params: DocumentHighlightParams,
    ) -> RpcReply<Vec<DocumentHighlight>> {
        self.read_at(params.text_document_position_params, navigation::highlights).await
    }

    async fn document_link(&self, params: DocumentLinkParams) -> RpcReply<Vec<DocumentLink>> {
        self.read(params.text_document.uri, (), navigation::links).await
    }

    async fn prepare_rename(
        &self,
        params: TextDocumentPositionParams,
    ) -> RpcReply<PrepareRenameResponse> {
        self.read_at(params, actions::prepare_rename).await
    }

    async fn rename(&self, params: RenameParams) -> RpcReply<WorkspaceEdit> {
        let at = params.text_document_position;
        let asked = (at.position, params.new_name);
        self.read_with(Need::Workspace, at.text_document.uri, asked, actions::rename).await
    }

    async fn code_action(&self, params: CodeActionParams) -> RpcReply<CodeActionResponse> {
        let uri = params.text_document.uri.clone();
        self.read_with(Need::LoadedFiles, uri, params, actions::code_actions).await
    }

    async fn formatting(&self, params: DocumentFormattingParams) -> RpcReply<Vec<TextEdit>> {
        self.read(params.text_document.uri, None, actions::format).await
    }

    async fn range_formatting(
        &self,
        params: DocumentRangeFormattingParams,
    ) -> RpcReply<Vec<TextEdit>> {
        self.read(params.text_document.uri, Some(params.range), actions::format).await
    }

    async fn document_symbol(
        &self,
        params: DocumentSymbolParams,
    ) -> RpcReply<DocumentSymbolResponse> {
        self.read(params.text_document.uri, (), symbols::outline).await
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> RpcReply<WorkspaceSymbolResponse> {
        self.ask(Need::Workspace, None, move |it| symbols::search(it, &params.query)).await
    }

    async fn prepare_call_hierarchy(
        &self,
        params: CallHierarchyPrepareParams,
    ) -> RpcReply<Vec<CallHierarchyItem>> {
        self.read_at(params.text_document_position_params, symbols::callable).await
    }

    async fn incoming_calls(
        &self,
        params: CallHierarchyIncomingCallsParams,
    ) -> RpcReply<Vec<CallHierarchyIncomingCall>> {
        let uri = Some(params.item.uri.clone());
        self.ask(Need::Workspace, uri, move |it| symbols::callers(it, &params.item)).await
    }

    async fn outgoing_calls(
        &self,
        params: CallHierarchyOutgoingCallsParams,
    ) -> RpcReply<Vec<CallHierarchyOutgoingCall>> {
        let uri = Some(params.item.uri.clone());
        self.ask(Need::Text, uri, move |it| symbols::callees(it, &params.item)).await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> RpcReply<Vec<FoldingRange>> {
        self.read(params.text_document.uri, (), structure::folds).await
    }

    async fn selection_range(&self, params: SelectionRangeParams) -> RpcReply<Vec<SelectionRange>> {
        let cursors = params.positions;
        self.read(params.text_document.uri, cursors, |it, file, at| {
            structure::selections(it, file, at)
        })
        .await
    }

    async fn semantic_tokens_full(
        &self,
        params: SemanticTokensParams,
    ) -> RpcReply<SemanticTokensResult> {
        let tokens = self.read(params.text_document.uri, None, tokens::tokens).await?;
        Ok(tokens.map(Into::into))
    }

    async fn semantic_tokens_range(
        &self,
        params: SemanticTokensRangeParams,
    ) -> RpcReply<SemanticTokensRangeResult> {
        let tokens =
            self.read(params.text_document.uri, Some(params.range), tokens::tokens).await?;
        Ok(tokens.map(Into::into))
    }
}
