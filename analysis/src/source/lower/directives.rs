//! Directives: those that load or declare are obeyed here, and the rest run with the program.

use std::sync::Arc;

use problens_engine::program::{Head, Leaf, Statement, Weight};
use problens_syntax::{Dialect, Element, Role, SyntaxKind, TextRange, is_connective, string_text};

use super::{Item, Lowering};
use crate::source::Malformation;
use crate::source::block::{BlockBuilder, LoweredBlock};

/// No predicate needs more arguments, and a declaration builds one variable for each.
const MAX_ARITY: usize = 1000;

/// A request to read something else at this point of the program.
#[derive(Debug)]
pub(crate) struct Load {
    pub source: LoadTarget,
    /// The name of what is loaded.
    pub range: TextRange,
}

#[derive(Debug)]
pub(crate) enum LoadTarget {
    Program(String),
    Library(String),
    Examples(String),
    Table { path: String, predicate: String, has_header: bool },
    Foreign(Foreign),
}

/// What `:- module(Name, Exports).` declares.
#[derive(Clone, Debug)]
pub(crate) struct Module {
    pub name: String,
    pub exports: Vec<(String, usize)>,
}

/// Something that defines predicates in a way that is never run.
#[derive(Clone, Debug)]
pub(crate) enum Foreign {
    Python(String),
    Database(String),
    Library(String),
}

impl<'a> Lowering<'a> {
    pub(super) fn directive(&mut self, goal: Element<'a>, range: TextRange) {
        let flaws = self.lowered.flaws.len();
        // A check reads Probalog's directives from the tree.
        self.is_mere_data &= self.dialect == Dialect::Problog;
        let goal = goal.without_parentheses();
        let goals = items(goal, SyntaxKind::Conjunction);
        let to_run: Vec<_> = goals.into_iter().filter(|&goal| !self.obey(goal, range)).collect();
        if !to_run.is_empty() && to_run.iter().all(|&goal| self.judge_goal(goal)) {
            to_run.iter().for_each(|&goal| self.mention_as_run(goal));
            let first = self.builder.block.next_node();
            let lowered: Vec<_> = to_run.iter().map(|&goal| self.goal(goal, Role::Body)).collect();
            let body = match lowered[..] {
                [only] => only,
                _ => self.builder.compound(",", first, goal.range()),
            };
            let goal = self.builder.leaf(Leaf::Atom("$directive"), range);
            self.builder.statement(Statement::Query { goal, body: Some(body) }, range);
        }
        if self.lowered.flaws.len() > flaws {
            self.builder.broken(None, range);
        }
    }

    fn mention_as_run(&mut self, goal: Element<'a>) {
        if let Some(name) = goal.name().filter(|name| !is_connective(name, goal.arity())) {
            self.builder.run(&name, goal.arity(), goal.range());
        }
    }

    /// Carries out a goal that loads or declares, and says whether it was one.
    fn obey(&mut self, goal: Element<'a>, range: TextRange) -> bool {
        let arguments: Vec<_> = goal.arguments().map(Element::without_parentheses).collect();
        match (&*goal.name().unwrap_or_default(), &arguments[..]) {
            _ if goal.kind() == SyntaxKind::List => self.load_programs(goal),
            ("consult" | "use_module" | "ensure_loaded", &[files]) => self.load_programs(files),
            ("use_module", &[file, imports]) => {
                self.load_programs(file);
                self.rename_imports(imports, file.name().as_deref() == Some("library"), range);
            }
            ("csv_load", &[_, _, option]) if option.name().as_deref() != Some("no_header") => {
                self.malformed(option, Malformation::TableOption);
            }
            ("csv_load", &[file, predicate] | &[file, predicate, _]) => {
                let has_header = arguments.len() == 2;
                let table = |(path, predicate)| LoadTarget::Table { path, predicate, has_header };
                self.load(file, file_name(file).zip(file_name(predicate)).map(table));
            }
            ("learn_from", &[files]) => (items(files, SyntaxKind::List).into_iter())
                .for_each(|file| self.load(file, file_name(file).map(LoadTarget::Examples))),
            ("sqlite_load", &[file]) => {
                let source = |name| LoadTarget::Foreign(Foreign::Database(name));
                self.load(file, file_name(file).map(source));
            }
            ("unknown", &[mode]) => match mode.name().as_deref() {
                Some(mode @ ("fail" | "error")) => {
                    self.lowered.undefined_fails = Some(mode == "fail")
                }
                _ => _ = self.malformed(mode, Malformation::UnknownMode),
            },
            ("dynamic", [_, ..]) => arguments.iter().for_each(|&list| self.declare(list, range)),
            // Every predicate is tabled, and its clauses may stand anywhere.
            ("table" | "discontiguous", [_, ..]) => {}
            ("module", &[name, exports]) => {
                let exports = exports.arguments().filter_map(indicator).collect();
                let name = file_name(name).unwrap_or_default();
                self.lowered.module = Some(Module { name, exports });
            }
            _ => return self.obey_cplint(goal),
        }
        true
    }

