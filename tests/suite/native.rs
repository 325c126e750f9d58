//! Machine code, the interpreter and the plain method give one answer, and one error.

use grundy::{ErrorKind, Session};

use crate::generator::Generator;
use crate::support::{Folder, HOT_BACK_END, holds, json, seeded, session, table_of};

fn count_compiled(session: &mut Session) -> u64 {
    json(session, "stats")["compiled"].as_u64().unwrap()
}

#[test]
fn random_programs_mean_the_same_by_every_means() {
    let (count, first) = (seeded(300).cases, std::env::var("GRUNDY_SEED").map_or(0, |seed| seed.parse().unwrap()));
    let (mut answers, mut errors, mut compiled) = (0, 0, 0);
    for seed in first..first + u64::from(count) {
        let (source, questions) = Generator::new(seed).program();
        let mut sessions = ["native eager", "native off", "method plain"].map(|setting| session(&source, &[setting]));
        for (index, question) in questions.iter().enumerate() {
            let [native, interpreted, plain] = sessions
                .each_mut()
                .map(|session| session.run(question).map(|report| report.to_json()).map_err(|error| error.render()));
            assert_eq!(native, interpreted, "seed {seed}\n{source}\n{question}");
            // In a game another method may meet another error, or none.
            if index == 0 || plain.is_ok() {
                assert_eq!(interpreted, plain, "seed {seed}\n{source}\n{question}");
            }
            *if plain.is_ok() { &mut answers } else { &mut errors } += 1;
        }
        let [native, interpreted, plain] = sessions.each_mut().map(count_compiled);
        assert_eq!((interpreted, plain), (0, 0));
        compiled += u32::from(native > 0);
    }
    assert!(!cfg!(jit) || compiled > count * 9 / 10, "only {compiled} programs ran any machine code");
    println!("{count} programs: {answers} answers and {errors} errors agree");
    assert!(answers > count && errors > count / 20, "{answers} answers, {errors} errors");
}

#[test]
fn an_error_late_in_a_hot_loop_is_the_interpreters() {
    let source = "game g(n) { move for k in 1..n if k * k % 3 == 1 let q = 7 / (n + k - 3001) -> g(n - k) }\nconst XS = [1, 2, 3]";
    for question in ["g(1400) + g(1600)", "sum(n * n for n in 1..1e7)", "sum(XS[n / 500_000] for n in 1..1e7)"] {
        let mut sessions = ["native on", "native off"].map(|setting| session(source, &[setting]));
        let [hot, cold] = sessions.each_mut().map(|session| session.run(question).unwrap_err());
        assert_eq!(count_compiled(&mut sessions[0]) > 0, cfg!(jit), "{question}");
        assert_eq!((hot.kind(), hot.render()), (ErrorKind::Runtime, cold.render()));
    }
}

#[test]
fn a_short_list_has_its_items_whatever_form_it_came_in() {
    let source = "fn round(xs: [int], i) -> int = if i < 0 then round(xs, -i) else sum(xs[j % len(xs)] for j in 0..<i)";
    for list in ["5..8", "8..5 by -1", "[5, 6, 7, 8]", "list({5, 6, 7, 8})", "[5, 6, 7, 8, 999][..<4]"] {
        holds(&mut session(source, &[]), &format!("check round({list}, n) == 6_500_000 for n in [1_000_000]"));
        // Here machine code takes over in the middle of the outer loop.
        let mut session = session(source, &[]);
        let rows = json(&mut session, &format!("table k for k in {list}, n in 1..6000"))["rows"].take();
        let total: i64 = rows.as_array().unwrap().iter().map(|row| row[2].as_i64().unwrap()).sum();
        assert_eq!((total, count_compiled(&mut session) > 0), (26 * 6000, cfg!(jit)), "{list}");
    }
}

#[test]
fn limits_stop_a_tight_loop() {
    let folder = Folder::new();
    folder.run(&["--timeout", "0.3", "count(n % 7 == 9 for n in 1..1e18)"]).fails(3, "within 0.3 s");
    folder.run(&["--max-memory", "80M", "[n for n in 1..1e18]"]).fails(3, "more than 80M");
}

#[test]
fn questions_in_a_compiled_loop_get_the_interpreters_answers() {
    let source = "game hop(r, c) { move for (a, b) in [(-2, 1), (-1, -2), (0, -1)] -> hop(r + a, c + b) }
        game take(t, n) { move for k in [1, 4, t] -> take(t, n - k) }";
    let questions = [
        "[grundy(hop(r, c)) for r in 0..90, c in 0..r by 3] + [grundy(hop(r, 150 - r)) + 9 * grundy(hop(r, r)) for r in 0..150]",
        "[(wins(take(t, n)), grundy(take(n % 3 + 5, n))) for t in 5..8, n in 400..0 by -1]",
        "[grundy(take(t, 100)) for t in 1..40]",
        "[loses(take(6, n)) for n in 900..-3 by -1]",
        "[grundy(hop(70, c)) for c in 80..-3 by -1]",
    ];
    let mut sessions = ["native eager", "native off"].map(|setting| session(source, &[setting]));
    for question in questions {
        let [native, interpreted] = sessions
            .each_mut()
            .map(|session| session.run(question).map(|report| report.to_json()).map_err(|error| error.render()));
        assert_eq!((native.is_ok(), native), (!question.contains("-3"), interpreted));
    }
    assert!(!cfg!(jit) || count_compiled(&mut sessions[0]) >= 5);
}

#[test]
fn a_loop_of_many_strips_misses_no_move() {
    let source = "game g(n) { move for k in 0..<n if k * k >= 0 -> g(k)  }  game h(n) { move for k in n - 1..0 by -1 if k * k >= 0 -> h(k) }";
    let mut session = session(source, &["native eager"]);
    holds(&mut session, "check grundy(g(n)) == n and grundy(h(n)) == n for n in 0..4200");
    for game in ["g", "h"] {
        let table = table_of(&mut session, game);
        assert!(
            table["back_end"] == HOT_BACK_END && table["answered_by"] == serde_json::json!(["general search"]),
            "{table}"
        );
    }
}
