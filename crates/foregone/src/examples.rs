//! The built-in models.

#[derive(Clone, Copy, Debug)]
pub struct Example {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! examples {
    ($($name:literal),* $(,)?) => {
        &[$(Example { name: $name, text: include_str!(concat!("../../../examples/", $name, ".py")) }),*]
    };
}

pub const ALL: &[Example] = examples![
    "battle_royale",
    "cards_mod_five",
    "connect_four",
    "constrained_matrix",
    "dawsons_kayles",
    "game_tree",
    "grid_walk",
    "move_to_front",
    "paul_and_sara",
    "paul_and_sara_in_full",
    "perfect_matchings",
    "pig",
    "solitaire_pig",
];

pub fn find(name: &str) -> Option<Example> {
    ALL.iter().copied().find(|example| example.name == name)
}

impl Example {
    /// The first line of its docstring.
    pub fn summary(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_matches('"')
    }
}
