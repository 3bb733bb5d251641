//! Every builtin: its name, arity, documentation and meaning.

use std::cmp::Ordering;

use super::BuiltinAction::{Inspects, Logical, Takes, Unsupported};
use super::atoms::Spelling::{Atom, Characters, Codes, String};
use super::invocation::BuiltinReply;
use super::{Builtin, SpecialForm, atoms, control, numbers, structure, text};
use crate::ground::fault::EvaluationError;
use crate::ground::terms::TermView;

macro_rules! builtins {
    ($($name:literal / $arity:literal $(..= $max:literal)? $signature:literal $text:literal => $action:expr;)*) => {
        &[$(Builtin {
            name: $name,
            arity: $arity,
            max_arity: *[$arity $(, $max)?].last().unwrap(),
            signature: $signature,
            documentation: $text,
            action: $action,
        }),*]
    };
}

/// A test of what kind of term the argument is.
macro_rules! is {
    ($kind:pat) => {
        Inspects(|call| Ok(matches!(call.view(0), $kind).into()))
    };
}

const SUCCEEDS: super::BuiltinAction = Logical(|_| Ok(BuiltinReply::Holds));
const FAILS: super::BuiltinAction = Logical(|_| Ok(BuiltinReply::Fails));
const CHANGES_CLAUSES: super::BuiltinAction = Unsupported("changing the program while it runs");

