//! Interned terms: equal terms have equal ids, so ground ones compare and hash in one step.

mod display;
mod import;
mod matching;
mod order;
mod store;

use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::ToPrimitive;

pub use display::Notation;
pub(super) use store::widen;
use store::{Store, StoredTerm, Tag};

use crate::fraction::Fraction;

/// A term of a [`Grounding`](super::Grounding).
///
/// The top two bits tell a ground stored term, a stored term with variables, a variable and a
/// small integer apart. The last two need no storage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TermId(u32);

const OPEN: u32 = 1 << 30;
const VARIABLE: u32 = 2 << 30;
const SMALL: u32 = 3 << 30;
const PAYLOAD: u32 = OPEN - 1;

/// The most symbols that a term may have when written out.
pub const MAX_TERM_SIZE: u32 = 2_000_000;

macro_rules! known_atoms {
    ($($constant:ident $text:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Known { $($constant),* }
        const KNOWN_ATOMS: &[&str] = &[$($text),*];
        impl TermId {
            $(pub(super) const $constant: Self = Self(Known::$constant as u32);)*
        }
    };
}

known_atoms! {
    NIL "[]" CONS "." COMMA "," NOT "\\+" TRUE "true" FALSE "false" CALL "call" TUPLE "$tuple"
    MINUS "-" NAMED "$variable" OR ";" IF "->" SOFT_IF "*->" CUT "!" CARET "^"
    UNREAD "$unread"
}

impl TermId {
    pub(super) const ZERO: Self = Self(SMALL);

    pub(super) fn variable(number: u32) -> Self {
        Self(VARIABLE | number)
    }

    #[inline]
    pub(super) fn as_variable(self) -> Option<u32> {
        (self.0 & SMALL == VARIABLE).then_some(self.0 & PAYLOAD)
    }

    #[inline]
    pub(super) fn as_small_integer(self) -> Option<i64> {
        (self.0 >= SMALL).then_some(i64::from((self.0 << 2) as i32 >> 2))
    }

    /// Whether it has no variables.
    #[inline]
    pub fn is_ground(self) -> bool {
        !(OPEN..SMALL).contains(&self.0)
    }

    /// A dense number for each stored term, which every atom and compound is.
    #[inline]
    pub(super) fn position(self) -> usize {
        (self.0 & PAYLOAD) as usize
    }

    #[inline]
    fn is_stored(self) -> bool {
        self.0 < VARIABLE
    }
}

/// The top of a term.
#[derive(Clone, Copy, Debug)]
pub(super) enum TermView<'a> {
    Variable(u32),
    Integer(i64),
    BigInteger(&'a BigInt),
    Float(&'a Fraction),
    /// `inf`, `-inf` or `nan`, which are floats too.
    NonFinite(f64),
    String(&'a str),
    Atom(&'a str),
    Compound(TermId, &'a [TermId]),
}

/// The terms of a program, which are shared, and on top of them those of one grounding.
#[derive(Clone, Default)]
pub(super) struct Terms {
    shared: Arc<Store>,
    own: Store,
}

impl Terms {
    pub(super) fn new() -> Self {
        let mut terms = Self::default();
        for text in KNOWN_ATOMS {
            terms.atom(text);
        }
        terms
    }

    /// Makes clones cheap. Only for terms that share nothing yet.
    pub(super) fn into_shared(self) -> Self {
        Self { own: Store::starting_at(self.own.end()), shared: Arc::new(self.own) }
    }

    pub(super) fn reserve(&mut self, terms: usize) {
        self.own.reserve(terms);
    }

    pub(super) fn bytes(&self) -> usize {
        self.own.bytes()
    }

    /// Every atom and string, with its text.
    pub(super) fn texts(&self) -> impl Iterator<Item = (TermId, &str)> {
        self.shared.texts().chain(self.own.texts())
    }

    pub(super) fn atom(&mut self, text: &str) -> TermId {
        self.text(Tag::ATOM, text)
    }

    pub(super) fn string(&mut self, text: &str) -> TermId {
        self.text(Tag::STRING, text)
    }

    #[inline]
    pub(super) fn integer(&mut self, value: i64) -> TermId {
        if (-(1 << 29)..1 << 29).contains(&value) {
            return TermId(SMALL | value as u32 & PAYLOAD);
        }
        self.bits(Tag::INTEGER, value as u64)
    }

    pub(super) fn float(&mut self, value: &Fraction) -> TermId {
        let hash = store::hash(value);
        self.find(hash, |store, entry| entry.name == Tag::FLOAT && store.float(entry) == value)
            .unwrap_or_else(|| self.own.push_float(hash, value))
    }

    pub(super) fn non_finite(&mut self, value: f64) -> TermId {
        self.bits(Tag::NON_FINITE, if value.is_nan() { f64::NAN } else { value }.to_bits())
    }

    pub(super) fn big_integer(&mut self, value: &BigInt) -> TermId {
        if let Some(small) = value.to_i64() {
            return self.integer(small);
        }
        let hash = store::hash(value);
        self.find(hash, |store, entry| entry.name == Tag::BIG && store.big(entry) == value)
            .unwrap_or_else(|| self.own.push_big(hash, value))
    }

    /// `name(arguments)`, or `name` itself if there are none.
    #[inline]
    pub(super) fn compound(&mut self, name: TermId, arguments: &[TermId]) -> TermId {
        if arguments.is_empty() {
            return name;
        }
        let hash = hash_terms(std::iter::once(name).chain(arguments.iter().copied()));
        let is_same = |store: &Store, entry: &StoredTerm| {
            entry.name == name && store.arguments(entry).iter().eq(arguments)
        };
        // A term with a part of this grounding's own cannot be among the shared ones.
        let is_own = |it: &TermId| it.is_stored() && it.position() >= self.own.start();
        let shared = || self.shared.find(hash, is_same);
        let found = self.own.find(hash, is_same);
        if let Some(term) =
            found.or_else(|| if arguments.iter().any(is_own) { None } else { shared() })
        {
            return term;
        }
        let (mut size, mut variables) = (1u32, 0);
        for &argument in arguments {
            size = size.saturating_add(self.size(argument));
            variables |= self.variable_bits(argument);
        }
        self.own.push_compound(hash, name, arguments, size, variables)
    }

    pub(super) fn list(&mut self, items: &[TermId], tail: TermId) -> TermId {
        items.iter().rfold(tail, |rest, &item| self.compound(TermId::CONS, &[item, rest]))
    }

    #[inline]
    pub(super) fn view(&self, term: TermId) -> TermView<'_> {
        if let Some(number) = term.as_variable() {
            return TermView::Variable(number);
        }
        if let Some(value) = term.as_small_integer() {
            return TermView::Integer(value);
        }
        let (store, entry) = self.entry(term);
        match entry.name {
            Tag::ATOM => TermView::Atom(store.text(entry)),
            Tag::STRING => TermView::String(store.text(entry)),
            Tag::INTEGER => TermView::Integer(entry.bits() as i64),
            Tag::FLOAT => TermView::Float(store.float(entry)),
            Tag::NON_FINITE => TermView::NonFinite(f64::from_bits(entry.bits())),
            Tag::BIG => TermView::BigInteger(store.big(entry)),
            name => TermView::Compound(name, store.arguments(entry)),
        }
    }

    /// The name and arguments of a compound. Any other term is its own name.
    #[inline]
    pub(super) fn parts(&self, term: TermId) -> (TermId, &[TermId]) {
        if term.is_stored() {
            let (store, entry) = self.entry(term);
            if entry.name.is_stored() {
                return (entry.name, store.arguments(entry));
            }
        }
        (term, &[])
    }

    #[inline]
    pub(super) fn arguments(&self, term: TermId) -> &[TermId] {
        self.parts(term).1
    }

    /// The name of an atom or a compound.
    #[inline]
    pub(super) fn name(&self, term: TermId) -> Option<&str> {
        match self.view(self.parts(term).0) {
            TermView::Atom(text) => Some(text),
            _ => None,
        }
    }

    /// How many symbols the term has when written out.
    #[inline]
    pub(super) fn size(&self, term: TermId) -> u32 {
        if term.is_stored() { self.entry(term).1.size } else { 1 }
    }

    /// A bit for each variable of the term. The top bit stands for all from there on.
    #[inline]
    pub(super) fn variable_bits(&self, term: TermId) -> u32 {
        match term.as_variable() {
            Some(number) => 1 << number.min(31),
            None if term.is_ground() => 0,
            None => self.entry(term).1.variables,
        }
    }

    /// The numbers of the term's variables, left to right, with repeats.
    pub(super) fn variables(&self, term: TermId) -> impl Iterator<Item = u32> {
        let mut pending = smallvec::SmallVec::<[TermId; 8]>::from_slice(&[term]);
        std::iter::from_fn(move || {
            loop {
                let term = pending.pop()?;
                if let Some(number) = term.as_variable() {
                    return Some(number);
                }
                pending.extend(
                    self.arguments(term).iter().rev().copied().filter(|it| !it.is_ground()),
                );
            }
        })
    }

    /// One more than the highest variable number in the term.
    pub(super) fn variable_count(&self, term: TermId) -> u32 {
        match 32 - self.variable_bits(term).leading_zeros() {
            32 => self.variables(term).max().map_or(0, |highest| highest + 1),
            count => count,
        }
    }

    #[inline]
    fn entry(&self, term: TermId) -> (&Store, &StoredTerm) {
        let store = if term.position() < self.own.start() { &*self.shared } else { &self.own };
        (store, store.entry(term))
    }

    #[inline]
    fn find(&self, hash: u32, is_same: impl Fn(&Store, &StoredTerm) -> bool) -> Option<TermId> {
        self.own.find(hash, &is_same).or_else(|| self.shared.find(hash, &is_same))
    }

    fn text(&mut self, kind: TermId, text: &str) -> TermId {
        let hash = store::hash(text);
        self.find(hash, |store, entry| entry.name == kind && store.text(entry) == text)
            .unwrap_or_else(|| self.own.push_text(hash, kind, text))
    }

    fn bits(&mut self, kind: TermId, bits: u64) -> TermId {
        let hash = store::hash(bits);
        self.find(hash, |_, entry| entry.name == kind && entry.bits() == bits)
            .unwrap_or_else(|| self.own.push_bits(hash, kind, bits))
    }
}

/// A hash of a sequence of terms in which every bit is usable.
#[inline]
pub(super) fn hash_terms(terms: impl IntoIterator<Item = TermId>) -> u32 {
    let mix = |hash: u64, term: TermId| {
        (hash.rotate_left(29) ^ u64::from(term.0)).wrapping_mul(store::SCATTER)
    };
    (terms.into_iter().fold(1, mix) >> 32) as u32
}

/// A value for each stored term, which is the default until it is set.
#[derive(Default)]
pub(super) struct PerTerm<T>(Vec<T>);

impl<T: Copy + Default> PerTerm<T> {
    #[inline]
    pub(super) fn get(&self, term: TermId) -> T {
        self.0.get(term.position()).copied().unwrap_or_default()
    }

    #[inline]
    pub(super) fn slot(&mut self, term: TermId) -> &mut T {
        if term.position() >= self.0.len() {
            self.0.resize(term.position() + 64, T::default());
        }
        &mut self.0[term.position()]
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.0[..])
    }
}
