//! Cuts out of a network the factors that some questions need.
//!
//! A table that is neither evidence nor an ancestor of a question or of evidence sums to 1, and is
//! left out (Shachter, "Evaluating influence diagrams", 1986). So questions that are too wide
//! together may be narrow apart, each with its ancestors and the parts of the evidence they touch.

use super::factors::{NetworkFactors, ValueSet, Vertex};
use super::network::{CONSTANT, Definition, Network, VariableId};
use super::tree::{Domain, Hypergraph, VertexRole};
use crate::compile::sets::{Lists, Partition};

/// A question or an observation, as a test of the variable of one leaf.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct LeafTest {
    /// Its position among the problem's questions, or its observations.
    pub(super) position: usize,
    pub(super) leaf: u32,
    pub(super) values: ValueSet,
}

/// The factors for one tree, with what is read from it.
#[derive(Default)]
pub(super) struct FactorBatch {
    pub(super) graph: Hypergraph,
    /// The first leaves. Each of the others is a table of ones over one vertex or none.
    pub(super) factors: Vec<VariableId>,
    /// The derivatives by the leaf of a question are the weights of its variable's values.
    pub(super) questions: Vec<LeafTest>,
    /// The observations that only some questions are given. Their leaves can be switched on.
    pub(super) switches: Vec<LeafTest>,
    /// The parts of the evidence that it has.
    pub(super) parts: Vec<u32>,
}

const NONE: u32 = u32::MAX;

/// Makes each batch in time proportional to its own size.
pub(super) struct Batcher<'a> {
    network: &'a Network,
    factors: &'a NetworkFactors,
    /// The questions that no batch has yet, by variable.
    questions: Lists<u32>,
    is_answered: Vec<bool>,
    /// The factors of each independent part of the evidence, with their ancestors.
    parts: Lists<VariableId>,
    part_of_variable: Vec<u32>,
    /// The vertices and factors of the batch that is being made, and their marks.
    vertices: Vec<Vertex>,
    numbers: Vec<u32>,
    members: Vec<VariableId>,
    is_member: Vec<bool>,
}

impl<'a> Batcher<'a> {
    pub(super) fn new(
        network: &'a Network,
        factors: &'a NetworkFactors,
        questions: &[u32],
    ) -> Self {
        let count = network.variables.len();
        let asked = |it: &u32| (factors.resolve(network, network.questions[*it as usize]).0, *it);
        let mut batcher = Self {
            network,
            factors,
            questions: Lists::grouped(count, &questions.iter().map(asked).collect::<Vec<_>>()),
            is_answered: vec![false; count],
            parts: Lists::default(),
            part_of_variable: vec![NONE; count],
            vertices: Vec::new(),
            numbers: vec![NONE; 2 * count],
            members: Vec::new(),
            is_member: vec![false; count],
        };
        batcher.find_parts();
        batcher
    }

    pub(super) fn part_count(&self) -> usize {
        self.parts.len()
    }

    /// The variables that are asked about, children first.
    pub(super) fn asked(&self) -> Vec<VariableId> {
        let variables = (0..self.questions.len() as u32).rev();
        variables.filter(|variable| !self.questions[*variable as usize].is_empty()).collect()
    }

    /// One batch with everything, and a switch for each of these observations.
    pub(super) fn whole(&mut self, switches: std::ops::Range<usize>) -> FactorBatch {
        let resolve =
            |it: usize| (it, self.factors.resolve(self.network, self.network.evidence[it]));
        let switches: Vec<_> = switches.map(resolve).collect();
        (0..self.part_count()).for_each(|part| self.add_part(part));
        let observed = switches.iter().map(|(_, (variable, _))| *variable);
        self.asked().into_iter().chain(observed).for_each(|it| self.add_vertex(Vertex::value(it)));
        let batch = self.finish(vec![0], switches);
        self.is_answered.fill(false);
        batch
    }

    /// A batch for each part of the evidence, and for each question that is no ancestor of another.
    pub(super) fn apart(&mut self) -> impl Iterator<Item = FactorBatch> {
        let (mut parts, mut asked) = (0..self.part_count(), self.asked().into_iter());
        std::iter::from_fn(move || match parts.next() {
            Some(part) => Some(self.of_part(part)),
            None => asked.find_map(|variable| self.of_variable(variable)),
        })
    }

    /// The batch of one part of the evidence.
    fn of_part(&mut self, part: usize) -> FactorBatch {
        self.add_part(part);
        self.finish(vec![part as u32], Vec::new())
    }

    /// The batch of a variable that is asked about, unless an earlier batch has it.
    fn of_variable(&mut self, variable: VariableId) -> Option<FactorBatch> {
        if self.is_answered[variable as usize] {
            return None;
        }
        self.add_vertex(Vertex::value(variable));
        let parts = self.add_ancestors();
        Some(self.finish(parts, Vec::new()))
    }