/// All the builtins. Those whose name starts with `$` are for the libraries.
pub static BUILTINS: &[Builtin] = builtins! {
    // Control
    "true"/0 "true" "Always holds." => SUCCEEDS;
    "fail"/0 "fail" "Never holds." => FAILS;
    "false"/0 "false" "Never holds." => FAILS;
    ","/2 "A, B" "Both goals hold." => Takes(SpecialForm::Control);
    ";"/2 "A ; B" "At least one of the goals holds." => Takes(SpecialForm::Control);
    "\\+"/1 "\\+ Goal" "No instance of Goal holds." => Takes(SpecialForm::Control);
    "not"/1 "not(Goal)" "No instance of Goal holds." => Takes(SpecialForm::Control);
    "->"/2 "If -> Then ; Else" "In each world, Then holds for the first solution of If, or Else if it has none." => Takes(SpecialForm::Control);
    "*->"/2 "If *-> Then ; Else" "In each world, Then holds for some solution of If, or Else if it has none." => Takes(SpecialForm::Control);
    "!"/0 "!" "In each world that gets here, no other clause or earlier solution is tried." => Takes(SpecialForm::Control);
    "$step"/4 "'$step'(Goal, Reached, Rest, Next)" "Next takes Goal towards its first cut." => Logical(control::step);
    "$settle"/1 "'$settle'(X)" "X is [] unless it is bound." => Logical(control::settle);
    "call"/1..=9 "call(Goal, ...)" "Calls Goal with the other arguments added." => Takes(SpecialForm::Call);
    "call_nc"/1..=9 "call_nc(Goal, ...)" "The same as call." => Takes(SpecialForm::Call);
    "once"/1 "once(Goal)" "Calls Goal. As in ProbLog, it keeps every solution." => Takes(SpecialForm::Call);
    "forall"/2 "forall(Condition, Goal)" "Goal holds for every solution of Condition." => Takes(SpecialForm::Forall);
    "possible"/1 "possible(Goal)" "Certain for each instance of Goal that has a proof." => Takes(SpecialForm::Possible);

    // All solutions
    "findall"/3 "findall(Template, Goal, List)" "List has Template for each proof of Goal, in clause order." => Takes(SpecialForm::Findall);
    "all"/3 "all(Template, Goal, List)" "Like findall without repeats, and fails if there is no solution." => Takes(SpecialForm::All);
    "all_or_none"/3 "all_or_none(Template, Goal, List)" "Like findall without repeats." => Takes(SpecialForm::AllOrNone);
    "bagof"/3 "bagof(Template, Goal, List)" "Like findall, for each value of Goal's other variables but those in X^Goal. It fails if there is no solution." => Takes(SpecialForm::Bagof);
    "setof"/3 "setof(Template, Goal, List)" "Like bagof, sorted and without repeats." => Takes(SpecialForm::Setof);
    "^"/2 "X^Goal" "Goal holds for some X, by which bagof and setof do not group." => Takes(SpecialForm::Exists);
    "$free"/4 "'$free'(Template, Goal, Inner, Key)" "Key has the variables by which bagof groups." => Inspects(control::free_variables);
    "aggregate_all"/3 "aggregate_all(Aggregate, Goal, Result)" "Result is the count, sum(X), max(X), min(X), bag(X) or set(X) over the proofs of Goal." => Takes(SpecialForm::Aggregate);
    "at_least"/3 "at_least(K, Template, Goal)" "Goal holds for at least K different values of Template." => Takes(SpecialForm::AtLeast);
    "$group"/4 "'$group'(Value, Goal, Values, Key)" "For each Key, the Values in the solutions of Goal." => Takes(SpecialForm::Group);
    "subquery"/2 "subquery(Goal, P)" "P is the probability of Goal, whatever the file observes." => Takes(SpecialForm::Subquery);
    "subquery"/3 "subquery(Goal, P, Evidence)" "P is the probability of Goal given a list of goals." => Takes(SpecialForm::Subquery);
    "$conjunction"/2 "'$conjunction'(Goals, Goal)" "Goal holds when all of Goals do." => Logical(structure::conjunction);
    "clause"/2 "clause(Head, Body)" "The program has this clause. The body of a fact is true." => Takes(SpecialForm::Clause);
    "$draw"/5 "'$draw'(Id, Weights, Items, X, Others)" "X is drawn from Items, leaving Others. Weights is a list, or true if they are equal." => Takes(SpecialForm::Draw);

    // Distributions
    "value"/2 "value(Atom, Value)" "Atom holds, and its distribution gave it Value." => Takes(SpecialForm::Value);
    "sample"/2 "sample(Atom, Value)" "The same as value." => Takes(SpecialForm::Value);
    "$value"/2 "'$value'(Atom, Value)" "Atom, which is proved, has Value." => super::BuiltinAction::ReadsValue;

    // Unification and the standard order
    "="/2 "A = B" "The terms unify." => Logical(|call| call.give(0, call.argument(1)));
    "\\="/2 "A \\= B" "The terms do not unify." => Inspects(structure::cannot_unify);
    "dif"/2 "dif(A, B)" "The terms differ. They must be bound far enough to tell." => Logical(structure::differ);
    "=="/2 "A == B" "The terms are identical." => Inspects(|call| Ok(structure::are_identical(call)?.into()));
    "\\=="/2 "A \\== B" "The terms are not identical." => Inspects(|call| Ok((!structure::are_identical(call)?).into()));
    "@<"/2 "A @< B" "A is before B in the standard order." => Inspects(|call| Ok(call.order(0)?.is_lt().into()));
    "@=<"/2 "A @=< B" "A is not after B in the standard order." => Inspects(|call| Ok(call.order(0)?.is_le().into()));
    "@>"/2 "A @> B" "A is after B in the standard order." => Inspects(|call| Ok(call.order(0)?.is_gt().into()));
    "@>="/2 "A @>= B" "A is not before B in the standard order." => Inspects(|call| Ok(call.order(0)?.is_ge().into()));
    "compare"/3 "compare(Order, A, B)" "Order is <, = or >, by the standard order." => Inspects(structure::compare);
    "sort"/2 "sort(List, Sorted)" "Sorted has the items in the standard order, without repeats." => Inspects(|call| structure::sort(call, 0, "@<"));
    "msort"/2 "msort(List, Sorted)" "Sorted has all the items, in the standard order." => Inspects(|call| structure::sort(call, 0, "@=<"));
    "keysort"/2 "keysort(Pairs, Sorted)" "Sorted has all the Key-Value pairs, in the standard order of their keys." => Inspects(|call| structure::sort(call, 1, "@=<"));
    "sort"/4 "sort(Key, Order, List, Sorted)" "Sorts by the argument at Key, or the whole item if it is 0. Order is @<, @=<, @> or @>=." => Inspects(structure::sort_as_told);
    "subsumes_term"/2 "subsumes_term(General, Specific)" "Specific is an instance of General." => Inspects(structure::subsumes);
    "subsumes_chk"/2 "subsumes_chk(General, Specific)" "Specific is an instance of General." => Inspects(structure::subsumes);

    // Arithmetic
    "is"/2 "X is Expression" "X is the value of Expression." => Logical(numbers::is);
    "<"/2 "A < B" "The value of A is less than that of B." => Logical(|call| numbers::compare(call, Ordering::is_lt));
    "=<"/2 "A =< B" "The value of A is at most that of B." => Logical(|call| numbers::compare(call, Ordering::is_le));
    ">"/2 "A > B" "The value of A is greater than that of B." => Logical(|call| numbers::compare(call, Ordering::is_gt));
    ">="/2 "A >= B" "The value of A is at least that of B." => Logical(|call| numbers::compare(call, Ordering::is_ge));
    "=:="/2 "A =:= B" "The values are equal." => Logical(|call| numbers::compare(call, Ordering::is_eq));
    "=\\="/2 "A =\\= B" "The values differ." => Logical(|call| numbers::compare(call, Ordering::is_ne));
    "$early"/2 "'$early'(Expression, X)" "X is the value of Expression, or Expression if it has none." => Logical(numbers::early);
    "between"/3 "between(Low, High, X)" "X is an integer from Low to High." => Logical(numbers::between);
    "succ"/2 "succ(A, B)" "B is the integer after A." => Logical(numbers::succ);
    "plus"/3 "plus(A, B, Sum)" "The integers add up. Any two give the third." => Logical(numbers::plus);
    "atom_number"/2 "atom_number(Atom, Number)" "Atom spells Number." => Inspects(numbers::atom_number);

    // Kinds of terms
    "var"/1 "var(X)" "X is unbound." => is!(TermView::Variable(_));
    "nonvar"/1 "nonvar(X)" "X is bound." => Inspects(|call| Ok((!call.argument(0).is_variable()).into()));
    "atom"/1 "atom(X)" "X is an atom." => is!(TermView::Atom(_));
    "string"/1 "string(X)" "X is a string." => is!(TermView::String(_));
    "integer"/1 "integer(X)" "X is an integer." => is!(TermView::Integer(_) | TermView::BigInteger(_));
    "float"/1 "float(X)" "X is a floating-point number." => is!(TermView::Float(_) | TermView::NonFinite(_));
    "number"/1 "number(X)" "X is a number." => is!(TermView::Integer(_) | TermView::BigInteger(_) | TermView::Float(_) | TermView::NonFinite(_));
    "atomic"/1 "atomic(X)" "X is an atom or a number." => is!(TermView::Atom(_) | TermView::Integer(_) | TermView::BigInteger(_) | TermView::Float(_) | TermView::NonFinite(_));
    "primitive"/1 "primitive(X)" "X is an atom or a number." => is!(TermView::Atom(_) | TermView::Integer(_) | TermView::BigInteger(_) | TermView::Float(_) | TermView::NonFinite(_));
    "simple"/1 "simple(X)" "X has no arguments." => Inspects(|call| Ok((!matches!(call.view(0), TermView::Compound(..))).into()));
    "compound"/1 "compound(X)" "X has arguments." => is!(TermView::Compound(..));
    "callable"/1 "callable(X)" "X is an atom or has arguments." => is!(TermView::Atom(_) | TermView::Compound(..));
    "ground"/1 "ground(X)" "X has no unbound variable." => Inspects(|call| Ok(call.export(0)?.is_ground().into()));
    "is_list"/1 "is_list(X)" "X is a list, whose tail may be unbound." => Inspects(structure::is_list);
    "rational"/1 "rational(X)" "Never holds: a quotient is a float." => FAILS;
    "dbreference"/1 "dbreference(X)" "Never holds: there are no database references." => FAILS;

    // Parts of terms
    "length"/2 "length(List, N)" "List has N items." => Logical(structure::length);
    "$reverse"/3 "'$reverse'(List, Tail, Whole)" "Whole is List backwards and then Tail." => Logical(structure::reverse);
    "functor"/3 "functor(Term, Name, Arity)" "Term has this name and number of arguments." => Logical(structure::functor);
    "arg"/3 "arg(N, Term, Argument)" "Argument is the Nth of Term, counting from 1." => Logical(structure::arg);
    "=.."/2 "Term =.. List" "List is the name of Term and then its arguments." => Logical(structure::unpack);
    "copy_term"/2 "copy_term(Term, Copy)" "Copy is Term with new variables." => Inspects(structure::copy);
    "numbervars"/2 "numbervars(Term, Numbered)" "Numbered is Term with '$Var'(N) for its variables." => Inspects(structure::numbervars);
    "numbervars"/3 "numbervars(Term, First, Numbered)" "Like numbervars/2, counting from First." => Inspects(structure::numbervars);
    "varnumbers"/2 "varnumbers(Numbered, Term)" "Term is Numbered with a variable for each '$Var'(N)." => Inspects(structure::varnumbers);

    // Text
    "atom_length"/2 "atom_length(Atom, N)" "Atom has N characters." => Logical(atoms::length);
    "string_length"/2 "string_length(String, N)" "String has N characters." => Logical(atoms::length);
    "atom_chars"/2 "atom_chars(Atom, Characters)" "The list has the characters of Atom." => Inspects(|call| atoms::convert(call, Atom, Characters));
    "atom_codes"/2 "atom_codes(Atom, Codes)" "The list has the codes of Atom's characters." => Inspects(|call| atoms::convert(call, Atom, Codes));
    "atom_string"/2 "atom_string(Atom, String)" "Both have the same text." => Inspects(|call| atoms::convert(call, Atom, String));
    "string_to_atom"/2 "string_to_atom(String, Atom)" "Both have the same text." => Inspects(|call| atoms::convert(call, String, Atom));
    "string_chars"/2 "string_chars(String, Characters)" "The list has the characters of String." => Inspects(|call| atoms::convert(call, String, Characters));
    "string_codes"/2 "string_codes(String, Codes)" "The list has the codes of String's characters." => Inspects(|call| atoms::convert(call, String, Codes));
    "number_chars"/2 "number_chars(Number, Characters)" "The characters spell Number." => Inspects(|call| atoms::read_number(call, Characters));
    "number_codes"/2 "number_codes(Number, Codes)" "The codes spell Number." => Inspects(|call| atoms::read_number(call, Codes));
    "char_code"/2 "char_code(Character, Code)" "Character has this Unicode number." => Logical(atoms::char_code);
    "upcase_atom"/2 "upcase_atom(Atom, Upper)" "Upper is Atom in capitals." => Inspects(|call| atoms::change_case(call, str::to_uppercase, Atom));
    "downcase_atom"/2 "downcase_atom(Atom, Lower)" "Lower is Atom in small letters." => Inspects(|call| atoms::change_case(call, str::to_lowercase, Atom));
    "string_upper"/2 "string_upper(String, Upper)" "Upper is String in capitals." => Inspects(|call| atoms::change_case(call, str::to_uppercase, String));
    "string_lower"/2 "string_lower(String, Lower)" "Lower is String in small letters." => Inspects(|call| atoms::change_case(call, str::to_lowercase, String));
    "atom_concat"/3 "atom_concat(Front, Back, Whole)" "The atom Whole is Front followed by Back." => Inspects(|call| atoms::concatenate(call, Atom));
    "string_concat"/3 "string_concat(Front, Back, Whole)" "The string Whole is Front followed by Back." => Inspects(|call| atoms::concatenate(call, String));
    "sub_atom"/5 "sub_atom(Whole, Before, Length, After, Part)" "The atom Part is Length characters of Whole, with Before and After around it." => Inspects(|call| atoms::part(call, Atom));
    "sub_string"/5 "sub_string(Whole, Before, Length, After, Part)" "The string Part is Length characters of Whole, with Before and After around it." => Inspects(|call| atoms::part(call, String));
    "atomic_list_concat"/2 "atomic_list_concat(Items, Atom)" "Atom is the items written one after another." => Inspects(atoms::join_or_split);
    "atomic_list_concat"/3 "atomic_list_concat(Items, Separator, Atom)" "Atom is the items with Separator between them. It also splits Atom." => Inspects(atoms::join_or_split);
    "$join"/3 "'$join'(Separator, Items, Atom)" "Atom is the items with Separator between them." => Logical(text::join);
    "$characters"/2 "'$characters'(Text, Atoms)" "Atoms are the characters of Text." => Logical(text::characters);

    // Printing, which happens while grounding and is no part of any answer
    "write"/1..=9 "write(Term, ...)" "Prints the terms." => Logical(|call| call.print(""));
    "writeln"/1..=9 "writeln(Term, ...)" "Prints the terms and ends the line." => Logical(|call| call.print("\n"));
    "writenl"/1..=9 "writenl(Term, ...)" "Prints the terms and ends the line." => Logical(|call| call.print("\n"));
    "debugprint"/1..=9 "debugprint(Term, ...)" "Prints the terms and ends the line." => Logical(|call| call.print("\n"));
    "nl"/0 "nl" "Ends the printed line." => Logical(|call| call.print("\n"));
    "error"/1..=9 "error(Term, ...)" "Reports the terms as an error." => Logical(|call| Err(EvaluationError::Raised(call.text()?)));
    "trace"/0 "trace" "Does nothing." => SUCCEEDS;
    "notrace"/0 "notrace" "Does nothing." => SUCCEEDS;
    "nocache"/2 "nocache(Name, Arity)" "Does nothing." => SUCCEEDS;

    // Features that are not run
    "assert"/1 "assert(Clause)" "Not supported." => CHANGES_CLAUSES;
    "asserta"/1 "asserta(Clause)" "Not supported." => CHANGES_CLAUSES;
    "assertz"/1 "assertz(Clause)" "Not supported." => CHANGES_CLAUSES;
    "retract"/1 "retract(Clause)" "Not supported." => CHANGES_CLAUSES;
    "retractall"/1 "retractall(Head)" "Not supported." => CHANGES_CLAUSES;
    "recorda"/2..=3 "recorda(Key, Term)" "Not supported." => CHANGES_CLAUSES;
    "recordz"/2..=3 "recordz(Key, Term)" "Not supported." => CHANGES_CLAUSES;
    "consult"/1 "consult(File)" "Loads a file. Only as a directive." => Unsupported("loading a file from a rule");
    "use_module"/1..=2 "use_module(File)" "Loads a file or a library. Only as a directive." => Unsupported("loading a file from a rule");
    "sqlite_load"/1 "sqlite_load(File)" "Not supported." => Unsupported("SQLite");
    "clause"/3 "clause(Head, Body, P)" "Not supported." => Unsupported("reading a clause's probability");
    "subquery"/5 "subquery(Goal, P, Evidence, Semiring, Evaluator)" "Not supported." => Unsupported("choosing a subquery's semiring");
    "try_call"/1..=9 "try_call(Goal, ...)" "Not supported." => Unsupported("catching errors");
    "sample_uniform1"/3 "sample_uniform1(Id, List, X)" "Not supported; see select_uniform/4." => Unsupported("this way to draw from a list");
    "seq"/1 "seq(N)" "Not supported." => Unsupported("global state");
    "set_state"/1 "set_state(State)" "Not supported." => Unsupported("global state");
    "check_state"/1 "check_state(State)" "Not supported." => Unsupported("global state");
    "cmd_args"/1 "cmd_args(List)" "Not supported." => Unsupported("reading command-line arguments");
    "call_in_scope"/2..=10 "call_in_scope(Scope, Goal, ...)" "Not supported." => Unsupported("scopes");
};
