//! Messages on standard input and output.
//!
//! The library's own loop ends the connection at text that real editors send (half a surrogate
//! pair, a buffer that is not UTF-8), and waits for held requests after the editor has gone.

use std::borrow::Cow;
use std::io::{self, BufRead, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::mpsc;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use serde::Serialize;
use serde_json::Value;
use tokio::sync::{mpsc as async_mpsc, oneshot};
use tokio::task::JoinSet;
use tower::Service;
use tower_lsp_server::jsonrpc::{Error, Id, Request, Response};
use tower_lsp_server::{ClientSocket, LanguageServer, LspService};

use super::uri;

/// How long the last answers may take once the connection has ended.
const SHUTDOWN_GRACE: Duration = Duration::from_millis(250);
const EDITOR_CHECK_INTERVAL: Duration = Duration::from_secs(2);

pub(super) struct Connection {
    input: async_mpsc::UnboundedReceiver<Incoming>,
    /// Lets a watcher of the editor's process end the connection.
    hang_up: async_mpsc::UnboundedSender<Incoming>,
    output: Output,
}

/// Writes messages in the order in which they are sent, from any thread.
#[derive(Clone)]
pub(super) struct Output(mpsc::Sender<Outgoing>);

enum Incoming {
    Call(Request),
    Response(Response),
    Malformed(Error),
    End,
}

enum Outgoing {
    Message(Vec<u8>),
    Flush(oneshot::Sender<()>),
}

impl Connection {
    pub(super) fn on_stdio() -> (Self, Output) {
        let (incoming, input) = async_mpsc::unbounded_channel();
        let (outgoing, unwritten) = mpsc::channel();
        let (reader, writer) = (incoming.clone(), incoming.clone());
        std::thread::spawn(move || {
            let mut stdin = io::stdin().lock();
            while let Some(body) = read_body(&mut stdin) {
                reader.send(decode(&body)).ok();
            }
            reader.send(Incoming::End).ok();
        });
        std::thread::spawn(move || {
            unwritten.into_iter().try_for_each(write).ok();
            writer.send(Incoming::End).ok();
        });
        let output = Output(outgoing);
        (Self { input, hang_up: incoming, output: output.clone() }, output)
    }

    /// The status is success only after `shutdown`, as the protocol asks.
    pub(super) async fn serve(
        mut self,
        mut service: LspService<impl LanguageServer>,
        socket: ClientSocket,
    ) -> ExitCode {
        let (mut requests_to_editor, mut editor_responses) = socket.split();
        let mut calls = JoinSet::new();
        let mut status = ExitCode::FAILURE;
        loop {
            tokio::select! {
                Some(request) = requests_to_editor.next() => self.output.send(&request),
                Some(_) = calls.join_next() => {}
                Some(incoming) = self.input.recv() => match incoming {
                    Incoming::End => break,
                    Incoming::Call(call) if call.method() == "exit" => break,
                    Incoming::Call(call) if call.method() == "initialize" => {
                        self.watch_editor(&call);
                        self.output.clone().answer(service.call(call)).await;
                    }
                    // The library leaves these unanswered, as if they were notifications.
                    Incoming::Call(call) if call.method().starts_with("$/") && call.id().is_some() => {
                        let id = call.id().cloned().unwrap_or_default();
                        self.output.send(&Response::from_error(id, Error::method_not_found()));
                    }
                    Incoming::Call(call) => {
                        if call.method() == "shutdown" {
                            status = ExitCode::SUCCESS;
                        }
                        // Tasks start in order, and each handler enqueues before it first waits.
                        calls.spawn(self.output.clone().answer(service.call(call)));
                    }
                    Incoming::Response(response) => drop(editor_responses.send(response).await),
                    Incoming::Malformed(error) => {
                        self.output.send(&Response::from_error(Id::Null, error));
                    }
                },
            }
        }
        tokio::time::timeout(SHUTDOWN_GRACE, calls.join_all()).await.ok();
        tokio::time::timeout(SHUTDOWN_GRACE, self.output.flush()).await.ok();
        status
    }

    /// Another process may hold our input open after the editor has died.
    fn watch_editor(&self, initialize: &Request) {
        let id = initialize.params().and_then(|params| params["processId"].as_u64());
        let process = id.map(|id| PathBuf::from(format!("/proc/{id}")));
        // It cannot be seen on another system, or from inside a container.
        let Some(process) = process.filter(|process| process.exists()) else { return };
        let hang_up = self.hang_up.clone();
        tokio::spawn(async move {
            while process.exists() {
                tokio::time::sleep(EDITOR_CHECK_INTERVAL).await;
            }
            hang_up.send(Incoming::End).ok();
        });
    }
}

impl Output {
    #[cfg(test)]
    pub(super) fn unread() -> Self {
        Self(mpsc::channel().0)
    }

    pub(super) fn send(&self, message: &impl Serialize) {
        let body = serde_json::to_vec(message).expect("messages are JSON values");
        self.0.send(Outgoing::Message(body)).ok();
    }

    async fn answer<E>(self, call: impl Future<Output = Result<Option<Response>, E>>) {
        if let Ok(Some(response)) = call.await {
            self.send(&response);
        }
    }

    async fn flush(&self) {
        let (sender, flushed) = oneshot::channel();
        self.0.send(Outgoing::Flush(sender)).ok();
        flushed.await.ok();
    }
}

fn write(outgoing: Outgoing) -> io::Result<()> {
    match outgoing {
        Outgoing::Message(body) => {
            let mut stdout = io::stdout().lock();
            write!(stdout, "Content-Length: {}\r\n\r\n", body.len())?;
            stdout.write_all(&body)?;
            stdout.flush()
        }
        Outgoing::Flush(flushed) => {
            flushed.send(()).ok();
            Ok(())
        }
    }
}

/// The next message's body, or `None` at the end of the input.
fn read_body(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut length = None;
    for line in input.by_ref().lines() {
        match line.ok()?.split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("content-length") => {
                length = value.trim().parse::<u64>().ok();
            }
            None if length.is_some() => break,
            _ => {}
        }
    }
    let mut body = Vec::new();
    let read = input.take(length?).read_to_end(&mut body).ok()?;
    (length == Some(read as u64)).then_some(body)
}

