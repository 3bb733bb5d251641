//! Requests on their way from a handler to a worker and back.

use std::collections::VecDeque;

use problens_analysis::{self as library, CancellationToken};
use rustc_hash::FxHashMap;
use tokio::sync::oneshot;
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp_server::ls_types::Uri;

use super::event::{Events, Need, Request, RequestId, ServerEvent};
use super::snapshot::Snapshot;
use super::worker::{self, Exit};

/// Enough that one slow request holds up no others, and few enough to leave cores for inference.
const MAX_RUNNING: usize = 4;
const REQUEST_FAILED: ErrorCode = ErrorCode::ServerError(-32803);

/// Has the owner run `work` on a snapshot. Dropping the future cancels the work.
pub(super) async fn ask<T: Send + 'static>(
    events: &Events,
    id: RequestId,
    document: Option<Uri>,
    need: Need,
    work: impl Fn(&Snapshot) -> library::Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, reply) = oneshot::channel();
    let mut sender = Some(sender);
    let answer = Box::new(move |snapshot: Result<&Snapshot>| {
        let result = match snapshot.map(&work) {
            Ok(Ok(answer)) => Ok(answer),
            Ok(Err(library::Error::Cancelled)) => return Exit::Cancelled,
            Ok(Err(library::Error::Invalid(reason))) => Err(Error::invalid_params(reason)),
            Ok(Err(library::Error::Refused(reason))) => {
                Err(Error { code: REQUEST_FAILED, message: reason.into(), data: None })
            }
            Err(error) => Err(error),
        };
        sender.take().map(|sender| sender.send(result));
        Exit::Done
    });
    events.send(ServerEvent::Request(Request { id, document, need, answer })).ok();
    let _guard = CancelOnDrop(events, id);
    reply.await.unwrap_or_else(|_| Err(Error::internal_error()))
}

struct CancelOnDrop<'a>(&'a Events, RequestId);

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        self.0.send(ServerEvent::CancelRequest(self.1)).ok();
    }
}

/// The owner's side. A waiting request holds no snapshot, since that would block edits.
#[derive(Default)]
pub(super) struct Requests {
    waiting: VecDeque<Request>,
    running: FxHashMap<RequestId, Running>,
}

struct Running {
    token: CancellationToken,
    document: Option<Uri>,
    is_wanted: bool,
}

impl Requests {
    pub(super) fn push(&mut self, request: Request) {
        self.waiting.push_back(request);
    }

    pub(super) fn cancel(&mut self, id: RequestId) {
        self.waiting.retain(|request| request.id != id);
        if let Some(running) = self.running.get_mut(&id) {
            running.is_wanted = false;
            running.token.cancel();
        }
    }

    /// Refuses the requests about a document whose text has changed under them.
    pub(super) fn outdate(&mut self, is_changed: impl Fn(&Uri) -> bool) {
        self.waiting.retain_mut(|request| {
            let is_outdated = request.document.as_ref().is_some_and(&is_changed);
            if is_outdated {
                (request.answer)(Err(Error::content_modified()));
            }
            !is_outdated
        });
        for running in self.running.values_mut() {
            running.is_wanted &= !running.document.as_ref().is_some_and(&is_changed);
        }
    }

    /// Starts the oldest requests for which `snapshot` gives one.
    pub(super) fn start(
        &mut self,
        events: &Events,
        mut snapshot: impl FnMut(&Request) -> Option<Snapshot>,
    ) {
        for mut request in std::mem::take(&mut self.waiting) {
            let has_room = self.running.len() < MAX_RUNNING;
            let Some(snapshot) = has_room.then(|| snapshot(&request)).flatten() else {
                self.waiting.push_back(request);
                continue;
            };
            let (token, document) =
                (snapshot.analysis.cancellation_token(), request.document.clone());
            self.running.insert(request.id, Running { token, document, is_wanted: true });
            let events = events.clone();
            tokio::task::spawn_blocking(move || {
                let exit = worker::guard(|| (request.answer)(Ok(&snapshot)));
                drop(snapshot);
                events.send(ServerEvent::RequestEnded(request, exit)).ok();
            });
        }
    }

    /// Runs a request again if it was only interrupted by an edit to another document.
    pub(super) fn end(&mut self, mut request: Request, exit: Exit) {
        let is_wanted = self.running.remove(&request.id).is_some_and(|running| running.is_wanted);
        match exit {
            Exit::Done => {}
            Exit::Cancelled if is_wanted => self.waiting.push_front(request),
            Exit::Cancelled => _ = (request.answer)(Err(Error::content_modified())),
            Exit::Panicked(message) => {
                (request.answer)(Err(Error { message: message.into(), ..Error::internal_error() }));
            }
        }
    }
}
