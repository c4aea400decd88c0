//! The interpreter, and its budget. It has arithmetic, texts, arrays and maps, and nothing that reaches a file, a clock or the network.

use std::sync::LazyLock;

use rhai::packages::{
    ArithmeticPackage, BasicArrayPackage, BasicIteratorPackage, BasicMapPackage, BasicMathPackage,
    BasicStringPackage, LogicPackage, Package,
};
use rhai::{AST, CallFnOptions, Dynamic, Engine, EvalAltResult, OptimizationLevel, ParseErrorType, Scope};

use super::{Technique, values};
use crate::content::Source;
use crate::document::Problem;

/// In one call. That is about a millisecond.
const MOST_OPERATIONS: u64 = 20_000;
/// In any one value, with all that it holds.
const MOST_ITEMS: usize = 2000;
const MOST_TEXT_BYTES: usize = 2000;
const MOST_VARIABLES: usize = 200;
const DEEPEST_CALL: usize = 16;
const DEEPEST_EXPRESSION: usize = 64;
/// The first two would print, and the others run or hide what the budget does not see.
const BARRED: [&str; 4] = ["print", "debug", "eval", "curry"];

static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    let mut engine = Engine::new_raw();
    ArithmeticPackage::new().register_into_engine(&mut engine);
    LogicPackage::new().register_into_engine(&mut engine);
    BasicMathPackage::new().register_into_engine(&mut engine);
    BasicStringPackage::new().register_into_engine(&mut engine);
    BasicIteratorPackage::new().register_into_engine(&mut engine);
    BasicArrayPackage::new().register_into_engine(&mut engine);
    BasicMapPackage::new().register_into_engine(&mut engine);
    values::register(&mut engine);
    engine
        .set_max_operations(MOST_OPERATIONS)
        .set_max_array_size(MOST_ITEMS)
        .set_max_map_size(MOST_ITEMS)
        .set_max_string_size(MOST_TEXT_BYTES)
        .set_max_variables(MOST_VARIABLES)
        .set_max_call_levels(DEEPEST_CALL)
        .set_max_expr_depths(DEEPEST_EXPRESSION, DEEPEST_EXPRESSION)
        .set_strict_variables(true)
        // The optimiser would work on values before any budget holds.
        .set_optimization_level(OptimizationLevel::None);
    for word in BARRED {
        engine.disable_symbol(word);
    }
    engine
});

const OUTSIDE: &str =
    "a function sees only its own variables, `this`, and the parameters that params() gives";

pub(super) fn compile(source: &Source) -> Result<AST, Problem> {
    ENGINE.compile(&source.text).map_err(|error| {
        let cause = match error.err_type() {
            ParseErrorType::VariableUndefined(name) => format!("`{name}` is not defined; {OUTSIDE}"),
            cause if BARRED.iter().any(|word| cause.to_string().contains(&format!("'{word}'"))) => {
                format!("{cause}; to see a value, `throw` it")
            }
            cause => cause.to_string(),
        };
        Problem { line: error.position().line(), ..Problem::in_file(&source.file, cause) }
    })
}

/// Calls one of a script's functions, with `state` as its `this`.
pub(super) fn call(
    technique: &Technique,
    ast: &AST,
    function: &str,
    state: &mut Dynamic,
    arguments: Vec<Dynamic>,
) -> Result<Dynamic, Problem> {
    let options = CallFnOptions::new().eval_ast(false).bind_this_ptr(state);
    let called = ENGINE.call_fn_with_options::<Dynamic>(options, &mut Scope::new(), ast, function, arguments);
    let checked = called.and_then(|value| ENGINE.ensure_data_size_within_limits(state).map(|()| value));
    checked.map_err(|error| {
        let (line, cause) = explain(*error);
        let problem = technique.problem_in(function, cause);
        Problem { line: line.or(problem.line), ..problem }
    })
}

/// The line of the innermost call that has one, and the cause.
fn explain(mut error: EvalAltResult) -> (Option<usize>, String) {
    let line = error.take_position().line();
    let cause = match error {
        EvalAltResult::ErrorInFunctionCall(.., inner, _) => {
            let (inner_line, cause) = explain(*inner);
            return (inner_line.or(line), cause);
        }
        EvalAltResult::ErrorTooManyOperations(_) => {
            format!("one call took more than {MOST_OPERATIONS} operations")
        }
        EvalAltResult::ErrorDataTooLarge(..) => {
            format!("a value has grown past {MOST_ITEMS} items, or {MOST_TEXT_BYTES} bytes of text")
        }
        EvalAltResult::ErrorVariableNotFound(name, _) => format!("`{name}` is not defined; {OUTSIDE}"),
        EvalAltResult::ErrorRuntime(thrown, _) => values::describe(&thrown),
        other => other.to_string(),
    };
    (line, cause)
}
