//! Lines, which end in `\n`, `\r\n` or a lone `\r`.

use std::borrow::Cow;

/// The characters that line ends are made of.
pub const LINE_BREAKS: [char; 2] = ['\n', '\r'];

/// Each line end of a text.
pub fn line_ends(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices(LINE_BREAKS).filter_map(|(index, end)| match end {
        "\r" if text[index..].starts_with("\r\n") => Some("\r\n"),
        "\n" if text[..index].ends_with('\r') => None,
        _ => Some(end),
    })
}

/// The text with `\n` for each lone `\r`, for code that knows only `\n`. No offset moves.
pub fn with_newlines(text: &str) -> Cow<'_, str> {
    let mut result = Cow::Borrowed(text);
    for (index, _) in text.match_indices('\r') {
        if !text[index..].starts_with("\r\n") {
            result.to_mut().replace_range(index..=index, "\n");
        }
    }
    result
}
