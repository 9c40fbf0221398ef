//! What a game's own code returns.

/// The result of a game's own code. `?` turns any error into it, and the error ends the game.
pub type GameResult<T = ()> = Result<T, Box<dyn std::error::Error>>;