fn decode(body: &[u8]) -> Incoming {
    let text = String::from_utf8_lossy(body);
    let Ok(mut message) = serde_json::from_str::<Value>(&without_lone_surrogates(&text)) else {
        return Incoming::Malformed(Error::parse_error());
    };
    uri::mend_all(&mut message);
    // The server does not trace, and the library would refuse a level that it does not know.
    if message["method"] == "initialize"
        && let Some(Value::Object(params)) = message.get_mut("params")
    {
        params.remove("trace");
    }
    let decoded = if message.get("method").is_some() {
        serde_json::from_value(message).map(Incoming::Call)
    } else {
        serde_json::from_value(message).map(Incoming::Response)
    };
    decoded.unwrap_or_else(|_| Incoming::Malformed(Error::invalid_request()))
}

/// Replaces each escaped half of a surrogate pair with U+FFFD, which is as wide in UTF-16.
fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    let unit_at = |start: usize| {
        u16::from_str_radix(json.get(start..start + 6)?.strip_prefix("\\u")?, 16).ok()
    };
    let mut mended = Cow::Borrowed(json);
    let mut next = 0;
    while let Some(start) = json.get(next..).and_then(|rest| Some(next + rest.find('\\')?)) {
        next = start + 2;
        match unit_at(start) {
            Some(0xD800..0xDC00) if matches!(unit_at(start + 6), Some(0xDC00..0xE000)) => {
                next = start + 12;
            }
            Some(0xD800..0xE000) => mended.to_mut().replace_range(start..start + 6, "\\ufffd"),
            _ => {}
        }
    }
    mended
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced() {
        let json = r#""\ud83d\ude00 \ud83d \\ud83d \ude00\u00e9""#;
        assert_eq!(without_lone_surrogates(json), r#""\ud83d\ude00 \ufffd \\ud83d \ufffd\u00e9""#);
    }
}