    fn find_parts(&mut self) {
        let all = &self.factors.factors;
        (0..all.len() as u32)
            .filter(|it| all[*it as usize].is_evidence)
            .for_each(|it| self.add_factor(it));
        self.add_ancestors();
        let mut partition = Partition::new(all.len());
        for member in self.members.iter().map(|member| *member as usize) {
            all[member].scope.iter().for_each(|it| partition.join(member, it.variable() as usize));
        }
        let (mut part_of_class, mut count, mut pairs) = (vec![NONE; all.len()], 0, Vec::new());
        for member in &self.members {
            let part = &mut part_of_class[partition.find(*member as usize)];
            if *part == NONE {
                (*part, count) = (count, count + 1);
            }
            pairs.push((*part, *member));
        }
        for variable in self.vertices.iter().map(|vertex| vertex.variable() as usize) {
            self.part_of_variable[variable] = part_of_class[partition.find(variable)];
        }
        self.parts = Lists::grouped(count as usize, &pairs);
        self.clear();
    }

    fn add_vertex(&mut self, vertex: Vertex) {
        if std::mem::replace(&mut self.numbers[vertex.index()], 0) == NONE {
            self.vertices.push(vertex);
        }
    }

    fn add_factor(&mut self, factor: VariableId) {
        if !std::mem::replace(&mut self.is_member[factor as usize], true) {
            self.members.push(factor);
            self.factors.factors[factor as usize].scope.iter().for_each(|it| self.add_vertex(*it));
        }
    }

    fn add_part(&mut self, part: usize) {
        (0..self.parts[part].len()).for_each(|index| self.add_factor(self.parts[part][index]));
    }

    /// Adds what the vertices depend on. Returns the parts of the evidence that this brings in.
    fn add_ancestors(&mut self) -> Vec<u32> {
        let (factors, mut parts, mut next) = (self.factors, Vec::new(), 0);
        while let Some(&vertex) = self.vertices.get(next) {
            next += 1;
            match self.part_of_variable[vertex.variable() as usize] {
                NONE if vertex.variable() == CONSTANT => {}
                NONE => factors.defining(self.network, vertex).for_each(|it| self.add_factor(it)),
                part if self.is_member[self.parts[part as usize][0] as usize] => {}
                part => {
                    self.add_part(part as usize);
                    parts.push(part);
                }
            }
        }
        parts
    }

    fn finish(
        &mut self,
        parts: Vec<u32>,
        switches: Vec<(usize, (VariableId, ValueSet))>,
    ) -> FactorBatch {
        self.add_ancestors();
        let mut batch =
            FactorBatch { factors: self.members.clone(), parts, ..FactorBatch::default() };
        self.vertices.sort_unstable();
        for vertex in self.vertices.iter().filter(|vertex| vertex.variable() != CONSTANT) {
            self.numbers[vertex.index()] = batch.graph.vertices.len() as u32;
            batch.graph.vertices.push(self.domain(*vertex));
        }
        let mut holders = vec![0; batch.graph.vertices.len()];
        for factor in self.members.iter().map(|member| &self.factors.factors[*member as usize]) {
            let scope = factor.scope.iter().map(|vertex| self.numbers[vertex.index()]);
            batch.graph.scopes.push(scope.inspect(|vertex| holders[*vertex as usize] += 1));
            batch
                .graph
                .links
                .extend(factor.is_link(self.network).then_some(batch.graph.cells.len() as u32));
            batch.graph.cells.push(factor.cells.len() as u32);
        }
        for vertex in self.vertices.iter().filter(|vertex| !vertex.is_accumulator()) {
            let variable = vertex.variable() as usize;
            let is_new = !std::mem::replace(&mut self.is_answered[variable], true);
            let questions = if is_new { &self.questions[variable] } else { &[] };
            // A vertex is summed out where its last two tables meet, so it needs two.
            let is_constant = vertex.variable() == CONSTANT;
            let held = if is_constant { 2 } else { holders[self.numbers[vertex.index()] as usize] };
            if held == 0 {
                self.push_ones(&mut batch.graph, vertex.variable());
            }
            if questions.is_empty() && held > 1 {
                continue;
            }
            let leaf = self.push_ones(&mut batch.graph, vertex.variable());
            batch.questions.extend(questions.iter().map(|position| {
                let condition = self.network.questions[*position as usize];
                let values = self.factors.resolve(self.network, condition).1;
                LeafTest { position: *position as usize, leaf, values }
            }));
        }
        for (position, (variable, values)) in switches {
            let leaf = self.push_ones(&mut batch.graph, variable);
            batch.switches.push(LeafTest { position, leaf, values });
        }
        if batch.graph.cells.is_empty() {
            self.push_ones(&mut batch.graph, CONSTANT);
        }
        self.clear();
        batch
    }

    fn push_ones(&self, graph: &mut Hypergraph, variable: VariableId) -> u32 {
        let vertex = Vertex::value(variable);
        graph.scopes.push((variable != CONSTANT).then(|| self.numbers[vertex.index()]));
        graph.cells.push(self.factors.size(vertex));
        graph.cells.len() as u32 - 1
    }

    fn domain(&self, vertex: Vertex) -> Domain {
        let role = match self.network.variable(vertex.variable()).definition {
            Definition::Cyclic(_) => VertexRole::Cyclic,
            _ if vertex.is_accumulator() => VertexRole::Accumulator,
            _ => VertexRole::Plain,
        };
        Domain { size: self.factors.size(vertex), role }
    }

    fn clear(&mut self) {
        self.vertices.drain(..).for_each(|vertex| self.numbers[vertex.index()] = NONE);
        self.members.drain(..).for_each(|member| self.is_member[member as usize] = false);
    }
}
