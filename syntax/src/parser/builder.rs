//! Builds green nodes bottom up. Rowan's own builder hashes every token and small node, which
//! costs more than the parsing; this one only remembers recent short tokens and terms.

use std::hash::BuildHasher;

use rowan::{GreenNode, GreenToken, NodeOrToken};
use rustc_hash::FxBuildHasher;

use crate::SyntaxKind;

const CACHED_TOKENS: usize = 128;
const CACHED_LENGTH: usize = 7;
const CACHED_TERMS: usize = 256;

/// A place in the sequence of finished children, where a node can later be made to start.
#[derive(Clone, Copy)]
pub(super) struct Mark(usize);

pub(super) struct Builder<'a> {
    children: Vec<NodeOrToken<GreenNode, GreenToken>>,
    /// The index and height of each node in `children`.
    heights: Vec<(usize, usize)>,
    /// Short tokens, keyed by their kind and bytes packed into a word.
    recent: [Option<(u64, GreenToken)>; CACHED_TOKENS],
    /// Terms like `rain(heavy)` and heads, by their text. The rows of a table repeat a few of them.
    terms: Vec<Option<(&'a str, GreenNode)>>,
}

impl<'a> Builder<'a> {
    pub(super) fn new() -> Self {
        Self {
            children: Vec::new(),
            heights: Vec::new(),
            recent: [const { None }; CACHED_TOKENS],
            terms: Vec::new(),
        }
    }

    pub(super) fn mark(&self) -> Mark {
        Mark(self.children.len())
    }

    #[inline]
    pub(super) fn token(&mut self, kind: SyntaxKind, text: &str) {
        let token = if text.len() <= CACHED_LENGTH {
            self.shared_token(kind, text)
        } else {
            GreenToken::new(kind.into(), text)
        };
        self.children.push(token.into());
    }

    #[inline]
    fn shared_token(&mut self, kind: SyntaxKind, text: &str) -> GreenToken {
        let key = text.bytes().fold(kind as u64 + 1, |key, byte| key << 8 | u64::from(byte));
        let hash = key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        match &mut self.recent[hash as usize % CACHED_TOKENS] {
            Some((known, token)) if *known == key => token.clone(),
            slot => slot.insert((key, GreenToken::new(kind.into(), text))).1.clone(),
        }
    }

    /// Wraps everything since `mark` in a node, and gives the node's height.
    pub(super) fn node(&mut self, kind: SyntaxKind, mark: Mark) -> usize {
        let height = self.forget_heights(mark) + 1;
        let node = GreenNode::new(kind.into(), self.children.drain(mark.0..));
        self.children.push(node.into());
        self.heights.push((mark.0, height));
        height
    }

    /// Adds the node with this text, if one is remembered. Its height counts as 1: it is flat, or it
    /// is the heads of a rule that was not too deep.
    #[inline]
    pub(super) fn repeat(&mut self, text: &str) -> bool {
        let slot = self.terms.get(term_slot(text)).and_then(Option::as_ref);
        let Some((_, node)) = slot.filter(|(known, _)| *known == text) else { return false };
        self.heights.push((self.children.len(), 1));
        self.children.push(node.clone().into());
        true
    }

    /// Remembers the node that was added last, for [`Self::repeat`].
    pub(super) fn remember_term(&mut self, text: &'a str) {
        self.remember(text, self.children.last().and_then(NodeOrToken::as_node).cloned());
    }

    /// Remembers the heads of the rule that was added last, if they are all of `text`.
    pub(super) fn remember_heads(&mut self, text: &'a str) {
        let last = self.children.last().and_then(NodeOrToken::as_node);
        let rule = last.filter(|it| it.kind() == SyntaxKind::Rule.into());
        let heads = rule.and_then(|it| it.children().next()?.into_node());
        let whole = heads.filter(|it| usize::from(it.text_len()) == text.len());
        self.remember(text, whole.map(ToOwned::to_owned));
    }

    fn remember(&mut self, text: &'a str, node: Option<GreenNode>) {
        self.terms.resize(CACHED_TERMS, None);
        self.terms[term_slot(text)] = node.map(|node| (text, node));
    }

    /// Drops everything since `mark`.
    pub(super) fn truncate(&mut self, mark: Mark) {
        self.forget_heights(mark);
        self.children.truncate(mark.0);
    }

    pub(super) fn finish(self) -> GreenNode {
        GreenNode::new(SyntaxKind::Root.into(), self.children)
    }

    /// Gives the greatest height since `mark`.
    fn forget_heights(&mut self, mark: Mark) -> usize {
        let mut greatest = 0;
        while let Some((_, height)) = self.heights.pop_if(|(index, _)| *index >= mark.0) {
            greatest = greatest.max(height);
        }
        greatest
    }
}

fn term_slot(text: &str) -> usize {
    FxBuildHasher.hash_one(text) as usize % CACHED_TERMS
}
