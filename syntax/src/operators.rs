//! ProbLog's fixed table of operators.

/// An infix operator's priority, and the highest priority that each operand may have.
#[derive(Clone, Copy)]
pub(crate) struct Infix {
    pub(crate) priority: u16,
    pub(crate) left: u16,
    pub(crate) right: u16,
}

pub(crate) const STATEMENT: u16 = 1200;
pub(crate) const ARGUMENT: u16 = 999;
pub(crate) const DECLARATION: u16 = 1150;

pub(crate) fn infix(text: &str) -> Option<Infix> {
    let alone = |priority| Infix { priority, left: priority - 1, right: priority - 1 };
    let leftward = |priority| Infix { left: priority, ..alone(priority) };
    let rightward = |priority| Infix { right: priority, ..alone(priority) };
    Some(match text {
        ":-" | "<-" | "-->" => alone(STATEMENT),
        ";" => alone(1100),
        "|" => rightward(1100),
        "->" | "*->" => rightward(1050),
        "," => alone(1000),
        "&" => rightward(1000),
        // Tighter than a comma, so that a weight in a body parses and can be named as a mistake.
        "::" | "~" => alone(975),
        "=" | "\\=" | "==" | "\\==" | "=@=" | "\\=@=" | "=.." | "is" | "as" => alone(700),
        "<" | ">" | "=<" | ">=" | "=:=" | "=\\=" | "@<" | "@>" | "@=<" | "@>=" => alone(700),
        "~=" | "~==" | "~=/=" | "~<" | "~>" | "~=<" | "~>=" => alone(700),
        "=>" => leftward(700),
        ":" => rightward(600),
        "+" | "-" | "/\\" | "\\/" | "xor" | "#" | "><" => leftward(500),
        "*" | "/" | "//" | "mod" | "rem" | "div" | "rdiv" | "<<" | ">>" => leftward(400),
        "^" => rightward(400),
        "**" => alone(200),
        _ => return None,
    })
}

/// The priority of a prefix operator, which its operand may have too.
pub(crate) fn prefix(text: &str) -> Option<u16> {
    match text {
        "\\+" | "not" | "~" => Some(900),
        "-" | "+" | "\\" | "\\\\" | "~=" => Some(200),
        _ => None,
    }
}

/// Words that are prefix operators at the start of a directive, and only there.
pub(crate) fn is_declaration(text: &str) -> bool {
    matches!(text, "dynamic" | "table" | "discontiguous")
}
