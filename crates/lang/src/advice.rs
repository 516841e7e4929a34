//! What is known about the Python that is not in the library, and what to tell people who need it.

use crate::syntax::{Tree, prelude};

/// Modules that report, draw or time, and change nothing that they are given.
const REPORTING: &str = "IPython argparse colorama datetime logging matplotlib pandas plotly pprint progressbar pylab \
    rich seaborn tabulate termcolor time timeit tkinter tqdm turtle warnings";
const CONTINUOUS: &str = "beta betavariate chisquare dirichlet exponential expovariate gamma gammavariate gauss gumbel \
    laplace logistic lognormal lognormvariate multivariate_normal normal normalvariate pareto paretovariate poisson \
    randn rayleigh standard_exponential standard_normal standard_t triangular vonmisesvariate weibull weibullvariate";
const OUTSIDE: &str = "builtins.open csv io json os pathlib pickle requests shutil socket subprocess sys urllib";
const BUILT_IN: &str = "bytearray bytes compile complex dir display eval exec exit globals hash help id input locals \
    memoryview open print quit raw_input vars";

pub fn among(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|other| other == word)
}

fn root(path: &str) -> &str {
    path.split('.').next().unwrap_or(path)
}

fn last(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

/// One of Python's built-ins that the library may lack.
pub fn is_built_in(name: &str) -> bool {
    among(BUILT_IN, name)
}

/// A call of this has no effect that a model can see, and its value is of no use.
pub fn only_shows(path: &str) -> bool {
    let calls = "print seed builtins.print builtins.display time.sleep sys.stdout.write sys.stdout.flush \
        sys.stderr.write sys.setrecursionlimit random.seed numpy.random.seed numpy.set_printoptions";
    among(calls, path)
}

pub fn only_reports(path: &str) -> bool {
    among(REPORTING, root(path)) || among("builtins.input builtins.print builtins.raw_input sys.argv sys.stdout", path)
}

pub fn is_progress_bar(path: &str) -> bool {
    (root(path) == "tqdm" && among("tqdm trange tqdm_notebook", last(path)))
        || among("rich.progress.track progressbar.progressbar", path)
}

pub fn is_pool(path: &str) -> bool {
    among("concurrent multiprocessing", root(path))
        && among("Pool ProcessPoolExecutor ThreadPool ThreadPoolExecutor", last(path))
}

pub fn is_draw(path: &str) -> bool {
    path.split('.').rev().skip(1).any(|module| module == "random") || last(path) == "rvs" || root(path) == "secrets"
}

/// The message and the help for a use of `path`.
pub fn refusal(tree: &mut Tree, path: &str) -> (String, String) {
    let (name, shown) = (last(path), path.strip_prefix("builtins.").unwrap_or(path));
    let unsupported = format!("`{shown}` is not supported");
    if is_draw(path) && among(CONTINUOUS, name) {
        let help =
            "draw from a table of values with `random.choices(values, weights)`, or compare `random()` with a number";
        return (format!("`{shown}` has no exact, finite law"), help.into());
    }
    if among("builtins.input builtins.raw_input sys.argv", path) || root(path) == "argparse" {
        let help = "give the variable its value on the command line: `name=value`";
        return (format!("the model needs a value from `{shown}`"), help.into());
    }
    if among("builtins.eval builtins.exec builtins.compile", path) {
        return (unsupported, "no Python runs: write the code itself".into());
    }
    if among(OUTSIDE, root(path)) || among(OUTSIDE, path) {
        let help = "a model cannot use files or processes: pass data as an argument, such as `name=@FILE`";
        return (unsupported, help.into());
    }
    if among(REPORTING, root(path)) {
        return (format!("the result depends on `{shown}`, which is not supported"), "use it only for output".into());
    }
    let mut module = path;
    let found = loop {
        let Some((outer, missing)) = module.rsplit_once('.') else { break None };
        if let Some(found) = tree.find_module(outer, outer == "builtins") {
            break Some((found, outer, missing));
        }
        module = outer;
    };
    let Some((found, module, missing)) = found else {
        let public = prelude::MODULES.iter().map(|(name, _)| *name).filter(|name| !name.contains(['_', '.']));
        let help = format!("a model can import files beside it, and {}", public.collect::<Vec<_>>().join(", "));
        return (format!("there is no module `{}` for models", root(path)), help);
    };
    let mut names = tree.names(found);
    names.retain(|name| !name.starts_with('_') && tree.exports(found, name));
    if module == "builtins" {
        names.extend(tree.names(Tree::MAIN));
    }
    let help = match nearest(missing, names.iter().map(|name| &**name)) {
        Some(name) => format!("the nearest name that works is `{name}`"),
        None if module == "builtins" => "define it, or import it".into(),
        None => format!("`{module}` has {}", names.join(", ")),
    };
    (
        if module == "builtins" && !is_built_in(missing) { format!("`{missing}` is not defined") } else { unsupported },
        help,
    )
}

/// The most similar of `names`, if any is close.
pub fn nearest<'a>(name: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let scored = names.map(|other| (strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase()), other));
    scored.filter(|(score, _)| *score > 0.8).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}
