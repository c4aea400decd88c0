//! A researcher's own technique: a Rhai script among the content, whose functions the client and the server call.

mod engine;
mod run;
mod values;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

pub use run::Run;
pub use values::{Record, others};

use rhai::{AST, Dynamic, Map};

use crate::content::Source;
use crate::document::{self, Problem, unknown};
use crate::settings::{Netcode, PARAM, Prediction, Settings, check_label_key};

/// The ending of a technique's file.
pub const ENDING: &str = "rhai";
/// The value of `technique` that names none.
pub const NO_TECHNIQUE: &str = "none";
const MOST_BYTES: usize = 64 << 10;
/// The function that gives the parameters and their defaults.
const PARAMS: &str = "params";

/// A function of a script's that the game calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hook {
    /// Where the own hero is drawn.
    OwnHero,
    /// Where another hero or an enemy is drawn.
    Other,
    /// Where the player aims.
    Aim,
    /// Where the predicted hero is put when the server's word comes.
    Correct,
    /// On the server, which settings change.
    Adapt,
}

impl Hook {
    const ALL: [Self; 5] = [Self::OwnHero, Self::Other, Self::Aim, Self::Correct, Self::Adapt];
    /// Those that run in each frame.
    pub const OF_FRAMES: [Self; 3] = [Self::OwnHero, Self::Other, Self::Aim];

    fn name(self) -> &'static str {
        ["own_hero", "other", "aim", "correct", "adapt"][self as usize]
    }

    fn arguments(self) -> &'static [&'static str] {
        match self {
            Self::OwnHero | Self::Aim => &["frame"],
            Self::Other => &["frame", "entity"],
            Self::Correct => &["news"],
            Self::Adapt => &["world"],
        }
    }

    /// As a script writes it.
    pub fn signature(self) -> String {
        format!("{}({})", self.name(), self.arguments().join(", "))
    }
}

/// A script, compiled.
#[derive(Debug)]
struct Program {
    ast: AST,
    hooks: Vec<Hook>,
    /// Each parameter's default: a number, a flag or a text.
    params: BTreeMap<String, Dynamic>,
}

/// One `NAME.rhai`.
#[derive(Debug)]
pub struct Technique {
    /// The value of `technique` that names it.
    pub name: String,
    /// Its file.
    pub source: Source,
    /// It is compiled on first use. Most sessions have no technique, and a stored one must open whatever its scripts hold.
    program: OnceLock<Result<Program, Problem>>,
}

impl Technique {
    pub(crate) fn new(source: &Source) -> Arc<Self> {
        Arc::new(Self { name: source.stem(), source: source.clone(), program: OnceLock::new() })
    }

    /// What is wrong with its text, if anything.
    pub fn check(&self) -> Result<(), Problem> {
        self.program().map(drop)
    }

    /// Whether it defines this function.
    pub fn has(&self, hook: Hook) -> bool {
        self.program().is_ok_and(|program| program.hooks.contains(&hook))
    }

    /// The hooks that it defines.
    pub fn hooks(&self) -> Vec<Hook> {
        Hook::ALL.into_iter().filter(|&hook| self.has(hook)).collect()
    }

    /// Each of its parameters, as `param.KEY`, with its default.
    pub fn defaults(&self) -> Vec<(String, String)> {
        let params = self.program().into_iter().flat_map(|program| &program.params);
        params.map(|(key, default)| (format!("{PARAM}{key}"), values::as_setting(default))).collect()
    }

    /// Refuses settings that it cannot run under.
    pub(crate) fn admits(&self, settings: &Settings) -> Result<(), String> {
        self.params(settings).map_err(|problem| problem.to_string())?;
        let name = &self.name;
        if self.has(Hook::Correct) && settings.prediction != Prediction::Snap {
            Err(format!(
                "`technique = {name}` takes the place of snap's rule, so it needs `prediction = snap`"
            ))
        } else if settings.netcode == Netcode::Stream && Hook::OF_FRAMES.iter().any(|&hook| self.has(hook)) {
            Err(format!(
                "`technique = {name}` runs on the client, which under `netcode = stream` only shows frames"
            ))
        } else if self.has(Hook::Adapt) && settings.script != "none" {
            Err(format!("`technique = {name}` and `script` would both change this seat's settings; keep one"))
        } else {
            Ok(())
        }
    }

