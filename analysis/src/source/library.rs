//! The ProbLog libraries that are built into the binary.

/// An embedded library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Library {
    pub name: &'static str,
    pub text: &'static str,
}

impl Library {
    pub(crate) const ALL: [Self; 7] = [
        Self { name: "lists", text: include_str!("../../library/lists.pl") },
        Self { name: "apply", text: include_str!("../../library/apply.pl") },
        Self { name: "cut", text: include_str!("../../library/cut.pl") },
        Self { name: "aggregate", text: include_str!("../../library/aggregate.pl") },
        Self { name: "string", text: include_str!("../../library/string.pl") },
        Self { name: "pita", text: include_str!("../../library/pita.pl") },
        // `csv_load` is a directive, which needs no clauses.
        Self { name: "db", text: "" },
    ];

    pub(super) fn named(name: &str) -> Option<Self> {
        let name = match name.strip_suffix(".pl").unwrap_or(name) {
            // cplint's other engines read the same programs.
            "mcintyre" | "pitaind" => "pita",
            name => name,
        };
        Self::ALL.into_iter().find(|library| library.name == name)
    }
}
