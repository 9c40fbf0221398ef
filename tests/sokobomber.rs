//! SokoBomber's rules and its level files, which need no renderer.

#[path = "../examples/sokobomber/level.rs"]
mod level;
#[path = "../examples/sokobomber/rules.rs"]
mod rules;

use rules::{Board, Direction, Moves, Outcome, Place, Tile};

const LEVELS: &str = include_str!("../examples/sokobomber/levels.txt");

fn play(mut board: Board, moves: &Moves) -> Board {
    for &direction in &moves.0 {
        board.play(direction);
    }
    board
}

/// The map after the moves, with rows parted by `/`. A lit bomb is a letter, from `a` for a fuse of
/// 1, and a dead player is `!`.
fn after(map: &str, moves: &str) -> String {
    // A gem out of the way makes any map a level.
    let text = format!("{}\n#\n{}G", map.replace('/', "\n"), "#".repeat(20));
    let board = play(level::parse(&text).unwrap().remove(0).board, &moves.parse().unwrap());
    let symbol = |place| match (board.bomb(place), board.tile(place)) {
        _ if place == board.player => {
            if board.outcome == Outcome::Lost {
                '!'
            } else {
                '@'
            }
        }
        (Some(bomb), _) => bomb.fuse.map_or('$', |turns| char::from(b'a' + turns - 1)),
        (None, Tile::Wall) => '#',
        (None, Tile::Breakable) => '%',
        _ => '.',
    };
    let rows = map.split('/').zip(0..);
    let rows = rows
        .map(|(row, y)| String::from_iter((0..row.len() as i32).map(|x| symbol(Place::new(x, y)))));
    format!("{} in {}", Vec::from_iter(rows).join("/"), board.turns)
}

#[test]
fn each_level_is_won_by_the_last_move_of_its_solution() {
    let levels = level::parse(LEVELS).unwrap();
    assert_eq!(levels.len(), 12);
    for level in levels {
        assert!(level.board.size().cmple([16, 9].into()).all() && !level.hint.is_empty());
        let solution = level.solution.unwrap();
        let end = play(level.board, &solution);
        assert_eq!(
            (end.outcome, end.turns as usize),
            (Outcome::Won, solution.0.len()),
            "{}",
            level.title
        );
    }
}

#[test]
fn one_bomb_is_pushed_and_a_blocked_move_takes_no_turn() {
    assert_eq!(after("@$,\"#", "RRR"), "..@$# in 2");
    for map in ["@#", "@%", "@$#", "@$%", "@$$.", "@$"] {
        assert_eq!(after(map, "RLUD"), format!("{map} in 0"));
    }
}

#[test]
fn a_fuse_starts_at_the_igniters_number_and_burns_only_on_later_turns() {
    assert_eq!(after("@$X.", "R"), ".@j. in 1");
    assert_eq!(after("@$3.", "RUUU"), ".@c. in 1");
    assert_eq!(after("@$3.", "RL"), "@.b. in 2");
    assert_eq!(after("@$39.", "RR"), "..@b. in 2");
    assert_eq!(after("@$0.", "RL"), ".!.. in 1");
}

#[test]
fn a_blast_is_a_cross_that_stops_at_a_wall_a_breakable_wall_or_a_bomb() {
    assert_eq!(after("..%/..#/@$1..%%/..../..%/..%", "RD"), "..%/..#/......%/.@../.../..% in 2");
    assert_eq!(after("@$2~O4/......", "RDU"), ".!..../...... in 3");
    assert_eq!(after("@$1.$.%%/...../....$%", "RD"), ".......%/.@.../...... in 2");
    assert_eq!(after("@$1.$/.....", "RL"), "!..../..... in 2");
}

#[test]
fn two_blasts_in_one_turn_stop_at_the_same_breakable_wall() {
    assert_eq!(after("@$1.$/..#.#/..###", "RD"), "...../.@#.#/..### in 2");
    assert_eq!(after("@$1.$/...../%.$.%%/..../....%", "RD"), "...../.@.../.....%/..../....% in 2");
}

#[test]
fn ice_carries_the_player_and_bombs_in_one_turn() {
    assert_eq!(after("@~~..", "R"), "...@. in 1");
    assert_eq!(after("@~~#", "R"), "..@# in 1");
    assert_eq!(after("@~*~.", "R"), ".@$.. in 1");
    assert_eq!(after("@$~~5.", "R"), ".@..e. in 1");
    assert_eq!(after("+*~~#", "R"), "..@$# in 1");
}

#[test]
fn a_hole_swallows_any_number_of_bombs_lit_or_not_and_lets_the_player_by() {
    assert_eq!(after("@$1O.", "RRRR"), "....@ in 4");
    assert_eq!(after("@$O$./.....", "RDRRRUL"), "...@./..... in 7");
}

#[test]
fn the_gem_wins_before_a_fuse_runs_out_and_ends_the_game() {
    let mut board = play(level::parse("G@$2").unwrap().remove(0).board, &"RLL".parse().unwrap());
    assert_eq!((board.outcome, board.play(Direction::Right)), (Outcome::Won, None));
}

#[test]
fn line_ends_and_stray_spaces_change_nothing() {
    let clean = level::parse(LEVELS).unwrap();
    for end in ["\r\n", "\r", "  \n", " \t\r\n", "\n\n"] {
        assert_eq!(level::parse(&LEVELS.replace('\n', end)).unwrap(), clean, "{end:?}");
    }
}

#[test]
fn settings_go_with_the_level_that_they_stand_beside() {
    let read = |text| {
        let levels = level::parse(text).unwrap().into_iter();
        Vec::from_iter(levels.map(|it| format!("{}:{}", it.title, it.hint))).join(" ")
    };
    assert_eq!(read("@G\ntitle: b\n@G"), "Level 1: b:");
    assert_eq!(read("title: a\n@G\n\nhint: h\ntitle: b\n@G"), "a: b:h");
    assert_eq!(read("title: a\n@G\nhint: h\ntitle: b\n@G"), "a:h b:");
    assert_eq!(read("title: a\n@G\n\nhint: h\n\ntitle: b\n@G"), "a:h b:");
    assert_eq!(level::parse("    ##\n   @$G"), level::parse(" ##\n@$G"));
}

#[test]
fn a_mistake_has_its_line_and_column() {
    for (text, line, column, cause) in [
        ("", 1, 1, "no map"),
        ("; note\r\n\r\n#@#", 3, 1, "no gem"),
        ("title: a\n@G\ntitle: b\n.G", 3, 1, "no player"),
        ("@G\n..@", 2, 3, "second player"),
        ("@G\n“é", 2, 2, "'é' is no tile"),
        ("hint: a\n@G\nhint: b", 3, 1, "second hint"),
        ("@\tG", 1, 2, "tab"),
        ("solution: RR x\n@G", 1, 14, "'x' is not"),
        ("titel: a", 1, 1, "`titel` is not"),
        (&".".repeat(101), 1, 101, "at most 100"),
        (&".\n".repeat(101), 101, 1, "at most 100"),
    ] {
        let mistake = level::parse(text).unwrap_err();
        assert!(
            (mistake.line, mistake.column) == (line, column) && mistake.cause.contains(cause),
            "{mistake:?}"
        );
    }
}
