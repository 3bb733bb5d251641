//! The tree that the parser builds: one array, in which the children of a node stand together.
//!
//! Rowan allocates each token and node, which took longer than all the rest of reading a large
//! program. So its trees, which know parents and white space, are made only on demand.

use std::ops::Range;

use rowan::{GreenNodeBuilder, TextRange, TextSize};

use crate::{Dialect, SyntaxKind, SyntaxNode, tokens};

/// A text with its nodes and tokens, but for white space and comments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Tree {
    pub(crate) text: Box<str>,
    pub(crate) root: Entry,
    entries: Vec<Entry>,
}

/// A node, or a token if it has no children.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Entry {
    pub(crate) kind: SyntaxKind,
    /// The number of nodes on the longest way down from here.
    height: u16,
    pub(crate) range: TextRange,
    first_child: u32,
    child_count: u32,
}

impl Tree {
    #[inline]
    pub(crate) fn children(&self, entry: &Entry) -> &[Entry] {
        &self.entries[entry.first_child as usize..][..entry.child_count as usize]
    }

    /// The same tree with all its white space and comments.
    pub(crate) fn to_rowan(&self, dialect: Dialect) -> SyntaxNode {
        let mut builder = GreenNodeBuilder::new();
        let mut trivia = tokens(dialect, &self.text).filter(|it| it.kind.is_trivia()).peekable();
        let mut add_trivia = |builder: &mut GreenNodeBuilder<'_>, before: TextSize| {
            while let Some(token) = trivia.next_if(|token| token.range.start() < before) {
                builder.token(token.kind.into(), &self.text[token.range]);
            }
        };
        builder.start_node(SyntaxKind::Root.into());
        let mut open = vec![self.children(&self.root).iter()];
        while let Some(siblings) = open.last_mut() {
            let Some(entry) = siblings.next() else {
                open.pop();
                if open.is_empty() {
                    add_trivia(&mut builder, self.root.range.end());
                }
                builder.finish_node();
                continue;
            };
            add_trivia(&mut builder, entry.range.start());
            if entry.is_token() {
                builder.token(entry.kind.into(), &self.text[entry.range]);
            } else {
                builder.start_node(entry.kind.into());
                open.push(self.children(entry).iter());
            }
        }
        SyntaxNode::new_root(builder.finish())
    }
}

impl Entry {
    #[inline]
    pub(crate) fn is_token(&self) -> bool {
        self.height == 0
    }
}

/// Builds a tree from the bottom up.
pub(crate) struct Builder {
    /// The children of the finished nodes.
    entries: Vec<Entry>,
    /// What has no parent yet.
    orphans: Vec<Entry>,
}

/// A point in the building, at which a node can later be made to start.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    entries: u32,
    orphans: u32,
}

impl Builder {
    pub(crate) fn with_capacity(entries: usize) -> Self {
        Self { entries: Vec::with_capacity(entries), orphans: Vec::new() }
    }

    #[inline]
    pub(crate) fn mark(&self) -> Mark {
        Mark { entries: self.entries.len() as u32, orphans: self.orphans.len() as u32 }
    }

    #[inline]
    pub(crate) fn token(&mut self, kind: SyntaxKind, range: TextRange) {
        self.orphans.push(Entry { kind, height: 0, range, first_child: 0, child_count: 0 });
    }

    /// Wraps everything since `mark`, which is at least a token, and gives the node's height.
    #[inline]
    pub(crate) fn node(&mut self, kind: SyntaxKind, mark: Mark) -> usize {
        let children = mark.orphans as usize..self.orphans.len();
        let range = self.orphans[children.start].range.cover(self.orphans[children.end - 1].range);
        let node = self.adopt(kind, range, children);
        self.orphans.push(node);
        node.height.into()
    }

    /// Drops everything since `mark`.
    pub(crate) fn truncate(&mut self, mark: Mark) {
        self.entries.truncate(mark.entries as usize);
        self.orphans.truncate(mark.orphans as usize);
    }

    pub(crate) fn finish(mut self, text: &str) -> Tree {
        let everything = TextRange::up_to(TextSize::of(text));
        let root = self.adopt(SyntaxKind::Root, everything, 0..self.orphans.len());
        Tree { text: text.into(), root, entries: self.entries }
    }

    #[inline]
    fn adopt(&mut self, kind: SyntaxKind, range: TextRange, children: Range<usize>) -> Entry {
        let (first_child, child_count) = (self.entries.len() as u32, children.len() as u32);
        let tallest = self.orphans[children.clone()].iter().map(|child| child.height).max();
        self.entries.extend_from_slice(&self.orphans[children.clone()]);
        self.orphans.truncate(children.start);
        Entry { kind, height: tallest.unwrap_or(0) + 1, range, first_child, child_count }
    }
}
