//! Hover text, in Markdown or plain, in which the user's own text stays text.

/// What the editor can show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Markup {
    /// Markdown.
    Markdown,
    /// Plain text.
    Plain,
}

impl Markup {
    /// Program text within a line.
    pub(crate) fn code(self, text: &str) -> String {
        let text = text.replace(['\n', '\r'], " ");
        if self == Self::Plain {
            return text;
        }
        let fence = fence_for(&text, 1);
        let padding = if text.starts_with('`') || text.ends_with('`') { " " } else { "" };
        format!("{fence}{padding}{text}{padding}{fence}")
    }

    /// Program text or comments on lines of their own.
    pub(crate) fn block(self, language: &str, text: &str) -> String {
        if self == Self::Plain {
            return text.to_owned();
        }
        let fence = fence_for(text, 3);
        format!("{fence}{language}\n{text}\n{fence}")
    }

    /// A diagnostic's message, which has the user's words between backticks.
    pub(crate) fn message(self, text: &str) -> String {
        // Backticks of the user's own would pair up wrongly, so then it is all shown as code.
        let mut outside = text.split('`').step_by(2);
        let is_tame = outside.all(|it| !it.contains(['<', '[', '*', '_', '\\', '&', '\n']));
        if is_tame
            && !text.contains("``")
            && !text.contains('\n')
            && text.matches('`').count().is_multiple_of(2)
        {
            return text.to_owned();
        }
        self.code(text)
    }

    /// Our own words as a link to a URL, which must be percent-encoded.
    pub(crate) fn link(self, text: &str, url: &str) -> String {
        match self {
            Self::Markdown => format!("[{text}](<{url}>)"),
            Self::Plain => text.to_owned(),
        }
    }

    /// Our own words or numbers, stressed.
    pub(crate) fn strong(self, text: &str) -> String {
        match self {
            Self::Markdown => format!("**{text}**"),
            Self::Plain => text.to_owned(),
        }
    }
}

/// More backticks than `text` has in a row, so that it cannot close the fence.
fn fence_for(text: &str, least: usize) -> String {
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_leave_its_code_span() {
        assert_eq!(Markup::Markdown.code("p('*a*|b')"), "`p('*a*|b')`");
        assert_eq!(Markup::Markdown.code("a`\n<img>`"), "`` a` <img>` ``");
        assert_eq!(Markup::Markdown.block("", "```\n# x"), "````\n```\n# x\n````");
    }
}