    fn load_programs(&mut self, files: Element<'a>) {
        for file in items(files, SyntaxKind::List) {
            let source = if file.kind() == SyntaxKind::Compound
                && file.name().as_deref() == Some("library")
            {
                file.arguments().next().and_then(file_name).map(LoadTarget::Library)
            } else {
                file_name(file).map(|name| match name.ends_with(".py") {
                    true => LoadTarget::Foreign(Foreign::Python(name)),
                    false => LoadTarget::Program(name),
                })
            };
            self.load(file, source);
        }
    }

    fn load(&mut self, name: Element<'a>, source: Option<LoadTarget>) {
        let Some(source) = source else {
            self.malformed(name, Malformation::FileName);
            return;
        };
        self.end_block();
        self.lowered.items.push(Item::Load(Load { source, range: name.range() }));
    }

    fn declare(&mut self, list: Element<'a>, statement: TextRange) {
        let kind =
            if list.kind() == SyntaxKind::List { list.kind() } else { SyntaxKind::Conjunction };
        for item in items(list, kind) {
            let Some((name, arity)) = indicator(item) else {
                self.malformed(item, Malformation::Indicator);
                continue;
            };
            self.builder.declare(&name, arity, item.range(), statement);
        }
    }

    /// Everything is imported under its own name anyway, so only `name/arity as alias` matters.
    fn rename_imports(&mut self, imports: Element<'a>, is_library: bool, statement: TextRange) {
        let is_except = imports.name().as_deref() == Some("except");
        let imports = imports.arguments().next().filter(|_| is_except).unwrap_or(imports);
        for import in imports.arguments().filter(|import| import.name().as_deref() == Some("as")) {
            let mut sides = import.arguments();
            match (sides.next().and_then(indicator), sides.next().and_then(file_name)) {
                (Some((name, arity)), Some(alias)) => {
                    let rule = alias_rule(&alias, &name, arity, is_library, statement);
                    self.lowered.items.push(Item::Block(rule));
                }
                _ => _ = self.malformed(import, Malformation::Indicator),
            }
        }
    }
}

/// The arguments of a term of this kind, or else the term alone.
fn items(term: Element<'_>, kind: SyntaxKind) -> Vec<Element<'_>> {
    if term.kind() == kind {
        term.arguments().map(Element::without_parentheses).collect()
    } else {
        vec![term]
    }
}

fn file_name(term: Element<'_>) -> Option<String> {
    match term.kind() {
        SyntaxKind::Name => Some(term.name()?.into_owned()),
        SyntaxKind::String => Some(string_text(term.text()).into_owned()),
        SyntaxKind::Infix if term.name()? == "/" => {
            let folders: Option<Vec<_>> = term.arguments().map(file_name).collect();
            Some(folders?.join("/"))
        }
        _ => None,
    }
}

/// The parts of `name/arity`.
fn indicator(term: Element<'_>) -> Option<(String, usize)> {
    let mut sides = term.arguments();
    let name = sides.next().filter(|name| name.kind() == SyntaxKind::Name)?.name()?;
    let arity = sides.next()?.text().parse().ok().filter(|&arity| arity <= MAX_ARITY)?;
    (term.name()? == "/").then(|| (name.into_owned(), arity))
}

fn alias_rule(
    alias: &str,
    name: &str,
    arity: usize,
    is_library: bool,
    range: TextRange,
) -> Arc<LoweredBlock> {
    let mut builder = BlockBuilder::default();
    builder.block.is_library = is_library;
    builder.mention(alias, arity, Role::Head, range);
    builder.mention(name, arity, Role::Body, range);
    let atom = builder.general_goal(alias, arity, range);
    let body = Some(builder.general_goal(name, arity, range));
    let head = Head { atom, negated: false, weight: Weight::Certain };
    let heads = builder.block.push_heads([head], true);
    builder.statement(Statement::Clause { heads, body }, range);
    builder.finish()
}
