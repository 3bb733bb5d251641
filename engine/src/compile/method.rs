//! The names of the ways to compile a problem.

/// A way to compile a problem. Each gives the same answers, at very different costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Method {
    /// Variable elimination along a join tree.
    Elimination,
    /// A sum over the least models of each small cycle.
    ForwardChaining,
    /// Frontier-based search, which builds the diagram from the top down.
    Frontier,
    /// Elimination of one atom at a time from BDDs.
    Substitution,
    /// The same, in a variable order that keeps each subtree of a formula together.
    DepthFirstSubstitution,
    /// Iteration of the rules over BDDs until nothing changes.
    Worklist,
    /// A truth table for each atom.
    Enumeration,
}

impl Method {
    pub const ALL: [Self; 7] = [
        Self::Elimination,
        Self::ForwardChaining,
        Self::Frontier,
        Self::Substitution,
        Self::DepthFirstSubstitution,
        Self::Worklist,
        Self::Enumeration,
    ];

    /// Its name in statistics and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Elimination => "elimination",
            Self::ForwardChaining => "forward-chaining",
            Self::Frontier => "frontier",
            Self::Substitution => "substitution",
            Self::DepthFirstSubstitution => "depth-first-substitution",
            Self::Worklist => "worklist",
            Self::Enumeration => "enumeration",
        }
    }
}
