//! The vocabulary of the trees, which both dialects share.

macro_rules! kinds {
    ($($(#[$documentation:meta])* $kind:ident,)*) => {
        /// What a token or a node is.
        ///
        /// A term with no parts is a bare token. White space and comments belong to the
        /// innermost node that has something else on both sides of them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[repr(u8)]
        pub enum SyntaxKind {
            $($(#[$documentation])* $kind,)*
        }

        const KINDS: &[SyntaxKind] = &[$(SyntaxKind::$kind,)*];
    };
}

kinds! {
    /// Spaces, line ends and byte order marks.
    Whitespace,
    /// `% ...` without its line end, or `/* ... */`.
    Comment,
    /// `#lang probalog` or a shebang, without its line end.
    LangLine,
    /// A predicate or a ProbLog atom, perhaps in single quotes.
    Name,
    /// `X` in ProbLog, `x` in Probalog, `_` in both.
    Variable,
    /// `12`, `0x1F`, or Probalog's `-12`.
    Integer,
    /// `0.5` or `1e-9`.
    Float,
    /// Text in double quotes.
    String,
    /// An operator with no kind of its own: `=<`, `is`, `\+`, or Probalog's `?`, `!` and `~`.
    Operator,
    /// `(`
    OpenParenthesis,
    /// `)`
    CloseParenthesis,
    /// `[`
    OpenBracket,
    /// `]`
    CloseBracket,
    /// `,`
    Comma,
    /// `;`
    Semicolon,
    /// `|`
    Bar,
    /// `:-` or `<-`
    Neck,
    /// `::`, or ProbLog's `~`
    WeightMark,
    /// The `.` that ends a statement.
    FullStop,
    /// Text that is no token: a stray character, or an unclosed quote or comment.
    Invalid,

    /// Statements and what lies between them.
    Root,
    /// One term and a full stop.
    Statement,
    /// A statement with a syntax error, or one that may be the rest of such a statement.
    /// Its nodes may lack their last parts.
    BrokenStatement,
    /// The tokens of a broken statement from the error on.
    Skipped,
    /// `head :- body`
    Rule,
    /// `:- goal`
    Directive,
    /// Probalog's `? atom`
    Query,
    /// Probalog's `! atom`
    Observation,
    /// `0.5::atom`, or Probalog's `Atom() :: 0.5`
    Weighted,
    /// `a, b, c`, flat however long.
    Conjunction,
    /// `a; b; c`, flat however long.
    Disjunction,
    /// `left operator right`
    Infix,
    /// `operator operand`
    Prefix,
    /// `name(arguments)`
    Compound,
    /// `[items | tail]`
    List,
    /// `(term)`
    Parenthesized,
    /// `sum<Variable>`
    Aggregate,
}

impl SyntaxKind {
    /// Whether this is white space, a comment or a `#lang` or shebang line.
    #[inline]
    pub fn is_trivia(self) -> bool {
        self <= Self::LangLine
    }

    /// Whether this is a term by itself: a name, a variable, a number or a string.
    #[inline]
    pub fn is_leaf(self) -> bool {
        (Self::Name..=Self::String).contains(&self)
    }

    /// Whether this is a number.
    #[inline]
    pub fn is_number(self) -> bool {
        matches!(self, Self::Integer | Self::Float)
    }

    #[inline]
    pub(crate) fn is_term(self) -> bool {
        self.is_leaf() || self >= Self::Rule
    }
}

impl From<SyntaxKind> for rowan::SyntaxKind {
    fn from(kind: SyntaxKind) -> Self {
        Self(kind as u16)
    }
}

impl From<rowan::SyntaxKind> for SyntaxKind {
    #[inline]
    fn from(raw: rowan::SyntaxKind) -> Self {
        KINDS[usize::from(raw.0)]
    }
}

/// Ties rowan's trees to [`SyntaxKind`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Language {}

impl rowan::Language for Language {
    type Kind = SyntaxKind;

    fn kind_from_raw(raw: rowan::SyntaxKind) -> SyntaxKind {
        raw.into()
    }

    fn kind_to_raw(kind: SyntaxKind) -> rowan::SyntaxKind {
        kind.into()
    }
}

/// A node that knows its parent and its place.
pub type SyntaxNode = rowan::SyntaxNode<Language>;
/// A token that knows its parent and its place.
pub type SyntaxToken = rowan::SyntaxToken<Language>;
/// A node or a token.
pub type SyntaxElement = rowan::SyntaxElement<Language>;
