//! The module's one export, and the imports by which bytes come and go.

#![expect(unsafe_code, reason = "pointers cross to JavaScript")]

use std::cell::RefCell;

use serde_json::json;

use crate::requests::Playground;

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// Writes the request, whose length was given to [`serve`].
    fn receive(start: *mut u8);
    /// Reads a message.
    fn send(start: *const u8, length: usize);
}

thread_local! {
    static PLAYGROUND: RefCell<Playground> = {
        std::panic::set_hook(Box::new(|panic| post("crash", &json!(panic.to_string()).to_string())));
        RefCell::default()
    };
}

/// Takes a request of `length` bytes, and sends any `progress` and then a `result` or an `error`.
#[unsafe(no_mangle)]
extern "C" fn serve(length: usize) {
    let mut request = vec![0; length];
    // SAFETY: the host writes `length` bytes.
    unsafe { receive(request.as_mut_ptr()) };
    match PLAYGROUND.with_borrow_mut(|it| it.answer(&request, &|it| post("progress", &it))) {
        Ok(result) => post("result", &result),
        Err(error) => post("error", &json!(error).to_string()),
    }
}

fn post(tag: &str, json: &str) {
    // Unlike `format!`, this copies a long reply only once.
    let text = ["{\"", tag, "\":", json, "}"].concat();
    // SAFETY: the host only reads these bytes, and before it returns.
    unsafe { send(text.as_ptr(), text.len()) };
}
