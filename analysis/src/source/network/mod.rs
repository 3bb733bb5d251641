//! A Bayesian network in a BIF file, as part of a program.
//!
//! Each row of a table becomes one annotated disjunction, so that nothing later needs to know of
//! networks:
//!
//! ```text
//! probability ( Wet | Rain ) {
//!   (yes) 0.9, 0.1;        0.9::'Wet'(yes); 0.1::'Wet'(no) :- 'Rain'(yes).
//!   (no) 0.0, 1.0;         1.0::'Wet'(no) :- 'Rain'(no).
//! }
//! ```

mod bif;
mod distribution;
mod model;
mod scanner;

use std::sync::Arc;

use problens_engine::program::{Head, Leaf, NodeId, Statement, Weight};
use problens_syntax::{Role, TextRange};

use self::model::{BifNetwork, BifVariable};
use super::block::{BlockBuilder, LoweredBlock, fingerprint};
use super::file::{Db, FileId, FileInput};
use super::flaw::DataError;

/// The statements of a network.
pub(super) struct LoweredNetwork {
    /// One for each variable.
    pub(super) tables: Vec<Arc<LoweredBlock>>,
    /// A query for each variable, for a network that is run by itself.
    pub(super) queries: Arc<LoweredBlock>,
}

#[salsa::tracked(no_eq)]
pub(super) fn network(db: &dyn Db, input: FileInput) -> Result<LoweredNetwork, DataError> {
    let network = bif::parse(input.id(db).text(db))?;
    let (mut tables, mut queries) = (Vec::new(), BlockBuilder::default());
    for variable @ &BifVariable { ref name, range, .. } in &network.variables {
        db.unwind_if_revision_cancelled();
        tables.push(table(&network, variable));
        queries.mention(name, 1, Role::Query, range);
        let goal = queries.general_goal(name, 1, range);
        queries.statement(Statement::Query { goal, body: None }, range);
    }
    Ok(LoweredNetwork { tables, queries: queries.finish() })
}

/// A network as the text of a ProbLog program, or `None` if the file is not a sound network.
pub(crate) fn network_as_problog(db: &dyn Db, file: FileId) -> Option<String> {
    Some(bif::parse(file.text(db)).ok()?.to_string())
}

/// The weights get no places: no edit of one number would leave its row sound.
fn table(
    network: &BifNetwork,
    BifVariable { name, states, table, .. }: &BifVariable,
) -> Arc<LoweredBlock> {
    let (mut builder, mut heads) = (BlockBuilder::default(), Vec::new());
    builder.mention(name, 1, Role::Head, table.header);
    for &parent in &table.parents {
        builder.mention(&network.variables[parent].name, 1, Role::Body, table.header);
    }
    let mut declared = BlockBuilder::default();
    for state in states {
        let node = atom(&mut declared, name, state, table.header);
        builder.states.push(fingerprint(declared.block.term(node)));
    }
    for row in &table.rows {
        for &(state, probability) in &table.outcomes[row.outcomes.clone()] {
            let is_certain = row.outcomes.len() == 1;
            let weight =
                if is_certain { Weight::Certain } else { Weight::Slot(builder.slot(probability)) };
            let atom = atom(&mut builder, name, &states[state], row.range);
            heads.push(Head { atom, negated: false, weight });
        }
        let heads = builder.block.push_heads(heads.drain(..), true);
        let (first, mut body) = (builder.block.next_node(), None);
        for (parent, state) in network.conditions(&table.parents, row.combination) {
            body = Some(atom(&mut builder, parent, state, row.range));
        }
        if table.parents.len() > 1 {
            body = Some(builder.compound(",", first, row.range));
        }
        builder.statement(Statement::Clause { heads, body }, row.range);
    }
    builder.finish()
}

fn atom(builder: &mut BlockBuilder, variable: &str, state: &str, range: TextRange) -> NodeId {
    let state = builder.leaf(Leaf::Atom(state), range);
    builder.compound(variable, state, range)
}
