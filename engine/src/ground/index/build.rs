//! Builds an [`Index`]: first every predicate is declared, then the clauses are compiled.

use smallvec::SmallVec;

use super::body::BodyCompiler;
use super::indexer::{Functor, Indexer, SourceBlock};
use super::lookalikes::lookalikes;
use super::prelude::prelude;
use super::{
    ClauseBody, ClauseId, CompiledRule, Index, IndexedClause, Instruction, Opcode, PredicateId,
    PredicateKind, RootRole, RootStatement, RuleHead, Target,
};
use crate::ground::terms::TermId;
use crate::program::{Head, Heads, Leaf, NodeId, Program, Shape, Site, Statement, Term, Weight};

/// Each call is unified with each left-out head of its name, so only this many are told apart.
const MOST_BROKEN_HEADS: usize = 256;

impl Index {
    /// Takes linear time, so it has no budget; `checkpoint` may still cancel it by unwinding.
    pub fn new(program: &Program, checkpoint: &dyn Fn()) -> Self {
        let prelude = prelude();
        let mut sources =
            vec![SourceBlock { block: &prelude, number: u32::MAX, kind: PredicateKind::Helper }];
        sources.extend(program.blocks.iter().zip(0..).map(|(block, number)| SourceBlock {
            block,
            number,
            kind: if block.is_library { PredicateKind::Library } else { PredicateKind::User },
        }));
        let mut indexer = Indexer::new(program);
        for source in &sources {
            checkpoint();
            indexer.declare(*source);
        }
        indexer.name_targets();
        let mut heads = &std::mem::take(&mut indexer.heads)[..];
        indexer.reserve(&sources, heads.len());
        for source in sources {
            checkpoint();
            for statement in source.block.statements() {
                indexer.compile(source, statement, &mut heads);
            }
        }
        let mut index = indexer.index;
        index.guard_changed_predicates();
        index.classify_predicates();
        index.find_descents();
        index.rewrite_closures();
        index.factor_bodies();
        index.find_runs();
        index.find_dead_variables();
        index.lookalikes = lookalikes(&mut index.terms);
        index.terms = index.terms.into_shared();
        index
    }
}

