//! Everything that the owner thread reacts to.

use std::sync::Arc;

use problens_analysis::{Dependency, FileId, Inference, Settings};
use tower_lsp_server::jsonrpc;
use tower_lsp_server::ls_types::{DidChangeTextDocumentParams, TextDocumentItem, Uri};

use super::diagnostics::Report;
use super::snapshot::Snapshot;
use super::worker::Exit;

pub(super) type Events = std::sync::mpsc::Sender<ServerEvent>;

pub(super) enum ServerEvent {
    Open(TextDocumentItem),
    Change(DidChangeTextDocumentParams),
    Close(Uri),
    DiskChanged,
    Folders {
        added: Vec<Uri>,
        removed: Vec<Uri>,
    },
    Configure(Settings),
    Request(Request),
    CancelRequest(RequestId),
    /// A worker is done with a request, and hands it back in case it must run again.
    RequestEnded(Request, Exit),
    /// The user pressed the cancel button of this job's progress.
    StopJob(JobId),
    Found(JobId, JobResult),
    JobEnded(JobId, Exit),
}

pub(super) type RequestId = u64;
pub(super) type JobId = i32;

/// A question from the editor, to be answered on a snapshot.
pub(super) struct Request {
    pub(super) id: RequestId,
    /// The document whose next edit makes the answer useless.
    pub(super) document: Option<Uri>,
    pub(super) need: Need,
    /// Computes and sends the answer, or sends the error. It is called again if it is cancelled.
    pub(super) answer: Responder,
}

/// What must be at hand before a request is answered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    Text,
    /// The files that open programs load, as they are on disk now. An edit may be to one of them.
    LoadedFiles,
    /// Those, and the programs in the editor's folders.
    Workspace,
    Inference,
}

pub(super) type Responder = Box<dyn FnMut(jsonrpc::Result<&Snapshot>) -> Exit + Send>;

/// What a background job has learned about its file.
pub(super) struct JobResult {
    pub(super) report: Report,
    /// Every file that the program reads. Either job may end first, and how a report is shown
    /// depends on these, so both tell them.
    pub(super) uses: Vec<(FileId, Dependency)>,
    /// `None` from a check.
    pub(super) inference: Option<Arc<Inference>>,
}