    /// Its parameters, with what `settings` give in place of their defaults.
    fn params(&self, settings: &Settings) -> Result<Record, Problem> {
        let mut params = Record::default();
        for (key, default) in &self.program()?.params {
            let value = match settings.get(&format!("{PARAM}{key}")) {
                None => Ok(default.clone()),
                Some(text) if default.is_float() => document::number(&text, -1e9..=1e9).map(Dynamic::from),
                Some(text) if default.is_bool() => document::flag(&text).map(Dynamic::from),
                // A plan's 1.0 and 1 are one value, so the script could not tell how it was written.
                Some(text) if text.parse::<f64>().is_ok() => Err(format!(
                    "is a text, and {text} is a number; make the default a number, or put a letter in the value"
                )),
                Some(text) => Ok(text.into()),
            };
            let value = value.map_err(|cause| self.problem_in(PARAMS, format!("`{PARAM}{key}` {cause}")))?;
            params = params.with(key.clone(), value);
        }
        Ok(params)
    }

    fn program(&self) -> Result<&Program, Problem> {
        self.program.get_or_init(|| self.compile()).as_ref().map_err(Clone::clone)
    }

    /// A problem with a function as a whole, which is laid at its first line.
    fn problem_in(&self, function: &str, cause: String) -> Problem {
        let defines = |line: &str| {
            let mut words = line.split(|letter: char| letter.is_whitespace() || letter == '(');
            words.any(|word| word == "fn") && words.find(|word| !word.is_empty()) == Some(function)
        };
        let line = self.source.text.lines().position(defines).map(|index| index + 1);
        Problem { line, ..Problem::in_file(&self.source.file, cause) }
    }

    /// How often a name stands in the script, outside its comments.
    fn mentions(&self, name: &str) -> usize {
        let code = self.source.text.lines().flat_map(|line| line.split("//").next());
        let words =
            code.flat_map(|line| line.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
        words.filter(|word| *word == name).count()
    }

    fn compile(&self) -> Result<Program, Problem> {
        let Source { file, text } = &self.source;
        if self.name == NO_TECHNIQUE {
            return Err(Problem::in_file(file, "`none` means no technique; give the file another name"));
        } else if text.len() > MOST_BYTES {
            return Err(Problem::in_file(file, format!("a script can have at most {} kB", MOST_BYTES >> 10)));
        }
        let ast = engine::compile(&self.source)?;
        let hooks = self.hooks_in(&ast)?;
        let has_params = ast.iter_functions().any(|function| function.name == PARAMS);
        let params = if has_params { self.read_params(&ast)? } else { BTreeMap::new() };
        Ok(Program { ast, hooks, params })
    }

    /// A function that nothing calls is refused, since it is most likely a hook whose name is misspelt.
    fn hooks_in(&self, ast: &AST) -> Result<Vec<Hook>, Problem> {
        let mut hooks = Vec::new();
        for function in ast.iter_functions() {
            let name = function.name;
            match Hook::ALL.into_iter().find(|hook| hook.name() == name) {
                Some(hook) if hook.arguments().len() == function.params.len() => hooks.push(hook),
                Some(hook) => {
                    return Err(self.problem_in(name, format!("write it as fn {}", hook.signature())));
                }
                None if name == PARAMS || self.mentions(name) > 1 => {}
                None if name.starts_with("anon$") => {}
                None => {
                    let known = Hook::ALL.map(Hook::name).into_iter().chain([PARAMS]);
                    return Err(self.problem_in(
                        name,
                        format!("nothing calls this: {}", unknown("function", name, known)),
                    ));
                }
            }
        }
        if hooks.is_empty() {
            let choices = Hook::ALL.map(Hook::signature).join(", ");
            return Err(Problem::in_file(
                &self.source.file,
                format!("defines none of the functions {choices}"),
            ));
        }
        Ok(hooks)
    }

    fn read_params(&self, ast: &AST) -> Result<BTreeMap<String, Dynamic>, Problem> {
        let problem = |cause: String| self.problem_in(PARAMS, cause);
        let given = engine::call(self, ast, PARAMS, &mut Map::new().into(), Vec::new())?;
        let form = "`params` must return a map of defaults, as in #{ near_px: 200 }";
        let mut params = BTreeMap::new();
        for (key, default) in given.try_cast::<Map>().ok_or_else(|| problem(form.into()))? {
            check_label_key(&format!("{PARAM}{key}")).map_err(problem)?;
            if self.mentions(&key) < 2 {
                return Err(problem(format!(
                    "nothing reads the parameter `{key}`, so it could have no effect"
                )));
            }
            let default = match values::number(&default) {
                Some(number) => number.into(),
                None if default.is_bool() || default.is_string() => default,
                None => {
                    return Err(problem(format!(
                        "the default of `{key}` must be a number, true, false or a text"
                    )));
                }
            };
            params.insert(key.into(), default);
        }
        Ok(params)
    }
}