impl Indexer {
    /// Makes room for about as much code as there will be, since growing would copy all of it.
    fn reserve(&mut self, sources: &[SourceBlock<'_>], heads: usize) {
        let (mut rules, mut goals) = (0, 0);
        for SourceBlock { block, .. } in sources {
            for statement in block.statements() {
                if let Statement::Clause { body: Some(body), .. } = *statement {
                    (rules, goals) = (rules + 1, goals + block.term(body).arity().max(1));
                }
            }
        }
        let roomy = |count: usize| count + count / 8;
        self.index.clauses.reserve(roomy(heads));
        self.index.rules.reserve(roomy(rules));
        // A choice, an answer and a jump may follow the goals.
        self.index.instructions.reserve(roomy(goals + 3 * rules));
    }

    fn declare(&mut self, source: SourceBlock<'_>) {
        for statement in source.block.statements() {
            match *statement {
                Statement::Clause { heads, .. } => {
                    for head in source.block.heads(heads) {
                        let (atom, predicate) = self.declare_atom(source, head.atom);
                        self.heads.push((atom, predicate));
                        if let Weight::Computed(node) = head.weight
                            && let weight = self.index.terms.import(source.block.term(node))
                            && self.index.terms.is_distribution(weight)
                        {
                            self.index.valued.insert(self.signature(atom));
                        }
                        if self.index.program.declares_decisions
                            && let &[decided] = self.index.terms.arguments(atom)
                            && self.index.terms.name(atom) == Some("decision")
                        {
                            self.decided.insert(self.signature(decided), predicate);
                        }
                        if head.negated && self.index.predicate(predicate).inhibitor.is_none() {
                            let inhibitor = self.index.add_predicate(PredicateKind::Helper);
                            self.index.predicate_mut(predicate).inhibitor = Some(inhibitor);
                            self.index.has_negated_heads = true;
                        }
                    }
                }
                Statement::Declaration { goal } => _ = self.declare_atom(source, goal),
                Statement::Broken { at, defines } => {
                    self.declare_broken(source, source.any_site(at), defines);
                }
                Statement::Query { .. } | Statement::Observation { .. } => {}
            }
        }
    }

    fn declare_broken(&mut self, source: SourceBlock<'_>, site: Site, defines: Option<NodeId>) {
        let head = defines.map(|it| self.index.terms.import(source.block.term(it)));
        let name = head.map(|it| self.index.terms.parts(it).0);
        let left_out = self.index.broken.entry(name).or_default();
        match defines.zip(head) {
            Some((node, head))
                if name != Some(head) && left_out.heads.len() < MOST_BROKEN_HEADS =>
            {
                left_out.heads.push((head, site));
                let (_, predicate) = self.declare_atom(source, node);
                self.index.predicate_mut(predicate).has_broken_head = true;
            }
            _ => left_out.unknown_heads.push(site),
        }
    }

    #[inline]
    fn declare_atom(&mut self, source: SourceBlock<'_>, node: NodeId) -> (TermId, PredicateId) {
        let atom = self.index.terms.import(source.block.term(node));
        let signature = self.signature(atom);
        let declared = self.declared[source.kind as usize].entry(signature);
        (atom, *declared.or_insert_with(|| self.index.add_predicate(source.kind)))
    }

    /// The user's predicates come before builtins, and those before the libraries'.
    fn name_targets(&mut self) {
        let [user, library, prelude] = &self.declared;
        let targets = &mut self.index.targets;
        let predicate =
            |(&signature, &id): (&Functor, &PredicateId)| (signature, Target::Predicate(id));
        targets.extend(library.iter().map(predicate));
        targets
            .extend(self.builtins.iter().map(|(&signature, &it)| (signature, Target::Builtin(it))));
        targets.extend(prelude.iter().map(predicate));
        let may_define =
            |signature: &Functor| self.builtins.get(signature).is_none_or(|it| !it.is_control());
        targets.extend(user.iter().filter(|(signature, _)| may_define(signature)).map(predicate));
        for (&(name, _), id) in user.iter().chain(library) {
            self.index.predicates[id.index()].is_broken =
                self.index.broken.contains_key(&Some(name));
        }
    }

    fn compile(
        &mut self,
        source: SourceBlock<'_>,
        statement: &Statement,
        declared: &mut &[(TermId, PredicateId)],
    ) {
        match *statement {
            Statement::Clause { heads, body } => {
                let (own, rest) = declared.split_at(source.block.heads(heads).len());
                *declared = rest;
                match (source.block.heads(heads), own, body) {
                    ([head], &[(atom, predicate)], None)
                        if self.is_plain_fact(head, atom, predicate)
                            && self.declaration(source, head, atom).is_none() =>
                    {
                        self.add_fact(predicate, atom, source.any_site(head.atom), head.weight);
                    }
                    _ => self.compile_rule(source, heads, own, body),
                }
                if self.index.program.has_utilities {
                    self.compile_utility(source, heads, body);
                }
            }
            Statement::Query { goal, body } => {
                let is_directive =
                    source.block.term(goal).shape() == Shape::Leaf(Leaf::Atom("$directive"));
                let role = if is_directive { RootRole::Directive } else { RootRole::Query };
                self.compile_root(source, role, &[Some(goal)], body);
            }
            Statement::Observation { goal, truth, body } => {
                self.compile_root(source, RootRole::Observation, &[Some(goal), truth], body);
            }
            Statement::Declaration { .. } | Statement::Broken { .. } => {}
        }
    }

    fn compile_utility(&mut self, source: SourceBlock<'_>, heads: Heads, body: Option<NodeId>) {
        for head in source.block.heads(heads).iter().map(|it| source.block.term(it.atom)) {
            if head.shape() == Shape::Compound("utility")
                && let [literal, worth] = head.arguments()[..]
            {
                self.compile_root(
                    source,
                    RootRole::Utility,
                    &[Some(literal.id), Some(worth.id)],
                    body,
                );
            }
        }
    }

    fn is_plain_fact(&self, head: &Head, atom: TermId, predicate: PredicateId) -> bool {
        let predicate = self.index.predicate(predicate);
        atom.is_ground()
            && predicate.kind == PredicateKind::User
            && predicate.inhibitor.is_none()
            && !matches!(head.weight, Weight::Computed(_))
    }

    /// `decision/1`, if it may make a decision of this weighted fact.
    fn declaration(
        &self,
        source: SourceBlock<'_>,
        head: &Head,
        atom: TermId,
    ) -> Option<PredicateId> {
        if self.decided.is_empty() || head.negated || source.block.is_intervention {
            return None;
        }
        let is_chance = match head.weight {
            Weight::Slot(_) => true,
            Weight::Computed(node) => {
                source.block.term(node).shape() != Shape::Leaf(Leaf::Atom("?"))
            }
            Weight::Certain | Weight::Impossible => false,
        };
        self.decided.get(&self.signature(atom)).copied().filter(|_| is_chance)
    }

    fn add_fact(&mut self, predicate: PredicateId, head: TermId, site: Site, weight: Weight) {
        let id = ClauseId(self.index.clauses.len() as u32);
        let earlier = std::mem::replace(self.latest_fact.slot(head), id.0 + 1).checked_sub(1);
        if let Some(earlier) = earlier
            && let ClauseBody::Fact { duplicate, .. } =
                &mut self.index.clauses[earlier as usize].body
        {
            *duplicate = Some(id);
        }
        let body = ClauseBody::Fact { weight, duplicate: None, is_duplicate: earlier.is_some() };
        self.index.add_clause(predicate, IndexedClause { head, site: Some(site), body });
    }

    fn compile_rule(
        &mut self,
        source: SourceBlock<'_>,
        heads: Heads,
        declared: &[(TermId, PredicateId)],
        body: Option<NodeId>,
    ) {
        let (written, block) = (source.block.heads(heads), source.block);
        let weight_of =
            |head: &Head| if let Weight::Computed(node) = head.weight { Some(node) } else { None };
        let mut outer = SmallVec::<[Term<'_>; 4]>::new();
        for head in written {
            outer.push(block.term(head.atom));
            if let Some(weight) = weight_of(head) {
                outer.push(block.term(weight));
            }
        }
        let mut atoms: SmallVec<[TermId; 4]> = declared.iter().map(|it| it.0).collect();
        let declaration = match (written, body) {
            ([head], None) => self.declaration(source, head, atoms[0]),
            _ => None,
        };
        let mut compiler = BodyCompiler::new(self, source, &outer, body.map(|it| block.term(it)));
        if let Some(declaration) = declaration {
            compiler.unless_declared(declaration, outer[0]);
        }
        let mut instructions = compiler.clause_body(outer[0], &mut atoms[0]);
        let is_random = written.len() > 1 || written[0].weight != Weight::Certain;
        if is_random {
            instructions = compiler.choice(instructions, &outer);
        }
        let variables = compiler.variable_count();
        let may_be_inhibited =
            |it: &(_, PredicateId)| self.index.predicate(it.1).inhibitor.is_some();
        if !block.is_intervention && declared.iter().any(may_be_inhibited) {
            instructions.push(Instruction::new(
                Opcode::Inhibit,
                TermId::TRUE,
                source.site(written[0].atom),
            ));
        }
        let mut import = |node: Option<NodeId>| {
            node.map_or(TermId::TRUE, |it| self.index.terms.import(block.term(it)))
        };
        let random_heads = written.iter().zip(&atoms).map(|(head, &atom)| RuleHead {
            atom,
            site: source.any_site(head.atom),
            negated: head.negated,
            weight: head.weight,
            expression: import(weight_of(head)),
        });
        let rule = CompiledRule {
            code: 0..0,
            variables,
            body: body.map(|body| source.any_site(body)),
            heads: if is_random { random_heads.collect() } else { Box::default() },
            exhaustive: heads.exhaustive,
            is_computed: written.iter().any(|it| weight_of(it).is_some()),
            factored: None,
        };
        let rule = self.index.add_rule(instructions, rule);
        for (position, head) in written.iter().enumerate() {
            let own = declared[position].1;
            let predicate =
                self.index.predicate(own).inhibitor.filter(|_| head.negated).unwrap_or(own);
            let body = ClauseBody::Rule { rule, head: position as u32 };
            self.index.add_clause(
                predicate,
                IndexedClause { head: atoms[position], site: source.site(head.atom), body },
            );
        }
    }

    fn compile_root(
        &mut self,
        source: SourceBlock<'_>,
        role: RootRole,
        parts: &[Option<NodeId>],
        body: Option<NodeId>,
    ) {
        let written: SmallVec<[Term<'_>; 2]> =
            parts.iter().flatten().map(|&it| source.block.term(it)).collect();
        let mut imported: SmallVec<[TermId; 2]> =
            written.iter().map(|&it| self.index.terms.import(it)).collect();
        imported.resize(parts.len(), TermId::TRUE);
        let parts = self.index.terms.compound(TermId::TUPLE, &imported);
        let body = body.map(|body| {
            let mut compiler =
                BodyCompiler::new(self, source, &written, Some(source.block.term(body)));
            let (instructions, variables) = (compiler.body(), compiler.variable_count());
            let predicate = self.index.add_predicate(PredicateKind::Helper);
            self.index.add_plain_rule(
                predicate,
                parts,
                source.site(written[0].id),
                instructions,
                variables,
            );
            predicate
        });
        self.index.roots.push(RootStatement {
            site: source.any_site(written[0].id),
            role,
            parts,
            body,
        });
    }
}
