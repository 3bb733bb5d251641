//! The ProbLog libraries that are built into the binary.

/// An embedded library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Library {
    pub name: &'static str,
    pub text: &'static str,
}

impl Library {
    pub(crate) const ALL: [Self; 5] = [
        Self { name: "lists", text: "" },
        Self { name: "apply", text: "" },
        Self { name: "cut", text: "" },
        Self { name: "aggregate", text: "" },
        // `csv_load` is a directive, which needs no clauses.
        Self { name: "db", text: "" },
    ];

    pub(super) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|library| library.name == name)
    }
}
